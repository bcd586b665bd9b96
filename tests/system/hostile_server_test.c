/* The real clients, against a server on loopback that chooses what they get to hurt them. */
#include "base/file.h"
#include "base/path.h"
#include "base/thread.h"
#include "mission/mission_codec.h"
#include "net/udp_transport.h"
#include "simulator/mock_server.h"
#include "support/programs.h"
#include "terrain/asset_format.h"
#include "terrain/texture_codec.h"

#include <stdatomic.h>

/* The test changes nothing here while the thread runs. */
static struct {
    mock_server host;
    mission *objects;
    buffer texture, raster;
    int32_t relief_mm;
    waker *wake;
    thread *runner;
    atomic_bool is_over;
} rogue;

enum { A_TEXTURE = 1, A_RASTER };

static void hear(mock_server *host, const message *asked) {
    buffer tree = {0};
    if (asked->type == MESSAGE_HELLO) mock_server_welcome(host, rogue.objects);
    if (asked->type == MESSAGE_WANT || asked->type == MESSAGE_HAVE)
        mock_server_send_page(host, asked, -rogue.relief_mm, rogue.relief_mm);
    if (asked->type == MESSAGE_SYNC) mock_server_send(host, &(message){MESSAGE_SYNCED, .request = asked->request});
    if (asked->type == MESSAGE_RELOAD)
        mock_server_send(host, &(message){MESSAGE_DONE, asked->request, .done.text = "a note \x1b[2J\xc2\x9b\n"});
    if (asked->type == MESSAGE_STATUS)
        mock_server_send(host, &(message){MESSAGE_DONE, asked->request, .done.text = "fine 1\n\x1b[2J 2\n"});
    if (asked->type == MESSAGE_EXPORT) {
        mission_pack(rogue.objects, &tree);
        mock_server_send(host, &(message){MESSAGE_DATA, asked->request, .data = buffer_bytes(&tree)});
    }
    if (asked->type == MESSAGE_FETCH && asked->fetch.asset.data[0] == A_TEXTURE)
        mock_server_send_texture(host, asked, buffer_bytes(&rogue.texture));
    if (asked->type == MESSAGE_FETCH && asked->fetch.asset.data[0] == A_RASTER)
        mock_server_send(host, &(message){MESSAGE_DATA, asked->request,
                                          .data = asked->fetch.part ? (bytes){0} : buffer_bytes(&rogue.raster)});
    buffer_free(&tree);
}

static void run(void *context) {
    (void)context;
    for (; !rogue.is_over; rogue.host.network->wait(rogue.host.network, rogue.wake, 2)) mock_server_tick(&rogue.host);
}

static object *add(const char *class_name, const char *name) {
    if (!rogue.objects) rogue.objects = mission_create();
    return mission_add(rogue.objects, &rogue.objects->top, 0, class_name, name);
}

static served start(void) {
    udp_address address;
    assert_ok(udp_address_parse("127.0.0.1:0", &address, &why));
    rogue.host = (mock_server){.key = identity_generate(), .hear = hear};
    assert_ok(udp_transport_listen(&address, &rogue.host.network, &why));
    texture_encode(test_memory(48), 4, &rogue.texture);
    rogue.wake = waker_create();
    rogue.runner = thread_start(run, NULL);
    return (served){.address = text_of("%s", address.text)};
}

static int leave(void **state) {
    rogue.is_over = true;
    if (rogue.runner) thread_join(rogue.runner), mock_server_close(&rogue.host), waker_destroy(rogue.wake);
    mission_destroy(rogue.objects);
    buffer_free(&rogue.texture);
    buffer_free(&rogue.raster);
    memset(&rogue, 0, sizeof rogue);
    return sandbox_leave(state);
}

static void expect_printable(const char *text) {
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        CHECK((*at >= ' ' || *at == '\n') && *at != 0x7f && !(*at == 0xc2 && at[1] < 0xa0), "a control in %s", text);
}

TEST(no_control_character_reaches_the_terminal) {
    add("A\x1b]0;", "B\a\r");
    object_set_field(add("Sign", "Sign"), "text", "shown\x1b[2J\x7f\xc2\x9b");
    served server = start();
    for (int as_json = 0; as_json < 2; as_json++) {
        process *client = process_start(WORDS("terrane-ctl", "--server", server.address, "--keep-going"),
                                        as_json ? WORDS("--json") : NULL);
        process_write_line(client, "list\nget Sign.text\nget #1.x\nreload\nstatus\nquit");
        const char *all = "";
        for (const char *line; (line = process_read_line(client));) all = text_of("%s%s\n", all, line);
        assert_int_equal(process_finish(client, 0), 1);
        all = text_of("%s%s", all, process_errors(client));
        expect_printable(all);
        const char *parts[] = {"A?]0;", "shown", "B?? has no field x", "a note ?[2J", "fine"};
        for (size_t i = 0; i < COUNT_OF(parts); i++) assert_contains(all, parts[i]);
    }
}

