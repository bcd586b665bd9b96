/* Messages into a real server, from a viewer, an editor and an admin. Each step is a byte that says who speaks and how,
 * and a blob with the message. A viewer gets no edit through, a bystander stays connected and up to date, and the world
 * opens again as it was left. */
#include "small_world.h"

#include "base/text.h"
#include "mission/mission_codec.h"
#include "mission_samples.h"
#include "net/invitation.h"
#include "net/records.h"
#include "net/session.h"
#include "simulator/message_samples.h"
#include "terrain/asset_format.h"
#include "terrain/texture_codec.h"

#include <string.h>

enum { AS_VIEWER, AS_EDITOR, AS_ADMIN, AS_EDITOR_AGAIN, SPEAKER_COUNT };
static const char *const NAMES[SPEAKER_COUNT] = {"viewer", "editor", "admin", "editor"};

enum {
    HOW_HURRIED = 4,    /* the next step does not wait for the answer */
    HOW_REPEATED = 8,   /* under the last request's number */
    HOW_LEAVING = 16,   /* the speaker then goes */
    HOW_OPEN_ENDED = 32 /* the rest of the input is the message's payload */
};

enum { MAX_STEPS = 32, PATIENCE_TICKS = 50, MAX_RADIUS_MM = 40000, MAX_RAMP_MM = 100000 };

/* In a payload, these stand for what only the server can tell. */
static const char LAST_UPLOAD[ASSET_HASH_BYTES + 1] = "<the hash of the last upload...>";
static const char LAST_SECRET[INVITATION_SECRET_BYTES + 1] = "<the invitation>";

typedef struct speaker {
    struct trial *owner;
    transport *network; /* NULL while it is away */
    session *talk;
    identity key;
    message hello;
    uint64_t request;
    bool is_waiting;
} speaker;

typedef struct trial {
    simulation *run;
    simulated_link *way;
    speaker speakers[SPEAKER_COUNT];
    asset_hash uploaded;
    invitation invited;
    bool has_refusal, admin_has_spoken;
} trial;

static status hear(void *context, const message *received, fault *why) {
    (void)why;
    speaker *self = context;
    trial *owner = self->owner;
    bool is_done = received->type == MESSAGE_DONE;
    if (is_done && self == &owner->speakers[AS_VIEWER]) REQUIRE(!received->done.edit || owner->admin_has_spoken);
    if (is_done && strlen(received->done.text) == 2 * ASSET_HASH_BYTES)
        text_read_hex(received->done.text, owner->uploaded.bytes, ASSET_HASH_BYTES);
    if (is_done) invitation_read_token(received->done.text, &owner->invited, &(fault){{0}});
    owner->has_refusal |= received->type == MESSAGE_GOODBYE || (is_done && received->done.code != STATUS_OK);
    if (received->type == MESSAGE_WELCOME || received->request == self->request) self->is_waiting = false;
    return STATUS_OK;
}

static void leave(speaker *self) {
    session_destroy(self->talk);
    if (self->network) self->network->destroy(self->network);
    self->talk = NULL;
    self->network = NULL;
    self->is_waiting = false;
}

static void take_events(speaker *self) {
    for (transport_event event; self->network && self->network->poll(self->network, &event);) {
        if (event.kind == TRANSPORT_CONNECTED) {
            self->talk = session_create(&(session_desc){self->network, 0, true, &self->key, hear, .context = self});
            session_send(self->talk, &self->hello);
        } else if (event.kind == TRANSPORT_LOST) {
            self->owner->has_refusal = true;
            leave(self);
        } else {
            /* Whatever it was told, the server keeps to the protocol. */
            REQUIRE(session_receive(self->talk, event.how, event.packet, &(fault){{0}}) == STATUS_OK);
        }
    }
    if (self->talk) session_flush(self->talk);
    if (self->network) self->network->flush(self->network);
}

static void tick(trial *self) {
    for (size_t i = 0; i < SPEAKER_COUNT; i++) take_events(&self->speakers[i]);
    simulation_step(self->run);
}

static void await(speaker *self, int ticks) {
    for (self->is_waiting = true; self->is_waiting && ticks > 0; ticks--) tick(self->owner);
}

