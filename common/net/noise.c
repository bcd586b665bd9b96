#include "net/noise.h"

#include "base/wire.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>

enum { BLOCK_BYTES = 128, MESSAGE_COUNT = 3, MAX_TOKENS = 4 };

typedef enum token { NONE, E, S, EE, ES, SE } token;

static const token pattern[MESSAGE_COUNT][MAX_TOKENS] = {{E}, {E, EE, S, ES}, {S, SE}};

static void hash_two(bytes first, bytes second, uint8_t out[NOISE_HASH_BYTES]) {
    crypto_generichash_blake2b_state state;
    crypto_generichash_blake2b_init(&state, NULL, 0, NOISE_HASH_BYTES);
    crypto_generichash_blake2b_update(&state, first.data, first.size);
    if (second.size) crypto_generichash_blake2b_update(&state, second.data, second.size);
    crypto_generichash_blake2b_final(&state, out, NOISE_HASH_BYTES);
}

/* RFC 2104. BLAKE2b's own keyed mode is a different function, and Noise does not use it. */
static void hmac(const uint8_t key[NOISE_HASH_BYTES], bytes data, uint8_t out[NOISE_HASH_BYTES]) {
    uint8_t pad[BLOCK_BYTES], inner[NOISE_HASH_BYTES];
    for (size_t i = 0; i < BLOCK_BYTES; i++) pad[i] = (i < NOISE_HASH_BYTES ? key[i] : 0) ^ 0x36;
    hash_two((bytes){pad, sizeof pad}, data, inner);
    for (size_t i = 0; i < BLOCK_BYTES; i++) pad[i] ^= 0x36 ^ 0x5c;
    hash_two((bytes){pad, sizeof pad}, (bytes){inner, sizeof inner}, out);
    noise_wipe(pad, sizeof pad);
}

/* HKDF with two outputs: the first replaces the chaining key, and the second is cut to a cipher key. */
static void mix_key(noise_handshake *self, bytes material) {
    uint8_t extracted[NOISE_HASH_BYTES], block[NOISE_HASH_BYTES + 1] = {1};
    hmac(self->chain, material, extracted);
    hmac(extracted, (bytes){block, 1}, self->chain);
    memcpy(block, self->chain, NOISE_HASH_BYTES);
    block[NOISE_HASH_BYTES] = 2;
    hmac(extracted, (bytes){block, sizeof block}, block);
    memcpy(self->key.bytes, block, KEY_BYTES);
    self->has_key = true;
    self->nonce = 0;
    noise_wipe(extracted, sizeof extracted);
    noise_wipe(block, sizeof block);
}

static void mix_hash(noise_handshake *self, bytes data) {
    hash_two((bytes){self->hash, NOISE_HASH_BYTES}, data, self->hash);
}

typedef struct cipher_nonce {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} cipher_nonce;

static cipher_nonce expand_nonce(uint64_t nonce) {
    cipher_nonce out = {{0}};
    for (int i = 0; i < 8; i++) out.bytes[4 + i] = (uint8_t)(nonce >> (8 * i));
    return out;
}

static void seal(const noise_key *key, uint64_t nonce, bytes context, bytes plain, buffer *out) {
    crypto_aead_chacha20poly1305_ietf_encrypt(buffer_extend(out, plain.size + NOISE_TAG_BYTES), NULL, plain.data,
                                              plain.size, context.data, context.size, NULL, expand_nonce(nonce).bytes,
                                              key->bytes);
}

static bool unseal(const noise_key *key, uint64_t nonce, bytes context, bytes sealed, buffer *out) {
    if (sealed.size < NOISE_TAG_BYTES) return false;
    size_t size = sealed.size - NOISE_TAG_BYTES;
    bool genuine = crypto_aead_chacha20poly1305_ietf_decrypt(buffer_extend(out, size), NULL, NULL, sealed.data,
                                                             sealed.size, context.data, context.size,
                                                             expand_nonce(nonce).bytes, key->bytes) == 0;
    if (!genuine) out->size -= size;
    return genuine;
}

void noise_seal(const noise_key *key, uint64_t nonce, bytes plain, buffer *out) {
    seal(key, nonce, (bytes){0}, plain, out);
}

bool noise_open(const noise_key *key, uint64_t nonce, bytes sealed, buffer *out) {
    return unseal(key, nonce, (bytes){0}, sealed, out);
}