static size_t count_entries(const char *folder) {
    path_list found = {0};
    path_match(folder, "*", &found);
    size_t count = found.count;
    path_list_free(&found);
    return count;
}

TEST(exports_stay_inside_their_folder_whatever_the_files_are_named) {
    const char *names[] = {"../../up.png", "/absolute.png", "..\\..\\back.png", "..", "a/../..", "*", ".hidden.png"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        object_set_field(add("Sky", "../../by_name"), "materialList", names[i]);
        object_set_field(add("TerrainMaterial", "../../by_name"), "diffuseMap", names[i])->asset =
            (asset_hash){{A_TEXTURE, (uint8_t)i}};
    }
    object_set_field(add("TerrainBlock", ""), "terrainFile", "../../land.ter")->asset = (asset_hash){{A_RASTER}};
    raster_description_write(&rogue.raster,
                             &(raster_description){{17, 17, 1, .layout = LAYOUT_TORQUE}, 1, .spacing_y_m = 1});
    process *client = start_ctl(start(), NULL);
    assert_ok(file_make_folder("a", &why));
    assert_ok(file_make_folder("a/b", &why));
    assert_int_equal(number_in(ask(client, "export mission a/b/c/out.mis"), "files"), COUNT_OF(names) + 2);
    assert_int_equal(count_entries("a/b/c/out_assets"), COUNT_OF(names) + 1);
    assert_int_equal(number_in(ask(client, "export torque a/b/c/level"), "files"), COUNT_OF(names) + 3);
    assert_int_equal(count_entries("a/b/c/level"), COUNT_OF(names) + 3);
}

TEST(a_snapshot_that_would_be_a_script_is_not_written) {
    object_set_field(add("Sign", ""), "a = 1; }; quit(); new B() { c", "1");
    process *client = start_ctl(start(), NULL);
    assert_contains(ask_error(client, "export mission out.mis"), "the server sent a malformed file");
    assert_contains(ask_error(client, "export torque level"), "the server sent a malformed file");
    assert_false(file_exists("out.mis") || file_exists("level"));
}

TEST(a_terrain_that_would_take_gigabytes_is_not_exported) {
    object_set_field(add("TerrainBlock", ""), "terrainFile", "land.ter")->asset = (asset_hash){{A_RASTER}};
    raster_info huge = {RASTER_MAX_SIDE, RASTER_MAX_SIDE, 1, .layout = LAYOUT_TORQUE_3};
    raster_description_write(&rogue.raster, &(raster_description){huge, 1, .spacing_y_m = 1});
    assert_contains(ask_error(start_ctl(start(), NULL), "export torque level"), "the server sent a malformed file");
}

static void draw_and_walk(void) {
    process *client = start_headless(start(), "64x48");
    ask(client, "quality low");
    ask(client, "goto 0 0");
    ask(client, "screenshot view.png");
    ask(client, "walk 0.2");
    ask(client, "confetti 20 3 3");
    ask(client, "simulate 2");
    assert_int_equal(process_finish(client, 0), 0);
}

TEST(a_world_without_level_sun_or_materials_can_be_drawn_and_walked_on) {
    add("Sign", "");
    draw_and_walk();
}

TEST(so_can_one_of_needles_whose_numbers_are_all_nonsense) {
    for (class_id kind = 1; kind < CLASS_COUNT; kind++) {
        object *each = add(schema_class(kind)->name, "");
        for (size_t i = 0; i < schema_class(kind)->field_count; i++)
            object_set_field(each, schema_class(kind)->fields[i].name, i % 2 ? "nan" : "1e300 -1e300 inf");
    }
    object_set_field(mission_find(rogue.objects, "Level"), "visibleDistance", "100");
    rogue.relief_mm = HEIGHT_MAX_MM;
    draw_and_walk();
}

#define ROGUE_CASE(name) cmocka_unit_test_setup_teardown(name, sandbox_enter, leave)
RUN_CASES(ROGUE_CASE(no_control_character_reaches_the_terminal),
          ROGUE_CASE(exports_stay_inside_their_folder_whatever_the_files_are_named),
          ROGUE_CASE(a_snapshot_that_would_be_a_script_is_not_written),
          ROGUE_CASE(a_terrain_that_would_take_gigabytes_is_not_exported),
          ROGUE_CASE(a_world_without_level_sun_or_materials_can_be_drawn_and_walked_on),
          ROGUE_CASE(so_can_one_of_needles_whose_numbers_are_all_nonsense))
