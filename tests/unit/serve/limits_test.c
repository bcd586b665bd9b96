/* Past each limit of docs/limits.md on a connection, the sender is refused or waits, and a bystander notices nothing.
 */
#include "mission/mission_codec.h"
#include "net/connection_limit.h"
#include "net/message_queue.h"
#include "net/udp_transport.h"
#include "store/access_store.h"
#include "support/raw_client.h"

#include <netinet/in.h>

static raw_client *join(raw_party *party) {
    return raw_join(party, identity_generate(), "", (bytes){0});
}

static uint64_t time_an_edit(raw_client *editor) {
    uint64_t started_ms = editor->party->sim->now_ms;
    assert_int_equal(raw_ask(editor, raw_dab(-9000, 0, 2)).code, STATUS_OK);
    return editor->party->sim->now_ms - started_ms;
}

static message want(int32_t number) {
    return (message){MESSAGE_WANT, .want.key = {PAGE_HEIGHT, 0, number % 1000, number / 1000},
                     .want.ticket = (uint64_t)number + 1};
}

TEST(a_flood_of_edits_waits_its_turn_and_then_is_refused) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    raw_client *bystander = join(party), *flooder = join(party), *twin = raw_join(party, flooder->key, "", (bytes){0});
    uint64_t usual_ms = time_an_edit(bystander);
    for (int i = 0; i < 7000; i++) raw_send(flooder, raw_dab(0, 0, 1));
    for (int i = 0; i < 500; i++) raw_send(twin, raw_dab(0, 0, 1));
    raw_party_run(party, 300);
    assert_in_range(raw_count_answers(flooder, STATUS_OK) + raw_count_answers(twin, STATUS_OK), 2200, 2300);
    assert_in_range(raw_count_answers(flooder, STATUS_LIMIT), 7000 - 2300 - 4096,
                    7000 - CONNECTION_MAX_SUBMITTED_EDITS - 4096);
    assert_in_range(time_an_edit(bystander), 1, usual_ms + 1);
    raw_party_stop(party);
}

TEST(large_dabs_wait_for_their_area) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    raw_client *painter = join(party);
    message large = raw_dab(0, 0, 500); /* 1 km² */
    large.brush.dab.tool = BRUSH_FILL;
    for (int i = 0; i < 19; i++) raw_send(painter, large);
    raw_party_run(party, 100);
    assert_int_equal(painter->counts[MESSAGE_DONE], 17);
    raw_party_run(party, 250);
    assert_int_equal(painter->counts[MESSAGE_DONE], 18);
    raw_party_stop(party);
}

TEST(dabs_that_are_large_enough_for_a_thread_keep_their_order_and_do_not_overshoot) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    raw_client *editors[] = {join(party), join(party)};
    message flatten = raw_dab(0, 0, 100);
    flatten.brush.dab.tool = BRUSH_FLATTEN;
    flatten.brush.dab.amount_mm = 30000;
    for (size_t i = 0; i < COUNT_OF(editors); i++) raw_send(editors[i], flatten);
    raw_party_run(party, 50);
    assert_near(world_height(party->sim->file.content, 0, 0, 0), 30, 1e-9);
    flatten.brush.dab.amount_mm = 50000;
    raw_send(editors[0], flatten);
    flatten.brush.dab.radius_mm = 5000;
    raw_send(editors[1], flatten);
    raw_party_run(party, 50);
    assert_near(world_height(party->sim->file.content, 0, 0, 0), 50, 1e-9);
    raw_send(editors[0], raw_dab(0, 0, 300));
    assert_int_equal(raw_ask(editors[0], raw_dab(0, 0, 2)).edit, 6);
    raw_party_stop(party);
}

/* Each reading finds that a tenth of a second has passed. */
static double slow_clock(void) {
    static double seconds;
    return seconds += 0.1;
}

