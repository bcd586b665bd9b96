/* A recorded conversation of protocol 2 must go on working, from either side.
 *
 * With TERRANE_RECORD=1 in the environment the recording is made afresh. That is for a new protocol version, under a
 * new name: the recording of a released one is never replaced. */
#include "authority/invitations.h"
#include "base/text.h"
#include "mission/mission_codec.h"
#include "net/message_queue.h"
#include "net/records.h"
#include "simulator/mock_server.h"
#include "support/examples.h"
#include "support/raw_client.h"
#include "terrain/asset_format.h"

#include <stdio.h>

#define RECORDING "tests/golden/conversation-2.txt"
#define SCENE                                                                                                          \
    "new Terrain(Ground) { baseHeight = 10; }; new LevelInfo(Level) {}; new Sun(Sun) {};"                              \
    "new TerrainMaterial(Sand) { generator = sand; }; new BrushLayer(Brushwork) {};"
#define SECRET ((bytes){(const uint8_t *)"sixteen letters!", 16})

enum { ANN, BOB, MAX_LINES = 200 };

static const char *const speakers[] = {"ann", "bob"};

typedef struct line {
    int who;
    bool is_from_server;
    bytes encoded;
    message said;
} line;

typedef struct recording {
    line lines[MAX_LINES];
    size_t count;
} recording;

static identity key_of(uint8_t filling) {
    uint8_t secret[KEY_BYTES];
    memset(secret, filling, sizeof secret);
    return identity_from_secret(secret);
}

/* Ann is an admin, and Bob has an invitation. */
static raw_party *set_stage(void) {
    raw_party *party = raw_party_start(SCENE, ROLE_NONE);
    store *file = party->sim->file.file;
    invitation_id id = invitation_identify(SECRET);
    const uint8_t terms[] = {ROLE_EDITOR, 0xfe, 0xff, 0xff, 0xff, 0x0f};
    assert_ok(access_store_save(file, &(access_record){ACCESS_INVITE, {id.bytes, sizeof id}, {terms, sizeof terms}}, 1,
                                &why));
    assert_ok(access_store_save(
        file, &(access_record){ACCESS_GRANT, .key = {raw_admin_key().public_half.bytes, KEY_BYTES}}, 1, &why));
    assert_ok(access_store_grant(file, (bytes){key_of(1).public_half.bytes, KEY_BYTES}, ROLE_ADMIN, &why));
    assert_ok(store_put_setting(file, "id", bytes_of_text("recorded"), &why));
    simulation_restart(party->sim, "simulated");
    raw_connect(party, key_of(1));
    raw_connect(party, key_of(2));
    party->sim->step_ms = 5;
    return party;
}

/* Returns the lines that follow from one that a client says. */
static recording *speak(raw_party *party, int who, const message *said) {
    session_send(party->clients[who].talk, said);
    raw_party_run(party, 250);
    recording *heard = test_memory(sizeof *heard);
    for (int each = ANN; each <= BOB; each++) {
        buffer *queue = &party->clients[each].heard;
        for (wire_reader in = wire_open(buffer_bytes(queue)); wire_has_more(&in);) {
            line *next = &heard->lines[heard->count++];
            *next = (line){each, true, .encoded = example_bytes(example_text(wire_read_blob(&in, SIZE_MAX)))};
            assert_true(message_decode(next->encoded, &next->said));
        }
        queue->size = 0;
    }
    return heard;
}

typedef struct recorder {
    raw_party *party;
    buffer text;
    uint64_t requests[2];
} recorder;

/* Returns the first thing that is heard. */
static message record(recorder *self, int who, message said) {
    buffer encoded = {0};
    said.request = ++self->requests[who];
    message_encode(&said, &encoded);
    buffer_print(&self->text, "%s> %s\n", speakers[who], example_text(buffer_bytes(&encoded)));
    buffer_free(&encoded);
    const recording *heard = speak(self->party, who, &said);
    for (const line *each = heard->lines; each < heard->lines + heard->count; each++)
        buffer_print(&self->text, "%s< %s\n", speakers[each->who], example_text(each->encoded));
    return heard->lines[0].said;
}

static bytes take(buffer *made) {
    bytes kept = example_bytes(example_text(buffer_bytes(made)));
    buffer_free(made);
    return kept;
}

