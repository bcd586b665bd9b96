#include "startup/path_search.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

char *path_search_tidy(const char *written) {
    if (*written && strchr(".~", written[0]) && written[1] && strchr("/\\", written[1])) written += 2;
    char *tidy = memory_copy_text(written);
    for (char *slash = tidy; (slash = strchr(slash, '\\'));) *slash = '/';
    return tidy;
}

/* Capitals of Latin-1, Greek and Cyrillic become small letters, each in as many bytes. ASCII is left to text_same. */
static char *fold_case(const char *name) {
    char *folded = memory_copy_text(name);
    for (uint8_t *at = (uint8_t *)folded; *at; at++) {
        if ((at[0] & 0xe0) != 0xc0 || (at[1] & 0xc0) != 0x80) continue;
        unsigned code = (at[0] & 0x1fu) << 6 | (at[1] & 0x3fu);
        if ((code >= 0xc0 && code <= 0xde && code != 0xd7) || (code >= 0x391 && code <= 0x3a9) ||
            (code >= 0x410 && code <= 0x42f))
            code += 0x20;
        at[0] = (uint8_t)(0xc0 | code >> 6);
        at[1] = (uint8_t)(0x80 | (code & 0x3f));
    }
    return folded;
}

static char *find_entry(const char *folder, const char *name) {
    char *found = path_join(folder, name);
    if (file_exists(found)) return found;
    free(found);
    found = NULL;
    char *wanted = fold_case(name);
    path_list entries = {0};
    path_match(folder, "*", &entries);
    for (size_t i = 0; i < entries.count && !found; i++) {
        char *candidate = fold_case(path_name(entries.items[i]));
        if (text_same(candidate, wanted)) found = memory_copy_text(entries.items[i]);
        free(candidate);
    }
    path_list_free(&entries);
    free(wanted);
    return found;
}

/* A picture often lies beside a folder of its name, or has been converted since its path was written. */
static char *find_file(const char *folder, const char *name, const char *const *extensions) {
    char *found = find_entry(folder, name), *stem = path_stem(name);
    if (found && extensions && file_is_folder(found)) free(found), found = NULL;
    for (int round = 0; round < 2; round++) {
        for (const char *const *extension = extensions; extension && *extension && !found; extension++) {
            char *longer = path_with_suffix(round ? stem : name, *extension);
            found = find_entry(folder, longer);
            free(longer);
        }
    }
    free(stem);
    return found;
}

char *path_search_below(const char *folder, const char *written, const char *const *extensions) {
    char *tidy = path_search_tidy(written), *rest = tidy, *reached = memory_copy_text(*tidy == '/' ? "/" : folder);
    while (reached && *(rest += strspn(rest, "/"))) {
        char *part = rest;
        rest += strcspn(rest, "/");
        if (*rest) *rest++ = 0;
        char *next = *rest ? find_entry(reached, part) : find_file(reached, part, extensions);
        free(reached);
        reached = next;
    }
    free(tidy);
    return reached;
}

char *path_search_parent(const char *folder) {
    char *whole = path_absolute(folder), *above = strcmp(whole, "/") == 0 ? NULL : path_folder(whole);
    free(whole);
    return above;
}

char *path_search_around(const char *folder, const char *written, const char *const *extensions) {
    char *found = NULL, *root = memory_copy_text(folder), *tidy = path_search_tidy(written);
    for (int step = 0; step <= GAME_ROOT_MAX_STEPS && root && !found; step++) {
        found = path_search_below(root, written, extensions);
        char *above = path_search_parent(root);
        free(root);
        root = above;
    }
    if (!found && *path_name(tidy)) found = path_search_below(folder, path_name(tidy), extensions);
    free(root);
    free(tidy);
    return found;
}
