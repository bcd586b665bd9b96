/* Messages into a real client after a real handshake, while a game uses it. Each step is a byte that says what happens;
 * a message follows its byte as a blob, and a long payload follows that. */
#include "base/path.h"
#include "mission/mission_change.h"
#include "mission_samples.h"
#include "page_samples.h"
#include "simulator/message_samples.h"
#include "simulator/mock_server.h"
#include "stream/client.h"
#include "terrain/asset_format.h"
#include "terrain/texture_codec.h"
#include "to_client_reader.h"
#include "to_client_wire.h"

#include <string.h>
#include <zstd.h>

typedef enum step_kind {
    STEP_SEND,
    STEP_ASK,
    STEP_DAB,
    STEP_LOOK,
    STEP_WAIT,
    STEP_BREAK,
    STEP_UPLOAD,
    STEP_KINDS
} step_kind;

/* The five bits above a step's kind; these are for a message. */
enum { KIND_BITS = 3, HOW_BULK = 1, HOW_UNPOLLED = 2, HOW_AIMED = 4, HOW_LONG = 8, HOW_PLAIN_TREE = 16 };

enum { MAX_STEPS = 48, TICK_MS = 10, ASK_KINDS = 11, WITH_DISK = 0xff };

typedef struct trial {
    uint64_t now_ms;
    mock_server host;
    terrane_client *client;
    to_client_reader reader;
    terrane_upload *upload;
    uint64_t last_request;
    message last_want;
    struct {
        terrane_request *items;
        size_t count, capacity;
    } asked;
} trial;

static void hear(mock_server *host, const message *received) {
    trial *self = host->context;
    if (received->request) self->last_request = received->request;
    if (received->type == MESSAGE_WANT || received->type == MESSAGE_HAVE) self->last_want = *received;
}

static void tick(trial *self, int count) {
    for (; count > 0; count--) {
        self->now_ms += TICK_MS;
        mock_server_tick(&self->host);
        uplink_tick(self->client->link, self->now_ms);
    }
}

static void poll_and_read(trial *self) {
    terrane_poll(self->client);
    to_client_reader_look(&self->reader);
    for (size_t i = 0; i < self->asked.count; i++) {
        const terrane_result *result = terrane_take_result(self->client, self->asked.items[i]);
        if (result) to_client_reader_check_result(result);
    }
    if (self->upload) terrane_upload_advance(self->client, self->upload, &(terrane_asset){{0}}, NULL);
    tick(self, 2);
}

/* A payload that is longer than a blob has two bytes for its length. */
static bytes take_long_payload(bytes *input) {
    size_t size = fuzz_choose(input, 256) << 8;
    size = size + fuzz_choose(input, 256);
    bytes payload = {input->data, MIN(size, input->size)};
    *input = (bytes){payload.size ? input->data + payload.size : input->data, input->size - payload.size};
    return payload;
}

static bool send_message(trial *self, unsigned how, bytes *input) {
    message sent;
    if (!message_decode(fuzz_take_blob(input), &sent) || !self->host.talk) return false;
    bytes unused = {0}, *payload = message_last_blob(&sent) ? message_last_blob(&sent) : &unused;
    if (how & HOW_LONG) *payload = take_long_payload(input);
    if (how & HOW_AIMED) sent.request += self->last_request;
    if (how & HOW_AIMED && message_rows[sent.type].fields[0].form == WIRE_KEY) {
        sent.key = self->last_want.key;
        if (sent.type != MESSAGE_DELTA) sent.page.ticket = self->last_want.want.ticket;
    }
    buffer packed = {0};
    if (how & HOW_PLAIN_TREE) {
        size_t room = ZSTD_compressBound(payload->size);
        packed.size = ZSTD_compress(buffer_extend(&packed, room), room, payload->data, payload->size, 1);
        *payload = buffer_bytes(&packed);
    }
    send_on_lane(self->host.talk, how & HOW_BULK ? LANE_BULK : LANE_CONTROL, &sent);
    buffer_free(&packed);
    return true;
}