static bytes one_field(const char *key, field_state state) {
    buffer out = {0};
    wire_write_text(&out, key);
    field_state_write(&out, &state);
    return take(&out);
}

static void record_pages(recorder *self) {
    const page_key heights = {.kind = PAGE_HEIGHT}, splats = {.kind = PAGE_SPLAT}, colors = {.kind = PAGE_COLOR};
    record(self, ANN, (message){MESSAGE_WANT, .want.key = heights, .want.ticket = 1, .want.priority = 512});
    record(self, ANN, raw_dab(64, 64, 2));
    record(self, ANN, (message){.type = MESSAGE_SYNC});
    uint64_t hash = record(self, ANN, (message){MESSAGE_CHECK, .key = heights}).checked.hash;
    record(self, BOB, (message){MESSAGE_HAVE, .want.key = heights, .want.ticket = 1, .want.hash = hash + 10});
    record(self, BOB, (message){MESSAGE_DROP, .key = heights});
    record(self, ANN, (message){MESSAGE_WANT, .want.key = splats, .want.ticket = 2});
    record(self, ANN, (message){MESSAGE_WANT, .want.key = colors, .want.ticket = 3});
    record(self, BOB, (message){MESSAGE_BRUSH, .brush.dab = {BRUSH_PAINT, 20000, 20000, 2000, .material = 1}});
    record(self, BOB, (message){MESSAGE_BRUSH, .brush.dab = {BRUSH_TINT, 20000, 20000, 2000, .rgb = {200, 100, 50}}});
    record(self, BOB, (message){MESSAGE_BRUSH, .brush.dab = {BRUSH_HOLE, 100000, 100000, .radius_mm = 2000}});
    record(self, BOB,
           (message){MESSAGE_BRUSH, .brush.dab = {BRUSH_RAMP, 900000, 0, 2000, .end_mm = {910000, 0, 12000}}});
    record(self, BOB, (message){.type = MESSAGE_UNDO});
    record(self, BOB, (message){.type = MESSAGE_REDO});
}

static void record_objects(recorder *self) {
    const snapshot *now = &self->party->sim->file.content->now;
    buffer description = {0}, block = {0};
    raster_description_write(&description, &(raster_description){{2, 2, .scale = 1}, 1, 1, .crs = "", .names = ""});
    grid_codec *codec = grid_codec_create();
    raster_block_encode(codec, (float[]){1, 2, 3, 4}, 2, 2, 2, &block);
    grid_codec_destroy(codec);
    record(self, ANN,
           (message){MESSAGE_UPLOAD, .upload.part = UPLOAD_DESCRIPTION, .upload.content = take(&description)});
    field_state file = {.text = "four.tif"};
    const char *digits =
        record(self, ANN, (message){MESSAGE_UPLOAD, .upload.part = UPLOAD_BLOCK, .upload.content = take(&block)})
            .done.text;
    assert_true(text_read_hex(digits, file.asset.bytes, sizeof file.asset.bytes));
    record(self, ANN,
           (message){MESSAGE_NEW, .new_object.class_name = "TerrainStamp", .new_object.name = "Tiny",
                     .new_object.fields = one_field("file", file)});
    record(self, ANN, (message){MESSAGE_FETCH, .fetch.asset = {file.asset.bytes, sizeof file.asset.bytes}});
    uint32_t tiny = mission_find(now->objects, "Tiny")->id;
    record(self, ANN,
           (message){MESSAGE_MOVE, .move.id = tiny, .move.relation = 1,
                     .move.other_id = mission_find(now->objects, "Brushwork")->id});
    record(self, ANN, (message){MESSAGE_DUPLICATE, .duplicate = {tiny, "Twin"}});
    record(self, ANN, (message){MESSAGE_GROUP, .group = {"Pair", {(uint8_t[]){(uint8_t)tiny}, 1}}});
    record(self, ANN, (message){MESSAGE_DELETE, .delete_object.id = tiny});
    record(self, ANN,
           (message){MESSAGE_SET, .set.id = mission_find(now->objects, "Sun")->id,
                     .set.fields = one_field("azimuth", (field_state){.text = "77"})});
    record(self, ANN, (message){.type = MESSAGE_EXPORT});
    record(self, ANN, (message){.type = MESSAGE_RELOAD});
    record(self, ANN, (message){MESSAGE_ROLLBACK, .rollback.after_edit = 6, .rollback.user = "bob"});
    record(self, ANN, (message){MESSAGE_HISTORY, .history.count = 2});
}

