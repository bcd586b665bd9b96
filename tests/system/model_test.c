/* A model through the real programs. */
#include "base/file.h"
#include "support/mission_files.h"

static void save_hut(double red) {
    write_text_file("hut.mtl", text_of("newmtl a\nKd %g 0 0\n", red));
    if (!file_exists("hut.obj"))
        write_text_file("hut.obj", "mtllib hut.mtl\nv 0 0 0\nv 2 0 0\nv 0 3 0\nusemtl a\nf 1 2 3\n");
}

/* The hut as the world holds it, in hex. */
static const char *export_hut(work own, const char *name) {
    ask(own.client, "export mission %s.mis", name);
    SCOPED(buffer) content = {0}, hex = {0};
    assert_ok(file_read(text_of("%s_assets/hut.model", name), SIZE_MAX, &content, &why));
    for (size_t i = 0; i < content.size; i++) buffer_print(&hex, "%02x", content.data[i]);
    return text_of("%s", buffer_text(&hex));
}

static bool is_converted_by(work own, const char *command) {
    return strstr(answer_text(ask(own.client, "%s", command)), "read hut.obj") != NULL;
}

static int count_conversions(work own) {
    int count = 0;
    for (const char *at = process_errors(own.host.server); (at = strstr(at, "a model of")); at++) count++;
    return count;
}

TEST(a_placed_model_is_converted_once_and_survives_undo_a_backup_and_an_export) {
    save_hut(1);
    save_mission("");
    work own = work_begin("test.mis", "test.world");
    assert_contains(ask_error(own.client, "new TerrainModel A"), "has no file");
    write_text_file("bad.gltf", "{");
    assert_contains(ask_error(own.client, "new TerrainModel A file=bad.gltf"), "bad.gltf");
    assert_true(is_converted_by(own, "new TerrainModel A file=hut.obj"));
    assert_false(is_converted_by(own, "new TerrainModel B file=./hut.obj"));
    const char *red = export_hut(own, "first");
    save_hut(0.25);
    assert_true(is_converted_by(own, "set A file=hut.obj"));
    assert_string_not_equal(export_hut(own, "second"), red);
    WORK(own, "undo", "delete B", "delete A");
    work_end(own);

    own = work_begin("test.mis", "test.world"); /* which sweeps */
    WORK(own, "undo");
    assert_string_equal(export_hut(own, "third"), red);
    assert_false(is_converted_by(own, "set A file=hut.obj"));
    assert_true(is_converted_by(own, "set A file=hut.obj position=\"1 1\"")); /* as to mend a damaged copy */
    WORK(own, "undo", "undo");
    work_end(own);
    assert_int_equal(
        process_finish(process_start(WORDS("terrane-server", "test.world", "--backup", "copy.world"), NULL), 0), 0);
    assert_int_equal(process_finish(process_start(WORDS("terrane-server", "copy.world", "--check"), NULL), 0), 0);
    for (int i = 0; i < 2; i++) {
        own = i ? work_begin("third.mis", "third.world") : work_begin("test.mis", "copy.world");
        assert_string_equal(export_hut(own, text_of("again%d", i)), red);
        if (i) assert_true(is_converted_by(own, "set A file=hut.obj")); /* this world was never sent that one */
        work_end(own);
    }
}

TEST(a_mission_converts_a_file_once_and_again_when_a_file_that_it_names_changes) {
    save_hut(1);
    SCOPED(buffer) objects = {0};
    for (int i = 0; i < 200; i++)
        buffer_print(&objects, "new TerrainModel() { file = \"hut.obj\"; position = \"%d 0\"; };", i);
    save_mission(text_of("%s new TerrainScatter() { file = \"hut.obj\"; };", buffer_text(&objects)));
    work own = work_begin("test.mis", "test.world");
    const char *red = export_hut(own, "first");
    save_mission(buffer_text(&objects));
    assert_true(work_reload(own));
    assert_int_equal(count_conversions(own), 1);

    save_hut(0.25);
    assert_true(work_reload(own));
    assert_int_equal(count_conversions(own), 2);
    const char *dark = export_hut(own, "second");
    assert_string_not_equal(dark, red);
    file_remove("hut.mtl");
    assert_contains(answer_text(ask(own.client, "reload")), "hut.mtl, which is missing");
    write_text_file("hut.obj", "v 0 0 0\nv 1 1 1\nl 1 2\n");
    assert_contains(ask_error(own.client, "reload"), "no triangles");
    assert_string_equal(export_hut(own, "third"), dark);
    work_end(own);
}

TEST(the_notes_on_sent_models_lie_with_the_cache_and_are_off_with_it) {
    save_hut(1);
    served host = serve_mission("");
    work without = {host, start_ctl(host, WORDS("--cache", "0"))},
         moved = {host, start_ctl(host, WORDS("--cache-folder", "elsewhere"))}, usual = {host, start_ctl(host, NULL)};
    assert_true(is_converted_by(without, "new TerrainModel A file=hut.obj"));
    assert_true(is_converted_by(moved, "new TerrainModel B file=hut.obj"));
    assert_false(is_converted_by(moved, "new TerrainModel C file=hut.obj"));
    assert_true(file_exists("elsewhere/sent-models"));
    assert_true(is_converted_by(usual, "new TerrainModel D file=hut.obj"));
    assert_true(is_converted_by(without, "new TerrainModel E file=hut.obj"));
    stop_serving(host);
}

RUN_CASES(CASE(the_notes_on_sent_models_lie_with_the_cache_and_are_off_with_it),
          CASE(a_placed_model_is_converted_once_and_survives_undo_a_backup_and_an_export),
          CASE(a_mission_converts_a_file_once_and_again_when_a_file_that_it_names_changes))
