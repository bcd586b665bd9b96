/* A map's widths and names, its deleted elements, and the objects of a map as a client sends them. */
#include "mission_samples.h"
#include "small_world.h"

#include "base/text.h"
#include "formats/map_tags.h"
#include "formats/osm_text.h"
#include "history/map_import.h"
#include "mission/mission_codec.h"

#include <math.h>
#include <string.h>

#define MAX_REACH_M 1000 /* lines across the world are valid, and take seconds */

enum { FORM_TAG, FORM_OBJECTS, FORM_OSM, FORM_COUNT };

static bool read_tag(bytes input) {
    SCOPED(buffer) text = {0}, word = {0};
    buffer_append(&text, input.data, input.size);
    map_tags_append_word(buffer_text(&text), &word);
    REQUIRE(text_is_utf8(buffer_bytes(&word)) && word.size < NAME_MAX_BYTES && !strpbrk(buffer_text(&word), " .=#\""));
    double metres = 0;
    bool is_width = map_tags_read_width(buffer_text(&text), &metres);
    REQUIRE(!is_width || (isfinite(metres) && metres >= 0));
    return is_width;
}

/* True if anything was deleted. The copy has no room after its end, so that reading there shows. */
static bool blank_deleted(bytes input) {
    SCOPED_MEMORY uint8_t *text = memory_alloc(input.size + 1, 1);
    memcpy(text, input.data, input.size);
    osm_text_blank_deleted((char *)text);
    for (size_t i = 0; i < input.size; i++)
        REQUIRE(text[i] == input.data[i] || (text[i] == ' ' && input.data[i] != '\n'));
    bool has_changed = memcmp(text, input.data, input.size) != 0;
    REQUIRE(!has_changed || memmem(input.data, input.size, "delete", 6) || memmem(input.data, input.size, "false", 5));
    return has_changed;
}

static bool is_quick(const mission *drawn) {
    SCOPED(point_list) points = {0};
    for (const object *each = mission_next(&drawn->top); each; each = mission_next(each)) {
        for (size_t i = 0; i < each->fields.count; i++)
            point_list_read(each->fields.items[i].text, &points, &(fault){{0}});
    }
    for (size_t i = 0; i < points.count; i++) {
        if (hypot(points.items[i].x, points.items[i].y) > MAX_REACH_M) return false;
    }
    return true;
}

static bool import(const mission *drawn) {
    static simulation *small; /* never changed, so one serves all inputs */
    if (!small) small = small_world_start();
    world *start = small->file.content;
    SCOPED(buffer) packed = {0};
    SCOPED(edit_draft) draft = {0};
    fault why;
    mission_pack(drawn, &packed);
    if (intent_import_map(start, buffer_bytes(&packed), &draft, &why) != STATUS_OK) return false;
    world *changed = world_fork(&start->now);
    REQUIRE(world_apply(changed, buffer_bytes(&draft.effects), FORWARDS, NULL, &why) == STATUS_OK);
    for (const object *each = mission_next(&changed->now.objects->top); each; each = mission_next(each))
        REQUIRE(!*each->name || mission_find(changed->now.objects, each->name) == each);
    world_close(changed);
    return true;
}

static bool run(bytes input) {
    unsigned form = fuzz_choose(&input, FORM_COUNT);
    if (form != FORM_OBJECTS) return form == FORM_TAG ? read_tag(input) : blank_deleted(input);
    mission *drawn = mission_samples_read(input, true);
    bool is_taken = drawn && is_quick(drawn) && import(drawn);
    mission_destroy(drawn);
    return is_taken;
}

static void make_seeds(fuzz_seeds *out) {
    static const struct {
        char form;
        const char *text;
    } samples[] = {{FORM_TAG, "ca. 3,5 m"},
                   {FORM_TAG, "12\xe2\x80\xb2 6\""},
                   {FORM_TAG, "2-3 yd"},
                   {FORM_OSM,
                    "<osm><node id='1' visible=\"false\"/>\n<way user='a>b' action = 'delete'>\n<nd ref='1'/></way>"
                    "<relation id='2'></relation></osm>"},
                   {FORM_OBJECTS,
                    "new SimGroup(Hill) { credit = \"Ann\";\n"
                    "new TerrainLake(Sun) { outline = \"0 0; 40 0; 40 15; 0 15; 0 0; 5 5; 9 5; 9 9\"; depth = 1; };\n"
                    "new TerrainRiver(A) { points = \"-15 -15; -10 0 - 2 tunnel; -5 30\"; };\n"
                    "new TerrainRoad(A) { points = \"-30 -9; 0 -9 - - bridge; 30 -9; 0 -15\"; }; }"},
                   {FORM_OBJECTS,
                    "new SimGroup(Town) { new TerrainBuilding(Inn) { outline = \"0 0; 9 0; 9 7\"; roof = gabled; };\n"
                    "new TerrainScatter(Wood) { generator = conifer; outline = \"0 0; 30 0; 0 30\"; }; }"}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        buffer seed = {0};
        buffer_print(&seed, "%c%s", samples[i].form, samples[i].text);
        fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    }
}

const fuzz_target maps_fuzz = {run, make_seeds, mission_samples_list_words, .max_input_bytes = KIB};
