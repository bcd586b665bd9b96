#include "net/message.h"

#include "net/invitation.h"

#include <math.h>

/* clang-format off */
#define FIELD(form, member, max) {(form), offsetof(message, member), sizeof((message){0}.member), (max)}
#define UP_TO(member, max)       FIELD(WIRE_NUMBER, member, max)
#define NUMBER(member)           UP_TO(member, INT64_MAX)
#define ID(member)               UP_TO(member, UINT32_MAX)
#define FLAG(member)             UP_TO(member, 1)
#define ROLE(member)             UP_TO(member, ROLE_COUNT - 1)
#define WORD(member)             FIELD(WIRE_WORD, member, 0)
#define KEY                      FIELD(WIRE_KEY, key, 0)
#define TEXT(member, max)        FIELD(WIRE_TEXT, member, max)
#define NAME(member)             TEXT(member, NAME_MAX_BYTES)
#define PERSON(member)           TEXT(member, PERSON_NAME_MAX_BYTES)
#define BLOB(member, max)        FIELD(WIRE_BLOB, member, max)
#define NO_FIELDS                .fields[0].form = WIRE_END

#define SERVER(sort, lane)       FROM_SERVER, SORT_##sort, LANE_##lane, ROLE_NONE, NULL
#define CLIENT(sort, role, deed) FROM_CLIENT, SORT_##sort, LANE_CONTROL, ROLE_##role, (deed)
#define ANYONE(sort)             CLIENT(sort, VIEWER, NULL)
#define EDITING(sort)            CLIENT(sort, EDITOR, "editing")
#define MANAGING(deed)           CLIENT(QUESTION, ADMIN, deed)

