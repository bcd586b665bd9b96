/* `vegetate`: looks the world over, and adds the scatters that suit it. */
#include "commands/command.h"
#include "commands/vegetation_plan.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/globe.h"
#include "terrain/page_key.h"

#include <math.h>
#include <string.h>

enum { SAMPLES_ACROSS = 16, SAMPLE_COUNT = SAMPLES_ACROSS * SAMPLES_ACROSS, TORQUE_BLOCK_SAMPLES = 256 };

typedef struct planting {
    landscape land;
    area box; /* around its stamps */
    bool is_surveyed, has_own_step;
    double base_m, deepest_m;
    size_t sampled, made_count;
    vegetation_plan plan;
    terrane_id made[MOST_PLANNED_SCATTERS];
    char name[32];
} planting;

static const char *text_of(const terrane_client *client, terrane_id id, const char *field) {
    const char *text = terrane_get_field(client, id, field, NULL);
    return text ? text : "";
}

static double number_of(const terrane_client *client, terrane_id id, const char *field) {
    double number;
    terrane_get_numbers(client, id, field, &number, 1);
    return number;
}

static terrane_id next_of_class(const terrane_client *client, terrane_id after, const char *class_name) {
    while ((after = terrane_next_object(client, after))) {
        terrane_object each = terrane_get_object(client, after);
        if (each.active && text_same(each.class_name, class_name)) break;
    }
    return after;
}

/* ---- Looking ---- */

/* Turns are left out: the box only says where to take samples. */
static void find_box(planting *self, const terrane_client *client) {
    area box = AREA_NONE;
    double at[2], size[2];
    for (terrane_id id = 0; (id = next_of_class(client, id, "TerrainStamp"));) {
        terrane_get_numbers(client, id, "size", size, 2);
        area own = {-size[0] / 2, -size[1] / 2, size[0] / 2, size[1] / 2};
        for (terrane_id holder = id; holder; holder = terrane_get_object(client, holder).parent) {
            terrane_get_numbers(client, holder, "position", at, 2);
            own = (area){own.x0 + at[0], own.y0 + at[1], own.x1 + at[0], own.y1 + at[1]};
        }
        box = area_union(box, own);
        self->is_surveyed |= *text_of(client, id, "file") != 0;
    }
    for (terrane_id id = 0; (id = next_of_class(client, id, "TerrainBlock"));) {
        terrane_get_numbers(client, id, "position", at, 2);
        double side_m = TORQUE_BLOCK_SAMPLES * number_of(client, id, "squareSize");
        box = area_union(box, (area){at[0], at[1], at[0] + side_m, at[1] + side_m});
    }
    self->box = box.x0 < box.x1 ? box : (area){-1024, -1024, 1024, 1024};
}

static double place_in(double low, double high, size_t index) {
    return clamp(low + (high - low) * ((double)index + 0.5) / SAMPLES_ACROSS, -WORLD_EXTENT_M, WORLD_EXTENT_M);
}

static double find_latitude(const planting *self, const terrane_client *client) {
    terrane_id ground = terrane_find_object(client, "Ground");
    const char *crs = text_of(client, ground, "crs");
    double point[2];
    terrane_get_numbers(client, ground, "geoOrigin", point, 2);
    point[0] += (self->box.x0 + self->box.x1) / 2;
    point[1] += (self->box.y0 + self->box.y1) / 2;
    return *crs && globe_convert(crs, true, point, &(fault){{0}}) == STATUS_OK ? point[1] : NAN;
}

/* A survey has the sea as ground at or below 0, and a plain at its lowest height lies all around it. */
static void find_floor(call *self, planting *work) {
    landscape *land = &work->land;
    if (land->lowest_m > land->highest_m) {
        land->lowest_m = land->highest_m = work->base_m;
    } else if (work->is_surveyed && !isnan(land->latitude) && work->deepest_m <= 0 && land->highest_m > 30) {
        land->floor_m = 1;
        call_note(self, "what lies below 1 m is taken for the sea, and stays bare");
    } else if (work->is_surveyed && land->lowest_m > work->base_m) {
        land->floor_m = ceil(10 * work->base_m + 1) / 10;
    }
}

/* ---- Planting ---- */

static bool is_tree(const char *generator) {
    return text_same(generator, "conifer") || text_same(generator, "broadleaf");
}

/* Trees count as one kind, so that the woods of a map stay the only ones. */
static terrane_id find_alike(const terrane_client *client, const char *generator) {
    terrane_id id = 0;
    while ((id = next_of_class(client, id, "TerrainScatter"))) {
        const char *own = text_of(client, id, "generator");
        bool only_planted = *text_of(client, id, "density") && number_of(client, id, "density") == 0;
        if (!only_planted && (text_same(own, generator) || (is_tree(own) && is_tree(generator)))) break;
    }
    return id;
}

static void drop_what_is_there(call *self, vegetation_plan *plan) {
    size_t kept = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const planned_scatter *each = &plan->scatters[i];
        terrane_id alike = find_alike(self->client, each->generator);
        if (!alike)
            plan->scatters[kept++] = *each;
        else
            call_note(self, "added no %s, since the world has #%u %s", each->name, alike,
                      terrane_get_object(self->client, alike).name);
    }
    plan->count = kept;
}

