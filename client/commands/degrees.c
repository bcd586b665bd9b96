#include "commands/degrees.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct angle {
    double degrees;
    char side; /* N, S, E, W or 0 */
} angle;

static bool skip(const char **cursor, const char *mark) {
    *cursor += strspn(*cursor, " ");
    bool is_there = strncmp(*cursor, mark, strlen(mark)) == 0;
    if (is_there) *cursor += strlen(mark);
    return is_there;
}

static char take_side(const char **cursor) {
    *cursor += strspn(*cursor, " ");
    char side = (char)toupper((unsigned char)**cursor);
    if (!side || !strchr("NSEW", side)) return 0;
    ++*cursor;
    return side;
}

/* Minutes or seconds: 0 unless a number with one of the two marks comes next. */
static double take_sixtieths(const char **cursor, const char *mark, const char *typeset_mark) {
    const char *rest = *cursor + strspn(*cursor, " ");
    double count;
    if (!text_scan_number(&rest, &count) || count < 0 || count >= 60) return 0;
    if (!skip(&rest, mark) && !skip(&rest, typeset_mark)) return 0;
    *cursor = rest;
    return count;
}

static bool take_angle(const char **cursor, angle *out) {
    out->side = take_side(cursor);
    *cursor += strspn(*cursor, " ");
    if (!text_scan_number(cursor, &out->degrees)) return false;
    const char *end = *cursor;
    if (skip(cursor, "\xc2\xb0")) {
        double minutes = take_sixtieths(cursor, "'", "\xe2\x80\xb2");
        minutes += take_sixtieths(cursor, "\"", "\xe2\x80\xb3") / 60;
        out->degrees += copysign(minutes / 60, out->degrees);
    }
    if (!out->side) out->side = take_side(cursor);
    if (out->side && signbit(out->degrees)) return false; /* "-33 S" could mean either side */
    if (out->side == 'S' || out->side == 'W') out->degrees = -out->degrees;
    return *cursor != end || !*end || *end == ',';
}

static bool is_longitude(angle self) {
    return self.side == 'E' || self.side == 'W';
}

static bool is_latitude(angle self) {
    return self.side == 'N' || self.side == 'S';
}

bool degrees_read_place(const char *text, double *latitude, double *longitude) {
    angle first, second;
    if (!take_angle(&text, &first)) return false;
    skip(&text, ",");
    if (!take_angle(&text, &second) || text[strspn(text, " ")]) return false;
    bool is_swapped = is_longitude(first) || is_latitude(second);
    *latitude = is_swapped ? second.degrees : first.degrees;
    *longitude = is_swapped ? first.degrees : second.degrees;
    return !is_swapped || !(is_latitude(first) || is_longitude(second));
}
