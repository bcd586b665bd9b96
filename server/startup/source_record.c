#include "startup/source_record.h"

#include "base/memory.h"
#include "base/path.h"

/* A source is known by its full paths and by its paths from the world, so that the world can be moved alone, or both
 * together. */
typedef struct source_names {
    buffer absolute, relative;
} source_names;

static source_names name_source(world_source source, const char *world_path) {
    source_names names = {0};
    if (!source.count) buffer_print(&names.absolute, "the demo"), buffer_print(&names.relative, "the demo");
    SCOPED_MEMORY char *folder = path_folder(world_path);
    for (size_t i = 0; i < source.count; i++) {
        SCOPED_MEMORY char *absolute = path_absolute(source.paths[i]), *relative = path_relative(folder, absolute);
        buffer_print(&names.absolute, "%s%s", i ? ", " : "", absolute);
        buffer_print(&names.relative, "%s%s", i ? ", " : "", relative);
    }
    return names;
}

static void source_names_free(source_names *names) {
    buffer_free(&names->absolute);
    buffer_free(&names->relative);
}

status source_record_write(world_source source, const char *world_path, store *file, fault *why) {
    SCOPED(source_names) names = name_source(source, world_path);
    TRY(store_put_setting(file, "source", buffer_bytes(&names.absolute), why));
    return store_put_setting(file, "source_relative", buffer_bytes(&names.relative), why);
}

status source_record_check(world_source source, const char *world_path, store *file, fault *why) {
    SCOPED(source_names) given = name_source(source, world_path), own = {0};
    TRY(store_get_setting(file, "source", &own.absolute, why));
    TRY(store_get_setting(file, "source_relative", &own.relative, why));
    if (bytes_equal(buffer_bytes(&own.absolute), buffer_bytes(&given.absolute)) ||
        bytes_equal(buffer_bytes(&own.relative), buffer_bytes(&given.relative)))
        return STATUS_OK;
    return FAIL(why, STATUS_DENIED,
                "%.200s was made from %.200s, not from %.200s; name another world with --world, or give --adopt "
                "if the source has only moved",
                world_path, buffer_text(&own.absolute), buffer_text(&given.absolute));
}
