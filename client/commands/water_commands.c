/* Commands that ask for water, and make it. */
#include "commands/basin.h"
#include "commands/ground_fetch.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/text.h"

#include <math.h>

enum { FLOOD_SLICE = 16384 };

status command_water(call *self) {
    double x, y;
    TRY(call_place(self, 0, &x, &y));
    TRY(call_sync(self));
    int level = terrane_finest_level(self->client);
    TRY(ground_fetch(self, (ground_piece){{x, y, x, y}, level, .has_water = true, .survives_damage = true}));
    terrane_water found;
    bool is_wet = terrane_water_at(self->client, level, x, y, &found) == TERRANE_WET;
    call_reply_metres(self, "surface", is_wet ? found.surface : NAN);
    call_reply_metres(self, "depth", is_wet ? found.depth : NAN);
    if (!is_wet) {
        buffer_print(&self->text, "dry\n");
        return STATUS_OK;
    }
    terrane_object owner = terrane_get_object(self->client, found.object);
    call_reply_count(self, "id", found.object);
    call_reply(self, "flow", command_json_vector((double[]){found.flow[0], found.flow[1], 0}));
    buffer_print(&self->text, "surface %.3f, depth %.3f, flow %.2f m/s, in #%u %s\n", found.surface, found.depth,
                 hypot(found.flow[0], found.flow[1]), found.object, owner.id ? owner.name : "");
    return STATUS_OK;
}

/* The squares that are flooded in turn, until one holds the water. */
static const struct {
    int level;
    int32_t pages_across;
} squares[] = {{0, 5}, {0, 17}, {2, 13}, {4, 13}};

typedef struct lake_search {
    double x, y, level_m, ground_m;
    terrane_water other; /* what is at that place already; its surface is -INFINITY where that is dry */
    size_t square;
    rect pages;
    int32_t rows_asked, rows_read;
    basin flood;
    double exit_x, exit_y;              /* where the water left the last square */
    double pass_x, pass_y, pass_height; /* the highest pass on its way there */
    double area_m2;
    char name[32];
} lake_search;

static void release_search(call *self) {
    basin_free(&((lake_search *)self->state)->flood);
}

static int32_t first_page(double place_m, int level, int32_t across) {
    double page_m = PAGE_SIDE * page_spacing_m(level), reach = WORLD_EXTENT_M / page_m;
    int32_t half = across / 2;
    return (int32_t)clamp(floor(place_m / page_m) - half, -reach, reach - across);
}

static void open_square(lake_search *self) {
    int level = squares[self->square].level;
    int32_t across = squares[self->square].pages_across;
    int32_t x = first_page(self->x, level, across), y = first_page(self->y, level, across);
    area first = page_key_area((page_key){PAGE_HEIGHT, level, x, y});
    self->pages = (rect){x, y, x + across, y + across};
    self->rows_asked = self->rows_read = 0;
    basin_free(&self->flood);
    self->flood = basin_create((basin){across * PAGE_SIDE, round_to_int32(self->level_m * 1000), first.x0, first.y0,
                                       .spacing_m = page_spacing_m(level)});
}

static ground_piece row_of_pages(const lake_search *self, int32_t row) {
    page_key west = {PAGE_HEIGHT, squares[self->square].level, self->pages.x0, self->pages.y0 + row}, east = west;
    east.x = self->pages.x1 - 1;
    return (ground_piece){area_union(page_key_area(west), page_key_area(east)), .level = west.level};
}

static status read_square(call *self) {
    lake_search *search = self->state;
    rect pages = search->pages;
    rect samples = {pages.x0 * PAGE_SIDE, pages.y0 * PAGE_SIDE, pages.x1 * PAGE_SIDE, pages.y1 * PAGE_SIDE};
    for (; search->rows_read < pages.y1 - pages.y0; search->rows_read++) {
        for (; search->rows_asked < pages.y1 - pages.y0; search->rows_asked++) {
            status result = ground_fetch_push(self, row_of_pages(search, search->rows_asked));
            if (result == CALL_PENDING) break;
            TRY(result);
        }
        TRY(ground_fetch(self, row_of_pages(search, search->rows_read)));
        int32_t y = pages.y0 + search->rows_read;
        FOR_EACH_PAGE (key, PAGE_HEIGHT, squares[search->square].level, ((rect){pages.x0, y, pages.x1, y + 1})) {
            const terrane_page *page = terrane_find_page(self->client, key.level, key.x, key.y);
            page_key_copy_part(key, page->heights_mm, samples, search->flood.heights_mm);
        }
        ground_fetch_pop(self);
    }
    return STATUS_OK;
}

