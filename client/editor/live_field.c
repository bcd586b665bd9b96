#include "editor/live_field.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

bool live_field_is_about(const live_field *self, terrane_id object, const char *name) {
    return self->object && self->object == object && strcmp(self->name, name) == 0;
}

point_name live_field_name_point(double x, double y) {
    point_name name;
    snprintf(name.text, sizeof name.text, "%.3f,%.3f", x, y);
    return name;
}

static bool send_newest(live_field *self, terrane_client *client, terrane_error *error) {
    char name[128], value[sizeof self->value + 8];
    terrane_field sent = {self->name, self->value, NULL};
    if (self->list) {
        snprintf(name, sizeof name, "%s[%s]", self->list, live_field_name_point(self->point.x, self->point.y).text);
        snprintf(value, sizeof value, "%s%s", self->point.follows ? "*; " : "", self->value);
        sent = (terrane_field){name, value, NULL};
        const char *text = self->value;
        self->refused = self->point;
        self->point.follows = false;
        if (text_scan_number(&text, &self->point.x)) text_scan_number(&text, &self->point.y);
    }
    self->is_unsent = false;
    self->request = terrane_set_fields(client, self->object, &sent, 1, error);
    if (!self->request) self->point = self->refused;
    return self->request;
}

void live_field_finish(live_field *self, terrane_client *client) {
    if (!self->object) return;
    if (self->request) terrane_forget(client, self->request);
    if (self->is_unsent && send_newest(self, client, &(terrane_error){0})) terrane_forget(client, self->request);
    terrane_end_stroke(client);
    *self = (live_field){0};
}

void live_field_set(live_field *self, terrane_client *client, terrane_id object, const char *name, const char *value) {
    if (self->is_released || !live_field_is_about(self, object, name)) {
        live_field_finish(self, client);
        terrane_begin_stroke(client);
        self->object = object;
        snprintf(self->name, sizeof self->name, "%s", name);
    } else if (strcmp(self->value, value) == 0) {
        return;
    }
    snprintf(self->value, sizeof self->value, "%s", value);
    self->is_unsent = true;
}

void live_field_set_point(live_field *self, terrane_client *client, terrane_id object, const char *list,
                          live_point start, const char *value) {
    live_field_set(self, client, object, "a point", value);
    if (!self->list) self->list = list, self->point = start;
}

void live_field_release(live_field *self) {
    self->is_released = self->object != 0;
}

bool live_field_advance(live_field *self, terrane_client *client, terrane_error *error) {
    bool ok = true;
    if (self->request) {
        const terrane_result *result = terrane_take_result(client, self->request);
        if (!result) return true;
        self->request = 0;
        ok = result->ok;
        if (!ok) *error = result->error, self->point = self->refused;
    }
    if (self->is_unsent)
        ok &= send_newest(self, client, error);
    else if (self->is_released)
        live_field_finish(self, client);
    return ok;
}

const char *live_field_text(const live_field *self, const terrane_client *client, terrane_id object, const char *name) {
    const char *text =
        live_field_is_about(self, object, name) ? self->value : terrane_get_field(client, object, name, NULL);
    return text ? text : "";
}
