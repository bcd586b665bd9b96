/* A server that breaks the protocol ends the connection with a reason, and is not tried again. One that keeps to it
 * cannot make a client take more than its limits. */
#include "mission/mission_change.h"
#include "simulator/link_simulator.h"
#include "simulator/mock_server.h"
#include "stream/client.h"
#include "support/check.h"
#include "terrain/texture_codec.h"

typedef struct scene {
    uint64_t now_ms;
    link_simulator *network;
    mock_server host;
    terrane_client *client;
    mission *objects;
    const message *script; /* sent on HELLO; pages wait for a WANT. It ends with a GOODBYE, which is not sent. */
    bytes texture;
    size_t descriptions_asked;
} scene;

static void follow_script(mock_server *host, const message *received) {
    scene *self = host->context;
    for (; self->script->type != MESSAGE_GOODBYE; self->script++) {
        if ((self->script->type == MESSAGE_PAGE || self->script->type == MESSAGE_KEPT) &&
            received->type != MESSAGE_WANT)
            break;
        mock_server_send(host, self->script);
    }
}

static void serve_ground(mock_server *host, const message *received) {
    scene *self = host->context;
    if (received->type == MESSAGE_HELLO) mock_server_welcome(host, self->objects);
    if (received->type == MESSAGE_WANT) mock_server_send_page(host, received, 0, 0);
    if (received->type == MESSAGE_FETCH && self->texture.size) mock_server_send_texture(host, received, self->texture);
    self->descriptions_asked += received->type == MESSAGE_FETCH && !received->fetch.part;
}

static scene *begin(const message *script) {
    scene *self = test_memory(sizeof *self);
    self->network = link_simulator_create(&self->now_ms, 1);
    self->host = (mock_server){link_simulator_listen(self->network), identity_generate(),
                               script ? follow_script : serve_ground, .context = self};
    self->script = script;
    self->objects = mission_create();
    simulated_link *way = link_simulator_add_link(self->network, (link_conditions){.delay_ms = 1});
    uplink_desc desc = {link_simulator_connect(self->network, way), .key = identity_generate(), .reconnect_s = 60};
    self->client = client_create(&desc, 0, 0);
    return self;
}

static void run_unpolled(scene *self, uint64_t duration_ms) {
    for (uint64_t end_ms = self->now_ms + duration_ms; self->now_ms < end_ms; self->now_ms++) {
        mock_server_tick(&self->host);
        uplink_tick(self->client->link, self->now_ms);
    }
}

static void run(scene *self, uint64_t duration_ms) {
    for (; duration_ms > 0; duration_ms--) run_unpolled(self, 1), terrane_poll(self->client);
}

static void end(scene *self) {
    terrane_disconnect(self->client);
    mock_server_close(&self->host);
    link_simulator_destroy(self->network);
    mission_destroy(self->objects);
}

static void expect_end(scene *self, const char *reason, terrane_code code) {
    run(self, 1500);
    assert_contains(terrane_close_reason(self->client), reason);
    assert_int_equal(terrane_close_code(self->client), code);
    assert_int_equal(self->host.hello_count, 1);
    end(self);
}

static object *add(scene *self, object *parent, const char *class_name, const char *name) {
    return mission_add(self->objects, parent ? parent : &self->objects->top, 0, class_name, name);
}

/* As the second of the connection. */
static void send_tree(scene *self) {
    buffer tree = {0};
    mission_pack(self->objects, &tree);
    mock_server_send(&self->host,
                     &(message){MESSAGE_MISSION, .mission.tree_number = 2, .mission.piece = buffer_bytes(&tree)});
    buffer_free(&tree);
}

static void send_changes(scene *self, const mission_change *change, size_t count, uint64_t tree) {
    buffer encoded = {0};
    for (size_t i = 0; i < count; i++) mission_change_write(&encoded, change);
    mock_server_send(&self->host,
                     &(message){MESSAGE_CHANGE, .change.tree_number = tree, .change.changes = buffer_bytes(&encoded)});
    buffer_free(&encoded);
}