static status refuse_spill(call *self) {
    const lake_search *search = self->state;
    return FAIL(
        &self->why, STATUS_INVALID,
        "the water would spill at %.0f %.0f, at the level %.3f; choose a %slevel below that, or raise the ground "
        "there",
        search->pass_x + 0.0, search->pass_y + 0.0, search->pass_height,
        search->pass_height <= search->ground_m ? "place and a " : "");
}

static status reply_lake(call *self) {
    TRY(call_reply_object(self));
    call_reply_metres(self, "area", ((const lake_search *)self->state)->area_m2);
    return STATUS_OK;
}

static status make_lake(call *self) {
    lake_search *search = self->state;
    SCOPED(buffer) outline = {0}, level = {0};
    TRY(basin_write_outline(&search->flood, &outline, &self->why));
    double spacing_m = search->flood.spacing_m;
    search->area_m2 = (double)search->flood.wet_count * spacing_m * spacing_m;
    if (spacing_m > 1)
        call_note(self, "a basin this large is judged by samples %g m apart, which may miss a narrow gap", spacing_m);
    if (search->other.surface >= search->level_m) {
        terrane_object owner = terrane_get_object(self->client, search->other.object);
        call_note(self, "#%u %s hides this lake, since its surface there is at %.3f", search->other.object,
                  owner.id ? owner.name : "", search->other.surface);
    }
    for (int n = 1; !self->made_name; n++) {
        snprintf(search->name, sizeof search->name, n > 1 ? "Lake%d" : "Lake", n);
        if (!terrane_find_object(self->client, search->name)) self->made_name = search->name;
    }
    text_append_numbers(&level, &search->level_m, 1);
    const terrane_field fields[] = {{"outline", .value = buffer_text(&outline)},
                                    {"level", .value = buffer_text(&level)}};
    return call_edit(
        self, terrane_new_object(self->client, "TerrainLake", self->made_name, fields, COUNT_OF(fields), &self->error),
        reply_lake);
}

/* The water starts from the bottom, since a place high on the shore would itself be the highest pass.
 * A coarser square goes on from where the water left the last, since it may be too coarse to hold the first hollow. */
static status flood_squares(call *self) {
    lake_search *search = self->state;
    basin *flood = &search->flood;
    for (; search->square < COUNT_OF(squares); search->square++, flood->side = 0) {
        if (!flood->side) open_square(search);
        TRY(read_square(self));
        bool is_coarse = squares[search->square].level > 0;
        int32_t asked = basin_find_corner(flood, search->x, search->y);
        int32_t source = is_coarse ? basin_find_corner(flood, search->exit_x, search->exit_y) : asked;
        if (flood->heights_mm[source] >= flood->level_mm) break;
        if (!flood->wet_count) basin_pour(flood, is_coarse ? source : basin_find_bottom(flood, source));
        while (!basin_flood(flood, FLOOD_SLICE)) TRY(call_yield(self));
        if (flood->exit < 0) return flood->marks[asked] & BASIN_WET ? make_lake(self) : refuse_spill(self);
        basin_locate(flood, flood->exit, &search->exit_x, &search->exit_y);
        if (flood->heights_mm[flood->pass] / 1000.0 <= search->pass_height || (is_coarse && flood->pass == source))
            continue;
        search->pass_height = flood->heights_mm[flood->pass] / 1000.0;
        basin_locate(flood, flood->pass, &search->pass_x, &search->pass_y);
    }
    return refuse_spill(self);
}

status command_lake(call *self) {
    double x, y, level_m, ground_m = 0;
    TRY(call_place(self, 0, &x, &y));
    TRY(call_number(self, self->arguments[2], "LEVEL", -HEIGHT_MAX_MM / 1000.0, HEIGHT_MAX_MM / 1000.0, &level_m));
    level_m = round(level_m * 1000) / 1000;
    TRY(call_sync(self));
    const char *name = self->made_name = call_option(self, "name");
    if (name && terrane_find_object(self->client, name))
        return FAIL(&self->why, STATUS_INVALID, "there is an object named %s already; choose another name", name);
    TRY(ground_fetch(self, (ground_piece){{x, y, x, y}, .has_water = true, .survives_damage = true}));
    TRY(ground_fetch_height(self, x, y, &ground_m));
    terrane_water other;
    if (terrane_water_at(self->client, 0, x, y, &other) != TERRANE_WET) other.surface = -INFINITY;
    ground_fetch_pop(self);
    ground_fetch_pop(self);
    if (ground_m >= level_m) {
        return FAIL(&self->why, STATUS_INVALID,
                    "the ground there is at %.3f, which is not below the level %g; choose a place in the basin",
                    ground_m, level_m);
    }
    *(lake_search *)call_keep(self, sizeof(lake_search), release_search) =
        (lake_search){x, y, level_m, ground_m, other, .pass_x = x, .pass_y = y, .pass_height = -INFINITY};
    return call_then(self, flood_squares);
}
