#include "net/noise.h"
#include "support/check.h"

#include <jansson.h>

static bytes hex_field(const json_t *holder, const char *name) {
    const char *hex = json_string_value(json_object_get(holder, name));
    uint8_t *data = test_memory(strlen(hex) / 2);
    for (size_t i = 0; hex[2 * i]; i++) data[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    return (bytes){data, strlen(hex) / 2};
}

static void start_side(noise_handshake *side, const json_t *vector, const char *prefix) {
    identity own = identity_from_secret(hex_field(vector, text_of("%s_static", prefix)).data);
    identity ephemeral = identity_from_secret(hex_field(vector, text_of("%s_ephemeral", prefix)).data);
    noise_start(side, strcmp(prefix, "init") == 0, &own, &ephemeral, hex_field(vector, text_of("%s_prologue", prefix)));
}

TEST(the_handshake_gives_the_bytes_of_the_public_test_vector) {
    json_t *vector = json_load_file(data_file("noise_xx_vector.json"), 0, NULL);
    const json_t *messages = json_object_get(vector, "messages");
    assert_int_equal(json_array_size(messages), 6);
    noise_handshake sides[2];
    noise_key sending[2], receiving[2];
    uint64_t nonces[2] = {0};
    start_side(&sides[0], vector, "init");
    start_side(&sides[1], vector, "resp");

    for (size_t i = 0; i < 6; i++) {
        size_t from = i % 2, to = 1 - from;
        bytes payload = hex_field(json_array_get(messages, i), "payload");
        bytes expected = hex_field(json_array_get(messages, i), "ciphertext");
        buffer sent = {0}, received = {0};
        if (i < 3) {
            assert_true(noise_write(&sides[from], payload, &sent) && noise_read(&sides[to], expected, &received));
        } else {
            noise_seal(&sending[from], nonces[from], payload, &sent);
            assert_true(noise_open(&receiving[to], nonces[from]++, expected, &received));
        }
        assert_true(bytes_equal(buffer_bytes(&sent), expected) && bytes_equal(buffer_bytes(&received), payload));
        for (int side = 0; side < 2 && i == 2; side++) {
            assert_memory_equal(sides[side].hash, hex_field(vector, "handshake_hash").data, NOISE_HASH_BYTES);
            noise_split(&sides[side], &sending[side], &receiving[side]);
        }
        buffer_free(&sent);
        buffer_free(&received);
    }
    json_decref(vector);
}

RUN_CASES(CASE(the_handshake_gives_the_bytes_of_the_public_test_vector))