static void encrypt_and_hash(noise_handshake *self, bytes plain, buffer *out) {
    size_t start = out->size;
    if (self->has_key)
        seal(&self->key, self->nonce++, (bytes){self->hash, NOISE_HASH_BYTES}, plain, out);
    else
        buffer_append(out, plain.data, plain.size);
    mix_hash(self, (bytes){out->data + start, out->size - start});
}

static bool decrypt_and_hash(noise_handshake *self, bytes sealed, buffer *out) {
    if (!self->has_key)
        buffer_append(out, sealed.data, sealed.size);
    else if (!unseal(&self->key, self->nonce++, (bytes){self->hash, NOISE_HASH_BYTES}, sealed, out))
        return false;
    mix_hash(self, sealed);
    return true;
}

/* In ES and SE the first letter is the initiator's key. Fails on a key that would give a known secret. */
static bool mix_agreement(noise_handshake *self, token kind) {
    bool own_static = kind == (self->initiator ? SE : ES), remote_static = kind == (self->initiator ? ES : SE);
    uint8_t agreed[KEY_BYTES];
    if (crypto_scalarmult(agreed, own_static ? self->own.secret : self->ephemeral.secret,
                          remote_static ? self->remote.bytes : self->remote_ephemeral.bytes) != 0) {
        return false;
    }
    mix_key(self, (bytes){agreed, sizeof agreed});
    noise_wipe(agreed, sizeof agreed);
    return true;
}

void noise_start(noise_handshake *self, bool initiator, const identity *own, const identity *ephemeral,
                 bytes prologue) {
    *self = (noise_handshake){
        .initiator = initiator, .own = *own, .ephemeral = *ephemeral, .hash = "Noise_XX_25519_ChaChaPoly_BLAKE2b"};
    memcpy(self->chain, self->hash, NOISE_HASH_BYTES);
    mix_hash(self, prologue);
}

static bool write_token(noise_handshake *self, token kind, buffer *out) {
    if (kind == E) {
        buffer_append(out, self->ephemeral.public_half.bytes, KEY_BYTES);
        mix_hash(self, (bytes){self->ephemeral.public_half.bytes, KEY_BYTES});
    } else if (kind == S) {
        encrypt_and_hash(self, (bytes){self->own.public_half.bytes, KEY_BYTES}, out);
    }
    return kind < EE || mix_agreement(self, kind);
}

static bool read_token(noise_handshake *self, token kind, wire_reader *in) {
    if (kind != E && kind != S) return kind == NONE || mix_agreement(self, kind);
    bytes part = wire_read_raw(in, KEY_BYTES + (kind == S ? NOISE_TAG_BYTES : 0));
    if (in->failed) return false;
    if (kind == E) {
        memcpy(self->remote_ephemeral.bytes, part.data, KEY_BYTES);
        mix_hash(self, part);
        return true;
    }
    buffer key = {0};
    bool genuine = decrypt_and_hash(self, part, &key);
    if (genuine) memcpy(self->remote.bytes, key.data, KEY_BYTES);
    buffer_free(&key);
    return genuine;
}

bool noise_write(noise_handshake *self, bytes payload, buffer *out) {
    assert(!noise_is_finished(self) && (self->messages_done % 2 == 0) == self->initiator);
    for (int i = 0; i < MAX_TOKENS; i++) {
        if (!write_token(self, pattern[self->messages_done][i], out)) return false;
    }
    encrypt_and_hash(self, payload, out);
    self->messages_done++;
    return true;
}

bool noise_read(noise_handshake *self, bytes message, buffer *out) {
    assert(!noise_is_finished(self) && (self->messages_done % 2 == 0) != self->initiator);
    wire_reader in = wire_open(message);
    for (int i = 0; i < MAX_TOKENS; i++) {
        if (!read_token(self, pattern[self->messages_done][i], &in)) return false;
    }
    if (!decrypt_and_hash(self, in.rest, out)) return false;
    self->messages_done++;
    return true;
}

bool noise_is_finished(const noise_handshake *self) {
    return self->messages_done == MESSAGE_COUNT;
}

void noise_split(noise_handshake *self, noise_key *sending, noise_key *receiving) {
    assert(noise_is_finished(self));
    mix_key(self, (bytes){0});
    memcpy((self->initiator ? sending : receiving)->bytes, self->chain, KEY_BYTES);
    *(self->initiator ? receiving : sending) = self->key;
    noise_wipe(&self->own, sizeof self->own);
    noise_wipe(&self->ephemeral, sizeof self->ephemeral);
    noise_wipe(self->chain, sizeof self->chain);
    noise_wipe(&self->key, sizeof self->key);
}

void noise_wipe(void *secret, size_t size) {
    sodium_memzero(secret, size);
}
