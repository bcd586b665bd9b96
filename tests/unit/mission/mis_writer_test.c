#include "base/bounds.h"
#include "mission/mis_reader.h"
#include "mission/mis_writer.h"
#include "support/check.h"

static mission *read_text(const char *text) {
    mission *tree = NULL;
    CHECK(mis_read(&(mis_source){"a.mis", .saved = bytes_of_text(text)}, &tree, &why) == STATUS_OK, "%s in\n%s",
          why.text, text);
    return tree;
}

static const char *written(const mission *tree) {
    buffer text = {0};
    mis_write(tree, &text);
    const char *kept = text_of("%s", buffer_text(&text));
    buffer_free(&text);
    return kept;
}

#define PICK(seed, ...)                                                                                                \
    ((const char *const[]){                                                                                            \
        __VA_ARGS__})[random_below(seed, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))]

static const char *random_text(uint64_t *seed) {
    const char *text = "";
    for (uint32_t left = random_below(seed, 6); left > 0; left--) {
        const char *piece = PICK(seed, "a", "n", "t", "c0", "x41", "u2028", "\\", "\\\\", "\"", "'", " ", "\t", "é",
                                 "\xf0\x9f\x8c\x8d", "//", "/*", ";", "}", "1,5", "SPC", "$v", "\xe2\x80\x9c",
                                 "//--- OBJECT WRITE BEGIN ---", "//--- OBJECT WRITE END ---");
        text = text_of(
            "%s%s", text,
            random_below(seed, 6) ? piece : PICK(seed, "\n", "\r", "\x01", "\x1a", "\x7f", "\xc2\x85", "\xe2\x80\xa8"));
    }
    return text;
}

static void grow(uint64_t *seed, object *parent, int depth) {
    for (uint32_t left = random_below(seed, 4) + !depth; left > 0; left--) {
        const char *name = random_below(seed, 3) ? PICK(seed, "", "Rock", "new", "a_1", "7", "1e", "NL")
                                                 : text_of("%.20s", PICK(seed, "two words", "é\"\\", "a:b", "(", "\n"));
        object *added = mission_add(parent->owner, parent, 0,
                                    PICK(seed, "SimGroup", "TSStatic", "TerrainMaterial", "Forest"), name);
        for (uint32_t fields = random_below(seed, 5); fields > 0; fields--) {
            const char *key = PICK(seed, "Node", "node", "diffuseMap", "internalName", "new", "new[0]", "dataBlock",
                                   "a[12]", "a[b]", "a[1e]", "a[x y]", "a[]]", "_b");
            object_append_field(added, key, random_text(seed));
        }
        if (depth < 4) grow(seed, added, depth + 1);
    }
}

static void expect_same(const mission *first, const mission *second) {
    const object *one = &first->top, *other = &second->top;
    while (one = mission_next(one), other = mission_next(other), one && other) {
        assert_string_equal(one->class_name, other->class_name);
        assert_string_equal(one->name, other->name);
        assert_int_equal(object_depth(one), object_depth(other));
        assert_int_equal(one->fields.count, other->fields.count);
        for (size_t i = 0; i < one->fields.count; i++) {
            assert_string_equal(one->fields.items[i].key, other->fields.items[i].key);
            assert_string_equal(one->fields.items[i].text, other->fields.items[i].text);
        }
    }
    assert_true(!one && !other);
}

TEST(random_missions_are_read_back_as_they_were_written) {
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        mission *made = mission_create();
        grow(&seed, &made->top, 0);
        mission *first = read_text(written(made)), *second = read_text(written(first));
        expect_same(made, first);
        expect_same(first, second);
        assert_string_equal(written(made), written(second));
        mission_destroy(made), mission_destroy(first), mission_destroy(second);
    }
}

TEST(a_mission_is_written_tidily_and_without_derived_fields) {
    mission *tree =
        read_text("singleton simgroup(All){x=1 SPC 2;new sun(){AZIMUTH=30;};new Note(\"a b\"){t='\\c2hi\\n';};}");
    object_set_field(mission_first(tree, CLASS_SUN), "elevation", "5")->derived = true;
    assert_string_equal(written(tree),
                        "new SimGroup(All) {\n   x = \"1 2\";\n\n   new Sun() {\n      azimuth = \"30\";\n   };\n\n"
                        "   new Note(\"a b\") {\n      t = \"\\c2hi\\n\";\n   };\n};\n");
    mission_destroy(tree);
}