static void record_people(recorder *self) {
    buffer ground = {0};
    area_record_write(&ground, &(area_record){0, 0, 50, 60, 1, {"ann"}});
    const presence shown = {{100, 200, 3000}, 90, -10, {500, 600}, 700};
    for (int who = ANN; who <= BOB; who++) record(self, who, (message){MESSAGE_PRESENCE, .place = shown});
    record(self, BOB, (message){MESSAGE_SAY, .chat.line = "hello"});
    record(self, ANN, (message){.type = MESSAGE_WHO});
    record(self, ANN, (message){.type = MESSAGE_STATUS});
    record(self, ANN, (message){MESSAGE_PROTECT, .protect.name = "Garden", .protect.area = take(&ground)});
    record(self, ANN, (message){.type = MESSAGE_AREAS});
    record(self, BOB, raw_dab(10, 10, 2));
    record(self, BOB, (message){MESSAGE_JOIN, .join.secret = SECRET});
    record(self, ANN,
           (message){MESSAGE_INVITE, .invite.rights = ROLE_VIEWER, .invite.seconds = 60, .invite.insists = 1,
                     .invite.address = "example.org"});
    record(self, ANN, (message){MESSAGE_UNINVITE, .uninvite.all = true});
    record(self, ANN, (message){.type = MESSAGE_INVITATIONS});
    record(self, ANN, (message){MESSAGE_UNPROTECT, .protect.name = "Garden"});
    record(self, ANN, (message){MESSAGE_GRANT, .grant.rights = ROLE_ADMIN, .grant.user = "bob"});
    record(self, ANN, (message){.type = MESSAGE_MEMBERS});
    record(self, BOB, (message){MESSAGE_GRANT, .grant.rights = ROLE_VIEWER, .grant.user = "ann"});
    record(self, BOB, (message){MESSAGE_SANCTION, .sanction.kind = SANCTION_KICK, .sanction.user = "ann"});
    record(self, BOB, (message){MESSAGE_SAMPLE, .sample.places = {(const uint8_t[16]){0}, 16}});
    record(self, BOB, (message){.type = MESSAGE_IMPORT});
    record(self, BOB, (message){MESSAGE_DRAPE, .drape.id = 1});
    record(self, BOB, (message){.type = MESSAGE_OBJECTS});
}

static void record_afresh(void) {
    recorder self = {.party = set_stage()};
    buffer_print(&self.text, "Protocol 2. Each line is a message that a client sent (>) or then got (<).\n");
    record(&self, ANN, (message){MESSAGE_HELLO, .hello.client_id = 0x1111, .hello.name = "ann"});
    record(&self, BOB,
           (message){MESSAGE_HELLO, .hello.client_id = 0x2222, .hello.name = "bob", .hello.secret = SECRET});
    record_pages(&self);
    record_objects(&self);
    record_people(&self);
    write_text_file(SOURCE_DIR "/" RECORDING, buffer_text(&self.text));
    buffer_free(&self.text);
    raw_party_stop(self.party);
    assert_int_equal(remove("simulated.world"), 0);
}

static const recording *read_recording(void) {
    recording *all = test_memory(sizeof *all);
    for (const char *at = strchr(example_file(RECORDING), '\n') + 1; *at; at = strchr(at, '\n') + 1) {
        CHECK(all->count < MAX_LINES, "too many lines");
        line *next = &all->lines[all->count++];
        *next = (line){*at == 'b', at[3] == '<', .encoded = example_bytes(at + 4)};
        CHECK(message_decode(next->encoded, &next->said), "line %zu no longer decodes", all->count + 1);
    }
    return all;
}

static void expect_same_counters(const char *recorded, const char *today) {
    for (; *recorded; recorded = strchr(recorded, '\n') + 1)
        assert_contains(text_of("\n%s", today), text_of("\n%.*s ", (int)strcspn(recorded, " "), recorded));
}