const message_row message_rows[MESSAGE_TYPE_COUNT] = {
    [MESSAGE_GOODBYE] = {FROM_EITHER, .fields = {UP_TO(goodbye.code, UINT8_MAX), TEXT(goodbye.reason, sizeof(fault))}},
    [MESSAGE_HELLO]   = {FROM_CLIENT, .fields = {WORD(hello.client_id), NUMBER(hello.features), PERSON(hello.name),
                                                 BLOB(hello.secret, INVITATION_SECRET_BYTES)}},
    [MESSAGE_WELCOME] = {SERVER(NOTICE, CONTROL), .fields = {
                         ROLE(welcome.rights), NUMBER(welcome.features), FIELD(WIRE_POSE, welcome.spawn, 0),
                         PERSON(welcome.name), WORD(welcome.world_id), WORD(welcome.tree_hash), FLAG(welcome.is_whole),
                         BLOB(welcome.tree, 2 * OUTLINE_MAX_BYTES)}},
    [MESSAGE_DONE]    = {SERVER(ANSWER, CONTROL), .fields = {UP_TO(done.code, UINT8_MAX), NUMBER(done.edit),
                                                             ID(done.object_id), TEXT(done.text, VALUE_MAX_BYTES)}},
    [MESSAGE_DATA]    = {SERVER(ANSWER, BULK), .fields = {BLOB(data, BULK_MESSAGE_MAX_BYTES)}},

    [MESSAGE_WANT]    = {ANYONE(NOTICE), .fields = {KEY, NUMBER(want.ticket), UP_TO(want.priority, UINT16_MAX)}},
    [MESSAGE_HAVE]    = {ANYONE(NOTICE), .fields = {KEY, NUMBER(want.ticket), UP_TO(want.priority, UINT16_MAX),
                                                    WORD(want.hash)}},
    [MESSAGE_DROP]    = {ANYONE(NOTICE), .fields = {KEY}},
    [MESSAGE_CHECK]   = {ANYONE(NOTICE), .fields = {KEY}},
    [MESSAGE_SYNC]    = {ANYONE(QUESTION), NO_FIELDS},
    [MESSAGE_PAGE]    = {SERVER(NOTICE, BULK), .fields = {KEY, NUMBER(page.ticket), NUMBER(page.version),
                         NUMBER(page.last_request), BLOB(page.packed, PAGE_MAX_WHOLE_BYTES)}},
    [MESSAGE_KEPT]    = {SERVER(NOTICE, CONTROL), .fields = {KEY, NUMBER(page.ticket), NUMBER(page.version),
                         NUMBER(page.last_request)}},
    [MESSAGE_DELTA]   = {SERVER(NOTICE, CONTROL), .fields = {KEY, NUMBER(delta.base_version), NUMBER(delta.version),
                         NUMBER(delta.last_request), BLOB(delta.packed, PAGE_MAX_PACKED_BYTES)}},
    [MESSAGE_CHECKED] = {SERVER(NOTICE, CONTROL), .fields = {KEY, NUMBER(checked.ticket), NUMBER(checked.version),
                         WORD(checked.hash)}},
    [MESSAGE_SYNCED]  = {SERVER(ANSWER, CONTROL), .fields = {NUMBER(synced.bulk_count)}},
    [MESSAGE_DAMAGE]  = {SERVER(NOTICE, CONTROL), .fields = {KEY, NUMBER(damage.ticket), TEXT(damage.text, sizeof(fault))}},
    [MESSAGE_SAMPLE]  = {ANYONE(QUESTION), 9 * SAMPLE_MAX_PLACES,
                         {UP_TO(sample.level, SAMPLE_FINEST), BLOB(sample.places, 16 * SAMPLE_MAX_PLACES)}},

    [MESSAGE_OBJECTS] = {ANYONE(NOTICE), NO_FIELDS},
    [MESSAGE_MISSION] = {SERVER(NOTICE, BULK), .fields = {NUMBER(mission.tree_number), NUMBER(mission.bytes_left),
                         BLOB(mission.piece, BULK_MESSAGE_MAX_BYTES)}},
    [MESSAGE_CHANGE]  = {SERVER(NOTICE, CONTROL), .fields = {NUMBER(change.tree_number),
                         BLOB(change.changes, CHANGE_MAX_BYTES)}},

    [MESSAGE_BRUSH]     = {EDITING(STROKE_EDIT), .fields = {ID(brush.layer_id), FIELD(WIRE_DAB, brush.dab, 0)}},
    [MESSAGE_SET]       = {EDITING(STROKE_EDIT), .fields = {ID(set.id), BLOB(set.fields, SET_MAX_BYTES)}},
    [MESSAGE_NEW]       = {EDITING(STROKE_EDIT), .fields = {NAME(new_object.class_name), NAME(new_object.name),
                                                            BLOB(new_object.fields, SET_MAX_BYTES)}},
    [MESSAGE_DELETE]    = {EDITING(STROKE_EDIT), .fields = {ID(delete_object.id)}},
    [MESSAGE_MOVE]      = {EDITING(STROKE_EDIT), .fields = {ID(move.id), UP_TO(move.relation, 2), ID(move.other_id)}},
    [MESSAGE_GROUP]     = {EDITING(STROKE_EDIT), .fields = {NAME(group.name), BLOB(group.member_ids, ID_LIST_MAX_BYTES)}},
    [MESSAGE_DUPLICATE] = {EDITING(STROKE_EDIT), .fields = {ID(duplicate.id), NAME(duplicate.name)}},
    [MESSAGE_IMPORT]    = {EDITING(EDIT), .fields = {BLOB(import.packed, MAP_MAX_PACKED_BYTES)}},
    [MESSAGE_DRAPE]     = {EDITING(STROKE_EDIT), .fields = {ID(drape.id)}},
    [MESSAGE_UNDO]      = {EDITING(EDIT), NO_FIELDS},
    [MESSAGE_REDO]      = {EDITING(EDIT), NO_FIELDS},
    [MESSAGE_ROLLBACK]  = {CLIENT(EDIT, ADMIN, "a rollback"), .fields = {NUMBER(rollback.after_edit), PERSON(rollback.user)}},
    [MESSAGE_RELOAD]    = {CLIENT(EDIT, ADMIN, "reloading"), .fields = {FLAG(reload.force), FLAG(reload.upgrade)}},

    [MESSAGE_UPLOAD]  = {FROM_CLIENT, SORT_TASK, LANE_BULK, ROLE_EDITOR, "editing", .fields = {
                         UP_TO(upload.part, UPLOAD_PART_COUNT - 1), BLOB(upload.content, PAGE_MAX_PACKED_BYTES)}},
    [MESSAGE_FETCH]   = {ANYONE(QUESTION), PAGE_MAX_PACKED_BYTES, /* but a viewer only of textures */
                         {NUMBER(fetch.part), FLAG(fetch.yields_to_ground), BLOB(fetch.asset, 32)}},
    [MESSAGE_EXPORT]  = {CLIENT(TASK, EDITOR, "exporting the mission"), .max_data_bytes = BULK_MESSAGE_MAX_BYTES},
    [MESSAGE_HISTORY] = {ANYONE(QUESTION), ANSWER_MAX_BYTES,
                         {NUMBER(history.before_edit), UP_TO(history.count, HISTORY_MAX_STEPS)}},
    [MESSAGE_STATUS]  = {ANYONE(QUESTION), NO_FIELDS},

    [MESSAGE_PRESENCE] = {ANYONE(NOTICE), .fields = {FIELD(WIRE_PRESENCE, place, 0)}},
    [MESSAGE_PEOPLE]   = {SERVER(NOTICE, CONTROL), .fields = {BLOB(people, 256 * PRESENCE_MAX_PEOPLE)}},
    [MESSAGE_WHO]      = {ANYONE(QUESTION), .max_data_bytes = ANSWER_MAX_BYTES},
    [MESSAGE_SAY]      = {ANYONE(QUESTION), .fields = {TEXT(chat.line, CHAT_MAX_BYTES)}},
    [MESSAGE_CHAT]     = {SERVER(NOTICE, CONTROL), .fields = {PERSON(chat.name), TEXT(chat.line, CHAT_MAX_BYTES)}},

    [MESSAGE_JOIN]        = {ANYONE(QUESTION), .fields = {BLOB(join.secret, INVITATION_SECRET_BYTES)}},
    [MESSAGE_INVITE]      = {MANAGING("inviting"), .fields = {ROLE(invite.rights), NUMBER(invite.seconds),
                             FLAG(invite.insists), TEXT(invite.address, ADDRESS_MAX_BYTES)}},
    [MESSAGE_UNINVITE]    = {MANAGING("withdrawing an invitation"), .fields = {FLAG(uninvite.all), WORD(uninvite.id)}},
    [MESSAGE_INVITATIONS] = {MANAGING("listing invitations"), .max_data_bytes = LISTING_MAX_BYTES},
    [MESSAGE_GRANT]       = {MANAGING("managing people"), .fields = {ROLE(grant.rights), PERSON(grant.user)}},
    [MESSAGE_STANDING]    = {SERVER(NOTICE, CONTROL), .fields = {ROLE(grant.rights)}},
    [MESSAGE_SANCTION]    = {MANAGING("managing people"), .fields = {UP_TO(sanction.kind, SANCTION_COUNT - 1),
                                                                     PERSON(sanction.user)}},
    [MESSAGE_MEMBERS]     = {MANAGING("listing members"), .max_data_bytes = LISTING_MAX_BYTES},
    [MESSAGE_PROTECT]     = {MANAGING("protecting ground"), .fields = {NAME(protect.name), BLOB(protect.area, ID_LIST_MAX_BYTES)}},
    [MESSAGE_UNPROTECT]   = {MANAGING("protecting ground"), .fields = {NAME(protect.name)}},
    [MESSAGE_AREAS]       = {ANYONE(QUESTION), .max_data_bytes = LISTING_MAX_BYTES},
};
/* clang-format on */

