#include "mission_samples.h"

#include "mission/material_table.h"
#include "mission/mis_reader.h"
#include "mission/mission_codec.h"
#include "mission/mission_defaults.h"
#include "mission/mission_match.h"

#include <string.h>

const char *const mission_samples[] = {
    "new SimGroup(MissionGroup) {\n"
    "   new Terrain(Terrain) { heightPrecision = 0.01; };\n"
    "   new TerrainMaterial(Rock) { diffuseMap = \"art\\rock.png\"; slopeRange = \"28, 90\"; splatId = 3; };\n"
    "   new StampGroup(Range) {\n"
    "      new TerrainStamp(Peak) { generator = ridged; blend = \"add\"; size = 400 300; material = \"Rok\"; };\n"
    "      new TerrainStamp(Twin : Peak) { splatMaterials[0] = \"Rock -\"; sise = 1; };\n"
    "   };\n"
    "   new BrushLayer(Paths);\n"
    "   new TerrainRoad(Way) { points = \"0 0 5; 10.5 -3 - 4 bridge; 20 0 5.25\"; };\n"
    "}",
    "$level = new Scene() { // a remark\r\n"
    "   /* another */ new TSStatic(\"two words\") { dataBlock = Tree; note[\"a b\"] = 'x\\n\\x41\\c2' @ $v SPC -1.5e3; "
    "};\r\n"
    "   new TSStatic() { caf\xe9 = \"\x93\"; }; new TSStatic() { a = 1; }; singleton Material(M : Game) { };\r\n"
    "}",
    NULL};

static void take_warning(void *context, const char *text) {
    (void)context;
    REQUIRE(strncmp(text, "a.mis:", 6) == 0);
}

mission *mission_samples_read(bytes saved, bool is_script) {
    mission *tree = NULL;
    fault why;
    if (mis_read(&(mis_source){"a.mis", saved, take_warning, .is_script = is_script}, &tree, &why) != STATUS_OK)
        REQUIRE(!tree && strncmp(why.text, "a.mis", 5) == 0);
    return tree;
}

void mission_samples_list_words(buffer *out) {
    for (class_id kind = CLASS_FOREIGN + 1; kind < CLASS_COUNT; kind++) {
        const class_spec *known = schema_class(kind);
        fuzz_add_word(out, bytes_of_text(known->name));
        for (size_t i = 0; i < known->field_count; i++) {
            fuzz_add_word(out, bytes_of_text(known->fields[i].name));
            if (known->fields[i].choices) fuzz_add_words(out, known->fields[i].choices);
        }
    }
}

void mission_samples_require_same(const mission *first, const mission *second) {
    const object *one = &first->top, *other = &second->top;
    while (one = mission_next(one), other = mission_next(other), one && other) {
        REQUIRE(one->id == other->id && one->parent->id == other->parent->id);
        REQUIRE(strcmp(one->class_name, other->class_name) == 0 && strcmp(one->name, other->name) == 0);
        REQUIRE(one->fields.count == other->fields.count);
        for (size_t i = 0; i < one->fields.count; i++) {
            const object_field *a = &one->fields.items[i], *b = &other->fields.items[i];
            REQUIRE(strcmp(a->key, b->key) == 0 && strcmp(a->text, b->text) == 0);
            REQUIRE(a->derived == b->derived && memcmp(&a->asset, &b->asset, sizeof a->asset) == 0);
        }
    }
    REQUIRE(!one && !other && first->weight == second->weight);
}

static void read_fields(const mission *tree) {
    material_table materials;
    material_table_read(tree, &materials);
    for (const object *each = mission_next(&tree->top); each; each = mission_next(each)) {
        for (size_t i = 0; i < each->fields.count; i++) {
            const char *key = each->fields.items[i].key;
            if (schema_find_field(each->kind, key)) object_value(each, key);
            material_check_names(&materials, each, key, &(fault){{0}});
        }
    }
}

void mission_samples_use(const mission *tree) {
    read_fields(tree);
    buffer packed = {0};
    mission_pack(tree, &packed);
    mission *copy = mission_unpack(buffer_bytes(&packed));
    REQUIRE(copy);
    mission_samples_require_same(tree, copy);

    map twins = {0};
    if (tree->last_id < INT32_MAX) mission_add_defaults(copy); /* a file's ids count from 1 */
    mission_match(tree, copy, &twins);
    map_free(&twins, NULL);
    mission_destroy(copy);
    buffer_free(&packed);
}
