/* The part of terrane.h that holds and finds pages. */
#include "stream/client.h"

#include "base/memory.h"
#include "base/numbers.h"

_Static_assert(TERRANE_PAGE_SIDE == PAGE_SIDE && TERRANE_LEVELS == PAGE_LEVELS &&
                   TERRANE_WORLD_EXTENT - WORLD_EXTENT_M == 0 && TERRANE_FINEST_PHOTO_LEVEL == PHOTO_FINEST_LEVEL &&
                   TERRANE_FINEST_LEVEL == PAGE_FINEST_LEVEL,
               "terrane.h repeats these");

enum { TILE_PAGE_LEVEL = 2 }; /* at which a tile is one page */
enum { SURFACE_MARGIN = 2 };  /* samples around a place, from which its slope is taken */

/* Sets of kinds. */
enum {
    HEIGHTS = 1 << PAGE_HEIGHT,
    SURFACE = 1 << PAGE_SPLAT | 1 << PAGE_COLOR,
    PHOTOS = 1 << PAGE_PHOTO,
    WATER = 1 << PAGE_WATER
};

struct terrane_hold {
    list_node of_client;
    size_t count;
    page_entry *entries[];
};

static rect pages_spanning(int level, area ground) {
    return page_range_holding(page_samples_spanning(level, ground));
}

static bool check_ground(area ground, terrane_error *error) {
    if (!page_place_is_in_world(ground.x0, ground.y0) || !page_place_is_in_world(ground.x1, ground.y1))
        return error_set(error, TERRANE_ERROR_INVALID,
                         "that is outside the world, which spans %d m each way from the origin", WORLD_EXTENT_M);
    if (ground.x0 <= ground.x1 && ground.y0 <= ground.y1) return true;
    return error_set(error, TERRANE_ERROR_INVALID, "expected a rectangle from south-west to north-east");
}

static void release(terrane_client *client, terrane_hold *hold) {
    if (!hold) return;
    for (size_t i = 0; i < hold->count; i++) page_table_release(&client->pages, hold->entries[i]);
    client->pages.hold_pages -= hold->count;
    list_remove(&hold->of_client);
    free(hold);
}

/* `replaced` may be NULL. It goes last, so that the pages which both have stay. */
static terrane_hold *hold_pages(terrane_client *client, terrane_hold *replaced, unsigned kinds, int finest,
                                int coarsest, area ground, terrane_error *error) {
    int least = kinds == PHOTOS ? PHOTO_FINEST_LEVEL : PAGE_FINEST_LEVEL;
    if (!arguments_check_range("level", finest, least, PAGE_LEVELS - 1, error) || !check_ground(ground, error))
        return NULL;
    double margin_m = kinds & (SURFACE | PHOTOS) ? SURFACE_MARGIN * page_spacing_m(finest) : 0;
    ground = (area){WITHIN_WORLD(ground.x0 - margin_m), WITHIN_WORLD(ground.y0 - margin_m),
                    WITHIN_WORLD(ground.x1 + margin_m), WITHIN_WORLD(ground.y1 + margin_m)};
    size_t count = 0;
    for (int level = coarsest; level >= finest; level--)
        count += rect_count(pages_spanning(level, ground)) * (size_t)__builtin_popcount(kinds);
    if (client->pages.hold_pages - (replaced ? replaced->count : 0) + count > CLIENT_MAX_HELD_PAGES) {
        error_set(error, TERRANE_ERROR_LIMIT, "at most %d pages can be held at once", CLIENT_MAX_HELD_PAGES);
        return NULL;
    }
    terrane_hold *hold = memory_alloc(1, sizeof *hold + count * sizeof *hold->entries);
    for (int level = coarsest; level >= finest; level--) {
        FOR_EACH_PAGE (key, PAGE_HEIGHT, level, pages_spanning(level, ground)) {
            for (key.kind = 0; key.kind < PAGE_KIND_COUNT; key.kind++) {
                if (kinds >> key.kind & 1 && page_key_is_valid(key))
                    hold->entries[hold->count++] = page_table_hold(&client->pages, key);
            }
        }
    }
    list_append(&client->pages.holds, &hold->of_client, hold);
    client->pages.hold_pages += hold->count;
    release(client, replaced);
    client_flush(client);
    return hold;
}

terrane_hold *terrane_hold_fine_area(terrane_client *client, int level, double x0, double y0, double x1, double y1,
                                     terrane_error *error) {
    return hold_pages(client, NULL, HEIGHTS, level, level, (area){x0, y0, x1, y1}, error);
}

terrane_hold *ground_move_hold(terrane_client *client, terrane_hold *hold, int level, area ground,
                               terrane_error *error) {
    return hold_pages(client, hold, HEIGHTS, level, level, ground, error);
}

terrane_hold *terrane_hold_fine_surface(terrane_client *client, int level, double x0, double y0, double x1, double y1,
                                        terrane_error *error) {
    unsigned brushed = 0;
    for (page_kind kind = PAGE_BRUSHED_SPLAT; kind <= PAGE_BRUSHED_COLOR; kind++)
        brushed |= (unsigned)object_mirror_world_has(&client->mirror, kind) << kind;
    return hold_pages(client, NULL, HEIGHTS | SURFACE | brushed, level, level, (area){x0, y0, x1, y1}, error);
}

terrane_hold *terrane_hold_area(terrane_client *client, int level, double x0, double y0, double x1, double y1,
                                terrane_error *error) {
    if (!arguments_check_range("level", level, 0, PAGE_LEVELS - 1, error)) return NULL;
    return terrane_hold_fine_area(client, level, x0, y0, x1, y1, error);
}