TEST(costly_requests_get_half_of_the_server_unless_nobody_else_is_there) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    party->sim->settings.work_clock = slow_clock;
    simulation_restart(party->sim, "simulated");
    raw_client *asker = join(party);
    for (int i = 0; i < 20; i++) raw_send(asker, (message){.type = MESSAGE_STATUS});
    raw_party_run(party, 50);
    assert_int_equal(asker->counts[MESSAGE_DONE], 20);
    join(party);
    for (int i = 0; i < 20; i++) raw_send(asker, (message){.type = MESSAGE_STATUS});
    raw_party_run(party, 1100);
    assert_int_equal(asker->counts[MESSAGE_DONE], 20 + 6);
    raw_party_stop(party);
}

TEST(too_many_messages_or_watches_or_too_large_a_message_end_the_connection) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *bystander = join(party), *chatty = join(party), *greedy = join(party), *wordy = join(party);
    for (int i = 0; i < 250000; i++) raw_send(chatty, (message){.type = MESSAGE_DROP});
    for (int i = 0; i <= 16384; i++) raw_send(greedy, want(i));
    raw_send(wordy, (message){MESSAGE_DATA, .data = {test_memory(256 * KIB), 256 * KIB}});
    raw_party_run(party, 1500);
    assert_contains(chatty->reason.text, "at most 50000 messages a second");
    assert_contains(greedy->reason.text, "at most 16384 pages");
    assert_contains(wordy->reason.text, "past a limit");
    assert_true(raw_counter(bystander, "clients") == 1 && raw_counter(bystander, "watches") == 0);
    raw_party_stop(party);
}

TEST(a_client_that_keeps_the_workers_busy_does_not_keep_pages_from_others) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *hog = join(party), *bystander = join(party);
    for (int i = 0; i < 64; i++) raw_send(hog, want(i));
    raw_party_run(party, 100);
    for (int step = 0; step < 60; step++, raw_party_run(party, 1)) {
        for (int i = 0; i < 64; i++) raw_send(hog, (message){MESSAGE_CHECK, .key = want(i).key});
        if (step == 20) raw_send(bystander, want(5000));
    }
    assert_true(hog->counts[MESSAGE_CHECKED] > 500);
    assert_int_equal(bystander->counts[MESSAGE_PAGE], 1);
    raw_party_stop(party);
}

TEST(a_client_that_asks_but_never_listens_is_dropped_at_four_megabytes) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *bystander = join(party), *deaf = join(party);
    deaf->is_deaf = true;
    for (int i = 0; i < 5000; i++) raw_send(deaf, (message){.type = MESSAGE_STATUS});
    uint64_t most_bytes = 0;
    for (int round = 0; round < 100 && raw_counter(bystander, "clients") == 2; round++) {
        for (int i = 0; i < 100; i++) raw_send(deaf, (message){.type = MESSAGE_STATUS});
        most_bytes = MAX(most_bytes, raw_counter(bystander, "queued_bytes"));
    }
    assert_in_range(most_bytes, 3 * MIB, 5 * MIB);
    assert_int_equal(raw_counter(bystander, "clients"), 1);
    raw_party_stop(party);
}

TEST(a_stranger_gets_ten_seconds_and_little_memory_to_say_hello) {
    raw_party *party = raw_party_start("", ROLE_NONE);
    raw_client *silent = raw_connect(party, identity_generate()),
               *long_winded = raw_connect(party, identity_generate());
    raw_send(long_winded, (message){MESSAGE_UPLOAD, .upload.content = {test_memory(190 * KIB), 190 * KIB}});
    party->sim->step_ms = 5;
    raw_party_run(party, 9900);
    assert_contains(long_winded->reason.text, "before its hello");
    assert_false(silent->has_ended);
    raw_party_run(party, 200);
    assert_contains(silent->reason.text, "took too long");
    raw_party_stop(party);
}