static terrane_request ask(terrane_client *client, unsigned which) {
    static terrane_request (*const plain[])(terrane_client *, terrane_error *) = {
        terrane_sync,     terrane_verify, terrane_who,     terrane_server_status,
        terrane_snapshot, terrane_undo,   terrane_members, terrane_areas};
    if (which < COUNT_OF(plain)) return plain[which](client, NULL);
    if (which == ASK_KINDS - 1) return terrane_invitations(client, NULL);
    return which % 2 ? terrane_history(client, 0, 9, NULL) : terrane_fetch(client, &(terrane_asset){{1}}, 0, NULL);
}

static bytes sample_texture(void) {
    static buffer webp;
    if (!webp.size) texture_encode((const uint8_t[3]){0}, 1, &webp);
    return buffer_bytes(&webp);
}

static void act(trial *self, step_kind kind, unsigned how) {
    terrane_client *client = self->client;
    terrane_dab dab = {sizeof dab, 64, 64, 5, .metres = 3, .tool = (terrane_tool)(how % 11), .material = 1};
    if (kind == STEP_ASK) ARRAY_PUSH(&self->asked, ask(client, how % ASK_KINDS));
    if (kind == STEP_DAB) ARRAY_PUSH(&self->asked, terrane_brush(client, &dab, NULL));
    if (kind == STEP_LOOK) terrane_set_streams(client, how % 4);
    if (kind == STEP_LOOK)
        terrane_set_viewpoint(client, how < 28 ? &(terrane_pose){64 + (how & ~3u) * 30, .y = 64} : NULL);
    if (kind == STEP_WAIT) self->now_ms += 50 * how;
    if (kind == STEP_BREAK) self->host.network->drop(self->host.network, 0, REFUSAL_NONE), tick(self, 20);
    if (kind == STEP_UPLOAD && !self->upload)
        self->upload = terrane_upload_texture(client, sample_texture().data, sample_texture().size, NULL);
}

static bool run(bytes input) {
    static identity keys[2];
    static bool has_keys;
    if (!has_keys) keys[0] = identity_generate(), keys[1] = identity_generate(), has_keys = true;
    char *disk = fuzz_choose(&input, 256) == WITH_DISK ? path_join(fuzz_scratch_folder(), "cache.sqlite") : NULL;
    trial self = {.host = {.key = keys[0], .hear = hear, .context = &self}};
    uplink_desc desc = {.key = keys[1], .reconnect_s = 60, .disk.path = disk};
    to_client_wire_create(&self.now_ms, &self.host.network, &desc.network);
    self.client = client_create(&desc, CLIENT_MIN_MEMORY_BYTES, 0);
    self.reader = to_client_reader_open(self.client);
    terrane_hold_surface(self.client, 0, 64, 64, 64, 64, NULL);
    tick(&self, 4);
    REQUIRE(self.host.hello_count == 1);

    bool is_whole = true;
    for (int step = 0; step < MAX_STEPS && input.size && self.client->state != TERRANE_CLOSED; step++) {
        unsigned code = fuzz_choose(&input, 256), how = code >> KIND_BITS;
        step_kind kind = (step_kind)(code % (1 << KIND_BITS) % STEP_KINDS);
        if (kind == STEP_SEND) is_whole &= send_message(&self, how, &input);
        act(&self, kind, how);
        tick(&self, 2);
        if (kind != STEP_SEND || !(how & HOW_UNPOLLED)) poll_and_read(&self);
    }
    poll_and_read(&self);
    is_whole &= self.client->state == TERRANE_READY;

    terrane_upload_end(self.client, self.upload);
    to_client_reader_close(&self.reader);
    terrane_disconnect(self.client);
    mock_server_close(&self.host);
    free(self.asked.items);
    if (disk) fuzz_empty_folder(fuzz_scratch_folder());
    free(disk);
    return is_whole;
}

static void add_step(buffer *out, step_kind kind, unsigned how) {
    *buffer_extend(out, 1) = (uint8_t)(kind | how << KIND_BITS);
}

