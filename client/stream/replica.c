#include "stream/replica.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "net/message_queue.h"
#include "terrain/any_page.h"

#include <inttypes.h>

typedef struct page_copy {
    arrival now; /* no samples until the page has come */
    uint64_t version;
    buffer waiting; /* deltas and checks for a version that is still on its way */
    bool checking;
} page_copy;

struct replica {
    session *server;
    inbox *news;
    grid_codec *codec;
    map copies;
    void *defaults[PAGE_KIND_COUNT]; /* shared by all pages that hold nothing else */
    size_t waiting_bytes;

    uint64_t verify_request, checks_open, pages_checked, mismatches;
};

replica *replica_create(session *server, inbox *news) {
    replica *self = memory_alloc(1, sizeof *self);
    *self = (replica){.server = server, .news = news, .codec = grid_codec_create()};
    return self;
}

static void free_copy(void *item) {
    page_copy *copy = item;
    shared_release(copy->now.samples);
    buffer_free(&copy->waiting);
    free(copy);
}

void replica_destroy(replica *self) {
    if (!self) return;
    map_free(&self->copies, free_copy);
    for (size_t kind = 0; kind < PAGE_KIND_COUNT; kind++) shared_release(self->defaults[kind]);
    grid_codec_destroy(self->codec);
    free(self);
}

static void answer_verify_when_done(replica *self) {
    if (self->checks_open) return;
    buffer text = {0};
    buffer_print(&text, "pages %" PRIu64 "\nmismatches %" PRIu64 "\n", self->pages_checked, self->mismatches);
    message_queue_push(&self->news->messages,
                       &(message){.type = MESSAGE_DONE, .request = self->verify_request, .text = buffer_text(&text)});
    buffer_free(&text);
}

static void end_check(replica *self, page_copy *copy) {
    if (!copy->checking) return;
    copy->checking = false;
    self->checks_open--;
    answer_verify_when_done(self);
}

static void ask_for_check(replica *self, const page_copy *copy) {
    session_send(self->server, LANE_CONTROL, &(message){.type = MESSAGE_CHECK, .key = copy->now.key});
}

void replica_verify(replica *self, uint64_t request) {
    self->verify_request = request;
    self->pages_checked = self->mismatches = 0;
    size_t cursor = 0;
    for (page_copy *copy; (copy = map_next(&self->copies, &cursor));) {
        if (!copy->version || copy->checking) continue;
        copy->checking = true;
        self->checks_open++;
        ask_for_check(self, copy);
    }
    answer_verify_when_done(self);
}

void replica_note_outgoing(replica *self, const message *sent) {
    if (sent->type != MESSAGE_WANT && sent->type != MESSAGE_DROP) return;
    uint64_t id = page_key_id(sent->key);
    page_copy *copy = map_get(&self->copies, id);
    if (sent->type == MESSAGE_WANT && !copy) {
        copy = memory_alloc(1, sizeof *copy);
        copy->now = (arrival){.key = sent->key, .ticket = sent->ticket};
        map_put(&self->copies, id, copy);
    } else if (sent->type == MESSAGE_DROP && copy) {
        end_check(self, copy);
        self->waiting_bytes -= copy->waiting.size;
        free_copy(map_remove(&self->copies, id));
    }
}

static void measure_range(const height_page *page, arrival *out) {
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) low = MIN(low, page->mm[i]), high = MAX(high, page->mm[i]);
    out->min_mm = low;
    out->max_mm = high;
}

/* Never writes into the samples that the caller may be reading. */
static status take_content(replica *self, page_copy *copy, const message *received, fault *why) {
    page_kind kind = received->key.kind;
    bool whole = received->type == MESSAGE_PAGE;
    arrival next = {copy->now.key, copy->now.ticket,
                    .packed_bytes = whole ? received->payload.size : copy->now.packed_bytes,
                    .is_default = whole && kind != PAGE_HEIGHT && !received->payload.size};
    if (next.is_default && self->defaults[kind]) {
        next.samples = shared_retain(self->defaults[kind]);
    } else {
        next.samples = shared_create(whole ? NULL : copy->now.samples, any_page_size(kind));
        if ((whole ? any_page_decode : any_delta_apply)(kind, self->codec, received->payload, next.samples) !=
            STATUS_OK) {
            shared_release(next.samples);
            return FAIL(why, STATUS_MALFORMED, "the server sent a malformed %s", whole ? "page" : "delta");
        }
        if (next.is_default) self->defaults[kind] = shared_retain(next.samples);
    }
    if (kind == PAGE_HEIGHT) measure_range(next.samples, &next);
    shared_release(copy->now.samples);
    copy->now = next;
    copy->version = received->version;
    inbox_add_arrival(self->news, &copy->now);
    return STATUS_OK;
}

static void take_check(replica *self, page_copy *copy, const message *received) {
    if (copy->version != received->version) {
        ask_for_check(self, copy); /* a newer page has overtaken the answer */
        return;
    }
    self->pages_checked++;
    self->mismatches += any_page_hash(copy->now.key.kind, copy->now.samples) != received->hash;
    end_check(self, copy);
}

/* A delta or a check: uses it, keeps it for later, or drops it as outdated. */
static status take_or_keep(replica *self, page_copy *copy, const message *received, fault *why) {
    bool is_delta = received->type == MESSAGE_DELTA;
    if (!is_delta && (!copy->checking || received->ticket != copy->now.ticket)) return STATUS_OK;
    uint64_t needed = is_delta ? received->base_version : received->version;
    if (!copy->version || needed > copy->version) {
        size_t before = copy->waiting.size;
        message_queue_push(&copy->waiting, received);
        self->waiting_bytes += copy->waiting.size - before;
        if (self->waiting_bytes <= CLIENT_MAX_WAITING_BYTES) return STATUS_OK;
        return FAIL(why, STATUS_LIMIT, "the server sends changes to pages that never arrive");
    }
    if (!is_delta) take_check(self, copy, received);
    return is_delta && needed == copy->version ? take_content(self, copy, received, why) : STATUS_OK;
}

static status take_page(replica *self, page_copy *copy, const message *received, fault *why) {
    if (received->ticket != copy->now.ticket || received->version <= copy->version) return STATUS_OK;
    TRY(take_content(self, copy, received, why));

    buffer waiting = copy->waiting;
    copy->waiting = (buffer){0};
    self->waiting_bytes -= waiting.size;
    wire_reader in = wire_open(buffer_bytes(&waiting));
    status result = STATUS_OK;
    for (message next; result == STATUS_OK && message_queue_next(&in, &next);) {
        result = take_or_keep(self, copy, &next, why);
    }
    buffer_free(&waiting);
    return result;
}

status replica_receive(replica *self, const message *received, fault *why) {
    page_copy *copy = map_get(&self->copies, page_key_id(received->key));
    if (!copy) return STATUS_OK; /* dropped while this was on its way */
    return (received->type == MESSAGE_PAGE ? take_page : take_or_keep)(self, copy, received, why);
}
