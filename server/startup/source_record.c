#include "startup/source_record.h"

#include "base/path.h"

#include <stdlib.h>

/* A source is known by its full paths and by its paths from the world, so that the world can be moved alone, or both
 * together. */
typedef struct source_names {
    buffer absolute, relative;
} source_names;

static source_names name_source(world_source source, const char *world_path) {
    source_names names = {0};
    if (!source.count) buffer_print(&names.absolute, "the demo"), buffer_print(&names.relative, "the demo");
    char *folder = path_folder(world_path);
    for (size_t i = 0; i < source.count; i++) {
        char *absolute = path_absolute(source.paths[i]), *relative = path_relative(folder, absolute);
        buffer_print(&names.absolute, "%s%s", i ? ", " : "", absolute);
        buffer_print(&names.relative, "%s%s", i ? ", " : "", relative);
        free(absolute);
        free(relative);
    }
    free(folder);
    return names;
}

static void free_names(source_names *names) {
    buffer_free(&names->absolute);
    buffer_free(&names->relative);
}

status source_record_write(world_source source, const char *world_path, store *file, fault *why) {
    source_names names = name_source(source, world_path);
    status result = store_put_setting(file, "source", buffer_bytes(&names.absolute), why);
    if (result == STATUS_OK) result = store_put_setting(file, "source_relative", buffer_bytes(&names.relative), why);
    free_names(&names);
    return result;
}

status source_record_check(world_source source, const char *world_path, store *file, fault *why) {
    source_names given = name_source(source, world_path), own = {0};
    status result = store_get_setting(file, "source", &own.absolute, why);
    if (result == STATUS_OK) result = store_get_setting(file, "source_relative", &own.relative, why);
    if (result == STATUS_OK && !bytes_equal(buffer_bytes(&own.absolute), buffer_bytes(&given.absolute)) &&
        !bytes_equal(buffer_bytes(&own.relative), buffer_bytes(&given.relative))) {
        result = FAIL(why, STATUS_DENIED,
                      "%.200s was made from %.200s, not from %.200s; name another world with --world, or give --adopt "
                      "if the source has only moved",
                      world_path, buffer_text(&own.absolute), buffer_text(&given.absolute));
    }

    free_names(&given);
    free_names(&own);
    return result;
}