/* Empties `payload`, which may be NULL. */
static void add_message(buffer *out, unsigned how, message sent, buffer *payload) {
    buffer encoded = {0};
    message_encode(&sent, &encoded);
    add_step(out, STEP_SEND, how | (payload ? HOW_LONG : 0));
    *buffer_extend(out, 1) = (uint8_t)encoded.size;
    buffer_append(out, encoded.data, encoded.size);
    buffer_free(&encoded);
    if (!payload) return;
    buffer_append(out, (uint8_t[]){(uint8_t)(payload->size >> 8), (uint8_t)payload->size}, 2);
    buffer_append(out, payload->data, payload->size);
    buffer_free(payload);
}

static void add_tree(buffer *out, message carrier, const char *text) {
    mission *objects = mission_samples_read(bytes_of_text(text), true);
    object *textured = mission_find(objects, "T");
    if (textured) object_set_field(textured, "diffuseMap", "a")->asset = (asset_hash){{1}};
    buffer plain = {0};
    wire_write_unsigned(&plain, objects->last_id);
    wire_write_unsigned(&plain, 1);
    object_write(&plain, list_first(&objects->top.children));
    mission_destroy(objects);
    add_message(out, HOW_PLAIN_TREE, carrier, &plain);
}

static const message WELCOME = {MESSAGE_WELCOME, .welcome.rights = ROLE_EDITOR, .welcome.is_whole = 1};

static buffer begin_seed(uint8_t first_byte, const char *objects) {
    buffer seed = {0};
    buffer_append(&seed, &first_byte, 1);
    add_tree(&seed, WELCOME, objects);
    return seed;
}

/* With one delta that overtakes it, and one that follows. */
static void add_page(buffer *out, page_kind kind) {
    static any_page before, after;
    page_samples_make(kind, LOOK_UNIFORM, &before);
    page_samples_make(kind, LOOK_PATCH, &after);
    buffer packed = {0};
    any_delta_encode(kind, page_samples_codec(), &before, &after, &packed);
    add_message(out, 0, (message){MESSAGE_DELTA, .delta.key.kind = kind, .delta.base_version = 1, .delta.version = 2},
                &packed);
    any_page_encode(kind, page_samples_codec(), &before, &packed);
    add_message(out, HOW_BULK,
                (message){MESSAGE_PAGE, .page.key.kind = kind, .page.ticket = kind + 1, .page.version = 1}, &packed);
    any_delta_encode(kind, page_samples_codec(), &after, &before, &packed);
    add_message(out, 0, (message){MESSAGE_DELTA, .delta.key.kind = kind, .delta.base_version = 2, .delta.version = 3},
                &packed);
}