/* The largest dabs rightly take seconds under the sanitizers, which would leave no time for anything else. */
static void shrink(brush_dab *dab) {
    dab->radius_mm = MIN(dab->radius_mm, MAX_RADIUS_MM);
    dab->end_mm[0] = clamp_integer(dab->end_mm[0], dab->x_mm - MAX_RAMP_MM, dab->x_mm + MAX_RAMP_MM);
    dab->end_mm[1] = clamp_integer(dab->end_mm[1], dab->y_mm - MAX_RAMP_MM, dab->y_mm + MAX_RAMP_MM);
}

static void fill_in(buffer *payload, const char *mark, const uint8_t *meaning) {
    uint8_t *place = payload->size ? memmem(payload->data, payload->size, mark, strlen(mark)) : NULL;
    if (place) memcpy(place, meaning, strlen(mark));
}

static void arrive(speaker *self, const message *hello) {
    size_t place = (size_t)(self - self->owner->speakers);
    self->hello =
        hello ? *hello : (message){.type = MESSAGE_HELLO, .hello.client_id = place + 1, .hello.name = NAMES[place]};
    self->network = link_simulator_connect(self->owner->run->network, self->owner->way);
    await(self, PATIENCE_TICKS);
}

static void speak(speaker *self, message said, unsigned how) {
    trial *owner = self->owner;
    buffer payload = {0};
    bytes unused = {0}, *blob = message_last_blob(&said) ? message_last_blob(&said) : &unused;
    buffer_append(&payload, blob->data, blob->size);
    fill_in(&payload, LAST_UPLOAD, owner->uploaded.bytes);
    fill_in(&payload, LAST_SECRET, owner->invited.secret);
    *blob = buffer_bytes(&payload);
    if (said.type == MESSAGE_BRUSH) shrink(&said.brush.dab);
    owner->admin_has_spoken |= self == &owner->speakers[AS_ADMIN];
    bool is_own_hello = !self->network && said.type == MESSAGE_HELLO, has_answer = said.request;
    if (!self->network) arrive(self, is_own_hello ? &said : NULL);
    if (self->talk && !is_own_hello) {
        said.request = self->request += !(how & HOW_REPEATED);
        session_send(self->talk, &said);
        if (!(how & HOW_HURRIED)) await(self, has_answer ? PATIENCE_TICKS : 3);
    }
    if (how & HOW_LEAVING || !self->talk) take_events(self), leave(self);
    buffer_free(&payload);
}

typedef struct step {
    unsigned how;
    message said;
} step;

/* 0 if any is malformed: the target `messages` looks after those, a thousand times as fast. */
static size_t read_steps(bytes input, step *out) {
    size_t count = 0;
    for (wire_reader in = wire_open(input); wire_has_more(&in) && count < MAX_STEPS; count++) {
        out[count].how = fuzz_choose(&in.rest, 256);
        if (!message_decode(wire_read_blob(&in, SIZE_MAX), &out[count].said)) return 0;
        bytes *blob = message_last_blob(&out[count].said);
        if (out[count].how & HOW_OPEN_ENDED && blob) *blob = wire_read_raw(&in, in.rest.size);
    }
    return count;
}

static void require_bystander_agrees(trial *self, terrane_client *bystander) {
    terrane_request request = terrane_verify(bystander, NULL);
    const terrane_result *result = NULL;
    for (int i = 0; i < 10 * PATIENCE_TICKS && !(result = terrane_take_result(bystander, request)); i++) tick(self);
    if (self->admin_has_spoken && *terrane_close_reason(bystander)) return; /* who may send it away */
    REQUIRE(result && result->ok);
    mission_samples_require_same(bystander->mirror.objects, self->run->file.content->now.objects);
}