TEST(what_breaks_the_protocol_closes_the_client_for_good) {
    buffer tree = {0};
    mission_pack(&(mission){0}, &tree);
    const bytes junk = bytes_of_text("junk");
    const message welcome = {MESSAGE_WELCOME, .welcome.rights = ROLE_VIEWER, .welcome.is_whole = 1,
                             .welcome.tree = buffer_bytes(&tree)};
    const struct {
        message script[3];
        const char *reason;
    } cases[] = {
        {{{.type = MESSAGE_DONE}}, "must be a welcome"},
        {{welcome, welcome}, "a second welcome"},
        {{{MESSAGE_WELCOME, .welcome.tree = junk}}, "malformed objects"},
        {{welcome, {MESSAGE_KEPT, .page.ticket = 1, .page.version = 1}}, "a malformed page"}, /* none was offered */
        {{welcome, {MESSAGE_PAGE, .page.ticket = 1, .page.version = 1, .page.packed = junk}}, "a malformed page"},
        {{welcome, {MESSAGE_MISSION, .mission.tree_number = 1}}, "out of turn"},
        {{welcome, {MESSAGE_CHANGE, .change.tree_number = 1, .change.changes = junk}}, "malformed objects"},
        {{welcome, {.type = MESSAGE_HELLO}}, "not one that a server sends"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scene *self = begin(cases[i].script);
        const terrane_hold *hold = terrane_hold_area(self->client, 0, 0, 0, 0, 0, NULL);
        run(self, 100);
        assert_false(terrane_hold_is_ready(self->client, hold));
        expect_end(self, cases[i].reason, TERRANE_ERROR_PROTOCOL);
    }
    buffer_free(&tree);
}

TEST(a_client_that_is_sent_away_without_a_goodbye_does_not_come_back) {
    scene *self = begin(NULL);
    run(self, 100);
    session_destroy(self->host.talk);
    self->host.talk = NULL;
    self->host.network->drop(self->host.network, 0, REFUSAL_DISMISSED);
    expect_end(self, "has sent this client away", TERRANE_ERROR_DENIED);
}

TEST(a_tree_that_declares_a_huge_size_is_refused) {
    static const uint8_t packed_frame[] = {0x28, 0xb5, 0x2f, 0xfd, 0xe0, 0, 0, 0,
                                           0,    0,    1,    0,    0,    1, 0, 0}; /* 2^40 bytes */
    expect_end(begin((message[2]){
                   {MESSAGE_WELCOME, .welcome.is_whole = 1, .welcome.tree = {packed_frame, sizeof packed_frame}}}),
               "malformed objects", TERRANE_ERROR_PROTOCOL);
}

TEST(what_waits_for_something_that_never_comes_is_bounded) {
    const bytes filling = {test_memory(CHANGE_MAX_BYTES), CHANGE_MAX_BYTES};
    const message floods[] = {{MESSAGE_DELTA, .delta.base_version = 9, .delta.version = 10, .delta.packed = filling},
                              {MESSAGE_CHANGE, .change.tree_number = 2, .change.changes = filling}};
    for (size_t i = 0; i < COUNT_OF(floods); i++) {
        scene *self = begin(NULL);
        terrane_hold_area(self->client, 0, 0, 0, 0, 0, NULL);
        run(self, 100);
        for (size_t sent = 0; sent <= 16 * MIB; sent += filling.size) mock_server_send(&self->host, &floods[i]);
        expect_end(self, "never arrive", TERRANE_ERROR_LIMIT);
    }
}

static terrane_request fetch(terrane_client *client, terrane_error *error) {
    return terrane_fetch(client, &(terrane_asset){{1}}, 0, error);
}

TEST(an_answer_may_hold_only_what_its_request_can_need) {
    const struct {
        terrane_request (*ask)(terrane_client *, terrane_error *);
        size_t most_bytes;
    } cases[] = {{terrane_undo, 0}, {fetch, 192 * KIB}, {terrane_who, MIB}};
    const uint8_t *filling = test_memory(MIB + 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scene *self = begin(NULL);
        run(self, 100);
        terrane_request first = cases[i].ask(self->client, NULL), second = cases[i].ask(self->client, NULL);
        run(self, 10);
        mock_server_send(&self->host, &(message){MESSAGE_DATA, first, .data = {filling, cases[i].most_bytes}});
        mock_server_send(&self->host, &(message){MESSAGE_DATA, 99, .data = {filling, MIB + 1}}); /* nobody asked */
        run(self, 1000);
        assert_int_equal(terrane_take_result(self->client, first)->data_size, cases[i].most_bytes);
        assert_int_equal(terrane_take_result(self->client, 99)->code, TERRANE_ERROR_NOT_FOUND);
        mock_server_send(&self->host, &(message){MESSAGE_DATA, second, .data = {filling, cases[i].most_bytes + 1}});
        expect_end(self, "more data than was asked for", TERRANE_ERROR_PROTOCOL);
    }
}

TEST(a_server_that_takes_nothing_is_left_before_the_backlog_grows_large) {
    scene *self = begin(NULL);
    run(self, 100);
    self->host.is_deaf = true;
    while (self->client->state == TERRANE_READY) {
        terrane_release(self->client, terrane_hold_area(self->client, 0, 1e6, 1e6, 1e6 + 5000, 1e6 + 5000, NULL));
        run(self, 1);
    }
    assert_contains(terrane_get_info(self->client)->outage, "does not take what is sent");
    end(self);
}

static scene *begin_with_large_group(size_t count) {
    scene *self = begin(NULL);
    run(self, 100);
    object *group = add(self, NULL, "SimGroup", "Group");
    for (size_t i = 0; i < count; i++) add(self, group, "A", "");
    send_tree(self);
    run(self, 300);
    assert_int_equal(terrane_find_object(self->client, "Group"), 1);
    return self;
}

static void send_moves(scene *self, size_t count) {
    send_changes(self, &(mission_change){CHANGE_MOVE, .object_id = 1}, count, 2);
}

TEST(costly_changes_are_spread_over_polls_and_an_answer_stays_behind_them) {
    scene *self = begin_with_large_group(20000);
    uint64_t revision = terrane_get_info(self->client)->object_revision;
    terrane_request request = terrane_undo(self->client, NULL);
    run(self, 10);
    for (int i = 0; i < 10; i++) send_moves(self, 20);
    mock_server_send(&self->host, &(message){MESSAGE_DONE, .request = request});
    run_unpolled(self, 100);
    int polls = 0;
    for (; !terrane_take_result(self->client, request) && polls < 100; polls++) terrane_poll(self->client);
    assert_in_range(polls, 10, 11);
    assert_int_equal(terrane_get_info(self->client)->object_revision, revision + 10);

    send_moves(self, 10000);
    expect_end(self, "malformed objects", TERRANE_ERROR_PROTOCOL);
}

TEST(a_program_can_give_objects_less_memory_than_the_protocol_allows) {
    for (int by_changes = 0; by_changes < 2; by_changes++) {
        scene *self = begin(NULL);
        self->client->mirror.budget_bytes = 4 * MIB; /* an eighth is for text: 52 such values, and no more */
        const char *value = text_of("%010000d", 0);
        object *holder = add(self, NULL, "A", "");
        for (int i = 0; i < 52; i++) object_set_field(holder, text_of("f%d", i), value);
        run(self, 100);
        assert_int_equal(self->client->state, TERRANE_READY);
        object_set_field(holder, "more", value);
        if (by_changes)
            send_changes(self, &(mission_change){CHANGE_FIELD, 1, "more", .after.text = value}, 1, 1);
        else
            send_tree(self);
        expect_end(self, "more than this program has memory for", TERRANE_ERROR_PROTOCOL);
    }
}

TEST(text_from_the_server_has_no_control_characters) {
    scene *self = begin(NULL);
    object *material = add(self, NULL, "TerrainMaterial", "");
    object_set_field(material, "splatId", "1");
    object_set_field(material, "internalName", text_of("%0142d\xc3\xa9", 0)); /* is cut inside its last letter */
    add(self, NULL, "A\x1b[2J", "B\n\xc2\x9b");
    run(self, 100);
    buffer content = {0};
    object_write(&content, add(self, NULL, "C", "D\a"));
    send_changes(self, &(mission_change){CHANGE_INSERT, 77, .content = buffer_bytes(&content)}, 1, 1);
    buffer_free(&content);
    terrane_request request = terrane_undo(self->client, NULL);
    run(self, 10);
    mock_server_send(&self->host, &(message){MESSAGE_DONE, request, .done.code = 200, .done.text = "a\rb\nc\x1b"});
    mock_server_send(&self->host, &(message){MESSAGE_CHAT, .chat.name = "e\b", .chat.line = "f\x7f\n"});
    run(self, 10);

    assert_string_equal(terrane_get_material(self->client, 1).name, text_of("%0142d?", 0));
    assert_string_equal(terrane_get_object(self->client, 2).class_name, "A?[2J");
    assert_string_equal(terrane_get_object(self->client, 2).name, "B???");
    assert_string_equal(terrane_get_object(self->client, 3).name, "D?");
    const terrane_result *result = terrane_take_result(self->client, request);
    assert_string_equal(result->text, "a?b\nc?");
    assert_string_equal(result->error.text, "a?b?c?");
    assert_int_equal(result->code, TERRANE_ERROR_OTHER);
    assert_string_equal(terrane_next_chat(self->client, 0)->name, "e?");
    assert_string_equal(terrane_next_chat(self->client, 0)->text, "f??");
    mock_server_send(&self->host,
                     &(message){MESSAGE_GOODBYE, .goodbye.code = STATUS_DENIED, .goodbye.reason = "g\x1b]0;"});
    expect_end(self, "g?]0;", TERRANE_ERROR_DENIED);
}

static scene *begin_with_textures(size_t count, bytes texture) {
    scene *self = begin(NULL);
    run(self, 100);
    self->texture = texture;
    for (size_t i = 0; i < count; i++) {
        object_set_field(add(self, NULL, "TerrainMaterial", ""), "diffuseMap", "a")->asset =
            (asset_hash){{1, (uint8_t)i, (uint8_t)(i >> 8)}};
    }
    send_tree(self);
    run(self, 100);
    terrane_set_streams(self->client, TERRANE_STREAM_TEXTURES);
    terrane_set_viewpoint(self->client, &(terrane_pose){0});
    while (terrane_get_view(self->client)->pages_pending && self->now_ms < 60000) run(self, 1);
    return self;
}

TEST(a_texture_that_would_decode_to_a_gigabyte_is_not_handed_on) {
    /* The header of a lossless WebP of 16,384 x 16,384. */
    static const char huge[] = "RIFF\x16\0\0\0WEBPVP8L\x0a\0\0\0\x2f\xff\xff\xff\x0f\0\0\0\0\0";
    scene *self = begin_with_textures(1, (bytes){(const uint8_t *)huge, sizeof huge - 1});
    assert_int_equal(self->descriptions_asked, 1);
    assert_null(terrane_find_texture(self->client, 1, "diffuseMap"));
    end(self);
}

TEST(only_so_many_textures_are_fetched) {
    buffer webp = {0};
    texture_encode(test_memory(48), 4, &webp);
    scene *self = begin_with_textures(4200, buffer_bytes(&webp));
    assert_int_equal(self->descriptions_asked, 4096);
    assert_int_equal(terrane_find_texture(self->client, 4096, "diffuseMap")->side, 4);
    assert_null(terrane_find_texture(self->client, 4097, "diffuseMap"));
    buffer_free(&webp);
    end(self);
}

RUN_CASES(CASE(what_breaks_the_protocol_closes_the_client_for_good), CASE(a_tree_that_declares_a_huge_size_is_refused),
          CASE(a_client_that_is_sent_away_without_a_goodbye_does_not_come_back),
          CASE(what_waits_for_something_that_never_comes_is_bounded),
          CASE(an_answer_may_hold_only_what_its_request_can_need),
          CASE(a_server_that_takes_nothing_is_left_before_the_backlog_grows_large),
          CASE(costly_changes_are_spread_over_polls_and_an_answer_stays_behind_them),
          CASE(a_program_can_give_objects_less_memory_than_the_protocol_allows),
          CASE(text_from_the_server_has_no_control_characters),
          CASE(a_texture_that_would_decode_to_a_gigabyte_is_not_handed_on), CASE(only_so_many_textures_are_fetched))