static void add_ground_seeds(fuzz_seeds *out) {
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
        buffer seed = begin_seed(0, "new TerrainMaterial() { splatId = 1; };");
        if (kind) add_page(&seed, PAGE_HEIGHT);
        add_page(&seed, kind);
        add_step(&seed, STEP_LOOK, TERRANE_STREAM_SURFACE);
        add_step(&seed, STEP_DAB,
                 kind == PAGE_HEIGHT  ? TERRANE_SMOOTH
                 : kind == PAGE_SPLAT ? TERRANE_PAINT
                                      : TERRANE_TINT);
        add_message(&seed, HOW_AIMED, (message){MESSAGE_DONE, .done.code = kind % 2}, NULL);
        add_step(&seed, STEP_WAIT, 30);
        add_message(&seed, HOW_AIMED, (message){.type = MESSAGE_SYNCED}, NULL);
        fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    }
    buffer seed = begin_seed(WITH_DISK, "new A();");
    add_page(&seed, PAGE_HEIGHT);
    add_step(&seed, STEP_ASK, 1);
    add_message(&seed, 0, (message){MESSAGE_CHECKED, .checked.ticket = 1, .checked.version = 3}, NULL);
    add_step(&seed, STEP_BREAK, 0);
    add_tree(&seed, WELCOME, "new B();");
    add_message(&seed, 0, (message){MESSAGE_KEPT, .page.ticket = 1, .page.version = 1}, NULL);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void add_object_seed(fuzz_seeds *out) {
    buffer seed = begin_seed(0, "new A();"), changes = {0};
    const mission_change each[] = {{CHANGE_FIELD, 2, "splatId", .after.text = "2"},
                                   {CHANGE_MOVE, 2, .to = {0, 1}},
                                   {CHANGE_INSERT, 9, .to = {1, 3}, .content = {(const uint8_t *)"\11Sun\0S\0\0", 9}},
                                   {CHANGE_REMOVE, .object_id = 1}};
    for (size_t i = 0; i < COUNT_OF(each); i++) mission_change_write(&changes, &each[i]);
    add_message(&seed, 0, (message){MESSAGE_CHANGE, .change.tree_number = 2}, &changes);
    add_tree(&seed, (message){MESSAGE_MISSION, .mission.tree_number = 2},
             "new SimGroup() { new AutoMaterial(M) { flatMaterial = M; }; new LevelInfo(); "
             "new TerrainStamp() { generator = flat; splatIds = 3; libraryCells = 1; }; };");
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void add_texture_seed(fuzz_seeds *out) {
    buffer seed = begin_seed(0, "new TerrainMaterial(T);"), part = {0};
    add_page(&seed, PAGE_HEIGHT);
    add_step(&seed, STEP_LOOK, TERRANE_STREAM_TEXTURES);
    asset_description_write(&part, &(asset_description){ASSET_TEXTURE, .part_count = 1});
    add_message(&seed, HOW_AIMED, (message){.type = MESSAGE_DATA}, &part);
    buffer_append(&part, sample_texture().data, sample_texture().size);
    add_message(&seed, HOW_AIMED, (message){.type = MESSAGE_DATA}, &part);
    add_step(&seed, STEP_UPLOAD, 0);
    add_message(&seed, HOW_AIMED, (message){MESSAGE_DONE, .done.text = "00"}, NULL);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void add_company_seed(fuzz_seeds *out) {
    buffer seed = begin_seed(0, "new A();"), rows = {0};
    for (unsigned round = 0; round < 2; round++) {
        add_step(&seed, STEP_ASK, 2);
        person_record_write(&rows, &(person_record){.name = "P", .has_presence = true});
        add_message(&seed, HOW_AIMED, (message){.type = round ? MESSAGE_DATA : MESSAGE_PEOPLE}, &rows);
    }
    add_step(&seed, STEP_ASK, 9);
    step_record_write(&rows, &(step_record){.name = "P", .what = "w", .has_place = true});
    add_message(&seed, HOW_AIMED, (message){.type = MESSAGE_DATA}, &rows);
    add_step(&seed, STEP_ASK, 3);
    add_message(&seed, HOW_AIMED, (message){MESSAGE_DONE, .done.text = "n 1\n"}, NULL);
    add_message(&seed, 0, (message){MESSAGE_CHAT, .chat.name = "P", .chat.line = "hi"}, NULL);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void add_rights_seed(fuzz_seeds *out) {
    buffer seed = begin_seed(0, "new A();"), rows = {0};
    add_message(&seed, 0, (message){MESSAGE_STANDING, .grant.rights = ROLE_ADMIN}, NULL);
    add_step(&seed, STEP_ASK, 6);
    person_record_write(&rows, &(person_record){.name = "P", .key = 1, .is_banned = true});
    add_message(&seed, HOW_AIMED, (message){.type = MESSAGE_DATA}, &rows);
    add_step(&seed, STEP_ASK, 7);
    wire_write_text(&rows, "N");
    area_record_write(&rows, &(area_record){.keeper_count = 2, .keepers = {"P", "Q"}});
    add_message(&seed, HOW_AIMED, (message){.type = MESSAGE_DATA}, &rows);
    add_step(&seed, STEP_ASK, 10);
    invitation_record_write(&rows, &(invitation_record){1, ROLE_EDITOR, 2, "P"});
    add_message(&seed, HOW_AIMED, (message){.type = MESSAGE_DATA}, &rows);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void make_seeds(fuzz_seeds *out) {
    add_ground_seeds(out);
    add_object_seed(out);
    add_texture_seed(out);
    add_company_seed(out);
    add_rights_seed(out);
}

const fuzz_target to_client_fuzz = {run, make_seeds, .list_words = mission_samples_list_words};
