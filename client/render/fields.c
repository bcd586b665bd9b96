#include "render/fields.h"

#include "base/text.h"

#include <math.h>

float fields_number(const terrane_client *client, terrane_id id, const char *field) {
    float value;
    fields_numbers(client, id, field, &value, 1);
    return value;
}

void fields_numbers(const terrane_client *client, terrane_id id, const char *field, float *out, size_t count) {
    double numbers[4] = {0};
    terrane_get_numbers(client, id, field, numbers, count);
    for (size_t i = 0; i < count; i++) out[i] = (float)numbers[i];
}

void fields_tint(const terrane_client *client, terrane_id id, const char *field, int brightest, float out[3]) {
    double rgb[3];
    terrane_get_numbers(client, id, field, rgb, 3);
    for (int i = 0; i < 3; i++) out[i] = (float)rgb[i] / (float)color_scale_white(rgb, brightest);
}

void fields_color(const terrane_client *client, terrane_id id, const char *field, int brightest, float out[3]) {
    fields_tint(client, id, field, brightest, out);
    for (int i = 0; i < 3; i++) out[i] = out[i] <= 0.04045f ? out[i] / 12.92f : powf((out[i] + 0.055f) / 1.055f, 2.4f);
}

bool fields_class_is(const terrane_client *client, terrane_id id, const char *class_name) {
    terrane_object each = terrane_get_object(client, id);
    return each.active && text_same(each.class_name, class_name);
}

bool fields_has_text(const terrane_client *client, terrane_id id, const char *field) {
    const char *text = terrane_get_field(client, id, field, NULL);
    return text && *text;
}
