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

static char *find_entry(const char *folder, const char *name) {
    char *found = path_join(folder, name);
    if (file_exists(found)) return found;
    free(found);
    found = NULL;
    buffer wanted = {0}, candidate = {0};
    text_append_folded(&wanted, name);
    path_list entries = {0};
    path_match(folder, "*", &entries);
    for (size_t i = 0; i < entries.count && !found; i++) {
        candidate.size = 0;
        text_append_folded(&candidate, path_name(entries.items[i]));
        if (text_same(buffer_text(&candidate), buffer_text(&wanted))) found = memory_copy_text(entries.items[i]);
    }
    path_list_free(&entries);
    buffer_free(&wanted);
    buffer_free(&candidate);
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