terrane_hold *terrane_hold_surface(terrane_client *client, int level, double x0, double y0, double x1, double y1,
                                   terrane_error *error) {
    if (!arguments_check_range("level", level, 0, PAGE_LEVELS - 1, error)) return NULL;
    return terrane_hold_fine_surface(client, level, x0, y0, x1, y1, error);
}

terrane_hold *terrane_hold_photo(terrane_client *client, int level, double x0, double y0, double x1, double y1,
                                 terrane_error *error) {
    return hold_pages(client, NULL, PHOTOS, level, level, (area){x0, y0, x1, y1}, error);
}

terrane_hold *terrane_hold_water(terrane_client *client, int level, double x0, double y0, double x1, double y1,
                                 terrane_error *error) {
    return hold_pages(client, NULL, HEIGHTS | WATER, level, MAX(level, 0), (area){x0, y0, x1, y1}, error);
}

terrane_hold *terrane_hold_tile(terrane_client *client, int32_t x, int32_t y, terrane_error *error) {
    const double side = TERRANE_TILE_SIDE;
    return hold_pages(client, NULL, HEIGHTS, 0, TILE_PAGE_LEVEL,
                      (area){x * side, y * side, (x + 1.0) * side, (y + 1.0) * side}, error);
}

const char *terrane_hold_damage(const terrane_client *client, const terrane_hold *hold) {
    (void)client;
    for (size_t i = 0; hold && i < hold->count; i++) {
        if (hold->entries[i]->damage) return hold->entries[i]->damage->text;
    }
    return NULL;
}

bool terrane_hold_is_ready(const terrane_client *client, const terrane_hold *hold) {
    (void)client;
    for (size_t i = 0; hold && i < hold->count; i++) {
        if (!hold->entries[i]->samples) return false;
    }
    return hold != NULL;
}

void terrane_release(terrane_client *client, terrane_hold *hold) {
    if (!hold) return;
    release(client, hold);
    client_flush(client);
}

const terrane_page *terrane_find_fine_page(const terrane_client *client, int level, int32_t x, int32_t y) {
    page_key key = {PAGE_HEIGHT, level, x, y};
    const page_entry *entry = page_table_find(&client->pages, key);
    if (!entry || !entry->heights) return NULL;
    const predicted_page *ahead = prediction_find(&client->prediction, key);
    return ahead ? &ahead->shown : &entry->shown;
}

const terrane_surface_page *ground_find_surface(const terrane_client *client, page_key key) {
    static const terrane_surface_page plain = {0};
    const page_entry *entry = page_table_find(&client->pages, key);
    const predicted_page *ahead = prediction_find(&client->prediction, key);
    if (ahead) return &ahead->surface;
    if (entry && entry->samples) return &entry->surface;
    return client->mirror.objects && !object_mirror_world_has(&client->mirror, key.kind) ? &plain : NULL;
}

const terrane_surface_page *terrane_find_fine_splat(const terrane_client *client, int level, int32_t x, int32_t y) {
    return ground_find_surface(client, (page_key){PAGE_SPLAT, level, x, y});
}

const terrane_surface_page *terrane_find_fine_colors(const terrane_client *client, int level, int32_t x, int32_t y) {
    return ground_find_surface(client, (page_key){PAGE_COLOR, level, x, y});
}

/* Where no stamp lays any, all is the brushes'. */
const terrane_surface_page *terrane_find_brushed_splat(const terrane_client *client, int level, int32_t x, int32_t y) {
    page_kind kind = client->mirror.materials.splats.stamps ? PAGE_BRUSHED_SPLAT : PAGE_SPLAT;
    return ground_find_surface(client, (page_key){kind, level, x, y});
}

const terrane_surface_page *terrane_find_brushed_colors(const terrane_client *client, int level, int32_t x, int32_t y) {
    page_kind kind = client->mirror.materials.colors.stamps ? PAGE_BRUSHED_COLOR : PAGE_COLOR;
    return ground_find_surface(client, (page_key){kind, level, x, y});
}

const terrane_page *terrane_find_page(const terrane_client *client, int level, int32_t x, int32_t y) {
    return level < 0 ? NULL : terrane_find_fine_page(client, level, x, y);
}

const terrane_surface_page *terrane_find_splat(const terrane_client *client, int level, int32_t x, int32_t y) {
    return level < 0 ? NULL : terrane_find_fine_splat(client, level, x, y);
}

const terrane_surface_page *terrane_find_colors(const terrane_client *client, int level, int32_t x, int32_t y) {
    return level < 0 ? NULL : terrane_find_fine_colors(client, level, x, y);
}

int terrane_finest_level(const terrane_client *client) {
    return client->mirror.finest_level;
}

unsigned terrane_page_detail(const terrane_client *client, int level, int32_t x, int32_t y) {
    if (level > 0 || !page_key_is_valid((page_key){PAGE_PHOTO, level, x, y})) return 0;
    return page_table_detail(&client->pages, (page_key){PAGE_HEIGHT, level, x, y});
}

const terrane_surface_page *terrane_find_water(const terrane_client *client, int level, int32_t x, int32_t y) {
    return ground_find_surface(client, (page_key){PAGE_WATER, level, x, y});
}

const terrane_surface_page *terrane_find_photo(const terrane_client *client, int level, int32_t x, int32_t y) {
    static const terrane_surface_page plain = {0};
    page_key key = {PAGE_PHOTO, level, x, y};
    if (!client->mirror.objects || !page_key_is_valid(key)) return NULL;
    bool is_reached = photo_list_finest_level(&client->mirror.photos, photo_place_page_area(key)) < PAGE_LEVELS;
    return is_reached ? ground_find_surface(client, key) : &plain;
}

int terrane_photo_level(const terrane_client *client, double x0, double y0, double x1, double y1) {
    return photo_list_finest_level(&client->mirror.photos, (area){x0, y0, x1, y1});
}
