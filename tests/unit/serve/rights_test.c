/* Rights as the server itself enforces them, against clients that send whatever they like. */
#include "authority/invitations.h"
#include "net/invitation.h"
#include "support/raw_client.h"

#define NO_SECRET ((bytes){0})

static raw_client *join_as(raw_party *party, const char *name) {
    return raw_join(party, identity_generate(), name, NO_SECRET);
}

static raw_client *join_as_admin(raw_party *party) {
    return raw_join(party, raw_admin_key(), "boss", NO_SECRET);
}

static void expect_done(raw_client *asker, message asked) {
    done_message answer = raw_ask(asker, asked);
    CHECK(answer.code == STATUS_OK, "%s", answer.text);
}

static message grant_of(const char *user, role rights) {
    return (message){MESSAGE_GRANT, .grant.rights = rights, .grant.user = user};
}

static message sanction_of(const char *user, sanction kind) {
    return (message){MESSAGE_SANCTION, .sanction.kind = kind, .sanction.user = user};
}

static bytes invite(raw_client *admin, role rights, uint64_t seconds) {
    invitation *read = test_memory(sizeof *read);
    assert_ok(invitation_read_token(
        raw_ask(admin, (message){MESSAGE_INVITE, .invite.rights = rights, .invite.seconds = seconds}).text, read,
        &why));
    return (bytes){read->secret, sizeof read->secret};
}

static void expect_refused(const raw_client *refused, const char *reason) {
    assert_true(refused->has_ended && !refused->counts[MESSAGE_WELCOME]);
    assert_contains(refused->reason.text, reason);
}

TEST(every_request_needs_its_role) {
    const struct {
        message_type type;
        role needs;
    } requests[] = {{MESSAGE_SYNC, ROLE_VIEWER},      {MESSAGE_STATUS, ROLE_VIEWER},     {MESSAGE_HISTORY, ROLE_VIEWER},
                    {MESSAGE_WHO, ROLE_VIEWER},       {MESSAGE_SAY, ROLE_VIEWER},        {MESSAGE_JOIN, ROLE_VIEWER},
                    {MESSAGE_AREAS, ROLE_VIEWER},     {MESSAGE_FETCH, ROLE_VIEWER},      {MESSAGE_BRUSH, ROLE_EDITOR},
                    {MESSAGE_SET, ROLE_EDITOR},       {MESSAGE_NEW, ROLE_EDITOR},        {MESSAGE_DELETE, ROLE_EDITOR},
                    {MESSAGE_MOVE, ROLE_EDITOR},      {MESSAGE_UNDO, ROLE_EDITOR},       {MESSAGE_REDO, ROLE_EDITOR},
                    {MESSAGE_UPLOAD, ROLE_EDITOR},    {MESSAGE_EXPORT, ROLE_EDITOR},     {MESSAGE_RELOAD, ROLE_ADMIN},
                    {MESSAGE_ROLLBACK, ROLE_ADMIN},   {MESSAGE_INVITE, ROLE_ADMIN},      {MESSAGE_UNINVITE, ROLE_ADMIN},
                    {MESSAGE_GRANT, ROLE_ADMIN},      {MESSAGE_SANCTION, ROLE_ADMIN},    {MESSAGE_MEMBERS, ROLE_ADMIN},
                    {MESSAGE_PROTECT, ROLE_ADMIN},    {MESSAGE_INVITATIONS, ROLE_ADMIN}, {MESSAGE_GROUP, ROLE_EDITOR},
                    {MESSAGE_DUPLICATE, ROLE_EDITOR}, {MESSAGE_UNPROTECT, ROLE_ADMIN},   {MESSAGE_SAMPLE, ROLE_VIEWER},
                    {MESSAGE_IMPORT, ROLE_EDITOR},    {MESSAGE_DRAPE, ROLE_EDITOR}};
    const size_t unanswered = 8; /* GOODBYE, HELLO, WANT, HAVE, DROP, CHECK, OBJECTS and PRESENCE */
    const size_t from_server = 14;
    assert_int_equal(COUNT_OF(requests) + unanswered + from_server, MESSAGE_TYPE_COUNT);

    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *admin = join_as_admin(party), *asker = join_as(party, "asker");
    for (role rights = ROLE_VIEWER; rights <= ROLE_ADMIN; rights++) {
        expect_done(admin, grant_of("asker", rights));
        for (size_t i = 0; i < COUNT_OF(requests); i++) {
            message asked = requests[i].type == MESSAGE_BRUSH ? raw_dab(0, 0, 5) : (message){.type = requests[i].type};
            bool is_refused = strstr(raw_ask(asker, asked).text, " needs an ") != NULL;
            CHECK(is_refused == (rights < requests[i].needs), "message %d from role %d", asked.type, rights);
        }
        assert_int_equal(asker->rights, rights);
        assert_int_equal(party->sim->file.content->now.last_edit > 0, rights > ROLE_VIEWER);
    }
    raw_party_stop(party);
}