/* Without what a server may change: its wording, its choice of codecs and of versions, and newer defaults. */
static const char *gist_of(const line *heard, message_type asked) {
    message gist = heard->said;
    if (gist.type == MESSAGE_PAGE || gist.type == MESSAGE_KEPT) gist.page.version = gist.page.packed.size = 0;
    if (gist.type == MESSAGE_DELTA) gist.delta.version = gist.delta.base_version = gist.delta.packed.size = 0;
    if (gist.type == MESSAGE_CHECKED) gist.checked.version = 0;
    if (gist.type == MESSAGE_GOODBYE) gist.goodbye.reason = "";
    if (gist.type == MESSAGE_DONE && asked != MESSAGE_UPLOAD) gist.done.text = "";
    if (gist.type == MESSAGE_WELCOME)
        gist.welcome.tree_hash = gist.welcome.tree.size = 0, gist.welcome.spawn = (pose){0};
    if (gist.type == MESSAGE_DATA && asked == MESSAGE_EXPORT) gist.data.size = 0;
    if (asked == MESSAGE_MEMBERS) gist.data.data = test_memory(gist.data.size); /* in any order */
    buffer encoded = {0};
    message_encode(&gist, &encoded);
    return text_of("%s %s", speakers[heard->who], example_text(take(&encoded)));
}

TEST(todays_server_answers_the_recorded_clients_as_it_did) {
    if (getenv("TERRANE_RECORD")) record_afresh();
    const recording *all = read_recording();
    raw_party *party = set_stage();
    uint64_t types = 0;
    for (const line *said = all->lines, *end = said + all->count, *next; said < end; said = next) {
        const recording *heard = speak(party, said->who, &said->said);
        types |= (uint64_t)1 << said->said.type;
        const line *today = heard->lines;
        for (next = said + 1; next < end && next->is_from_server; next++, today++) {
            const char *expected = gist_of(next, said->said.type),
                       *actual = today->encoded.size ? gist_of(today, said->said.type) : "nothing";
            CHECK(strcmp(expected, actual) == 0, "line %td was %s, and is now %s", next - all->lines + 2, expected,
                  actual);
            if (said->said.type == MESSAGE_STATUS) expect_same_counters(next->said.done.text, today->said.done.text);
            types |= (uint64_t)1 << next->said.type;
        }
        CHECK(!today->encoded.size, "line %td now has more answers", said - all->lines + 2);
    }
    /* All but those that only a large world, or a damaged one, needs. */
    assert_int_equal(types | 1 << MESSAGE_MISSION | 1 << MESSAGE_DAMAGE, ((uint64_t)1 << MESSAGE_TYPE_COUNT) - 1);
    raw_party_stop(party);
}

/* Plays what Ann heard. Only the client's own tickets and request numbers are put in. */
static void replay(mock_server *self, const message *received) {
    const recording *all = self->context;
    message_type asked = MESSAGE_GOODBYE;
    for (const line *each = all->lines; each < all->lines + all->count; each++) {
        message played = each->said;
        if (!each->is_from_server) asked = played.type;
        if (!each->is_from_server || each->who != ANN) continue;
        bool is_page = played.type == MESSAGE_PAGE || played.type == MESSAGE_DELTA;
        bool is_news = played.type == MESSAGE_WELCOME || played.type == MESSAGE_CHANGE ||
                       played.type == MESSAGE_PEOPLE || played.type == MESSAGE_CHAT || played.type == MESSAGE_STANDING;
        if (played.type == MESSAGE_PAGE) played.page.ticket = received->want.ticket;
        played.request = received->request;
        if (is_page   ? received->type == MESSAGE_WANT && page_key_id(received->key) == page_key_id(played.key)
            : is_news ? received->type == MESSAGE_HELLO
                      : received->type == asked && played.type == MESSAGE_DATA)
            mock_server_send(self, &played);
    }
}

static const terrane_result *play_until_answered(simulation *sim, mock_server *host, terrane_request request) {
    for (int step = 0; step < 200; step++, simulation_step(sim)) mock_server_tick(host);
    return terrane_take_result(sim->clients[0], request);
}

