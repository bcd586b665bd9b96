#include "swarm_witness.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { EYE_HEIGHT_M = 2 };

status witness_connect(witness *self, const udp_address *server_address, const identity *key, fault *why) {
    uplink_desc desc = {.key = *key};
    identity_random_bytes(&desc.client_id, sizeof desc.client_id);
    snprintf(desc.address.text, sizeof desc.address.text, "%s", server_address->text);
    TRY(udp_transport_connect(server_address, &desc.network, why));
    self->client = client_create(&desc, 0, clock_ms());
    return self->client ? STATUS_OK : FAIL(why, STATUS_IO, "too many files are open");
}

/* NaN where it is not here. */
static double height_at(const witness *self, int level, place where) {
    double height = NAN;
    terrane_height(self->client, level, where.x, where.y, &height);
    return height;
}

static dab_spot *spot_at(witness *self, size_t number) {
    return &self->spots[number % WITNESS_MAX_SPOTS];
}

void witness_tick(witness *self, duration_list *seen_ms) {
    uplink_tick(self->client->link, clock_ms());
    terrane_poll(self->client);
    for (size_t number = self->first_spot; number < self->end_spot; number++) {
        dab_spot *spot = spot_at(self, number);
        double risen = (height_at(self, 0, spot->centre) - spot->height_before_m) / DAB_RISE_M;
        for (; spot->seen_count < spot->sent_count && spot->seen_count + 0.5 < risen; spot->seen_count++) {
            ARRAY_PUSH(seen_ms, 1000 * (clock_seconds() - spot->sent_s[spot->seen_count]));
            self->dabs_unseen--;
        }
        self->first_spot += number == self->first_spot && spot->seen_count == DABS_PER_SPOT;
    }
}

void witness_move(witness *self, place eye) {
    double ground = NAN;
    for (int level = 0; level < TERRANE_LEVELS && isnan(ground); level++) ground = height_at(self, level, eye);
    terrane_set_viewpoint(self->client,
                          &(terrane_pose){.x = eye.x, .y = eye.y, .z = isnan(ground) ? 0 : ground + EYE_HEIGHT_M});
}

place witness_choose_spot(witness *self, place editor) {
    if (!self->end_spot || spot_at(self, self->end_spot - 1)->sent_count == DABS_PER_SPOT) {
        self->first_spot += self->end_spot - self->first_spot == WITNESS_MAX_SPOTS;
        place centre = {round(editor.x), round(editor.y)};
        *spot_at(self, self->end_spot++) = (dab_spot){centre, .height_before_m = height_at(self, 0, centre)};
    }
    return spot_at(self, self->end_spot - 1)->centre;
}

void witness_note_dab(witness *self) {
    dab_spot *spot = spot_at(self, self->end_spot - 1);
    spot->sent_s[spot->sent_count++] = clock_seconds();
    self->dabs_unseen++;
}

void witness_advance_verify(witness *self) {
    if (self->has_verified || terrane_get_info(self->client)->pages_pending) return;
    if (!self->sync) self->sync = terrane_sync(self->client, NULL);
    if (self->sync && !self->verify && terrane_take_result(self->client, self->sync))
        self->verify = terrane_verify(self->client, NULL);
    const terrane_result *result = self->verify ? terrane_take_result(self->client, self->verify) : NULL;
    if (!result || !result->ok) return;
    self->has_verified = true;
    for (const terrane_counter *each = result->counters; each < result->counters + result->counter_count; each++) {
        if (strcmp(each->name, "pages") == 0) self->pages = each->value;
        if (strcmp(each->name, "mismatches") == 0) self->mismatches = each->value;
    }
}