TEST(a_servers_message_a_second_hello_or_a_request_before_the_first_ends_the_connection) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    for (message_type type = 0; type < MESSAGE_TYPE_COUNT; type++) {
        if (message_rows[type].sender != FROM_SERVER && type != MESSAGE_HELLO) continue;
        raw_client *wrong = join_as(party, "");
        raw_send(wrong, (message){.type = type});
        raw_party_run(party, 50);
        assert_contains(wrong->reason.text, "not one that a client sends");
    }
    raw_client *rude = raw_connect(party, identity_generate());
    raw_send(rude, raw_dab(0, 0, 5));
    raw_party_run(party, 100);
    expect_refused(rude, "must be a hello");
    assert_int_equal(party->sim->file.content->now.last_edit, 0);
    raw_party_stop(party);
}

TEST(edits_that_wait_their_turn_are_refused_once_the_role_is_gone) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    raw_client *admin = join_as_admin(party), *vandal = join_as(party, "vandal");
    for (int i = 0; i < 3000; i++) raw_send(vandal, raw_dab(0, 0, 1));
    raw_party_run(party, 100);
    expect_done(admin, grant_of("vandal", ROLE_VIEWER));
    uint64_t applied = party->sim->file.content->now.last_edit;
    raw_await(vandal, vandal->last_request);
    assert_in_range(applied, 1, 2999);
    assert_int_equal(party->sim->file.content->now.last_edit, applied);
    assert_int_equal(raw_count_answers(vandal, STATUS_DENIED), 3000 - applied);
    raw_party_stop(party);
}

TEST(an_invitation_lets_one_key_in_until_it_expires) {
    raw_party *party = raw_party_start("", ROLE_NONE);
    raw_client *admin = join_as_admin(party);
    expect_refused(join_as(party, "stranger"), "takes no guests");
    bytes first = invite(admin, ROLE_EDITOR, 60), brief = invite(admin, ROLE_EDITOR, 1);
    identity friend = identity_generate();
    expect_refused(raw_join(party, friend, "BOSS", first), "belongs to another key");
    assert_int_equal(raw_join(party, friend, "friend", first)->rights, ROLE_EDITOR);
    expect_refused(raw_join(party, identity_generate(), "thief", first), "has been used");
    expect_refused(raw_join(party, identity_generate(), "guesser", bytes_of_text("0123456789abcdef")), "has been used");
    raw_party_run(party, 1000);
    expect_refused(raw_join(party, identity_generate(), "late", brief), "has expired;");

    expect_done(admin, grant_of("friend", ROLE_VIEWER));
    simulation_restart(party->sim, "simulated");
    assert_int_equal(raw_join(party, friend, "", first)->rights, ROLE_VIEWER);
    assert_int_equal(raw_join(party, friend, "", NO_SECRET)->rights, ROLE_VIEWER);
    raw_party_stop(party);
}

TEST(an_invitation_dies_with_its_makers_role_or_when_withdrawn_and_never_lowers_a_role) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *admin = join_as_admin(party);
    raw_client *deputy = raw_join(party, identity_generate(), "deputy", invite(admin, ROLE_ADMIN, 60));
    bytes back_door = invite(deputy, ROLE_ADMIN, 60), leaked = invite(admin, ROLE_EDITOR, 60),
          good = invite(admin, ROLE_EDITOR, 60);
    expect_done(admin, grant_of("deputy", ROLE_VIEWER));
    expect_done(admin, grant_of("deputy", ROLE_ADMIN));
    assert_contains(raw_ask(deputy, (message){MESSAGE_JOIN, .join.secret = back_door}).text, "withdrawn");
    expect_done(admin, (message){MESSAGE_UNINVITE, .uninvite.id = record_key(invitation_identify(leaked).bytes)});
    assert_contains(raw_ask(deputy, (message){MESSAGE_JOIN, .join.secret = leaked}).text, "withdrawn");
    expect_done(admin, (message){MESSAGE_JOIN, .join.secret = good});
    assert_int_equal(admin->rights, ROLE_ADMIN);
    assert_contains(raw_ask(deputy, (message){MESSAGE_JOIN, .join.secret = good}).text, "has been used");
    invite(admin, ROLE_VIEWER, 60);
    assert_string_equal(raw_ask(admin, (message){MESSAGE_UNINVITE, .uninvite.all = true}).text, "withdrawn 1\n");
    raw_party_stop(party);
}