TEST(one_client_too_many_is_told_why_at_once_and_gets_in_when_there_is_room) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    party->sim->settings.max_clients = 2;
    simulation_restart(party->sim, "simulated");
    raw_client *first = join(party), *second = join(party);
    uint64_t started_ms = party->sim->now_ms;
    assert_contains(join(party)->reason.text, "the server is full");
    assert_in_range(party->sim->now_ms - started_ms, 1, 50);
    assert_int_equal(raw_counter(first, "connections_refused"), 1);
    raw_send(second, (message){.type = MESSAGE_GOODBYE});
    raw_party_run(party, 50);
    assert_int_equal(second->counts[MESSAGE_GOODBYE], 0);
    assert_int_equal(join(party)->rights, ROLE_VIEWER);
    assert_int_equal(raw_join(party, raw_admin_key(), "", (bytes){0})->rights, ROLE_ADMIN);
    raw_party_stop(party);
}

TEST(strangers_who_never_join_make_way_for_someone_who_does) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    link_simulator *links = party->sim->network;
    const udp_address address = {htonl(INADDR_LOOPBACK), .port = SIMULATED_SERVER_PORT};
    transport *crowds[80];
    for (size_t i = 0; i < COUNT_OF(crowds); i++) {
        link_simulator_place_next_host(links, link_simulator_add_link(links, (link_conditions){0}));
        assert_ok(udp_transport_connect_many(&address, 50, &crowds[i], &why));
        for (int step = 0; step < 7; step++, raw_party_run(party, 1)) {
            for (transport_event event; crowds[i]->poll(crowds[i], &event);) continue;
        }
    }
    raw_client *newcomer = join(party);
    assert_int_equal(newcomer->rights, ROLE_VIEWER);
    assert_int_equal(raw_counter(newcomer, "handshakes"), 3999);
    for (size_t i = 0; i < COUNT_OF(crowds); i++) crowds[i]->destroy(crowds[i]);
    raw_party_stop(party);
}

TEST(a_slow_client_is_not_buried_under_changes_but_gets_the_objects_afresh) {
    raw_party *party = raw_party_start("new SimObject(Note) {};", ROLE_EDITOR);
    terrane_client *slow = simulation_join(party->sim, QUICK_LINK, NULL, 0);
    raw_client *busy = join(party);
    simulation_link_of(party->sim, slow)->conditions.is_down = true;
    char *value = test_memory(16000);
    for (int i = 0; i < 300; i++) {
        buffer field = {0};
        wire_write_text(&field, "text");
        field_state_write(&field, &(field_state){.text = memset(value, 'a' + i % 26, 15999)});
        raw_send(busy, (message){MESSAGE_SET, .set.id = mission_find(slow->mirror.objects, "Note")->id,
                                 .set.fields = buffer_bytes(&field)});
        buffer_free(&field);
    }
    assert_int_equal(raw_await(busy, busy->last_request).edit, 300);
    simulation_link_of(party->sim, slow)->conditions.is_down = false;
    simulation_expect_agreement(party->sim, slow);
    assert_int_equal(terrane_get_info(slow)->reconnections, 0);
    raw_party_stop(party);
}

TEST(a_second_upload_of_the_widest_kind_is_refused_until_the_first_has_ended) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    raw_client *first = join(party), *second = join(party);
    buffer widest = {0};
    raster_description_write(&widest, &(raster_description){{262144, 2, .scale = 1}, 1, 1, .crs = "", .names = ""});
    const message begin = {MESSAGE_UPLOAD, .upload.part = UPLOAD_DESCRIPTION, .upload.content = buffer_bytes(&widest)};
    assert_int_equal(raw_ask(first, begin).code, STATUS_OK);
    assert_int_equal(raw_ask(second, begin).code, STATUS_LIMIT);
    raw_send(first, (message){.type = MESSAGE_GOODBYE});
    raw_party_run(party, 50);
    assert_int_equal(raw_ask(second, begin).code, STATUS_OK);
    buffer_free(&widest);
    raw_party_stop(party);
}