TEST(a_backslash_in_a_path_is_no_escape) {
    mission *tree =
        read_text("new TerrainBlock(A) { terrainFile = \"art\\terrains\\new\\x64\\\\rock.ter\"; note = \"a\\tb\"; };");
    assert_string_equal(object_text(mission_find(tree, "A"), "terrainFile"), "art\\terrains\\new\\x64\\rock.ter");
    assert_string_equal(object_text(mission_find(tree, "A"), "note"), "a\tb");
    mission_destroy(tree);
}

TEST(no_control_character_reaches_the_file_and_each_is_read_back) {
    const char *const controls[] = {"\n",       "\t",       "\x1b",         "\x7f",        "\xc2\x80",
                                    "\xc2\x85", "\xc2\x9b", "\xe2\x80\xa9", "\xe2\x81\xa8"};
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        mission *made = mission_create();
        const char *text = text_of("a\\%sb%s", controls[i], controls[i]);
        object *added = mission_add(made, &made->top, 0, "TerrainMaterial", text);
        const char *keys[] = {"note", "diffuseMap", text_of("list[%s]", text)};
        for (size_t n = 0; n < COUNT_OF(keys); n++) object_append_field(added, keys[n], text);
        const char *saved = written(made);
        int lines = 0;
        for (const char *letter = saved; *letter; letter++) {
            CHECK(*letter == '\n' || (*letter >= ' ' && *letter <= '~'), "control %zu is raw in %s", i, saved);
            lines += *letter == '\n';
        }
        assert_int_equal(lines, 5);
        mission *read = read_text(saved);
        expect_same(made, read);
        mission_destroy(made), mission_destroy(read);
    }
}

TEST(too_many_objects_or_fields_and_too_long_a_value_are_refused_where_the_limit_is_passed) {
    const struct {
        const char *start, *repeated, *end, *message;
        size_t count;
    } cases[] = {
        {"", "new A();\n", "", "a.mis:249985:5: the mission holds too many objects", MISSION_MAX_OBJECTS + 1},
        {"new A() {\n", "f = 1;\n", "};", "a.mis:4098:5: an object may have 4096 fields", OBJECT_MAX_FIELDS + 9},
        {"new A(B) { f = \"", "x", "\"; };", "B.f is longer than the limit of 16384 bytes", VALUE_MAX_BYTES + 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buffer text = {0};
        buffer_print(&text, "%s", cases[i].start);
        for (size_t n = 0; n < cases[i].count; n++) buffer_append(&text, cases[i].repeated, strlen(cases[i].repeated));
        buffer_print(&text, "%s", cases[i].end);
        mission *tree = NULL;
        assert_int_equal(mis_read(&(mis_source){"a.mis", .saved = buffer_bytes(&text)}, &tree, &why), STATUS_LIMIT);
        assert_contains(why.text, cases[i].message);
        buffer_free(&text);
    }
}

TEST(a_class_or_a_key_that_would_bring_script_into_the_file_is_noticed) {
    const char *const words[] = {"A(); exec(x); new B", "a = 1; b", "", " a", "//\na", "1a", "a\u00a0b", "[0]"};
    for (size_t i = 0; i < 2 * COUNT_OF(words); i++) {
        mission *tree = read_text("new Game::Thing() { caf\xc3\xa9[\"; }\"] = 1; };");
        assert_true(mis_can_write(tree));
        if (i % 2)
            mission_add(tree, &tree->top, 0, words[i / 2], "");
        else
            object_append_field(mission_get(tree, 1), words[i / 2], "1");
        CHECK(!mis_can_write(tree), "\"%s\" passes", words[i / 2]);
        mission_destroy(tree);
    }
}

RUN_CASES(CASE(no_control_character_reaches_the_file_and_each_is_read_back),
          CASE(a_class_or_a_key_that_would_bring_script_into_the_file_is_noticed),
          CASE(random_missions_are_read_back_as_they_were_written),
          CASE(a_mission_is_written_tidily_and_without_derived_fields), CASE(a_backslash_in_a_path_is_no_escape),
          CASE(too_many_objects_or_fields_and_too_long_a_value_are_refused_where_the_limit_is_passed))