TEST(a_ban_outlasts_a_restart_and_an_admins_invitation_but_not_the_operators) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    raw_client *admin = join_as_admin(party), *pest = join_as(party, "pest");
    bytes from_admin = invite(admin, ROLE_EDITOR, 60);
    expect_done(admin, sanction_of("pest", SANCTION_BAN));
    raw_party_run(party, 50);
    assert_contains(pest->reason.text, "banned");
    simulation_restart(party->sim, "simulated");
    expect_refused(raw_join(party, pest->key, "other name", NO_SECRET), "banned");
    expect_refused(raw_join(party, pest->key, "", from_admin), "banned");
    invitation issued;
    assert_ok(invitations_issue(party->sim->file.file, &(invitation_terms){ROLE_ADMIN, .expires_ms = INT64_MAX}, 0,
                                &issued, &why));
    assert_int_equal(raw_join(party, pest->key, "", (bytes){issued.secret, sizeof issued.secret})->rights, ROLE_ADMIN);
    raw_party_stop(party);
}

TEST(the_only_admin_cannot_lock_itself_out) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *admin = join_as_admin(party);
    assert_contains(raw_ask(admin, grant_of("boss", ROLE_EDITOR)).text, "only admin");
    assert_contains(raw_ask(admin, sanction_of("boss", SANCTION_BAN)).text, "is you");
    identity absent = identity_generate();
    expect_done(admin, grant_of(public_key_text(&absent.public_half).text, ROLE_ADMIN));
    expect_done(admin, grant_of("boss", ROLE_EDITOR));
    assert_int_equal(raw_join(party, absent, "", NO_SECRET)->rights, ROLE_ADMIN);
    raw_party_stop(party);
}

TEST(a_name_stays_with_its_key_however_it_is_spelt_until_an_admin_frees_it) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    identity owner = identity_generate();
    raw_join(party, owner, "Ann Lee", NO_SECRET);
    raw_join(party, owner, "Åsa Жук", NO_SECRET);
    simulation_restart(party->sim, "simulated");
    const char *const copies[] = {"Ann Lee", "ann lee ", "AnnLee", "Ann\xe2\x80\x8b Lee", "Ann\xc2\xa0Lee", "åSA жУК"};
    for (size_t i = 0; i < COUNT_OF(copies); i++) expect_refused(join_as(party, copies[i]), "belongs to another key");
    key_text digits = public_key_text(&owner.public_half);
    const char *const reserved[] = {"Server", " ", text_of("%.8s", digits.text), text_of("user-%.8s", digits.text)};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        expect_refused(join_as(party, reserved[i]), "cannot be a person's name");
    expect_done(join_as_admin(party), sanction_of(text_of("%.10s", digits.text), SANCTION_FORGET));
    assert_int_equal(join_as(party, "Ann Lee")->rights, ROLE_VIEWER);
    raw_party_stop(party);
}

TEST(a_connected_key_cannot_shake_off_its_name_by_taking_others) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *admin = join_as_admin(party), *vandal = join_as(party, "vandal");
    for (int i = 1; i < 8; i++) raw_join(party, vandal->key, text_of("alias %d", i), NO_SECRET);
    expect_refused(raw_join(party, vandal->key, "one more", NO_SECRET), "has 8 names");
    expect_done(admin, sanction_of("vandal", SANCTION_BAN));
    raw_party_stop(party);
}

