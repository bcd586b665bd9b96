#include "net/rate_limit.h"

#include <math.h>

#define BURST_S 0.02
#define LOAN_S 0.1
enum { HEADER_BYTES = 38 };

void rate_limit_advance(rate_limit *self, uint64_t now_us) {
    token_bucket_fill(&self->tokens, now_us, self->bytes_per_s, self->bytes_per_s * BURST_S);
}

bool rate_limit_allows(const rate_limit *self, bool is_urgent) {
    return self->bytes_per_s == 0 || self->tokens.bytes + (is_urgent ? self->bytes_per_s * LOAN_S : 0) > 0;
}

void rate_limit_note_sent(rate_limit *self, size_t packet_bytes) {
    if (self->bytes_per_s > 0) self->tokens.bytes -= (double)(packet_bytes + HEADER_BYTES);
}

double rate_limit_share_bytes(const rate_limit *self) {
    return self->bytes_per_s > 0 ? self->bytes_per_s * BURST_S / (double)MAX(1, self->sharers) : INFINITY;
}