static void fill_with_records(store *file, access_kind kind, size_t count, bytes content) {
    access_record *records = test_memory(count * sizeof *records);
    for (size_t i = 0; i < count; i++) records[i] = (access_record){kind, bytes_of_text(text_of("%032zu", i)), content};
    assert_ok(access_store_save(file, records, count, &why));
}

TEST(one_more_area_invitation_member_line_of_chat_or_part_is_refused) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    const bytes nowhere = {test_memory(33), 33};
    fill_with_records(party->sim->file.file, ACCESS_AREA, 1024, (bytes){nowhere.data, 32});
    fill_with_records(party->sim->file.file, ACCESS_INVITE, 1000, bytes_of_text("\x01\xfe\xff\xff\x7f"));
    fill_with_records(party->sim->file.file, ACCESS_GRANT, 9999, bytes_of_text("\x01\x01"));
    simulation_restart(party->sim, "simulated");
    raw_client *admin = raw_join(party, raw_admin_key(), "", (bytes){0});
    raw_join(party, identity_generate(), "guest", (bytes){0});
    assert_contains(raw_ask(admin, (message){MESSAGE_PROTECT, .protect.name = "More", .protect.area = nowhere}).text,
                    "at most 1024");
    assert_contains(raw_ask(admin, (message){MESSAGE_INVITE, .invite.rights = ROLE_VIEWER, .invite.seconds = 1}).text,
                    "1000 invitations");
    assert_contains(raw_ask(admin, (message){MESSAGE_GRANT, .grant.rights = ROLE_EDITOR, .grant.user = "guest"}).text,
                    "10000 people");
    for (int i = 0; i <= 10; i++)
        assert_int_equal(raw_ask(admin, (message){MESSAGE_SAY, .chat.line = "hi"}).code,
                         i < 10 ? STATUS_OK : STATUS_LIMIT);
    for (int i = 0; i <= 64; i++) raw_send(admin, (message){MESSAGE_UPLOAD, .upload.part = UPLOAD_CANCEL});
    raw_party_run(party, 50);
    assert_contains(admin->reason.text, "without waiting for answers");
    raw_party_stop(party);
}

TEST(when_clients_together_take_too_much_memory_whoever_takes_the_most_goes) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    party->sim->settings.client_bytes = 4 * MIB;
    simulation_restart(party->sim, "simulated");
    raw_client *bystander = join(party), *watcher = join(party), *deaf = join(party);
    for (int i = 0; i < 3000; i++) raw_send(watcher, want(i));
    raw_party_run(party, 200);
    deaf->is_deaf = true; /* its answers pile up, but stay far below what one connection may have */
    for (int round = 0; round < 100 && raw_counter(bystander, "clients") == 3; round++) {
        for (int i = 0; i < 50; i++) raw_send(deaf, (message){.type = MESSAGE_STATUS});
        raw_party_run(party, 100);
        assert_in_range(raw_counter(bystander, "client_bytes"), 1500000, 4 * MIB + 4 * MIB / 16);
    }
    assert_int_equal(raw_counter(bystander, "clients"), 2);
    assert_false(watcher->has_ended);
    for (int i = 3000; i < 9000; i++) raw_send(watcher, want(i));
    raw_party_run(party, 500);
    assert_contains(watcher->reason.text, "too much of the server's memory");
    assert_int_equal(raw_counter(bystander, "clients"), 1);
    raw_party_stop(party);
}

TEST(chat_that_goes_to_everyone_counts_against_their_memory_before_the_tick_ends) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    party->sim->settings.client_bytes = MIB;
    simulation_restart(party->sim, "simulated");
    for (int i = 0; i < RAW_MAX_CLIENTS; i++) join(party);
    const char *line = memset(test_memory(CHAT_MAX_BYTES + 1), 'a', CHAT_MAX_BYTES);
    for (raw_client *each = party->clients; each < party->clients + party->count; each++) {
        for (int i = 0; i < 7; i++) raw_send(each, (message){MESSAGE_SAY, .chat.line = line});
        raw_send(each, (message){.type = MESSAGE_STATUS});
    }
    raw_party_run(party, 500);
    uint64_t most_bytes = 0;
    for (raw_client *each = party->clients; each < party->clients + party->count; each++) {
        wire_reader in = wire_open(buffer_bytes(&each->heard));
        for (message next; message_queue_next(&in, &next);) {
            const char *counter = strstr(message_outcome(&next).text, "client_bytes ");
            if (counter) most_bytes = MAX(most_bytes, strtoull(counter + strlen("client_bytes "), NULL, 10));
        }
    }
    assert_in_range(most_bytes, MIB / 2, MIB + MIB / 8);
    raw_party_stop(party);
}

