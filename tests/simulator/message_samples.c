#include "simulator/message_samples.h"

#include "base/numbers.h"

message message_sample(message_type type) {
    static const brush_dab dab = {.radius_mm = 5000, .shape_side = 2, .shape = (const uint8_t *)"abcd"};
    message made = {type, .request = 300, .stroke = 299};
    for (const message_field *each = message_rows[type].fields; each->form != WIRE_END; each++) {
        void *member = (char *)&made + each->offset;
        uint64_t number = each->form == WIRE_WORD ? 0x0102030405060708 : MIN(each->max, 200 + each->offset);
        bool is_number = each->form == WIRE_NUMBER || each->form == WIRE_WORD;
        if (is_number && each->size == 1) *(uint8_t *)member = (uint8_t)number;
        if (is_number && each->size == 4) *(uint32_t *)member = (uint32_t)number;
        if (is_number && each->size == 8) *(uint64_t *)member = number;
        if (each->form == WIRE_KEY) *(page_key *)member = (page_key){PAGE_SPLAT, 3, -200, 5};
        if (each->form == WIRE_DAB) *(brush_dab *)member = dab;
        if (each->form == WIRE_POSE) *(pose *)member = (pose){1, 2, 3, 4, 5};
        if (each->form == WIRE_PRESENCE) *(presence *)member = (presence){{1, 2, 3}, 4, 5, {6, 7}, 8};
        if (each->form == WIRE_TEXT) *(const char **)member = "caf\xc3\xa9";
        if (each->form == WIRE_BLOB) *(bytes *)member = bytes_of_text("some bytes");
    }
    return made;
}

bytes *message_last_blob(message *self) {
    bytes *last = NULL;
    for (const message_field *each = message_rows[self->type].fields; each->form != WIRE_END; each++) {
        if (each->form == WIRE_BLOB) last = (void *)((char *)self + each->offset);
    }
    return last;
}
