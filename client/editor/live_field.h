/* A field that is being dragged. The whole drag is one stroke, and only one `set` is under way at a time: values that
 * come meanwhile replace each other, so no backlog builds on a slow link or a busy server. */
#pragma once

#include <terrane.h>

/* The place of a point, as it goes between the brackets of `points[]`. */
typedef struct point_name {
    char text[64];
} point_name;
point_name live_field_name_point(double x, double y);

/* The point of a list that a value replaces, or that it is inserted after. */
typedef struct live_point {
    double x, y;
    bool follows;
} live_point;

/* Starts as {0}. */
typedef struct live_field {
    terrane_id object; /* 0 while idle */
    char name[64], value[4096];
    bool is_unsent, is_released;
    terrane_request request;

    const char *list;          /* the field, if the value is one of its points */
    live_point point, refused; /* where the next value goes; and that, should the last one fail */
} live_field;

void live_field_set(live_field *self, terrane_client *client, terrane_id object, const char *name, const char *value);

/* Likewise for one point of the field `list`, which must last. `start` counts only for the first value of a drag, and
 * each later one replaces the one before. */
void live_field_set_point(live_field *self, terrane_client *client, terrane_id object, const char *list,
                          live_point start, const char *value);

/* The stroke ends once the newest value has been confirmed. */
void live_field_release(live_field *self);

/* Call after each poll. False, with the reason, when a value was refused. */
bool live_field_advance(live_field *self, terrane_client *client, terrane_error *error);

/* Ends the stroke at once, for another that cannot wait. The newest value is still sent. */
void live_field_finish(live_field *self, terrane_client *client);

bool live_field_is_about(const live_field *self, terrane_id object, const char *name);

/* What a field is about to hold, or else holds. "" if there is no such field. */
const char *live_field_text(const live_field *self, const terrane_client *client, terrane_id object, const char *name);
