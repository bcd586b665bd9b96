/* libterrane as a game uses it: through terrane.h alone, with its own threads, against real servers. */
#include "base/clock.h"
#include "base/file.h"
#include "base/thread.h"
#include "support/programs.h"

#include <ctype.h>
#include <glob.h>
#include <math.h>
#include <sys/single_threaded.h>
#include <terrane.h>

enum { PLAYERS = 4 };

/* Its thread only notes what it sees, since a check cannot fail there. */
typedef struct player {
    const char *address;
    double x, rise;
    double height;
    terrane_error error;
} player;

static bool go_on(terrane_client *client, double deadline_s) {
    terrane_idle(client, 20);
    return terrane_poll(client) != TERRANE_CLOSED && clock_seconds() < deadline_s;
}

static void await(terrane_client *client, terrane_request request, double deadline_s) {
    while (request && !terrane_take_result(client, request) && go_on(client, deadline_s)) continue;
}

static void play(void *context) {
    player *self = context;
    double deadline_s = clock_seconds() + 120;
    terrane_connect_desc desc = {sizeof desc, .address = self->address};
    terrane_client *client = terrane_connect(&desc, &self->error);
    if (!client) return;
    const terrane_hold *hold = terrane_hold_area(client, 0, self->x, 0, self->x, 0, &self->error);
    while (!terrane_hold_is_ready(client, hold) && go_on(client, deadline_s)) continue;
    terrane_dab dab = {sizeof dab, self->x, .radius = 10, .metres = self->rise};
    await(client, terrane_brush(client, &dab, &self->error), deadline_s);
    await(client, terrane_sync(client, &self->error), deadline_s);
    terrane_height(client, 0, self->x, 0, &self->height);
    terrane_disconnect(client);
}

TEST(clients_on_several_threads_each_see_their_own_world) {
    write_text_file("low.mis", "new Terrain() { baseHeight = 100; };");
    write_text_file("high.mis", "new Terrain() { baseHeight = 200; };");
    served servers[] = {serve(WORDS("low.mis")), serve(WORDS("high.mis"))};
    player players[PLAYERS];
    thread *threads[PLAYERS];
    for (int i = 0; i < PLAYERS; i++) {
        players[i] = (player){servers[i % 2].address, .x = i < 2 ? 0 : 50, .rise = i + 1};
        threads[i] = thread_start(play, &players[i]);
    }
    for (int i = 0; i < PLAYERS; i++) thread_join(threads[i]);
    for (int i = 0; i < PLAYERS; i++) {
        assert_string_equal(players[i].error.text, "");
        assert_near(players[i].height, (i % 2 ? 200 : 100) + i + 1, 0);
    }
}

