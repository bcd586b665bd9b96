#include "mission/mis_reader.h"
#include "mission/mission_codec.h"
#include "mission/mission_defaults.h"
#include "support/check.h"

static void collect(void *context, const char *text) {
    buffer_print(context, "%s\n", text);
}

static mission *read_bytes(bytes saved) {
    mission *tree = NULL;
    assert_ok(mis_read(&(mis_source){.file_name = "a.mis", .saved = saved}, &tree, &why));
    return tree;
}

static const char *error_of(const char *text) {
    mission *tree = NULL;
    CHECK(mis_read(&(mis_source){.file_name = "a.mis", .saved = bytes_of_text(text)}, &tree, &why) != STATUS_OK,
          "accepted: %s", text);
    return why.text;
}

static const char rich[] = "$scale = 2; exec(\"./other.cs\");\n"
                           "function setUp(%a) { if (%a) { new Thing(Never) {}; } }\n"
                           "%group = NEW simgroup(MissionGroup) { /* a comment */\n"
                           "  new TerrainStamp(Peak) { GENERATOR = hills; position = -1.5 2e2, 3; // another\n"
                           "     note[0] = 'a' @ \"\\tb\\x41\" SPC 7; Node = \"1\"; Node = \"2\"; };\n"
                           "  singleton TerrainStamp(Twin : Peak) { seed = 0x10; };\n"
                           "  new TSStatic() { dataBlock = \"Tree\"; new Sun(Lamp); };\n"
                           "};\n";

TEST(torque_syntax_is_read_and_script_is_skipped) {
    mission *tree = read_bytes(bytes_of_text(rich));
    assert_int_equal(tree->by_id.count, 5);
    const object *twin = mission_find(tree, "twin"), *tree_shape = mission_find(tree, "#4");
    assert_string_equal(twin->parent->class_name, "SimGroup");
    assert_string_equal(object_text(twin, "note[0]"), "a\tbA 7");
    assert_string_equal(object_text(twin, "node"), "2");
    assert_int_equal(twin->fields.count, 6);
    assert_true(object_number(twin, "seed") == 16 && object_value(twin, "position").numbers[1] == 200);
    assert_int_equal(object_value(twin, "generator").choice, GENERATOR_HILLS);
    assert_string_equal(object_text(twin, "blend"), "add");
    assert_string_equal(object_text(tree_shape, "datablock"), "Tree");
    assert_false(object_is_active(mission_find(tree, "Lamp")));
    mission_destroy(tree);
}

