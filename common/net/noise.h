/* Noise_XX_25519_ChaChaPoly_BLAKE2b, from revision 34 of the Noise Protocol Framework.
 *
 *     -> e        <- e, ee, s, es        -> s, se */
#pragma once

#include "base/buffer.h"
#include "net/identity.h"

enum { NOISE_HASH_BYTES = 64, NOISE_TAG_BYTES = 16 };

typedef struct noise_key {
    uint8_t bytes[KEY_BYTES];
} noise_key;

typedef struct noise_handshake {
    bool initiator;
    int messages_done;
    identity own, ephemeral;
    public_key remote, remote_ephemeral; /* `remote` is proven once the handshake is finished */
    uint8_t chain[NOISE_HASH_BYTES], hash[NOISE_HASH_BYTES];
    noise_key key;
    bool has_key;
    uint64_t nonce;
} noise_handshake;

/* `ephemeral` must be fresh, and never be used again. */
void noise_start(noise_handshake *self, bool initiator, const identity *own, const identity *ephemeral, bytes prologue);

/* The sides take turns, the initiator first. Each appends to `out`: the message, or the payload found in it. `message`
 * may be hostile. After a failure the handshake is of no more use. */
bool noise_write(noise_handshake *self, bytes payload, buffer *out);
bool noise_read(noise_handshake *self, bytes message, buffer *out);

bool noise_is_finished(const noise_handshake *self);

/* Gives the keys for what follows, and wipes the handshake's secrets. */
void noise_split(noise_handshake *self, noise_key *sending, noise_key *receiving);

/* Each appends to `out`. A nonce must never be used twice with one key. */
void noise_seal(const noise_key *key, uint64_t nonce, bytes plain, buffer *out);
bool noise_open(const noise_key *key, uint64_t nonce, bytes sealed, buffer *out);

/* Overwrites secrets in a way that the compiler cannot leave out. */
void noise_wipe(void *secret, size_t size);
