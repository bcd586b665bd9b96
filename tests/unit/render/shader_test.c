/* A shader that does not end hangs a GPU, and NaN makes any condition on floats unreliable. Software rendering cuts
 * such a loop short, so no picture would show it. */
#include "base/path.h"
#include "support/torque_files.h"

#include <regex.h>

static bool find(const char *pattern, const char *text, regmatch_t found[2]) {
    regex_t compiled;
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE), 0);
    bool is_found = regexec(&compiled, text, 2, found, 0) == 0;
    regfree(&compiled);
    return is_found;
}

/* From the line of a `for` to the next line that is indented no further. */
static const char *body_of(const char *line) {
    size_t indent = strspn(line, " ");
    const char *start = strstr(line, "++") + 2, *end = strchr(line, '\n');
    while (end[1] == '\n' || strspn(end + 1, " ") > indent) end = strchr(end + 1, '\n');
    return text_of("%.*s", (int)(end - start), start);
}

static void check_loop(const char *path, const char *line) {
    const char *head = text_of("%.*s", (int)strcspn(line, "\n"), line);
    regmatch_t found[2];
    CHECK(
        find("^ *for \\(int ([a-z_]+) = [A-Z_0-9]+; \\1 <=? [A-Z_0-9]+( && ([^;|?()]|\\([^;()]*\\))+)?; \\1\\+\\+[,)]",
             head, found),
        "%s: `%s` does not count up from one constant to another", path, head);
    const char *counter = text_of("%.*s", found[1].rm_eo - found[1].rm_so, head + found[1].rm_so);
    CHECK(!find(text_of("\\<%s *([-+*/]?=[^=]|--)|--%s\\>", counter, counter), body_of(line), found),
          "%s: the body of `%s` changes its counter", path, head);
}

TEST(every_loop_counts_up_to_a_constant) {
    path_list paths = {0};
    path_match(SOURCE_DIR "/shaders", "*", &paths);
    int loops = 0;
    for (size_t i = 0; i < paths.count; i++) {
        const char *text = (const char *)file_content(paths.items[i]).data;
        regmatch_t found[2];
        for (; find("^[^/\n]*\\<(for|while) *\\(", text, found); text = strchr(text + found[0].rm_eo, '\n'), loops++)
            check_loop(paths.items[i], text + found[0].rm_so);
    }
    path_list_free(&paths);
    assert_true(loops > 10);
}

RUN_CASES(CASE(every_loop_counts_up_to_a_constant))