TEST(todays_client_understands_the_recorded_server) {
    simulation *sim = simulation_start("", 0);
    simulation_stop_server(sim);
    mock_server host = {link_simulator_listen(sim->network), key_of(3), replay, .context = (void *)read_recording()};
    terrane_client *client = simulation_add_client(sim, link_simulator_add_link(sim->network, QUICK_LINK), NULL, 0);
    play_until_answered(sim, &host, 0);
    assert_string_equal(terrane_get_info(client)->role, "viewer");
    assert_string_equal(terrane_get_field(client, terrane_find_object(client, "Sun"), "azimuth", NULL), "77");
    assert_string_equal(terrane_next_chat(client, 0)->text, "hello");
    size_t count = 0;
    assert_true(terrane_get_people(client, &count)->presence.brush_radius == 7 && count == 1);

    terrane_hold_area(client, 0, 10, 10, 110, 110, NULL);
    const terrane_result *result = play_until_answered(sim, &host, terrane_areas(client, NULL));
    assert_true(result && result->area_count == 1 && result->areas[0].y1 == 60 &&
                strcmp(result->areas[0].keepers[0], "ann") == 0);
    double height = 0;
    assert_true(terrane_height(client, 0, 64, 64, &height) == TERRANE_GROUND && height == 11);
    assert_true(terrane_height(client, 0, 100, 100, &height) == TERRANE_HOLE && height == 10);
    result = play_until_answered(sim, &host, terrane_history(client, 0, 2, NULL));
    assert_true(result && result->step_count == 2 && strcmp(result->steps[0].what, "rollback bob after 6") == 0);
    result = play_until_answered(sim, &host, terrane_members(client, NULL));
    assert_true(result && result->person_count == 2 && strcmp(result->people[1].role, "admin") == 0);
    mock_server_close(&host);
    simulation_stop(sim);
}

TEST(the_examples_of_the_protocol_page_are_lines_of_the_recording) {
    const char *recorded = example_file(RECORDING);
    size_t count = 0;
    for (const char *at = example_file("docs/protocol.md"); (at = strchr(at + 1, '\n'));) {
        if (strncmp(at, "\n    > ", 7) != 0 && strncmp(at, "\n    < ", 7) != 0) continue;
        assert_contains(recorded, text_of("ann%c %s\n", at[5], example_text(example_bytes(at + 7))));
        count++;
    }
    assert_true(count >= 10);
}

typedef struct loop {
    transport methods;
    bytes last;
} loop;

static uint64_t stand_still(const transport *unused) {
    (void)unused;
    return 1;
}

static void keep_packet(transport *base, uint32_t peer, delivery how, bytes packet) {
    (void)peer, (void)how;
    ((loop *)base)->last = example_bytes(example_text(packet));
}

static status keep_name(void *context, const message *received, fault *unused) {
    (void)unused;
    *(const char **)context = text_of("%s", received->hello.name);
    return STATUS_OK;
}

TEST(the_handshake_has_the_bytes_that_the_transfer_page_shows) {
    loop wire = {.methods = {.now_us = stand_still, .send = keep_packet}};
    const char *name = "", *page = example_file("docs/transfer.md");
    identity keys[] = {key_of(1), key_of(2), key_of(3), key_of(4)};
    session *host =
        session_create(&(session_desc){&wire.methods, 0, false, &keys[2], keep_name, &name, .ephemeral = &keys[3]});
    session *client =
        session_create(&(session_desc){&wire.methods, 0, true, &keys[0], keep_name, &name, .ephemeral = &keys[1]});
    const char *const labels[] = {"the client's first packet", "the server's first packet",
                                  "the client's second packet", "piece 0"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (i == 3) session_send(client, &(message){MESSAGE_HELLO, .hello.client_id = 0x1111, .hello.name = "ann"});
        if (i == 3) session_flush(client);
        const char *shown = strstr(page, text_of("    %s:\n", labels[i]));
        CHECK(shown && bytes_equal(example_bytes(strchr(shown, '\n')), wire.last), "%s is %s", labels[i],
              example_text(wire.last));
        assert_ok(
            session_receive(i == 1 ? client : host, i == 3 ? DELIVERY_ONE_TRY : DELIVERY_RELIABLE, wire.last, &why));
    }
    assert_string_equal(name, "ann");
    session_destroy(client);
    session_destroy(host);
}

RUN_CASES(CASE(todays_server_answers_the_recorded_clients_as_it_did),
          CASE(todays_client_understands_the_recorded_server),
          CASE(the_examples_of_the_protocol_page_are_lines_of_the_recording),
          CASE(the_handshake_has_the_bytes_that_the_transfer_page_shows))
