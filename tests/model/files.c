#include "files.h"

#include <assert.h>
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void require(bool is_done, const char *name) {
    if (is_done) return;
    perror(name);
    abort();
}

/* With a zero after it. */
static char *read_file(const char *name, size_t *size) {
    struct stat facts;
    FILE *in = fopen(name, "rb");
    require(in && fstat(fileno(in), &facts) == 0, name);
    *size = (size_t)facts.st_size;
    char *data = malloc(*size + 1);
    require(data && fread(data, 1, *size, in) == *size && fclose(in) == 0, name);
    data[*size] = 0;
    return data;
}

static void write_file(const char *name, const char *data, size_t size) {
    FILE *out = fopen(name, "wb");
    require(out && fwrite(data, 1, size, out) == size && fclose(out) == 0, name);
}

static void visit_files(const char *prefix, void (*visit)(const char *name, void *context), void *context) {
    DIR *folder = opendir(".");
    require(folder, ".");
    for (const struct dirent *each; (each = readdir(folder));) {
        if (*each->d_name != '.' && strncmp(each->d_name, prefix, strlen(prefix)) == 0) visit(each->d_name, context);
    }
    closedir(folder);
}

static void add_to_snapshot(const char *name, void *context) {
    file_snapshot *self = context;
    assert(self->count < (int)(sizeof self->files / sizeof *self->files));
    snprintf(self->files[self->count].name, sizeof self->files->name, "%s", name);
    self->files[self->count].data = read_file(name, &self->files[self->count].size);
    self->count++;
}

void files_take_snapshot(const char *prefix, file_snapshot *out) {
    visit_files(prefix, add_to_snapshot, out);
}

void files_write_snapshot(const file_snapshot *self) {
    for (int i = 0; i < self->count; i++) write_file(self->files[i].name, self->files[i].data, self->files[i].size);
}

void files_free_snapshot(file_snapshot *self) {
    while (self->count) free(self->files[--self->count].data);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_tree(const char *name, void *context) {
    (void)context;
    require(nftw(name, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0, name);
}

void files_remove(const char *prefix) {
    visit_files(prefix, remove_tree, NULL);
}

void files_begin_mission(void) {
    static const char EMPTY[] = "new SimGroup(MissionGroup) {\n};\n";
    write_file(SOURCE_NAME, EMPTY, sizeof EMPTY - 1);
}

void files_touch_mission(void) {
    static time_t seconds = 1000000000;
    struct timespec later = {++seconds, 0};
    require(utimensat(AT_FDCWD, SOURCE_NAME, (struct timespec[]){later, later}, 0) == 0, SOURCE_NAME);
}

enum { MAX_TEXT_LINES = 1000 };

typedef struct text_lines {
    char *lines[MAX_TEXT_LINES];
    int count;
} text_lines;

static bool starts_with(const char *line, const char *start) {
    return strncmp(line + strspn(line, " "), start, strlen(start)) == 0;
}

static int find_object(const text_lines *text, word name) {
    char opening[sizeof name + 8];
    snprintf(opening, sizeof opening, "(%s) {", name.text);
    int at = 0;
    while (at < text->count && !strstr(text->lines[at], opening)) at++;
    assert(at < text->count);
    return at;
}

static void print_fields(const step *asked, FILE *out) {
    for (int i = 0; i < asked->option_count; i++)
        fprintf(out, "      %s = \"%s\";\n", asked->keys[i].text, asked->values[i].text);
}

static void print_with_new_object(const text_lines *text, const step *asked, FILE *out) {
    int place = text->count - 1;
    for (int i = 0; i < text->count; i++) {
        if (starts_with(text->lines[i], "new BrushLayer")) place = i;
    }
    for (int i = 0; i < text->count; i++) {
        if (i == place) {
            fprintf(out, "   new %s(%s) {\n", asked->words[1].text, asked->words[2].text);
            print_fields(asked, out);
            fputs("   };\n", out);
        }
        fprintf(out, "%s\n", text->lines[i]);
    }
}

static void print_with_fields(const text_lines *text, const step *asked, FILE *out) {
    int first = find_object(text, asked->words[1]);
    bool is_own = false;
    for (int i = 0; i < text->count; i++) {
        const char *line = text->lines[i];
        word key = {""};
        sscanf(line, " %31s", key.text);
        if (strpbrk(line, "{}")) is_own = i == first;
        if (!is_own || !*step_option(asked, key.text)) fprintf(out, "%s\n", line);
        if (i == first) print_fields(asked, out);
    }
}

static void print_with_comment_toggled(const text_lines *text, const step *asked, FILE *out) {
    int first = find_object(text, asked->words[2]);
    bool is_own = false;
    for (int i = 0; i < text->count; i++) {
        const char *line = text->lines[i];
        is_own |= i == first;
        if (is_own && starts_with(line, "//"))
            fprintf(out, "%s\n", line + 2);
        else
            fprintf(out, "%s%s\n", is_own ? "//" : "", line);
        is_own &= !strchr(line, '}');
    }
}

static void print_renamed(const text_lines *text, const step *asked, FILE *out) {
    int first = find_object(text, asked->words[1]);
    for (int i = 0; i < text->count; i++) {
        if (i == first)
            fprintf(out, "%.*s(%s) {\n", (int)strcspn(text->lines[i], "("), text->lines[i], asked->words[2].text);
        else
            fprintf(out, "%s\n", text->lines[i]);
    }
}

void files_edit_mission(const step *asked) {
    size_t size = 0;
    char *content = read_file(SOURCE_NAME, &size), *rest = NULL;
    text_lines text = {0};
    for (char *line = strtok_r(content, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        assert(text.count < MAX_TEXT_LINES);
        text.lines[text.count++] = line;
    }
    FILE *out = fopen(SOURCE_NAME, "w");
    require(out, SOURCE_NAME);
    if (word_is(asked->words[0], "new"))
        print_with_new_object(&text, asked, out);
    else if (word_is(asked->words[0], "set"))
        print_with_fields(&text, asked, out);
    else if (word_is(asked->words[0], "rename"))
        print_renamed(&text, asked, out);
    else
        print_with_comment_toggled(&text, asked, out);
    require(fclose(out) == 0, SOURCE_NAME);
    free(content);
    files_touch_mission();
}