static bool run(bytes input) {
    step steps[MAX_STEPS];
    size_t count = read_steps(input, steps);
    if (!count || !small_world_is_quick(input)) return false;
    trial self = {.run = small_world_start()};
    self.way = link_simulator_add_link(self.run->network, (link_conditions){0});
    for (size_t i = 0; i < SPEAKER_COUNT; i++) {
        role rights = i == AS_VIEWER ? ROLE_VIEWER : i == AS_ADMIN ? ROLE_ADMIN : ROLE_EDITOR;
        self.speakers[i] = (speaker){.owner = &self, .key = small_world_key(rights)};
    }
    terrane_client *bystander =
        simulation_add_client(self.run, self.way, &(uplink_desc){.key = small_world_key(ROLE_NONE)}, 0);
    for (int i = 0; i < PATIENCE_TICKS && bystander->state != TERRANE_READY; i++) tick(&self);
    terrane_hold *watched = terrane_hold_area(bystander, 0, 1, 1, 2, 2, NULL);
    REQUIRE(watched);

    for (size_t i = 0; i < count; i++) speak(&self.speakers[steps[i].how % SPEAKER_COUNT], steps[i].said, steps[i].how);
    for (int i = 0; i < 5; i++) tick(&self);
    for (size_t i = 0; i < SPEAKER_COUNT; i++) leave(&self.speakers[i]);
    require_bystander_agrees(&self, bystander);
    terrane_release(bystander, watched);
    small_world_stop(self.run);
    return !self.has_refusal;
}

static void add_step(buffer *out, unsigned how, message said) {
    buffer encoded = {0};
    said.request = 1;
    bytes rest = how & HOW_OPEN_ENDED ? *message_last_blob(&said) : (bytes){0};
    if (rest.size) message_last_blob(&said)->size = 0;
    message_encode(&said, &encoded);
    wire_write_unsigned(out, how);
    wire_write_blob(out, buffer_bytes(&encoded));
    buffer_append(out, rest.data, rest.size);
    buffer_free(&encoded);
}

#define STEP(out, how, kind, ...) add_step(out, how, (message){.type = MESSAGE_##kind, __VA_ARGS__})

/* Sets one field of an object, or makes an object of the class with it. */
static void add_field_step(buffer *out, unsigned how, uint32_t id, const char *class_name, const char *key,
                           const char *text) {
    buffer fields = {0};
    field_state state = {.text = text};
    if (strchr(text, '.')) memcpy(&state.asset, LAST_UPLOAD, ASSET_HASH_BYTES);
    wire_write_text(&fields, key);
    field_state_write(&fields, &state);
    add_step(out, how,
             class_name ? (message){MESSAGE_NEW, .new_object = {class_name, "Added", buffer_bytes(&fields)}}
                        : (message){MESSAGE_SET, .set = {id, buffer_bytes(&fields)}});
    buffer_free(&fields);
}

static void add_fetches(buffer *out, unsigned how) {
    for (uint64_t part = 0; part < 2; part++)
        STEP(out, how, FETCH, .fetch.part = part, .fetch.yields_to_ground = part,
             .fetch.asset = bytes_of_text(LAST_UPLOAD));
}

static void add_raster_upload(buffer *out, raster_layout layout) {
    buffer part = {0};
    raster_description_write(&part, &(raster_description){{3, 3, 1, .layout = layout}, 9, 9, .names = "Rock\nsand\n"});
    STEP(out, AS_EDITOR, UPLOAD, .upload.part = UPLOAD_DESCRIPTION, .upload.content = buffer_bytes(&part));
    grid_codec *codec = grid_codec_create();
    part.size = 0;
    raster_block_encode(codec, (const float[]){0, 1, 0, 1, layout == LAYOUT_PLAIN ? 0.5f : 1, 0, 0, 0, 1}, 3, 3, 3,
                        &part);
    for (int32_t i = 0; i < raster_channel_count(layout); i++)
        STEP(out, AS_EDITOR, UPLOAD, .upload.part = UPLOAD_BLOCK, .upload.content = buffer_bytes(&part));
    grid_codec_destroy(codec);
    buffer_free(&part);
}