TEST(the_probes_that_a_client_never_acknowledges_count_against_its_memory) {
    raw_party *party = raw_party_start("", ROLE_VIEWER);
    raw_client *bystander = join(party), *deaf = join(party);
    deaf->is_deaf = true;
    raw_send(deaf, (message){.type = MESSAGE_STATUS});
    party->sim->step_ms = 50;
    for (int second = 0; second < 600; second++, raw_party_run(party, 1000))
        raw_send(deaf, (message){.type = MESSAGE_DROP});
    /* Two probes a second, each with a time and a number. */
    assert_true(raw_counter(bystander, "client_bytes") > 1000 * 2 * sizeof(uint64_t));
    raw_party_stop(party);
}

TEST(one_address_has_its_own_limits_on_connections_and_handshakes) {
    connection_limit *limit = connection_limit_create();
    limit->max_clients = 4000, limit->max_per_address = 256;
    for (int i = 0; i < 256; i++) assert_int_equal(connection_limit_admit(limit, 1, 0), REFUSAL_NONE);
    assert_int_equal(connection_limit_admit(limit, 1, 0), REFUSAL_CROWDED_ADDRESS);
    for (uint64_t now_ms = 0; now_ms <= 1000; now_ms += 1000) {
        int admitted = 0;
        for (; connection_limit_admit(limit, 2, now_ms) == REFUSAL_NONE; admitted++) connection_limit_leave(limit, 2);
        assert_int_equal(admitted, now_ms ? 64 : 512);
    }
    assert_int_equal(connection_limit_admit(limit, 2, 1000), REFUSAL_TOO_OFTEN);
    assert_int_equal(connection_limit_admit(limit, 3, 60000), REFUSAL_NONE);
    assert_int_equal(limit->addresses.count, 2);
    connection_limit_release(limit);
}

RUN_CASES(CASE(a_flood_of_edits_waits_its_turn_and_then_is_refused), CASE(large_dabs_wait_for_their_area),
          CASE(dabs_that_are_large_enough_for_a_thread_keep_their_order_and_do_not_overshoot),
          CASE(costly_requests_get_half_of_the_server_unless_nobody_else_is_there),
          CASE(too_many_messages_or_watches_or_too_large_a_message_end_the_connection),
          CASE(a_client_that_keeps_the_workers_busy_does_not_keep_pages_from_others),
          CASE(a_client_that_asks_but_never_listens_is_dropped_at_four_megabytes),
          CASE(a_stranger_gets_ten_seconds_and_little_memory_to_say_hello),
          CASE(one_client_too_many_is_told_why_at_once_and_gets_in_when_there_is_room),
          CASE(strangers_who_never_join_make_way_for_someone_who_does),
          CASE(a_slow_client_is_not_buried_under_changes_but_gets_the_objects_afresh),
          CASE(a_second_upload_of_the_widest_kind_is_refused_until_the_first_has_ended),
          CASE(one_more_area_invitation_member_line_of_chat_or_part_is_refused),
          CASE(when_clients_together_take_too_much_memory_whoever_takes_the_most_goes),
          CASE(chat_that_goes_to_everyone_counts_against_their_memory_before_the_tick_ends),
          CASE(the_probes_that_a_client_never_acknowledges_count_against_its_memory),
          CASE(one_address_has_its_own_limits_on_connections_and_handshakes))
