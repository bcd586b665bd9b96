#include "mission/point_list.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define FORM "a point is X Y [Z [WIDTH [bridge|tunnel]]], and ';' separates points"
enum { EXACT_DIGITS = 15 }; /* so many fit a double, and one division then rounds as strtod does */

static const char *const stretch_words[] = {"-", "bridge", "tunnel", NULL};

void point_list_free(point_list *self) {
    free(self->items);
    *self = (point_list){0};
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool point_list_scan_number(const char **cursor, double *out) {
    const char *at = *cursor + (**cursor == '-');
    int64_t whole = 0, scale = 1;
    int digits = 0;
    for (; is_digit(*at) && digits < EXACT_DIGITS; digits++) whole = whole * 10 + (*at++ - '0');
    if (*at == '.') {
        for (at++; is_digit(*at) && digits < EXACT_DIGITS; digits++, scale *= 10) whole = whole * 10 + (*at++ - '0');
    }
    if (!digits || (*at && *at != ' ' && *at != ';')) return text_scan_number(cursor, out);
    *out = (double)(**cursor == '-' ? -whole : whole) / (double)scale;
    *cursor = at;
    return true;
}

void point_list_write_number(double number, buffer *out) {
    int64_t thousandths = fabs(number) < 1e9 ? (int64_t)(fabs(number) * 1000 + 0.5) : 0;
    if ((double)thousandths / 1000 != fabs(number)) {
        text_append_numbers(out, &number, 1);
        return;
    }
    char text[24], *at = text + sizeof text;
    int decimals = 3;
    for (; decimals && thousandths % 10 == 0; decimals--) thousandths /= 10;
    for (int place = 0; place <= decimals || thousandths; place++, thousandths /= 10) {
        if (place && place == decimals) *--at = '.';
        *--at = (char)('0' + thousandths % 10);
    }
    if (number < 0) *--at = '-';
    buffer_append(out, at, (size_t)(text + sizeof text - at));
}

/* Text that was pasted from a page often has no-break spaces. */
static size_t blank_length(const char *text) {
    if (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n') return 1;
    return text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

static const char *skip_blanks(const char *text) {
    while (blank_length(text)) text += blank_length(text);
    return text;
}

static bool ends_point(const char *text) {
    return !*text || *text == ';';
}

static bool ends_word(const char *text) {
    return ends_point(text) || *text == ',' || blank_length(text);
}

static bool scan_stretch(const char **cursor, stretch_kind *out) {
    char word[8] = "";
    size_t length = 0;
    for (; length < sizeof word - 1 && !ends_word(*cursor + length); length++) word[length] = (*cursor)[length];
    int place = text_find_choice(stretch_words, word);
    *out = (stretch_kind)MAX(place, 0);
    *cursor += length;
    return place >= 0;
}

/* Returns what is wrong with the point, or NULL. Its word may follow any of its numbers. */
static const char *scan_point(const char **cursor, control_point *out) {
    double *numbers[] = {&out->x, &out->y, &out->z, &out->width};
    bool tight_comma = false, other_separator = false, has_word = false;
    size_t count = 0;
    double number;
    for (const char *at = *cursor; !ends_point(at); *cursor = at) {
        if (has_word) return FORM;
        if (count >= 2 && count < 4 && *at == '-' && ends_word(at + 1))
            at++, count++;
        else if (count < 4 && point_list_scan_number(&at, &number))
            *numbers[count++] = number;
        else if (!(has_word = scan_stretch(&at, &out->stretch)))
            return FORM;
        if (!ends_word(at)) return FORM;
        const char *end = at;
        at = skip_blanks(at);
        if (*at == ',') at = skip_blanks(at + 1);
        if (!ends_point(at)) *(*end == ',' && at == end + 1 ? &tight_comma : &other_separator) = true;
    }
    if (tight_comma && other_separator) return "a comma separates numbers: write decimals with a point";
    return count < 2 ? FORM : NULL;
}

static status check_ranges(const control_point *point, size_t number, fault *why) {
    if (fabs(point->x) > WORLD_EXTENT_M || fabs(point->y) > WORLD_EXTENT_M) {
        return FAIL(why, STATUS_INVALID, "has point %zu at %.10g %.10g; the world ends %d m from its origin", number,
                    point->x, point->y, WORLD_EXTENT_M);
    }
    if (fabs(point->z) > HEIGHT_MAX_MM / 1000.0) {
        return FAIL(why, STATUS_INVALID, "has point %zu at a height of %g; expected at most %d m up or down", number,
                    point->z, HEIGHT_MAX_MM / 1000);
    }
    if (!(point->width < SPLINE_MIN_WIDTH_M || point->width > SPLINE_MAX_WIDTH_M)) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "has a width of %g at point %zu; expected %g to %d, or -", point->width, number,
                SPLINE_MIN_WIDTH_M, SPLINE_MAX_WIDTH_M);
}

status point_list_read(const char *text, point_list *out, fault *why) {
    for (size_t number = 1; *(text = skip_blanks(text));) {
        if (*text == ';') {
            text++;
            continue;
        }
        if (number > POINTS_MAX_COUNT)
            return FAIL(why, STATUS_LIMIT, "has more than the limit of %d points; split it up", POINTS_MAX_COUNT);
        const char *start = text;
        control_point point = {.z = NAN, .width = NAN};
        const char *wrong = scan_point(&text, &point);
        if (wrong) {
            return FAIL(why, STATUS_INVALID, "has \"%.*s\" as point %zu; %s", (int)MIN(strcspn(start, ";"), (size_t)60),
                        start, number, wrong);
        }
        TRY(check_ranges(&point, number++, why));
        ARRAY_PUSH(out, point);
    }
    return STATUS_OK;
}

void point_list_write(const point_list *self, buffer *out) {
    for (size_t i = 0; i < self->count; i++) {
        const control_point *each = &self->items[i];
        const double numbers[] = {each->x, each->y, each->z, each->width};
        size_t count = each->stretch || !isnan(each->width) ? 4 : isnan(each->z) ? 2 : 3;
        if (i) buffer_append(out, "; ", 2);
        for (size_t place = 0; place < count; place++) {
            if (place) buffer_append(out, " ", 1);
            if (isnan(numbers[place]))
                buffer_append(out, "-", 1);
            else
                point_list_write_number(numbers[place], out);
        }
        if (each->stretch) buffer_print(out, " %s", stretch_words[each->stretch]);
    }
}

status point_list_check_line(const point_list *self, fault *why) {
    if (self->count < 2) {
        return FAIL(why, STATUS_INVALID, "has %s; give at least two, as in \"0 0; 100 0\"",
                    self->count ? "one point" : "no points");
    }
    double length = 0;
    for (size_t i = 1; i < self->count; i++) {
        const control_point *each = &self->items[i];
        double east = each->x - each[-1].x, north = each->y - each[-1].y, apart = sqrt(east * east + north * north);
        if (apart < POINTS_MIN_APART_M) {
            return FAIL(why, STATUS_INVALID, "repeats the place %.10g %.10g in points %zu and %zu; leave one out",
                        each->x, each->y, i, i + 1);
        }
        length += apart;
    }
    if (length <= POINTS_MAX_LENGTH_M) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "is %.0f km long, and the limit is %d km; split it up", length / 1000,
                POINTS_MAX_LENGTH_M / 1000);
}

size_t point_list_ring_size(const point_list *self, size_t first) {
    size_t end = first + 1;
    while (end < self->count && !control_point_same_place(&self->items[first], &self->items[end])) end++;
    return end - first;
}