static void add_uploads(fuzz_seeds *out) {
    buffer seed = {0}, webp = {0}, description = {0};
    add_raster_upload(&seed, LAYOUT_PLAIN);
    add_field_step(&seed, AS_EDITOR, SMALL_MAP, NULL, "file", "a.tif");
    add_fetches(&seed, AS_EDITOR);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    add_raster_upload(&seed, LAYOUT_TORQUE);
    add_field_step(&seed, AS_EDITOR, 0, "TerrainBlock", "terrainFile", "a.ter");
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    add_raster_upload(&seed, LAYOUT_RGBA);
    add_field_step(&seed, AS_EDITOR, SMALL_MAP, NULL, "groundMap", "a.png");
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);

    asset_description texture;
    texture_encode((const uint8_t[3]){200, 100, 0}, 1, &webp);
    REQUIRE(asset_describe_texture(buffer_bytes(&webp), &texture, &(fault){{0}}) == STATUS_OK);
    asset_description_write(&description, &texture);
    STEP(&seed, AS_EDITOR, UPLOAD, .upload.part = UPLOAD_DESCRIPTION, .upload.content = buffer_bytes(&description));
    STEP(&seed, AS_EDITOR, UPLOAD, .upload.part = UPLOAD_BLOCK, .upload.content = buffer_bytes(&webp));
    add_field_step(&seed, AS_EDITOR, SMALL_ROCK, NULL, "diffuseMap", "a.png");
    add_fetches(&seed, AS_VIEWER);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    buffer_free(&webp);
    buffer_free(&description);
}

static uint32_t first_free_id(void) {
    simulation *small = small_world_start();
    uint32_t id = small->file.content->now.objects->last_id + 1;
    small_world_stop(small);
    return id;
}

static void add_brushes(fuzz_seeds *out) {
    buffer seed = {0};
    for (brush_tool tool = 0; tool < BRUSH_TOOL_COUNT; tool++) {
        brush_dab dab = {tool, 9000, 9000, 6000, 2000, .end_mm = {20000, 9000, 500}, .material = 1, .rgb = {9, 99, 0}};
        if (tool == BRUSH_ROUGHEN) dab.shape_side = 2, dab.shape = (const uint8_t *)"\x10\x80\xff";
        if (tool == BRUSH_PLANT) {
            add_field_step(&seed, AS_EDITOR, 0, "TerrainScatter", "generator", "bush");
            dab.scatter = first_free_id();
        }
        STEP(&seed, AS_EDITOR | (tool % 2 ? HOW_HURRIED : 0), BRUSH, .stroke = tool / 2, .brush.dab = dab);
        if (tool % 4 != 2 && tool + 1 < BRUSH_TOOL_COUNT) continue;
        STEP(&seed, AS_EDITOR, UNDO);
        STEP(&seed, AS_EDITOR, REDO);
        STEP(&seed, AS_EDITOR, EXPORT);
        fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    }
}

