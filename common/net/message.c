#include "net/message.h"

#include "base/bounds.h"
#include "net/invitation.h"

#include <math.h>

enum { MAX_PARTS = 8 };

typedef enum part_form { END, COUNT, WORD, KEY, DAB, POSE, TEXT, BLOB } part_form;

typedef struct part {
    part_form form;
    size_t offset; /* for COUNT and WORD */
    uint64_t max;  /* the value of a COUNT, the length of a TEXT or BLOB */
} part;

/* clang-format off */
#define BOUNDED(member, limit) {COUNT, offsetof(message, member), (limit)}
#define NUMBER(member)         BOUNDED(member, INT64_MAX)
#define RAW(member)            {WORD, offsetof(message, member), 0}
#define ONE(form)              {(form), 0, 0}
#define UP_TO(form, limit)     {(form), 0, (limit)}

static const part layouts[MESSAGE_TYPE_COUNT][MAX_PARTS] = {
    [MESSAGE_GOODBYE] = {BOUNDED(status, UINT8_MAX), UP_TO(TEXT, sizeof(fault))},
    [MESSAGE_HELLO]   = {RAW(client_id), UP_TO(TEXT, PERSON_NAME_MAX_BYTES), UP_TO(BLOB, INVITATION_SECRET_BYTES)},
    [MESSAGE_WANT]    = {ONE(KEY), NUMBER(ticket), BOUNDED(priority, UINT16_MAX)},
    [MESSAGE_HAVE]    = {ONE(KEY), NUMBER(ticket), BOUNDED(priority, UINT16_MAX), RAW(hash)},
    [MESSAGE_DROP]    = {ONE(KEY)},
    [MESSAGE_CHECK]   = {ONE(KEY)},
    [MESSAGE_SYNC]    = {NUMBER(request)},
    [MESSAGE_STATUS]  = {NUMBER(request)},
    [MESSAGE_OBJECTS] = {ONE(END)},
    [MESSAGE_BRUSH]   = {NUMBER(request), NUMBER(stroke), BOUNDED(object_id, UINT32_MAX), ONE(DAB)},
    [MESSAGE_SET]     = {NUMBER(request), NUMBER(stroke), BOUNDED(object_id, UINT32_MAX), UP_TO(BLOB, SET_MAX_BYTES)},
    [MESSAGE_NEW]     = {NUMBER(request), NUMBER(stroke), UP_TO(TEXT, NAME_MAX_BYTES), UP_TO(BLOB, SET_MAX_BYTES)},
    [MESSAGE_DELETE]  = {NUMBER(request), NUMBER(stroke), BOUNDED(object_id, UINT32_MAX)},
    [MESSAGE_MOVE]    = {NUMBER(request), NUMBER(stroke), BOUNDED(object_id, UINT32_MAX), BOUNDED(variant, 2),
                         BOUNDED(other_id, UINT32_MAX)},
    [MESSAGE_RELOAD]  = {NUMBER(request), BOUNDED(variant, 3)},
    [MESSAGE_UNDO]    = {NUMBER(request)},
    [MESSAGE_REDO]    = {NUMBER(request)},
    [MESSAGE_ROLLBACK]= {NUMBER(request), NUMBER(edit), UP_TO(TEXT, PERSON_NAME_MAX_BYTES)},
    [MESSAGE_UPLOAD]  = {NUMBER(request), BOUNDED(variant, UPLOAD_PART_COUNT - 1), UP_TO(BLOB, PAGE_MAX_PACKED_BYTES)},
    [MESSAGE_FETCH]   = {NUMBER(request), NUMBER(variant), BOUNDED(priority, 1), UP_TO(BLOB, 32)},
    [MESSAGE_EXPORT]  = {NUMBER(request)},
    [MESSAGE_HISTORY] = {NUMBER(request), NUMBER(edit), BOUNDED(variant, HISTORY_MAX_STEPS)},
    [MESSAGE_PRESENCE]= {UP_TO(BLOB, 64)},
    [MESSAGE_WHO]     = {NUMBER(request)},
    [MESSAGE_SAY]     = {NUMBER(request), UP_TO(TEXT, CHAT_MAX_BYTES)},
    [MESSAGE_JOIN]    = {NUMBER(request), UP_TO(BLOB, INVITATION_SECRET_BYTES)},
    [MESSAGE_INVITE]  = {NUMBER(request), BOUNDED(role, ROLE_COUNT - 1), NUMBER(seconds), BOUNDED(variant, 1),
                         UP_TO(TEXT, ADDRESS_MAX_BYTES)},
    [MESSAGE_UNINVITE]= {NUMBER(request), UP_TO(BLOB, INVITATION_SECRET_BYTES)},
    [MESSAGE_GRANT]   = {NUMBER(request), BOUNDED(role, ROLE_COUNT - 1), UP_TO(TEXT, PERSON_NAME_MAX_BYTES)},
    [MESSAGE_SANCTION]= {NUMBER(request), BOUNDED(variant, SANCTION_COUNT - 1), UP_TO(TEXT, PERSON_NAME_MAX_BYTES)},
    [MESSAGE_MEMBERS] = {NUMBER(request)},
    [MESSAGE_PROTECT] = {NUMBER(request), UP_TO(TEXT, NAME_MAX_BYTES), UP_TO(BLOB, SET_MAX_BYTES)},
    [MESSAGE_AREAS]   = {NUMBER(request)},
    [MESSAGE_WELCOME] = {BOUNDED(role, ROLE_COUNT - 1), ONE(POSE), UP_TO(TEXT, PERSON_NAME_MAX_BYTES),
                         RAW(world_id), RAW(hash), BOUNDED(variant, 1), UP_TO(BLOB, 2 * OUTLINE_MAX_BYTES)},
    [MESSAGE_MISSION] = {NUMBER(tree_count), NUMBER(bytes_left), UP_TO(BLOB, BULK_MESSAGE_MAX_BYTES)},
    [MESSAGE_CHANGE]  = {NUMBER(tree_count), UP_TO(BLOB, CHANGE_MAX_BYTES)},
    [MESSAGE_PAGE]    = {ONE(KEY), NUMBER(ticket), NUMBER(version), NUMBER(request), UP_TO(BLOB, PAGE_MAX_PACKED_BYTES)},
    [MESSAGE_KEPT]    = {ONE(KEY), NUMBER(ticket), NUMBER(version), NUMBER(request)},
    [MESSAGE_DELTA]   = {ONE(KEY), NUMBER(base_version), NUMBER(version), NUMBER(request),
                         UP_TO(BLOB, PAGE_MAX_PACKED_BYTES)},
    [MESSAGE_CHECKED] = {ONE(KEY), NUMBER(ticket), NUMBER(version), RAW(hash)},
    [MESSAGE_SYNCED]  = {NUMBER(request), NUMBER(bulk_count)},
    [MESSAGE_DONE]    = {NUMBER(request), BOUNDED(status, UINT8_MAX), NUMBER(edit), BOUNDED(object_id, UINT32_MAX),
                         UP_TO(TEXT, VALUE_MAX_BYTES)},
    [MESSAGE_DATA]    = {NUMBER(request), UP_TO(BLOB, BULK_MESSAGE_MAX_BYTES)},
    [MESSAGE_PEOPLE]  = {UP_TO(BLOB, 256 * PRESENCE_MAX_PEOPLE)},
    [MESSAGE_CHAT]    = {UP_TO(TEXT, PERSON_NAME_MAX_BYTES), UP_TO(BLOB, CHAT_MAX_BYTES)},
    [MESSAGE_STANDING]= {BOUNDED(role, ROLE_COUNT - 1)},
    [MESSAGE_INVITATIONS] = {NUMBER(request)},
    [MESSAGE_GROUP]   = {NUMBER(request), NUMBER(stroke), UP_TO(TEXT, NAME_MAX_BYTES), UP_TO(BLOB, SET_MAX_BYTES)},
    [MESSAGE_DUPLICATE] = {NUMBER(request), NUMBER(stroke), BOUNDED(object_id, UINT32_MAX), UP_TO(TEXT, NAME_MAX_BYTES)},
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

void message_encode(const message *self, buffer *out) {
    wire_write_unsigned(out, self->type);
    for (const part *each = layouts[self->type]; each->form != END; each++) {
        const void *member = (const char *)self + each->offset;
        if (each->form == COUNT) wire_write_unsigned(out, *(const uint64_t *)member);
        if (each->form == WORD) wire_write_word(out, *(const uint64_t *)member);
        if (each->form == KEY) page_key_write(out, self->key);
        if (each->form == DAB) brush_dab_write(out, &self->dab);
        if (each->form == POSE) write_pose(out, &self->spawn);
        if (each->form == TEXT) wire_write_text(out, self->text ? self->text : "");
        if (each->form == BLOB) wire_write_blob(out, self->payload);
    }
}

bool message_decode(bytes encoded, message *out) {
    wire_reader in = wire_open(encoded);
    *out = (message){.type = (message_type)wire_read_unsigned(&in, MESSAGE_TYPE_COUNT - 1), .text = ""};
    for (const part *each = layouts[out->type]; each->form != END; each++) {
        void *member = (char *)out + each->offset;
        if (each->form == COUNT) *(uint64_t *)member = wire_read_unsigned(&in, each->max);
        if (each->form == WORD) *(uint64_t *)member = wire_read_word(&in);
        if (each->form == KEY) out->key = page_key_read(&in);
        if (each->form == DAB) out->dab = brush_dab_read(&in);
        if (each->form == POSE) out->spawn = read_pose(&in);
        if (each->form == TEXT) out->text = wire_read_text(&in, (size_t)each->max);
        if (each->form == BLOB) out->payload = wire_read_blob(&in, (size_t)each->max);
    }
    return wire_finish(&in);
}

bool message_is_edit(message_type type) {
    return message_joins_strokes(type) || (type >= MESSAGE_RELOAD && type <= MESSAGE_ROLLBACK);
}

bool message_joins_strokes(message_type type) {
    return (type >= MESSAGE_BRUSH && type <= MESSAGE_MOVE) || type == MESSAGE_GROUP || type == MESSAGE_DUPLICATE;
}

const char *const role_names[] = {"guest", "viewer", "editor", "admin", NULL};

const char *role_name(role self) {
    return role_names[self];
}