TEST(a_kicked_client_that_is_too_far_behind_for_the_reason_still_learns_not_to_come_back) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *admin = join_as_admin(party), *pest = join_as(party, "pest");
    pest->is_deaf = true;
    for (int i = 0; i < 300; i++) raw_send(pest, (message){.type = MESSAGE_STATUS});
    raw_party_run(party, 50);
    expect_done(admin, sanction_of("pest", SANCTION_KICK));
    raw_party_run(party, 500);
    assert_contains(pest->reason.text, "sent this client away");
    raw_party_stop(party);
}

TEST(a_line_of_chat_that_is_sent_again_after_a_break_is_heard_once) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *listener = join_as(party, "listener");
    identity key = identity_generate();
    for (int round = 0; round < 2; round++) {
        raw_client *talker = raw_connect(party, key);
        raw_send(talker, (message){MESSAGE_HELLO, .hello.client_id = 7});
        for (int i = 0; i <= round; i++) expect_done(talker, (message){MESSAGE_SAY, .chat.line = "hello"});
    }
    assert_int_equal(listener->counts[MESSAGE_CHAT], 2);
    raw_party_stop(party);
}

static void visit(roster *people, uint32_t number, int64_t day) {
    public_key key = {{0}};
    person_name name;
    memcpy(key.bytes, &number, sizeof number);
    assert_ok(roster_choose_name(people, &key, text_of("guest %u", number), &name, &why));
    roster_leave(people, roster_enter(people, &key, &name, day * 86400000));
}

TEST(the_guests_who_have_been_away_longest_are_forgotten_and_members_never) {
    world_file opened = world_from_objects("crowded", "");
    roster *people = NULL;
    assert_ok(roster_load(opened.file, NULL, 0, &people, &why));
    assert_ok(roster_grant(people, &(public_key){{0}}, (grant){.rights = ROLE_VIEWER}, NULL, &why));
    for (uint32_t i = 0; i < 10003; i++) visit(people, i, i);
    roster_destroy(people);
    assert_ok(roster_load(opened.file, NULL, 1, &people, &why));
    visit(people, 20000, 20000);
    const uint32_t numbers[] = {0, 1, 2, 3, 4, 10002, 20000};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        status found = roster_find(people, text_of("guest %u", numbers[i]), &(person *){NULL}, &why);
        assert_int_equal(found, numbers[i] >= 1 && numbers[i] <= 3 ? STATUS_NOT_FOUND : STATUS_OK);
    }
    roster_destroy(people);
    world_file_close(&opened);
}

TEST(a_token_comes_back_whole_and_no_cut_or_slip_of_it_does) {
    invitation made = {identity_generate().public_half, "fifteen letters", "example.org:28512"}, read = {0};
    buffer text = {0};
    invitation_write_token(&made, &text);
    char *token = buffer_text(&text);
    assert_ok(invitation_read_token(text_of(" %s\n", token), &read, &why));
    assert_memory_equal(&read, &made, sizeof made);
    for (size_t i = 0; i < text.size; i++) {
        assert_int_equal(invitation_read_token(text_of("%.*s", (int)i, token), &read, &why), STATUS_INVALID);
        const char *slip = text_of("%.*s%c%s", (int)i, token, token[i] == 'A' ? 'Q' : 'A', token + i + 1);
        assert_int_equal(invitation_read_token(slip, &read, &why), STATUS_INVALID);
    }
    buffer_free(&text);
}

RUN_CASES(CASE(every_request_needs_its_role),
          CASE(a_servers_message_a_second_hello_or_a_request_before_the_first_ends_the_connection),
          CASE(edits_that_wait_their_turn_are_refused_once_the_role_is_gone),
          CASE(an_invitation_lets_one_key_in_until_it_expires),
          CASE(an_invitation_dies_with_its_makers_role_or_when_withdrawn_and_never_lowers_a_role),
          CASE(a_ban_outlasts_a_restart_and_an_admins_invitation_but_not_the_operators),
          CASE(the_only_admin_cannot_lock_itself_out),
          CASE(a_name_stays_with_its_key_however_it_is_spelt_until_an_admin_frees_it),
          CASE(a_connected_key_cannot_shake_off_its_name_by_taking_others),
          CASE(a_kicked_client_that_is_too_far_behind_for_the_reason_still_learns_not_to_come_back),
          CASE(a_line_of_chat_that_is_sent_again_after_a_break_is_heard_once),
          CASE(the_guests_who_have_been_away_longest_are_forgotten_and_members_never),
          CASE(a_token_comes_back_whole_and_no_cut_or_slip_of_it_does))
