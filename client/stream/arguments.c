#include "stream/arguments.h"

#include "base/numbers.h"
#include "base/text.h"
#include "terrain/page_key.h"

#include <math.h>
#include <string.h>

enum { MAX_STRUCT_BYTES = 4096 }; /* a larger size was never set, and reading that far could crash */

bool arguments_read_sized(const void *given, void *known, size_t known_size, terrane_error *error) {
    memset(known, 0, known_size);
    if (!given) return true;
    size_t size = *(const size_t *)given;
    if (size < sizeof size || size > MAX_STRUCT_BYTES)
        return error_set(error, TERRANE_ERROR_INVALID, "set the description's size to its sizeof");
    for (size_t i = known_size; i < size; i++) {
        if (((const uint8_t *)given)[i])
            return error_set(error, TERRANE_ERROR_INVALID,
                             "the description sets a member that only a newer libterrane knows");
    }
    memcpy(known, given, MIN(size, known_size));
    return true;
}

bool arguments_check_text(const char *what, const char *text, size_t max_bytes, terrane_error *error) {
    bytes content = bytes_of_text(arguments_text(text));
    if (content.size <= max_bytes && text_is_utf8(content)) return true;
    return error_set(error, content.size > max_bytes ? TERRANE_ERROR_LIMIT : TERRANE_ERROR_INVALID,
                     "%s must be UTF-8 of at most %zu bytes", what, max_bytes);
}

bool arguments_check_range(const char *what, double value, double low, double high, terrane_error *error) {
    if (value >= low && value <= high) return true;
    return error_set(error, TERRANE_ERROR_INVALID, "the %s is %g; expected %.10g to %.10g", what, value, low, high);
}

bool arguments_read_ray(const terrane_ray *ray, terrane_ray *out, terrane_error *error) {
    const double *from = ray->origin, *way = ray->direction;
    if (!page_place_is_in_world(from[0], from[1]) || !(fabs(from[2]) <= WORLD_EXTENT_M))
        return error_set(error, TERRANE_ERROR_INVALID, "a ray must start within %d m of the origin on every axis",
                         WORLD_EXTENT_M);
    if (!isfinite(way[0]) || !isfinite(way[1]) || !isfinite(way[2]))
        return error_set(error, TERRANE_ERROR_INVALID, "a ray's direction must be three finite numbers");
    double longest = MAX(MAX(fabs(way[0]), fabs(way[1])), fabs(way[2]));
    if (longest == 0)
        return error_set(error, TERRANE_ERROR_INVALID, "the ray's direction has zero length; 0 0 -1 is straight down");
    if (!(ray->max_distance > 0))
        return error_set(error, TERRANE_ERROR_INVALID, "a ray's greatest distance must be a number above zero");
    double x = way[0] / longest, y = way[1] / longest, z = way[2] / longest, scale = 1 / sqrt(x * x + y * y + z * z);
    *out = (terrane_ray){{from[0], from[1], from[2]}, {x * scale, y * scale, z * scale}, ray->max_distance};
    return true;
}
