/* The small formats of the net room, each alone: messages of both directions, their records, raw datagrams,
 * invitations and key files. What is read is written again and compared. */
#include "fuzz.h"

#include "net/datagram_filter.h"
#include "net/invitation.h"
#include "net/key_file.h"
#include "simulator/message_samples.h"

#include <string.h>

/* No mutation keeps a token's checksum, so FORM_ADDRESS has one written around the input. */
enum { FORM_MESSAGE, FORM_PERSON, FORM_STEP, FORM_AREA, FORM_DATAGRAM, FORM_TOKEN, FORM_ADDRESS, FORM_KEY, FORM_COUNT };

static fault why;

static bool recode_message(bytes input, buffer *out) {
    message read;
    if (!message_decode(input, &read)) return false;
    message_encode(&read, out);
    return true;
}

static bool recode_record(unsigned form, bytes input, buffer *out) {
    wire_reader in = wire_open(input);
    if (form == FORM_PERSON) {
        person_record read = person_record_read(&in);
        person_record_write(out, &read);
    } else if (form == FORM_STEP) {
        step_record read = step_record_read(&in);
        step_record_write(out, &read);
    } else {
        area_record read = area_record_read(&in);
        area_record_write(out, &read);
    }
    return wire_finish(&in);
}

static bool recode_datagram(bytes input, buffer *out) {
    uint8_t *exact = memory_alloc(input.size, 1);
    if (input.size) memcpy(exact, input.data, input.size);
    bool is_admitted = datagram_filter_admits(exact, input.size);
    buffer_append(out, exact, input.size);
    free(exact);
    return is_admitted;
}

static bool recode_token(bytes input, buffer *out) {
    buffer text = {0};
    buffer_append(&text, input.data, input.size);
    invitation read;
    bool is_read = invitation_read_token(buffer_text(&text), &read, &why) == STATUS_OK;
    if (is_read) invitation_write_token(&read, out);
    buffer_free(&text);
    return is_read;
}

static bool recode_address(bytes input, buffer *out) {
    invitation given = {0}, read;
    if (!input.size || input.size > ADDRESS_MAX_BYTES) return false;
    memcpy(given.address, input.data, input.size);
    buffer token = {0};
    invitation_write_token(&given, &token);
    bool is_read = invitation_read_token(buffer_text(&token), &read, &why) == STATUS_OK;
    if (is_read) REQUIRE(strcmp(given.address, read.address) == 0);
    if (is_read) buffer_print(out, "%s", read.address);
    buffer_free(&token);
    return is_read;
}

static bool recode_key(bytes input, buffer *out) {
    uint8_t key[KEY_BYTES];
    if (key_file_read(fuzz_write_file("key", input), key, &why) != STATUS_OK) return false;
    for (size_t i = 0; i < KEY_BYTES; i++) buffer_print(out, "%02x", key[i]);
    return true;
}

static bool recode(unsigned form, bytes input, buffer *out) {
    if (form == FORM_MESSAGE) return recode_message(input, out);
    if (form == FORM_DATAGRAM) return recode_datagram(input, out);
    if (form == FORM_TOKEN) return recode_token(input, out);
    if (form == FORM_ADDRESS) return recode_address(input, out);
    return form == FORM_KEY ? recode_key(input, out) : recode_record(form, input, out);
}

static bool run(bytes input) {
    unsigned form = fuzz_choose(&input, FORM_COUNT);
    buffer once = {0}, twice = {0};
    bool is_accepted = recode(form, input, &once);
    if (is_accepted) {
        REQUIRE(once.size <= input.size && recode(form, buffer_bytes(&once), &twice));
        REQUIRE(bytes_equal(buffer_bytes(&once), buffer_bytes(&twice)));
    }
    buffer_free(&once);
    buffer_free(&twice);
    return is_accepted;
}

static void add_messages(fuzz_seeds *out) {
    for (unsigned i = 0; i < MESSAGE_TYPE_COUNT + BRUSH_TOOL_COUNT; i++) {
        buffer seed = {0};
        message filled = message_sample(i < MESSAGE_TYPE_COUNT ? (message_type)i : MESSAGE_BRUSH);
        if (i >= MESSAGE_TYPE_COUNT) filled.brush.dab.tool = (brush_tool)(i % BRUSH_TOOL_COUNT);
        wire_write_unsigned(&seed, FORM_MESSAGE);
        message_encode(&filled, &seed);
        fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    }
}

static void add_records(fuzz_seeds *out) {
    buffer seed = {0};
    wire_write_unsigned(&seed, FORM_PERSON);
    person_record_write(
        &seed, &(person_record){.id = 9, .name = "a", .has_presence = true, .place = {{1, 2, 3}, .brush_radius = 9}});
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    wire_write_unsigned(&seed, FORM_STEP);
    step_record_write(&seed,
                      &(step_record){1, 2, 2, .name = "a", .what = "raise", .has_place = true, .place = {1, 2, 3, 4}});
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    wire_write_unsigned(&seed, FORM_AREA);
    area_record_write(&seed, &(area_record){1, 2, 3, 4, 2, {"a", "b"}});
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
}

static void make_seeds(fuzz_seeds *out) {
    /* In ENet's format: a header with a time, then a reliable packet, a ping, a bandwidth limit and an unsequenced one.
     */
    static const uint8_t datagram[] = {FORM_DATAGRAM,
                                       0x80,
                                       0,
                                       0,
                                       1,
                                       0x86,
                                       0,
                                       0,
                                       1,
                                       0,
                                       2,
                                       'h',
                                       'i',
                                       0x85,
                                       255,
                                       0,
                                       1,
                                       0x8a,
                                       255,
                                       0,
                                       2,
                                       0,
                                       0,
                                       0,
                                       9,
                                       0,
                                       0,
                                       0,
                                       9,
                                       0x49,
                                       0,
                                       0,
                                       0,
                                       0,
                                       1,
                                       0,
                                       1,
                                       '!'};
    add_messages(out);
    add_records(out);
    buffer seed = {0};
    buffer_append(&seed, datagram, sizeof datagram);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    wire_write_unsigned(&seed, FORM_TOKEN);
    invitation_write_token(&(invitation){{{1, 2}}, {3, 4}, "127.0.0.1:28512"}, &seed);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    buffer_print(&seed, "%c127.0.0.1:28512", FORM_ADDRESS);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    buffer_print(&seed, "%c%064x", FORM_KEY, 0xabcdefu);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
}

const fuzz_target messages_fuzz = {.run = run, .make_seeds = make_seeds, .max_input_bytes = 2 * KIB};