static void write_pose(buffer *out, const pose *self) {
    const double numbers[] = {self->x, self->y, self->z, self->heading, self->pitch};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) wire_write_double(out, numbers[i]);
}

static pose read_pose(wire_reader *in) {
    const double limits[] = {WORLD_EXTENT_M, WORLD_EXTENT_M, WORLD_EXTENT_M, 3600, 90};
    double numbers[5];
    for (size_t i = 0; i < 5; i++) {
        numbers[i] = wire_read_double(in);
        if (fabs(numbers[i]) > limits[i]) in->failed = true;
    }
    return (pose){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
}

static uint64_t load_number(const void *member, size_t size) {
    return size == 8 ? *(const uint64_t *)member : size == 4 ? *(const uint32_t *)member : *(const uint8_t *)member;
}

static void store_number(void *member, size_t size, uint64_t value) {
    if (size == 8) *(uint64_t *)member = value;
    if (size == 4) *(uint32_t *)member = (uint32_t)value;
    if (size == 1) *(uint8_t *)member = (uint8_t)value;
}

void message_encode(const message *self, buffer *out) {
    const message_row *row = &message_rows[self->type];
    wire_write_unsigned(out, self->type);
    if (row->sort != SORT_NOTICE) wire_write_unsigned(out, self->request);
    if (row->sort == SORT_STROKE_EDIT) wire_write_unsigned(out, self->stroke);
    for (const message_field *each = row->fields; each->form != WIRE_END; each++) {
        const void *member = (const char *)self + each->offset;
        if (each->form == WIRE_NUMBER) wire_write_unsigned(out, load_number(member, each->size));
        if (each->form == WIRE_WORD) wire_write_word(out, *(const uint64_t *)member);
        if (each->form == WIRE_KEY) page_key_write(out, *(const page_key *)member);
        if (each->form == WIRE_DAB) brush_dab_write(out, member);
        if (each->form == WIRE_POSE) write_pose(out, member);
        if (each->form == WIRE_PRESENCE) presence_write(out, member);
        if (each->form == WIRE_TEXT) wire_write_text(out, *(char *const *)member ? *(char *const *)member : "");
        if (each->form == WIRE_BLOB) wire_write_blob(out, *(const bytes *)member);
    }
}

bool message_decode(bytes encoded, message *out) {
    static const message empty; /* zeroes the whole union, which an initializer need not */
    wire_reader in = wire_open(encoded);
    *out = empty;
    out->type = (message_type)wire_read_unsigned(&in, MESSAGE_TYPE_COUNT - 1);
    const message_row *row = &message_rows[out->type];
    if (row->sort != SORT_NOTICE) out->request = wire_read_unsigned(&in, INT64_MAX);
    if (row->sort == SORT_STROKE_EDIT) out->stroke = wire_read_unsigned(&in, INT64_MAX);
    for (const message_field *each = row->fields; each->form != WIRE_END; each++) {
        void *member = (char *)out + each->offset;
        if (each->form == WIRE_NUMBER) store_number(member, each->size, wire_read_unsigned(&in, each->max));
        if (each->form == WIRE_WORD) *(uint64_t *)member = wire_read_word(&in);
        if (each->form == WIRE_KEY) *(page_key *)member = page_key_read(&in);
        if (each->form == WIRE_DAB) *(brush_dab *)member = brush_dab_read(&in);
        if (each->form == WIRE_POSE) *(pose *)member = read_pose(&in);
        if (each->form == WIRE_PRESENCE) *(presence *)member = presence_read(&in);
        if (each->form == WIRE_TEXT) *(const char **)member = wire_read_text(&in, (size_t)each->max);
        if (each->form == WIRE_BLOB) *(bytes *)member = wire_read_blob(&in, (size_t)each->max);
    }
    return wire_finish(&in);
}
