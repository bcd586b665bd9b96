/* The options of both clients that say how to hold a connection. */
#include "commands/console.h"

#include "base/bounds.h"
#include "base/text.h"

#include <math.h>

enum { MAX_MEGABYTES = 1 << 20 };

static size_t in_megabytes(size_t size) {
    return size / MIB;
}

static bool read_size(const char *text, size_t least_bytes, double *size) {
    double megabytes;
    if (!text_to_number(text, &megabytes) || megabytes > MAX_MEGABYTES) return false;
    *size = megabytes * (double)MIB;
    return *size == 0 || *size >= (double)least_bytes;
}

int console_apply_options(console *self, terrane_connect_desc *desc) {
    const connection_options *given = &self->connection;
    double memory_bytes = 0, disk_bytes = 0, seconds = 0;
    if (given->memory && !(read_size(given->memory, CLIENT_MIN_MEMORY_BYTES, &memory_bytes) && memory_bytes > 0)) {
        return options_reject(self->program, "--memory is \"%s\"; expected megabytes, from %zu to %d", given->memory,
                              in_megabytes(CLIENT_MIN_MEMORY_BYTES), MAX_MEGABYTES);
    }
    if (given->cache && !read_size(given->cache, DISK_CACHE_MIN_BYTES, &disk_bytes)) {
        return options_reject(self->program, "--cache is \"%s\"; expected 0, or megabytes from %zu to %d", given->cache,
                              in_megabytes(DISK_CACHE_MIN_BYTES), MAX_MEGABYTES);
    }
    if (desc->disk_cache_folder && !*desc->disk_cache_folder)
        return options_reject(self->program, "--cache-folder is empty; to keep nothing, use --cache 0");
    bool is_endless = given->reconnect && text_same(given->reconnect, "forever");
    if (given->reconnect && !is_endless && !(text_to_number(given->reconnect, &seconds) && seconds >= 0)) {
        return options_reject(self->program, "--reconnect is \"%s\"; expected seconds from 0, or forever",
                              given->reconnect);
    }
    desc->memory_bytes = (size_t)memory_bytes;
    self->memory_bytes = given->memory ? desc->memory_bytes : CLIENT_MEMORY_BYTES;
    desc->disk_cache_bytes = (uint64_t)disk_bytes;
    self->has_no_cache = desc->no_disk_cache = given->cache && disk_bytes == 0;
    self->cache_folder = desc->disk_cache_folder;
    if (given->reconnect) desc->reconnect_seconds = is_endless ? (double)INFINITY : seconds > 0 ? seconds : -1;
    return EXIT_DONE;
}
