/* A server that breaks the protocol ends the connection with a reason, and is not tried again. */
#include "mission/mission_codec.h"
#include "net/session.h"
#include "support/simulation.h"

typedef struct impostor {
    session *talk;
    const message *script; /* sent on HELLO; pages wait for a WANT. It ends with a GOODBYE, which is not sent. */
    int hello_count;
} impostor;

static status follow_script(void *context, const message *received, fault *reason) {
    (void)reason;
    impostor *self = context;
    self->hello_count += received->type == MESSAGE_HELLO;
    for (; self->script->type != MESSAGE_GOODBYE; self->script++) {
        if (self->script->ticket && received->type != MESSAGE_WANT) break;
        session_send(self->talk, LANE_CONTROL, self->script);
    }
    return STATUS_OK;
}

static void expect_refusal(simulation *sim, const message *script, const char *reason) {
    transport *network = link_simulator_listen(sim->network);
    identity key = identity_generate();
    impostor host = {.script = script};
    uplink_desc desc = {.key = identity_generate(), .reconnect_s = 60};
    terrane_client *client = simulation_add_client(sim, link_simulator_add_link(sim->network, QUICK_LINK), &desc, 0);
    terrane_hold *hold = terrane_hold_area(client, 0, 0, 0, 0, 0, NULL);
    for (uint64_t end_ms = sim->now_ms + 1500; sim->now_ms < end_ms; simulation_step(sim)) {
        for (transport_event event; network->poll(network, &event);) {
            if (event.kind == TRANSPORT_PACKET) session_receive(host.talk, event.how, event.packet, &why);
            if (event.kind != TRANSPORT_CONNECTED) continue;
            session_destroy(host.talk);
            host.talk = session_create(
                &(session_desc){network, event.peer, .own = &key, .handle = follow_script, .context = &host});
        }
        if (host.talk) session_flush(host.talk);
        network->flush(network);
    }
    assert_contains(terrane_close_reason(client), reason);
    assert_true(host.hello_count == 1 && !terrane_hold_is_ready(client, hold));
    terrane_release(client, hold);
    simulation_remove_client(sim, client);
    session_destroy(host.talk);
    network->destroy(network);
}

TEST(what_breaks_the_protocol_closes_the_client_for_good) {
    simulation *sim = simulation_start("", 0);
    simulation_stop_server(sim);
    buffer tree = {0};
    mission_pack(sim->file.content->objects, &tree);
    const bytes junk = bytes_of_text("junk");
    const message welcome = {MESSAGE_WELCOME, .role = ROLE_VIEWER, .variant = 1, .payload = buffer_bytes(&tree)};
    const struct {
        message script[3];
        const char *reason;
    } cases[] = {
        {{{.type = MESSAGE_DONE}}, "must be a welcome"},
        {{welcome, welcome}, "a second welcome"},
        {{{MESSAGE_WELCOME, .payload = junk}}, "malformed objects"},
        {{welcome, {MESSAGE_KEPT, .ticket = 1, .version = 1}}, "a malformed page"}, /* none was offered */
        {{welcome, {MESSAGE_PAGE, .ticket = 1, .version = 1, .payload = junk}}, "a malformed page"},
        {{welcome, {MESSAGE_MISSION, .tree_count = 1}}, "out of turn"},
        {{welcome, {MESSAGE_CHANGE, .tree_count = 1, .payload = junk}}, "malformed objects"},
        {{welcome, {.type = MESSAGE_HELLO}}, "not one that a server sends"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) expect_refusal(sim, cases[i].script, cases[i].reason);
    buffer_free(&tree);
    simulation_stop(sim);
}

RUN_CASES(CASE(what_breaks_the_protocol_closes_the_client_for_good))
