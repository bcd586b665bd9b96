#include "base/options.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

static void print_option(const char *name, const char *argument, const char *help) {
    char label[64];
    snprintf(label, sizeof label, "%s %s", name, argument ? argument : "");
    printf("  %-24s  %s\n", label, help);
}

static void print_help(const options_desc *desc) {
    printf("Usage: %s %s\n\n%s\n\nOptions:\n", desc->program, desc->usage, desc->summary);
    for (size_t i = 0; i < desc->option_count; i++) {
        print_option(desc->options[i].name, desc->options[i].argument, desc->options[i].help);
    }
    print_option("--help", NULL, "show this text");
    print_option("--version", NULL, "show the version");
}

static const option *find_option(const options_desc *desc, const char *word) {
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < desc->option_count; i++) {
        const char *name = desc->options[i].name;
        if (strlen(name) == length && strncmp(name, word, length) == 0) return &desc->options[i];
    }
    return NULL;
}

static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && !strchr("0123456789.", word[1]);
}

/* Takes the option at argv[*at], and its value. */
static int take_option(const options_desc *desc, int argc, char **argv, int *at) {
    const char *word = argv[*at], *equals = strchr(word, '=');
    const option *known = find_option(desc, word);
    if (!known) return options_reject(desc->program, "unknown option %s", word);
    if (known->flag) {
        *known->flag = true;
        return equals ? options_reject(desc->program, "%s takes no value", known->name) : EXIT_DONE;
    }
    if (!equals && *at + 1 == argc) return options_reject(desc->program, "%s needs %s", word, known->argument);
    const char *value = equals ? equals + 1 : argv[++*at];
    if (known->values)
        ARRAY_PUSH(known->values, value);
    else
        *known->value = value;
    return EXIT_DONE;
}

bool options_parse(const options_desc *desc, int argc, char **argv, word_list *words, int *exit_code) {
    bool only_words = false;
    *exit_code = EXIT_DONE;
    for (int at = 1; at < argc && *exit_code == EXIT_DONE; at++) {
        const char *word = argv[at];
        if (only_words || !is_option(word)) {
            ARRAY_PUSH(words, word);
        } else if (strcmp(word, "--") == 0) {
            only_words = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(desc);
            return false;
        } else if (strcmp(word, "--version") == 0) {
            printf("%s %s\n", desc->program, TERRANE_VERSION);
            return false;
        } else {
            *exit_code = take_option(desc, argc, argv, &at);
        }
    }
    return *exit_code == EXIT_DONE;
}

int options_reject(const char *program, const char *format, ...) {
    char line[512];
    TEXT_FROM_FORMAT(line, format);
    fprintf(stderr, "%s: %s; see %s --help\n", program, line, program);
    return EXIT_USAGE;
}

int options_fail(const char *program, const fault *why) {
    fprintf(stderr, "%s: %s\n", program, why->text);
    return EXIT_FAILED;
}
