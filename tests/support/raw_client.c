#include "support/raw_client.h"

#include "net/message_queue.h"

enum { PATIENCE_MS = 60000 };

raw_party *raw_party_start(const char *objects, role guest_role) {
    raw_party *self = test_memory(sizeof *self);
    self->sim = simulation_start(objects, 0);
    simulation_stop_server(self->sim);
    self->sim->settings.guest_role = guest_role;
    simulation_start_server(self->sim);
    return self;
}

void raw_party_stop(raw_party *self) {
    for (raw_client *each = self->clients; each < self->clients + self->count; each++) {
        session_destroy(each->talk);
        each->network->destroy(each->network);
        buffer_free(&each->heard);
    }
    simulation_stop(self->sim);
}

static status hear(void *context, const message *received, fault *reason) {
    raw_client *self = context;
    message_queue_push(&self->heard, received);
    self->counts[received->type]++;
    if (received->type == MESSAGE_WELCOME) self->rights = received->welcome.rights;
    if (received->type == MESSAGE_STANDING) self->rights = received->grant.rights;
    return received->type == MESSAGE_GOODBYE ? FAIL(reason, STATUS_NETWORK, "%s", received->goodbye.reason) : STATUS_OK;
}

static void take_event(raw_client *self, const transport_event *event) {
    if (event->kind == TRANSPORT_CONNECTED) {
        self->talk = session_create(&(session_desc){self->network, 0, true, &self->key, hear, .context = self});
    } else if (event->kind == TRANSPORT_LOST) {
        self->has_ended = true;
        fault_write(&self->reason, "%s", transport_refusal_text(event->refusal));
    } else if (!self->is_deaf || event->packet.data[0] % 2) { /* the number of an ack is odd */
        self->has_ended = session_receive(self->talk, event->how, event->packet, &self->reason) != STATUS_OK;
    }
}

static void tick(raw_client *self) {
    for (transport_event event; self->network->poll(self->network, &event);) {
        if (!self->has_ended) take_event(self, &event);
    }
    if (self->talk && !self->has_ended) session_flush(self->talk);
    self->network->flush(self->network);
}

void raw_party_run(raw_party *self, uint64_t duration_ms) {
    for (uint64_t end_ms = self->sim->now_ms + duration_ms; self->sim->now_ms < end_ms;) {
        simulation_step(self->sim);
        for (size_t i = 0; i < self->count; i++) tick(&self->clients[i]);
    }
}

static void keep_running(raw_party *self, uint64_t started_ms) {
    CHECK(self->sim->now_ms - started_ms < PATIENCE_MS, "the server never answers");
    raw_party_run(self, 1);
}

identity raw_admin_key(void) {
    identity key;
    assert_ok(identity_load_person(NULL, &key, &why));
    return key;
}

raw_client *raw_connect(raw_party *party, identity key) {
    CHECK(party->count < RAW_MAX_CLIENTS, "too many clients");
    raw_client *self = &party->clients[party->count++];
    link_simulator *links = party->sim->network;
    *self =
        (raw_client){party, key, .network = link_simulator_connect(links, link_simulator_add_link(links, QUICK_LINK))};
    for (uint64_t started_ms = party->sim->now_ms; !self->talk && !self->has_ended;) keep_running(party, started_ms);
    return self;
}

raw_client *raw_join(raw_party *party, identity key, const char *name, bytes secret) {
    raw_client *self = raw_connect(party, key);
    raw_send(self,
             (message){MESSAGE_HELLO, .hello.client_id = party->count, .hello.name = name, .hello.secret = secret});
    for (uint64_t started_ms = party->sim->now_ms; !self->rights && !self->has_ended;) keep_running(party, started_ms);
    return self;
}

uint64_t raw_send(raw_client *self, message sent) {
    sent.request = ++self->last_request;
    session_send(self->talk, &sent);
    return sent.request;
}

static done_message keep(const message *borrowed) {
    done_message kept = message_outcome(borrowed);
    kept.text = text_of("%s", kept.text);
    return kept;
}

done_message raw_await(raw_client *self, uint64_t request) {
    size_t read_bytes = 0;
    for (uint64_t started_ms = self->party->sim->now_ms;; keep_running(self->party, started_ms)) {
        wire_reader in = wire_open(buffer_bytes(&self->heard));
        wire_read_raw(&in, read_bytes);
        for (message next; message_queue_next(&in, &next);) {
            if (message_rows[next.type].sort == SORT_ANSWER && next.request == request) return keep(&next);
        }
        read_bytes = self->heard.size;
        CHECK(!self->has_ended, "%s", self->reason.text);
    }
}

done_message raw_ask(raw_client *self, message sent) {
    return raw_await(self, raw_send(self, sent));
}

size_t raw_count_answers(const raw_client *self, status result) {
    size_t count = 0;
    wire_reader in = wire_open(buffer_bytes(&self->heard));
    for (message next; message_queue_next(&in, &next);) count += next.type == MESSAGE_DONE && next.done.code == result;
    return count;
}

uint64_t raw_counter(raw_client *self, const char *name) {
    const char *line = strstr(raw_ask(self, (message){.type = MESSAGE_STATUS}).text, text_of("\n%s ", name));
    CHECK(line, "there is no counter named %s", name);
    return strtoull(line + strlen(name) + 2, NULL, 10);
}

message raw_dab(double x_m, double y_m, double radius_m) {
    return (message){MESSAGE_BRUSH, .brush.dab = {BRUSH_RAISE, (int64_t)(x_m * 1000), (int64_t)(y_m * 1000),
                                                  (int32_t)(radius_m * 1000), .amount_mm = 1000}};
}
