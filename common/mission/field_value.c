#include "mission/field_value.h"

#include "base/text.h"
#include "mission/color_names.h"
#include "mission/point_list.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t\r\n"

static const char *const flag_words[] = {"0", "1", "false", "true", "no", "yes", "off", "on", NULL};

void field_value_describe(const field_spec *field, buffer *out) {
    if (field->type == FIELD_TEXT) buffer_print(out, "text");
    if (field->type == FIELD_PATH) buffer_print(out, "a path");
    if (field->type == FIELD_LINE) buffer_print(out, "a list of points");
    if (field->type == FIELD_OUTLINE) buffer_print(out, "a ring of points");
    if (field->type == FIELD_BOOL) buffer_print(out, "0 or 1");
    if (field->type == FIELD_CHOICE) text_append_choices(out, field->choices);
    if (field->type != FIELD_NUMBERS) return;

    if (field->brightest) {
        buffer_print(out, "3 or 4 numbers from 0 to 1, or from 0 to 255 if one is above %d, or a colour's name",
                     field->brightest);
        return;
    }
    if (field->halves) {
        for (int times = 0; ldexp(field->max, -times) >= field->min; times++) {
            double number = ldexp(field->max, -times);
            buffer_print(out, "%s%g", !times ? "" : number > field->min ? ", " : " or ", number);
        }
        return;
    }
    if (field->max_count == 1)
        buffer_print(out, field->whole ? "a whole number" : "a number");
    else if (field->min_count == field->max_count)
        buffer_print(out, "%zu numbers", field->max_count);
    else
        buffer_print(out, "%zu %s %zu numbers", field->min_count, field->min_count + 1 < field->max_count ? "to" : "or",
                     field->max_count);
    if (isfinite(field->max)) {
        buffer_print(out, " from ");
        text_append_numbers(out, &field->min, 1);
        buffer_print(out, " to ");
        text_append_numbers(out, &field->max, 1);
    }
    if (field->choices) buffer_print(out, ", or %s", field->choices[0]);
}

static bool has_comma_between_digits(const char *text) {
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        if (comma > text && isdigit((unsigned char)comma[-1]) && isdigit((unsigned char)comma[1])) return true;
    }
    return false;
}

/* Text that was pasted from a page often has no-break spaces. */
static const char *skip_blanks(const char *text) {
    for (text += strspn(text, BLANKS); strncmp(text, "\xc2\xa0", 2) == 0; text += strspn(text, BLANKS)) text += 2;
    return text;
}

static bool parse_numbers(const field_spec *field, const char *text, field_value *out) {
    bool tight_comma = false, other_separator = false;
    for (text = skip_blanks(text); *text;) {
        double number;
        if (out->count == field->max_count || !text_scan_number(&text, &number)) return false;
        if (number < field->min || number > field->max || (field->whole && number != floor(number))) return false;
        if (field->halves && frexp(field->max / number, &(int){0}) != 0.5) return false;
        out->numbers[out->count++] = number;

        const char *end = text;
        text = skip_blanks(text);
        if (!*text) break;
        if (*text == ',') text = skip_blanks(text + 1);
        if (text == end || !*text) return false;
        *(*end == ',' && text == end + 1 ? &tight_comma : &other_separator) = true;
    }
    /* "1,5 2" could be two numbers or three. */
    bool could_be_one = out->count == 2 && field->min_count == 1;
    return out->count >= field->min_count && !(tight_comma && (other_separator || could_be_one));
}

typedef struct word {
    char text[32];
} word;

/* Empty unless `text` is one short word. */
static word only_word(const char *text) {
    word found = {""};
    text += strspn(text, BLANKS);
    size_t length = strcspn(text, BLANKS);
    if (length < sizeof found.text && !text[length + strspn(text + length, BLANKS)]) memcpy(found.text, text, length);
    return found;
}

static bool parse_color_name(const char *text, field_value *out) {
    out->count = color_names_find(only_word(text).text, out->numbers) ? 3 : 0;
    return out->count;
}

static bool parse(const field_spec *field, const char *text, field_value *out) {
    if (field->type == FIELD_TEXT || field->type == FIELD_PATH || (!*text && !*field->fallback)) return true;
    const char *const *words = field->type == FIELD_BOOL ? flag_words : field->choices;
    int place = words ? text_find_choice(words, only_word(text).text) : -1;
    out->choice = field->type == FIELD_BOOL ? place % 2 : place;
    return place >= 0 || (field->type == FIELD_NUMBERS && parse_numbers(field, text, out)) ||
           (field->brightest && parse_color_name(text, out));
}

static status check_points(const field_spec *field, const char *text, fault *why) {
    SCOPED(point_list) points = {0};
    if (!*text) return STATUS_OK;
    TRY(point_list_read(text, &points, why));
    return field->type == FIELD_LINE ? point_list_check_line(&points, why) : point_list_check_rings(&points, why);
}

status field_value_parse(const field_spec *field, const char *text, field_value *out, fault *why) {
    *out = (field_value){.choice = -1};
    if (schema_holds_points(field)) return check_points(field, text, why);
    if (parse(field, text, out)) return STATUS_OK;
    SCOPED(buffer) expected = {0};
    field_value_describe(field, &expected);
    if (field->type == FIELD_NUMBERS && has_comma_between_digits(text)) {
        buffer_print(&expected, " (a comma separates numbers: write decimals with a point)");
    }
    fault_write(why, "is \"%.80s\"; expected %s", text, buffer_text(&expected));
    return STATUS_INVALID;
}