static size_t count_threads(void) {
    glob_t found;
    assert_int_equal(glob("/proc/self/task/*", 0, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

typedef struct visit {
    size_t added_threads;
    uint64_t pages_from_disk;
    double mesh_height;
} visit;

static void upload_ramp(terrane_client *client, double deadline_s) {
    enum { SIDE = 300 };
    float row[SIDE];
    for (int i = 0; i < SIDE; i++) row[i] = (float)i;
    terrane_upload *upload =
        terrane_upload_begin(client, &(terrane_raster){sizeof(terrane_raster), SIDE, .height = SIDE}, NULL);
    terrane_asset asset;
    for (terrane_upload_state state;
         (state = terrane_upload_advance(client, upload, &asset, NULL)) != TERRANE_UPLOAD_DONE;) {
        assert_int_not_equal(state, TERRANE_UPLOAD_FAILED);
        assert_true(state == TERRANE_UPLOAD_WANTS_ROWS ? terrane_upload_add_row(upload, row)
                                                       : go_on(client, deadline_s));
    }
    terrane_upload_end(client, upload);
}

/* Uploads a raster, raises the origin by 5 m, and meshes the four patches that meet there. Leaves it 3 m higher than it
 * was. */
static visit dig_and_mesh(const char *address, bool no_threads) {
    size_t threads_before = count_threads();
    double deadline_s = clock_seconds() + 120;
    terrane_connect_desc desc = {sizeof desc, address, .disk_cache_folder = "cache", .no_threads = no_threads};
    terrane_client *client = terrane_connect(&desc, NULL);
    assert_non_null(client);
    terrane_collider *collider = terrane_collider_create(
        client, &(terrane_collider_desc){sizeof(terrane_collider_desc), .thread_count = 2}, NULL);
    assert_true(terrane_collider_cover(collider, -50, -50, 50, 50, NULL));
    while (terrane_poll(client) != TERRANE_READY || terrane_collider_update(collider))
        assert_true(go_on(client, deadline_s));
    upload_ramp(client, deadline_s);
    await(client, terrane_brush(client, &(terrane_dab){sizeof(terrane_dab), .radius = 10, .metres = 5}, NULL),
          deadline_s);
    await(client, terrane_sync(client, NULL), deadline_s);
    while (terrane_collider_update(collider)) assert_true(go_on(client, deadline_s));

    visit seen = {count_threads() - threads_before, .pages_from_disk = terrane_get_info(client)->pages_from_disk};
    const terrane_mesh *mesh = terrane_collider_find(collider, 0, 0);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        seen.mesh_height = fmax(seen.mesh_height, mesh->vertices[3 * i + 2]);
    await(client, terrane_brush(client, &(terrane_dab){sizeof(terrane_dab), .radius = 10, .metres = -2}, NULL),
          deadline_s);
    await(client, terrane_sync(client, NULL), deadline_s);
    assert_true(terrane_collider_update(collider) > 0); /* so it ends with meshes that are not built */
    terrane_collider_destroy(collider);
    terrane_disconnect(client);
    return seen;
}

/* The C library remembers any thread that the process has had, however briefly. So this case runs first. */
TEST(a_client_without_threads_streams_uploads_edits_meshes_and_caches) {
    served world = serve_mission("new Terrain() { baseHeight = 100; };");
    visit first = dig_and_mesh(world.address, true), second = dig_and_mesh(world.address, true);
    assert_int_equal(first.added_threads + second.added_threads, 0);
    assert_true(__libc_single_threaded);
    assert_near(first.mesh_height, 105, 0.001);
    assert_near(second.mesh_height, 108, 0.001);
    assert_true(first.pages_from_disk == 0 && second.pages_from_disk > 0);
    assert_true(dig_and_mesh(world.address, false).added_threads >= 4); /* network, disk and two for meshes */
    assert_false(__libc_single_threaded);
}

TEST(keys_and_known_servers_go_into_the_folder_that_was_given) {
    served world = serve_mission("new Terrain();");
    terrane_connect_desc desc = {sizeof desc, .address = world.address, .identity = "bot", .config_folder = "own/keys"};
    terrane_client *client = terrane_connect(&desc, NULL);
    assert_non_null(client);
    for (double deadline_s = clock_seconds() + 120; terrane_poll(client) != TERRANE_READY;)
        assert_true(go_on(client, deadline_s));
    terrane_disconnect(client);
    assert_true(file_exists("own/keys/identities/bot.key"));
    assert_true(file_exists(text_of("own/keys/servers/127.0.0.1_%s", strchr(world.address, ':') + 1)));

    terrane_error error;
    desc.config_folder = "own/keys/identities/bot.key/below";
    assert_null(terrane_connect(&desc, &error));
    assert_int_equal(error.code, TERRANE_ERROR_STORAGE);
}

TEST(new_and_duplicate_answer_with_the_id) {
    process *client = start_ctl(serve_mission("new SimGroup(Box) { new Game_Gun(Gun); };"), NULL);
    double made = number_in(ask(client, "new Game_Spy Spy game_side=red"), "id");
    assert_string_equal(ask_field(client, text_of("#%.0f.game_side", made)), "red");
    ask(client, "set Box game_side=blue");
    made = number_in(ask(client, "duplicate Box Twin"), "id");
    ask(client, "set Box game_side=green");
    assert_string_equal(ask_field(client, text_of("#%.0f.game_side", made)), "blue");
}

static const char *read_without_blanks(const char *path) {
    buffer content = {0};
    assert_ok(file_read(text_of("%s/%s", SOURCE_DIR, path), 1 << 20, &content, &why));
    char *kept = test_memory(content.size + 1), *end = kept;
    for (size_t i = 0; i < content.size; i++) {
        if (!isspace(content.data[i])) *end++ = (char)content.data[i];
    }
    buffer_free(&content);
    return kept;
}

TEST(the_code_in_the_manual_is_cut_from_the_examples) {
    const char *examples =
        text_of("%s%s%s", read_without_blanks("examples/road_bot.c"), read_without_blanks("examples/own_mesh.cpp"),
                read_without_blanks("examples/CMakeLists.txt"));
    int count = 0;
    for (const char *at = read_without_blanks("docs/embedding.md"); (at = strstr(at, "```c")); count++) {
        at += strncmp(at, "```cmake", 8) == 0 ? 8 : strncmp(at, "```cpp", 6) == 0 ? 6 : 4;
        const char *end = strstr(at, "```");
        assert_contains(examples, text_of("%.*s", (int)(end - at), at));
        at = end + 3;
    }
    assert_true(count >= 5);
}

RUN_CASES(CASE(a_client_without_threads_streams_uploads_edits_meshes_and_caches),
          CASE(keys_and_known_servers_go_into_the_folder_that_was_given), CASE(new_and_duplicate_answer_with_the_id),
          CASE(clients_on_several_threads_each_see_their_own_world),
          CASE(the_code_in_the_manual_is_cut_from_the_examples))