/* So that painted rock, sand or snow stays bare. */
static void append_soils(const terrane_client *client, buffer *out) {
    for (terrane_id id = 0; (id = next_of_class(client, id, "TerrainMaterial"));) {
        const char *generator = text_of(client, id, "generator"), *name = terrane_get_object(client, id).name;
        if ((text_same(generator, "grass") || text_same(generator, "dirt")) && *name && !strchr(name, ' '))
            buffer_print(out, "%s%s", out->size ? " " : "", name);
    }
}

static const char *take_free_name(call *self, const char *stem) {
    planting *work = self->state;
    snprintf(work->name, sizeof work->name, "%s", stem);
    for (int n = 2; terrane_find_object(self->client, work->name); n++)
        snprintf(work->name, sizeof work->name, "%s%d", stem, n);
    return work->name;
}

static terrane_request ask_for_scatter(call *self, const planned_scatter *wanted) {
    SCOPED(buffer) density = {0}, clumping = {0}, scales = {0}, altitudes = {0}, soils = {0};
    text_append_numbers(&density, &wanted->density, 1);
    text_append_numbers(&clumping, &wanted->clumping, 1);
    text_append_numbers(&scales, wanted->scales, 2);
    text_append_numbers(&altitudes, wanted->altitudes_m, 2);
    if (strcmp(wanted->generator, "rock") != 0) append_soils(self->client, &soils);
    const terrane_field fields[] = {
        {"generator", .value = wanted->generator},           {"density", .value = buffer_text(&density)},
        {"clumping", .value = buffer_text(&clumping)},       {"scaleRange", .value = buffer_text(&scales)},
        {"altitudeRange", .value = buffer_text(&altitudes)}, {"material", .value = buffer_text(&soils)}};
    return terrane_new_object(self->client, "TerrainScatter", take_free_name(self, wanted->name), fields,
                              COUNT_OF(fields) - !soils.size, &self->error);
}

static status add_next(call *self);

static status take_made(call *self) {
    planting *work = self->state;
    if (!self->made) TRY(call_sync(self)); /* an answer after a break does not name the object */
    work->made[work->made_count++] = self->made ? self->made : terrane_find_object(self->client, work->name);
    json_array_append_new(json_object_get(self->reply, "scatters"), json_string(work->name));
    return call_then(self, add_next);
}

static status add_next(call *self) {
    planting *work = self->state;
    if (work->made_count < work->plan.count)
        return call_edit(self, ask_for_scatter(self, &work->plan.scatters[work->made_count]), take_made);
    self->made_name = take_free_name(self, "Vegetation");
    return call_edit(self,
                     terrane_group_objects(self->client, self->made_name, work->made, work->made_count, &self->error),
                     call_reply_object);
}

static status start_planting(call *self) {
    planting *work = self->state;
    find_floor(self, work);
    work->plan = vegetation_plan_for(work->land);
    call_reply_metres(self, "tree_line", work->plan.tree_line_m);
    call_reply(self, "scatters", json_array());
    drop_what_is_there(self, &work->plan);
    if (!work->plan.count) {
        call_reply_count(self, "edit", 0);
        call_note(self, "nothing has changed; `set` the fields of those, or delete them to start again");
        return STATUS_OK;
    }
    if (work->plan.tree_line_m <= work->land.lowest_m)
        call_note(self, "the land lies above its tree line; for trees, `undo` and give a higher treeline=");
    work->has_own_step = !self->host->is_in_stroke;
    if (work->has_own_step) terrane_begin_stroke(self->client);
    return call_then(self, add_next);
}

static status sample_heights(call *self);

static status take_samples(call *self) {
    planting *work = self->state;
    for (size_t i = 0; i < TERRANE_MAX_SAMPLES; i++, work->sampled++) {
        double height_m = self->result->samples[i].height;
        work->deepest_m = fmin(work->deepest_m, height_m);
        if (fabs(height_m - work->base_m) < 0.02) continue;
        work->land.lowest_m = fmin(work->land.lowest_m, height_m);
        work->land.highest_m = fmax(work->land.highest_m, height_m);
    }
    return call_then(self, work->sampled < SAMPLE_COUNT ? sample_heights : start_planting);
}

static status sample_heights(call *self) {
    const planting *work = self->state;
    double places[2 * TERRANE_MAX_SAMPLES];
    for (size_t i = 0; i < TERRANE_MAX_SAMPLES; i++) {
        places[2 * i] = place_in(work->box.x0, work->box.x1, (work->sampled + i) % SAMPLES_ACROSS);
        places[2 * i + 1] = place_in(work->box.y0, work->box.y1, (work->sampled + i) / SAMPLES_ACROSS);
    }
    return call_ask(self, terrane_sample_heights(self->client, 0, places, TERRANE_MAX_SAMPLES, &self->error),
                    take_samples);
}

static void end_step(call *self) {
    if (((const planting *)self->state)->has_own_step) terrane_end_stroke(self->client);
}

status command_vegetate(call *self) {
    double tree_line_m = NAN;
    TRY(call_option_number(self, "treeline", -HEIGHT_MAX_MM / 1000.0, HEIGHT_MAX_MM / 1000.0, &tree_line_m));
    TRY(call_sync(self));
    planting *work = call_keep(self, sizeof *work, end_step);
    find_box(work, self->client);
    work->land = (landscape){find_latitude(work, self->client), INFINITY, -INFINITY, -INFINITY, tree_line_m};
    work->base_m = number_of(self->client, terrane_find_object(self->client, "Ground"), "baseHeight");
    work->deepest_m = INFINITY;
    return call_then(self, sample_heights);
}