static void add_object_edits(fuzz_seeds *out) {
    buffer seed = {0};
    add_field_step(&seed, AS_EDITOR | HOW_OPEN_ENDED, SMALL_HILL, NULL, "blend", "max");
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED); /* it may set no field at all */
    add_field_step(&seed, AS_EDITOR | HOW_OPEN_ENDED, 0, "TerrainStamp", "generator", "dunes");
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    add_field_step(&seed, AS_EDITOR, SMALL_RANGE, NULL, "position", "5 5 5");
    STEP(&seed, AS_EDITOR, MOVE, .move.id = SMALL_MAP, .move.relation = 2, .move.other_id = SMALL_RANGE);
    STEP(&seed, AS_EDITOR_AGAIN | HOW_LEAVING, DELETE, .delete_object.id = SMALL_RANGE);
    STEP(&seed, AS_EDITOR, UNDO);
    STEP(&seed, AS_ADMIN, DELETE, .delete_object.id = SMALL_PATHS);
    STEP(&seed, AS_ADMIN, ROLLBACK, .rollback.user = "editor");
    STEP(&seed, AS_VIEWER, HISTORY, .history.count = 9);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void add_map(fuzz_seeds *out) {
    SCOPED(buffer) seed = {0}, packed = {0};
    mission *drawn = mission_samples_read(
        bytes_of_text("new SimGroup(Town) { new TerrainRoad(Way) { points = \"1 1; 9 2; 20 9\"; }; };"), true);
    mission_pack(drawn, &packed);
    mission_destroy(drawn);
    STEP(&seed, AS_EDITOR, IMPORT, .import.packed = buffer_bytes(&packed));
    STEP(&seed, AS_EDITOR, UNDO);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);

    uint32_t road = first_free_id();
    add_field_step(&seed, AS_EDITOR, 0, "TerrainRoad", "points", "1 1 5; 9 2 5; 20 9 5");
    add_field_step(&seed, AS_EDITOR, road, NULL, "points", "1 1 5; 9 4 6; 20 9 5");
    STEP(&seed, AS_EDITOR, DRAPE, .drape.id = road);
    STEP(&seed, AS_EDITOR, UNDO);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void add_rights(fuzz_seeds *out) {
    buffer seed = {0}, protected = {0};
    STEP(&seed, AS_EDITOR, WHO);
    STEP(&seed, AS_VIEWER, WHO);
    STEP(&seed, AS_ADMIN, GRANT, .grant.rights = ROLE_EDITOR, .grant.user = "viewer");
    STEP(&seed, AS_ADMIN, MEMBERS);
    STEP(&seed, AS_EDITOR | HOW_LEAVING, AREAS);
    STEP(&seed, AS_ADMIN, SANCTION, .sanction.kind = SANCTION_BAN, .sanction.user = "editor");
    STEP(&seed, AS_ADMIN, SANCTION, .sanction.kind = SANCTION_UNBAN, .sanction.user = "editor");
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);

    for (int way = 0; way < 3; way++) {
        const message uses[] = {{.type = MESSAGE_HELLO, .hello.name = "other"},
                                {.type = MESSAGE_JOIN},
                                {MESSAGE_UNINVITE, .uninvite.all = true}};
        message use = uses[way];
        if (message_last_blob(&use)) *message_last_blob(&use) = bytes_of_text(LAST_SECRET);
        STEP(&seed, AS_ADMIN, INVITE, .invite.rights = ROLE_EDITOR, .invite.seconds = 60,
             .invite.address = "127.0.0.1:1");
        add_step(&seed, use.type == MESSAGE_UNINVITE ? AS_ADMIN : AS_VIEWER, use);
        fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    }

    area_record_write(&protected, &(area_record){0, 0, 5, 5, 1, {"admin"}});
    STEP(&seed, AS_ADMIN, PROTECT, .protect.name = "Home", .protect.area = buffer_bytes(&protected));
    STEP(&seed, AS_EDITOR, BRUSH, .brush.dab = {BRUSH_RAISE, 20000, 9000, .radius_mm = 6000, .amount_mm = 2000});
    STEP(&seed, AS_VIEWER, AREAS);
    STEP(&seed, AS_ADMIN, UNPROTECT, .protect.name = "Home");
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    buffer_free(&protected);
}

static void make_seeds(fuzz_seeds *out) {
    add_rights(out);
    add_uploads(out);
    add_brushes(out);
    add_object_edits(out);
    add_map(out);
    buffer seed = {0};
    STEP(&seed, AS_VIEWER, PRESENCE, .place = {{100, 200, 300}, .brush_radius = 50});
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    STEP(&seed, AS_VIEWER, WANT, .want.key = {PAGE_SPLAT, 1, 0, 0}, .want.ticket = 1);
    STEP(&seed, AS_VIEWER, HAVE, .want.key = {PAGE_HEIGHT, 14, -1, 0}, .want.ticket = 2);
    STEP(&seed, AS_VIEWER, CHECK, .key = {PAGE_SPLAT, 1, 0, 0});
    STEP(&seed, AS_VIEWER, SYNC);
    STEP(&seed, AS_VIEWER, DROP, .key = {PAGE_SPLAT, 1, 0, 0});
    STEP(&seed, AS_VIEWER, SAY, .chat.line = "hello");
    STEP(&seed, AS_VIEWER, WHO);
    STEP(&seed, AS_ADMIN, STATUS);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void list_words(buffer *out) {
    mission_samples_list_words(out);
    fuzz_add_words(out, (const char *const[]){LAST_UPLOAD, LAST_SECRET, "viewer", "editor", "admin", "Rock", NULL});
}

/* A row of blocks of the widest heightmap takes 128 MiB. */
const fuzz_target to_server_fuzz = {
    run, make_seeds, list_words, .max_input_bytes = KIB, .max_allocation_bytes = 129 * MIB, .max_cpu_seconds = 10};
