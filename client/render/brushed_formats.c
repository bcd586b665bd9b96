#include "render/brushed_formats.h"

#include "render/page_formats.h"

static bool find_splat(const terrane_client *client, page_key key, page_source *out) {
    return page_source_of_surface(terrane_find_brushed_splat(client, key.level, key.x, key.y), out);
}

static bool find_tint(const terrane_client *client, page_key key, page_source *out) {
    return page_source_of_surface(terrane_find_brushed_colors(client, key.level, key.x, key.y), out);
}

const page_format *brushed_splat_format(void) {
    static page_format format;
    format = splat_format;
    format.find = find_splat;
    return &format;
}

const page_format *brushed_tint_format(void) {
    static page_format format;
    format = tint_format;
    format.find = find_tint;
    return &format;
}
