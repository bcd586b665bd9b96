#include "base/path.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <errno.h>
#include <glob.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_stem(const char *path) {
    char *stem = memory_copy_text(path_name(path));
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem) *dot = 0;
    return stem;
}

char *path_folder(const char *path) {
    size_t length = (size_t)(path_name(path) - path);
    char *folder = memory_copy_text(length ? path : ".");
    if (length) folder[length > 1 ? length - 1 : 1] = 0;
    return folder;
}

char *path_join(const char *folder, const char *name) {
    if (name[0] == '/' || strcmp(folder, ".") == 0) return memory_copy_text(name);
    buffer joined = {0};
    buffer_print(&joined, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
    return buffer_text(&joined);
}

char *path_with_suffix(const char *path, const char *suffix) {
    buffer joined = {0};
    buffer_print(&joined, "%s%s", path, suffix);
    return buffer_text(&joined);
}

char *path_absolute(const char *path) {
    char *resolved = realpath(path, NULL);
    if (resolved) return resolved;
    if (strcmp(path, ".") == 0) return memory_copy_text(path);
    SCOPED_MEMORY char *folder = path_folder(path), *absolute_folder = path_absolute(folder);
    return path_join(absolute_folder, path_name(path));
}

char *path_relative(const char *folder, const char *path) {
    SCOPED_MEMORY char *from = path_join(folder, "");
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == path[i]; i++) {
        if (from[i] == '/') common = i + 1;
    }
    buffer way = {0};
    for (const char *rest = from + common; *rest; rest++) {
        if (*rest == '/') buffer_print(&way, "../");
    }
    buffer_print(&way, "%s", path + common);
    return buffer_text(&way);
}

void path_match(const char *folder, const char *pattern, path_list *out) {
    SCOPED(buffer) escaped = {0};
    for (const char *letter = folder; *letter; letter++) {
        bool is_last_slash = *letter == '/' && !letter[1] && letter > folder;
        if (!is_last_slash) buffer_print(&escaped, "%s%c", strchr("*?[\\", *letter) ? "\\" : "", *letter);
    }
    SCOPED_MEMORY char *whole = path_join(buffer_text(&escaped), pattern);
    glob_t found = {0};
    glob(whole, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) ARRAY_PUSH(out, memory_copy_text(found.gl_pathv[i]));
    globfree(&found);
}

void path_list_free(path_list *self) {
    while (self->count) free(self->items[--self->count]);
    free(self->items);
    *self = (path_list){0};
}

static status make_private_folders(char *path, fault *why) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (mkdir(path, 0700) != 0 && errno != EEXIST) {
            return FAIL(why, STATUS_IO, "cannot make the folder %s: %s", path, strerror(errno));
        }
        *slash = '/';
    }
    return STATUS_OK;
}

status path_in_folder(const char *folder, const char *name, char **out, fault *why) {
    char *path = path_join(folder, name);
    status result = make_private_folders(path, why);
    if (result == STATUS_OK)
        *out = path;
    else
        free(path);
    return result;
}

status path_in_user_folder(path_base base, const char *name, char **out, fault *why) {
    static const struct {
        const char *variable, *in_home;
    } bases[] = {[PATH_CONFIG] = {"XDG_CONFIG_HOME", ".config"},
                 [PATH_DATA] = {"XDG_DATA_HOME", ".local/share"},
                 [PATH_CACHE] = {"XDG_CACHE_HOME", ".cache"}};
    const char *variable = bases[base].variable;
    const char *folder = getenv(variable), *home = getenv("HOME");
    SCOPED(buffer) path = {0};
    if (folder && folder[0] == '/') {
        buffer_print(&path, "%s", folder);
    } else {
        const struct passwd *account = home && *home ? NULL : getpwuid(getuid());
        if (account) home = account->pw_dir;
        if (!home || !*home) return FAIL(why, STATUS_NOT_FOUND, "this account has no home folder; set %s", variable);
        buffer_print(&path, "%s/%s", home, bases[base].in_home);
    }
    buffer_print(&path, "/terrane");
    return path_in_folder(buffer_text(&path), name, out, why);
}