TEST(mistakes_are_named_with_file_line_and_column) {
    const char *cases[][2] = {
        {"new TerrainStamp(Peak) {\n  blend = \"addd\";\n};",
         "a.mis:2:11: Peak.blend is \"addd\"; expected add, subtract, multiply, replace, min or max"},
        {"new Sun(S) {\n  azimuth = \"1\"\n  elevation = \"2\";\n};", "a.mis:2:16: expected ';' after the value"},
        {"new Sun(S) {\n\tazimuth = \"1;\n};", "a.mis:2:12: this text has no closing quote"},
        {"new Sun(S) {\n", "a.mis:2:1: expected a field, \"new\" or '}', but the file ends"},
        {"nwe Sun(S) {};", "a.mis:1:1: expected \"new\" and an object, but found \"nwe\""},
        {"new Sun(Sö) { azimuth = \"12,5\"; };", "a.mis:1:25: Sö.azimuth is \"12,5\""},
        {"new Sun(S) { color = \"1 0,5\"; };", "write decimals with a point"},
        {"new Sun(S) { azimuth = \"nan\"; };", "expected a number from -3600 to 3600"},
        {"new TerrainStamp() { generator = flat; size = \"0 5\"; };", "#1.size is \"0 5\""},
        {"\n new TerrainStamp(A) {};", "a.mis:2:6: the stamp A has neither a file nor a generator"},
        {"new Sun(S : Nobody) {};", "a.mis:1:13: expected the name of an earlier object"},
        {"new Sun(S) { /* open", "a.mis:1:14: this comment never ends"},
        {"new TerainStamp(A) {};", "a.mis:1:5: there is no class TerainStamp; did you mean TerrainStamp?"},
        {"new StampGroup(G) {\n new BrushLayer(B); };",
         "a.mis:2:6: the brush layer B cannot lie inside the StampGroup G"},
        {"// nothing", "expected an object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(error_of(cases[i][0]), cases[i][1]);
}

TEST(endless_nesting_is_refused) {
    buffer text = {0};
    for (int i = 0; i < 100000; i++) buffer_print(&text, "new SimGroup() {");
    assert_contains(error_of(buffer_text(&text)), "nested at most");
    buffer_free(&text);
}

TEST(a_misspelt_name_is_kept_with_a_suggestion) {
    buffer warnings = {0};
    mission *tree = NULL;
    bytes text = bytes_of_text("new LevelInfo(L) { fogDensty = 1; };\nnew Sum(A) {};");
    assert_ok(mis_read(&(mis_source){"a.mis", text, collect, .context = &warnings}, &tree, &why));
    assert_contains(buffer_text(&warnings), "a.mis:1:20: fogDensty means nothing to Terrane; did you mean fogDensity?");
    assert_contains(buffer_text(&warnings), "a.mis:2:5: Sum means nothing to Terrane; did you mean Sun?");
    assert_string_equal(object_text(mission_find(tree, "Level"), "fogDensty"), "1");
    buffer_free(&warnings);
    mission_destroy(tree);
}

TEST(every_encoding_and_line_end_reads_alike) {
    static const char latin1[] = "// a\rnew A(Z\xfcrich);\r\n", utf8[] = "\xef\xbb\xbfnew A(Z\xc3\xbcrich);";
    uint8_t utf16[2][2 * sizeof latin1] = {{0xff, 0xfe}, {0xfe, 0xff}};
    for (size_t i = 0; i + 1 < sizeof latin1; i++) utf16[0][2 + 2 * i] = utf16[1][3 + 2 * i] = (uint8_t)latin1[i];
    const bytes saved[] = {bytes_of_text(latin1),
                           bytes_of_text(utf8),
                           {utf16[0], sizeof *utf16},
                           {utf16[1], sizeof *utf16},
                           {utf16[0] + 2, sizeof *utf16 - 2}};
    for (size_t i = 0; i < COUNT_OF(saved); i++) {
        mission *tree = read_bytes(saved[i]);
        assert_non_null(mission_find(tree, "Zürich"));
        mission_destroy(tree);
    }
}

TEST(a_cut_off_mission_never_passes_for_a_whole_one) {
    for (size_t size = 0; size < strlen(rich) - strlen("};\n"); size++) {
        mission *tree = NULL;
        mis_source source = {.file_name = "a.mis", .saved = {(const uint8_t *)rich, size}};
        assert_int_not_equal(mis_read(&source, &tree, &why), STATUS_OK);
    }
}

TEST(what_a_mission_leaves_out_is_added_and_brushwork_lies_on_top) {
    mission *tree = read_bytes(bytes_of_text("new LevelInfo(theLevel); new BrushLayer(Brushwork);"
                                             "new TerrainStamp(A) { generator = flat; };"));
    mission_add_defaults(tree);
    assert_string_equal(mission_find(tree, "Level")->name, "theLevel");
    assert_true(mission_find(tree, "Ground") && mission_find(tree, "Sun") && mission_find(tree, "Rock"));
    assert_int_equal(((const object *)tree->top.children.last->item)->kind, CLASS_BRUSH_LAYER);
    mission_destroy(tree);
}

TEST(a_packed_tree_comes_back_and_no_truncation_of_it_does) {
    mission *tree = read_bytes(bytes_of_text(rich));
    buffer packed = {0};
    mission_pack(tree, &packed);
    mission *copy = mission_unpack(buffer_bytes(&packed));
    assert_string_equal(object_text(mission_find(copy, "Twin"), "note[0]"), "a\tbA 7");
    assert_int_equal(mission_find(copy, "Lamp")->parent->id, 4);
    for (size_t size = 0; size < packed.size; size++) assert_null(mission_unpack((bytes){packed.data, size}));
    buffer_free(&packed);
    mission_destroy(copy);
    mission_destroy(tree);
}

RUN_CASES(CASE(torque_syntax_is_read_and_script_is_skipped), CASE(mistakes_are_named_with_file_line_and_column),
          CASE(endless_nesting_is_refused), CASE(a_misspelt_name_is_kept_with_a_suggestion),
          CASE(every_encoding_and_line_end_reads_alike), CASE(a_cut_off_mission_never_passes_for_a_whole_one),
          CASE(what_a_mission_leaves_out_is_added_and_brushwork_lies_on_top),
          CASE(a_packed_tree_comes_back_and_no_truncation_of_it_does))
