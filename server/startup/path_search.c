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
    SCOPED_MEMORY char *exact = path_join(folder, name);
    if (file_exists(exact)) return memory_copy_text(exact);
    SCOPED(buffer) wanted = {0};
    text_append_folded(&wanted, name);
    SCOPED(path_list) entries = {0};
    path_match(folder, "*", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        SCOPED(buffer) candidate = {0};
        text_append_folded(&candidate, path_name(entries.items[i]));
        if (text_same(buffer_text(&candidate), buffer_text(&wanted))) return memory_copy_text(entries.items[i]);
    }
    return NULL;
}

/* A picture often lies beside a folder of its name, or has been converted since its path was written. */
static char *find_file(const char *folder, const char *name, const char *const *extensions) {
    char *found = find_entry(folder, name), *stem = path_stem(name);
    if (found && extensions && file_is_folder(found)) free(found), found = NULL;
    for (int round = 0; round < 2; round++) {
        for (const char *const *extension = extensions; extension && *extension && !found; extension++) {
            SCOPED_MEMORY char *longer = path_with_suffix(round ? stem : name, *extension);
            found = find_entry(folder, longer);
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

path_list path_search_list_roots(const char *folder) {
    path_list roots = {0};
    ARRAY_PUSH(&roots, memory_copy_text(folder));
    SCOPED_MEMORY char *whole = path_absolute(folder);
    for (char *root = whole; roots.count <= GAME_ROOT_MAX_STEPS && strcmp(root, "/") != 0;)
        ARRAY_PUSH(&roots, root = path_folder(root));
    return roots;
}

char *path_search_around(const char *folder, const char *written, const char *const *extensions) {
    SCOPED(path_list) roots = path_search_list_roots(folder);
    for (size_t i = 0; i < roots.count; i++) {
        char *found = path_search_below(roots.items[i], written, extensions);
        if (found) return found;
    }
    SCOPED_MEMORY char *tidy = path_search_tidy(written);
    return *path_name(tidy) ? path_search_below(folder, path_name(tidy), extensions) : NULL;
}
