#include "to_client_reader.h"

#include "base/text.h"
#include "fuzz.h"

#include <math.h>
#include <string.h>

static void require_lines(const char *text, const char *allowed) {
    REQUIRE(text_is_utf8(bytes_of_text(text)));
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        REQUIRE((*at >= ' ' || strchr(allowed, *at)) && *at != 0x7f && !(*at == 0xc2 && at[1] < 0xa0));
}

static void require_printable(const char *text) {
    require_lines(text, "");
}

static void require_in_world(const terrane_pose *eye) {
    REQUIRE(fabs(eye->x) <= WORLD_EXTENT_M && fabs(eye->y) <= WORLD_EXTENT_M && fabs(eye->z) <= WORLD_EXTENT_M);
    REQUIRE(isfinite(eye->heading) && fabs(eye->pitch) <= 90);
}

static void check_people(const terrane_person *people, size_t count) {
    for (size_t i = 0; i < count; i++) {
        require_printable(people[i].name);
        require_printable(people[i].role);
        require_in_world(&people[i].presence.eye);
    }
}

void to_client_reader_check_result(const terrane_result *result) {
    REQUIRE(result->ok == (result->code == TERRANE_OK) && result->error.code == result->code);
    require_printable(result->error.text);
    require_lines(result->text, "\n");
    check_people(result->people, result->person_count);
    for (size_t i = 0; i < result->counter_count; i++) require_printable(result->counters[i].name);
    for (size_t i = 0; i < result->step_count; i++)
        require_printable(result->steps[i].user), require_printable(result->steps[i].what);
    for (size_t i = 0; i < result->invitation_count; i++) require_printable(result->invitations[i].issuer);
    for (size_t i = 0; i < result->area_count; i++) {
        const terrane_area *each = &result->areas[i];
        require_printable(each->name);
        for (size_t keeper = 0; keeper < each->keeper_count; keeper++) require_printable(each->keepers[keeper]);
    }
}

static void check_object(const terrane_client *client, terrane_id id) {
    terrane_object found = terrane_get_object(client, id);
    require_printable(found.class_name);
    require_printable(found.name);
    REQUIRE(!found.parent || terrane_get_object(client, found.parent).id);
    const char *name;
    for (size_t i = 0; (name = terrane_get_field_name(client, id, i)); i++) {
        REQUIRE(text_is_utf8(bytes_of_text(terrane_get_field(client, id, name, NULL))));
        double numbers[4];
        REQUIRE(terrane_get_numbers(client, id, name, numbers, 4) <= 4);
        REQUIRE(isfinite(numbers[0] + numbers[1] + numbers[2] + numbers[3]));
        terrane_get_given_field(client, id, i);
        const terrane_texture *texture = terrane_find_texture(client, id, name);
        REQUIRE(!texture || (texture->side >= 1 && texture->side <= 4096));
    }
}

static void check_materials(const terrane_client *client) {
    for (int id = 0; id <= UINT8_MAX; id++) {
        require_printable(terrane_get_material(client, (uint8_t)id).name);
        terrane_automatic sides;
        REQUIRE(!terrane_get_automatic(client, (uint8_t)id, &sides) || isfinite(sides.steepness));
    }
}

static void check_ground(to_client_reader *self, double x, double y) {
    double height, normal[3];
    const double most_m = HEIGHT_MAX_MM / 1000.0 + 1e-3;
    REQUIRE(terrane_height(self->client, 0, x, y, &height) < TERRANE_GROUND || fabs(height) <= most_m);
    REQUIRE(terrane_probe_surface(self->probe, x, y, &height, normal) < TERRANE_GROUND ||
            (fabs(height) <= most_m && normal[2] > 0));
    terrane_hit hit;
    terrane_probe_ray(self->probe, &(terrane_ray){{x, y, 50}, {1, 0.5, -1}, 1000}, &hit, NULL);
    REQUIRE(isfinite(hit.distance + hit.position[2] + hit.normal[2]));
    terrane_share shares[TERRANE_MAX_SHARES];
    double sum = 0;
    size_t count = terrane_materials_at(self->client, x, y, shares);
    for (size_t i = 0; i < count; i++) sum += shares[i].weight;
    REQUIRE(!count || fabs(sum - 1) < 1e-9);
}

static void follow(to_client_reader *self, const terrane_change *told) {
    if (told->kind == TERRANE_TEXTURES_CAME) return;
    uint64_t place = (uint64_t)told->level << 32 | (uint32_t)told->page_x << 16 | (uint16_t)told->page_y;
    uint64_t key = (uint64_t)told->subject << 40 | place | told->object;
    bool is_gone = told->kind == TERRANE_PAGE_WENT || told->kind == TERRANE_OBJECT_DELETED;
    bool was_known = is_gone ? map_remove(&self->known, key) : map_put(&self->known, key, self);
    REQUIRE(was_known == (told->kind != TERRANE_PAGE_CAME && told->kind != TERRANE_OBJECT_MADE));
    if (told->object && !is_gone) check_object(self->client, told->object);
    if (told->subject == TERRANE_FEED_HEIGHTS)
        REQUIRE(is_gone == !terrane_find_page(self->client, told->level, told->page_x, told->page_y));
}

void to_client_reader_look(to_client_reader *self) {
    const terrane_client *client = self->client;
    const terrane_info *info = terrane_get_info(client);
    bool objects_differ = false;
    for (const terrane_change *told; (told = terrane_feed_next(self->feed)); follow(self, told))
        objects_differ |= told->object != 0;
    size_t count = info->pages;
    for (terrane_id id = 0; (id = terrane_next_object(client, id));) count++;
    REQUIRE(self->known.count == count);
    if (objects_differ) check_materials(client);
    check_ground(self, 64.5, 64.25);

    const char *texts[] = {info->user, info->role, info->outage, terrane_close_reason(client)};
    for (size_t i = 0; i < COUNT_OF(texts); i++) require_printable(texts[i]);
    require_in_world(&info->spawn);
    const terrane_person *people = terrane_get_people(client, &count);
    check_people(people, count);
    for (const terrane_chat *line = terrane_next_chat(client, 0); line; line = terrane_next_chat(client, line->number))
        require_printable(line->name), require_printable(line->text);
}

to_client_reader to_client_reader_open(terrane_client *client) {
    return (to_client_reader){client, terrane_feed_create(client, 2 * TERRANE_FEED_TEXTURES - 1, NULL),
                              .probe = terrane_probe_create(client)};
}

void to_client_reader_close(to_client_reader *self) {
    terrane_probe_destroy(self->probe);
    map_free(&self->known, NULL);
}
