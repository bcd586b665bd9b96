/* Listing invitations, and the time of day by which they expire. */
#include "net/invitation.h"
#include "support/raw_client.h"

#include <sodium.h>

#define NEW_YEAR_MS 1798761600000
enum { HOUR_MS = 3600000 };

typedef struct office {
    raw_party *party;
    simulation *sim;
    terrane_client *admin;
} office;

static office open_office(void) {
    office self = {.party = raw_party_start("", ROLE_VIEWER)};
    self.sim = self.party->sim;
    server_set_epoch(self.sim->host, NEW_YEAR_MS);
    self.admin = simulation_join(self.sim, QUICK_LINK, &(uplink_desc){.key = raw_admin_key(), .name = "olga"}, 0);
    return self;
}

static const char *invite(office self, const char *role_word, double hours) {
    const terrane_result *result =
        simulation_await(self.sim, self.admin, terrane_invite(self.admin, role_word, hours, NULL, NULL));
    return text_of("%s", result->text);
}

static const terrane_result *list_open(office self) {
    return simulation_await(self.sim, self.admin, terrane_invitations(self.admin, NULL));
}

static bytes secret_of(const char *token) {
    invitation *read = test_memory(sizeof *read);
    assert_ok(invitation_read_token(token, read, &why));
    return (bytes){read->secret, sizeof read->secret};
}

static const char *id_of(const char *token) {
    uint8_t hash[32];
    bytes secret = secret_of(token);
    crypto_generichash(hash, sizeof hash, secret.data, secret.size, NULL, 0);
    return sodium_bin2hex(test_memory(17), 17, hash, 8);
}

static const terrane_result *withdraw(office self, const char *which) {
    terrane_request request = terrane_uninvite(self.admin, which, NULL);
    raw_party_run(self.party, 100);
    const terrane_result *result = terrane_take_result(self.admin, request);
    CHECK(result, "there is no answer");
    return result;
}

TEST(the_open_invitations_are_listed_by_expiry_and_without_their_secrets) {
    office self = open_office();
    assert_int_equal(list_open(self)->invitation_count, 0);
    const char *late = invite(self, "admin", 48), *soon = invite(self, "viewer", 2), *used = invite(self, "editor", 9);
    invite(self, "editor", 0.0003);
    raw_join(self.party, identity_generate(), "ann", secret_of(used));
    raw_party_run(self.party, 1100);

    const terrane_result *result = list_open(self);
    assert_int_equal(result->invitation_count, 2);
    const terrane_open_invitation *first = &result->invitations[0], *second = &result->invitations[1];
    assert_string_equal(first->id, id_of(soon));
    assert_string_equal(first->role, "viewer");
    assert_string_equal(first->issuer, "olga");
    assert_in_range(first->expires_ms - NEW_YEAR_MS - 2 * HOUR_MS, 0, self.sim->now_ms);
    assert_string_equal(second->id, id_of(late));
    assert_string_equal(second->role, "admin");
    assert_null(memmem(result->data, result->data_size, secret_of(soon).data, 4));
    assert_null(memmem(result->data, result->data_size, secret_of(late).data, 4));
    raw_party_stop(self.party);
}

TEST(one_is_withdrawn_by_its_id_which_lets_nobody_in) {
    office self = open_office();
    const char *leaked = invite(self, "admin", 1), *good = invite(self, "editor", 1);
    invitation_id id = invitation_identify(secret_of(leaked));
    for (size_t size = 8; size <= 16; size += 8)
        assert_true(raw_join(self.party, identity_generate(), "", (bytes){id.bytes, size})->has_ended);

    assert_contains(withdraw(self, "0123456789abcdef")->error.text, "not open");
    assert_int_equal(result_counter(withdraw(self, id_of(leaked)), "withdrawn"), 1);
    assert_contains(withdraw(self, id_of(leaked))->error.text, "not open");
    assert_contains(raw_join(self.party, identity_generate(), "", secret_of(leaked))->reason.text, "withdrawn");
    assert_int_equal(raw_join(self.party, identity_generate(), "", secret_of(good))->rights, ROLE_EDITOR);

    terrane_error error;
    assert_int_equal(terrane_uninvite(self.admin, "0123abcd", &error), 0);
    assert_contains(error.text, "16 digits");
    raw_party_stop(self.party);
}

TEST(a_token_tells_its_id_to_programs_that_have_room_for_it) {
    office self = open_office();
    const char *token = invite(self, "viewer", 1);
    terrane_invitation read = {.size = sizeof read}, older = {.size = offsetof(terrane_invitation, id)};
    assert_true(terrane_read_invitation(token, &read, NULL) && terrane_read_invitation(token, &older, NULL));
    assert_string_equal(read.id, id_of(token));
    assert_string_equal(older.address, read.address);
    assert_string_equal(older.id, "");
    raw_party_stop(self.party);
}

TEST(after_a_suspend_invitations_expire_on_time_and_history_has_the_time_of_day) {
    office self = open_office();
    const char *token = invite(self, "editor", 2);
    server_set_epoch(self.sim->host, NEW_YEAR_MS + 3 * HOUR_MS);
    assert_int_equal(list_open(self)->invitation_count, 0);
    assert_contains(raw_join(self.party, identity_generate(), "", secret_of(token))->reason.text, "has expired;");
    simulation_await(self.sim, self.admin, dab(self.admin, 0, 0, 5, 1));
    const terrane_result *result = simulation_await(self.sim, self.admin, terrane_history(self.admin, 0, 1, NULL));
    assert_in_range(result->steps[0].time_ms - NEW_YEAR_MS - 3 * HOUR_MS, 0, self.sim->now_ms);
    raw_party_stop(self.party);
}

RUN_CASES(CASE(the_open_invitations_are_listed_by_expiry_and_without_their_secrets),
          CASE(one_is_withdrawn_by_its_id_which_lets_nobody_in),
          CASE(a_token_tells_its_id_to_programs_that_have_room_for_it),
          CASE(after_a_suspend_invitations_expire_on_time_and_history_has_the_time_of_day))
