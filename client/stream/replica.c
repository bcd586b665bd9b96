#include "stream/replica.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/shared.h"
#include "net/message_queue.h"
#include "terrain/any_page.h"

#include <inttypes.h>

typedef struct page_copy {
    arrival now;      /* no samples until the page has come, or has been found */
    uint64_t version; /* 0 until this connection's server has vouched for the samples */
    uint32_t priority;
    buffer waiting; /* deltas and checks for a version that is still on its way */
    bool is_looking, is_asked;
    bool is_passed_on; /* the caller has it */
    bool is_changed;   /* since the disk got it */
    bool checking;
} page_copy;

struct replica {
    session *server; /* NULL between connections */
    inbox *news;
    disk_cache *disk;
    grid_codec *codec;
    map copies;
    void *defaults[PAGE_KIND_COUNT]; /* shared by all pages that hold nothing else */
    size_t waiting_bytes;
    size_t unwatched_count; /* copies that are passed on, and have no version */

    uint64_t verify_request, checks_open, pages_checked, mismatches;
};

replica *replica_create(inbox *news, disk_cache *disk) {
    replica *self = memory_alloc(1, sizeof *self);
    *self = (replica){.news = news, .disk = disk, .codec = grid_codec_create()};
    return self;
}

static void save_changes(replica *self, const page_copy *copy) {
    if (!copy->is_changed || !disk_cache_keeps_anything(self->disk)) return;
    SCOPED(buffer) packed = {0};
    any_page_encode(copy->now.key.kind, self->codec, copy->now.samples, &packed);
    disk_cache_put(self->disk, &(message){.type = MESSAGE_WANT, .key = copy->now.key}, buffer_bytes(&packed));
}

static void free_copy(void *item) {
    page_copy *copy = item;
    shared_release(copy->now.samples);
    buffer_free(&copy->waiting);
    free(copy);
}

void replica_destroy(replica *self) {
    size_t cursor = 0;
    for (const page_copy *copy; (copy = map_next(&self->copies, &cursor));) save_changes(self, copy);
    map_free(&self->copies, free_copy);
    for (size_t kind = 0; kind < PAGE_KIND_COUNT; kind++) shared_release(self->defaults[kind]);
    grid_codec_destroy(self->codec);
    free(self);
}

static void answer_verify_when_done(replica *self) {
    if (self->checks_open) return;
    SCOPED(buffer) text = {0};
    buffer_print(&text, "pages %" PRIu64 "\nmismatches %" PRIu64 "\n", self->pages_checked, self->mismatches);
    message_queue_push(
        &self->news->messages,
        &(message){.type = MESSAGE_DONE, .request = self->verify_request, .done.text = buffer_text(&text)});
    self->verify_request = 0;
}

static void end_check(replica *self, page_copy *copy) {
    if (!copy->checking) return;
    copy->checking = false;
    self->checks_open--;
    answer_verify_when_done(self);
}

static void ask_for_check(replica *self, const page_copy *copy) {
    session_send(self->server, &(message){.type = MESSAGE_CHECK, .key = copy->now.key});
}

void replica_verify(replica *self, uint64_t request) {
    self->verify_request = request;
}

void replica_advance(replica *self) {
    if (!self->verify_request || self->checks_open || !replica_is_watched(self)) return;
    self->pages_checked = self->mismatches = 0;
    size_t cursor = 0;
    for (page_copy *copy; (copy = map_next(&self->copies, &cursor));) {
        if (!copy->version) continue;
        copy->checking = true;
        self->checks_open++;
        ask_for_check(self, copy);
    }
    answer_verify_when_done(self);
}

static void ask_for_page(replica *self, page_copy *copy) {
    if (!self->server || copy->is_looking) return;
    const arrival *own = &copy->now;
    message asked = {.type = MESSAGE_WANT, .want = {own->key, own->ticket, .priority = copy->priority}};
    if (own->samples && !copy->is_asked) {
        asked.type = MESSAGE_HAVE;
        asked.want.hash =
            any_page_hash(own->key.kind, own->samples) + (uint64_t)any_page_step_mm(own->key.kind, own->samples);
    }
    copy->is_asked = true;
    session_send(self->server, &asked);
}

void replica_attach(replica *self, session *server) {
    self->server = server;
    size_t cursor = 0;
    for (page_copy *copy; (copy = map_next(&self->copies, &cursor));) ask_for_page(self, copy);
}

void replica_detach(replica *self) {
    self->server = NULL;
    self->waiting_bytes = self->unwatched_count = self->checks_open = 0;
    size_t cursor = 0;
    for (page_copy *copy; (copy = map_next(&self->copies, &cursor));) {
        copy->version = 0;
        copy->is_asked = copy->checking = false;
        buffer_free(&copy->waiting);
        self->unwatched_count += copy->is_passed_on;
    }
}

bool replica_is_watched(const replica *self) {
    return self->server && !self->unwatched_count;
}

static void drop(replica *self, page_copy *copy, const message *asked) {
    if (copy->is_asked) session_send(self->server, asked);
    end_check(self, copy);
    save_changes(self, copy);
    self->waiting_bytes -= copy->waiting.size;
    self->unwatched_count -= copy->is_passed_on && !copy->version;
    free_copy(map_remove(&self->copies, page_key_id(asked->key)));
}

void replica_take_outgoing(replica *self, const message *asked) {
    page_copy *copy = map_get(&self->copies, page_key_id(asked->key));
    if (asked->type == MESSAGE_DROP) {
        if (copy) drop(self, copy, asked);
        return;
    }
    if (!copy) {
        copy = memory_alloc(1, sizeof *copy);
        *copy = (page_copy){.now = {.key = asked->key, .ticket = asked->want.ticket},
                            .is_looking = disk_cache_keeps_anything(self->disk)};
        map_put(&self->copies, page_key_id(asked->key), copy);
        if (copy->is_looking) disk_cache_look_up(self->disk, asked);
    }
    copy->priority = asked->want.priority;
    if (!copy->version) ask_for_page(self, copy);
}

/* Never writes into the samples that the caller may be reading. A failure changes nothing. */
static bool decode(replica *self, page_copy *copy, bytes packed, bool whole) {
    page_kind kind = copy->now.key.kind;
    arrival next = {copy->now.key, copy->now.ticket, .packed_bytes = whole ? packed.size : copy->now.packed_bytes,
                    .is_default = whole && page_kind_rows[kind].default_sample && !packed.size};
    if (next.is_default && self->defaults[kind]) {
        next.samples = shared_retain(self->defaults[kind]);
    } else {
        next.samples = shared_create(whole ? NULL : copy->now.samples, any_page_size(kind));
        if ((whole ? any_page_decode : any_delta_apply)(kind, self->codec, packed, next.samples) != STATUS_OK) {
            shared_release(next.samples);
            return false;
        }
        if (next.is_default) self->defaults[kind] = shared_retain(next.samples);
    }
    if (page_kind_rows[kind].measure) page_kind_rows[kind].measure(next.samples, &next.min_mm, &next.max_mm);
    shared_release(copy->now.samples);
    copy->now = next;
    return true;
}

void replica_take_found(replica *self, const want_message *asked, bytes content) {
    page_copy *copy = map_get(&self->copies, page_key_id(asked->key));
    if (!copy || copy->now.ticket != asked->ticket) return; /* dropped since */
    if (content.size) decode(self, copy, content, true);
    copy->is_looking = false;
    ask_for_page(self, copy);
}

static status take_content(replica *self, page_copy *copy, const message *received, fault *why) {
    bool is_kept = received->type == MESSAGE_KEPT, whole = received->type == MESSAGE_PAGE;
    const delta_message *delta = &received->delta;
    page_message sent = is_kept || whole
                            ? received->page
                            : (page_message){.version = delta->version, delta->last_request, delta->packed};
    if (!sent.version || !(is_kept ? copy->now.samples != NULL : decode(self, copy, sent.packed, whole)))
        return FAIL(why, STATUS_MALFORMED, "the server sent a malformed %s", whole || is_kept ? "page" : "delta");
    copy->now.last_request = sent.last_request;
    if (whole) disk_cache_put(self->disk, received, sent.packed);
    if (!is_kept) copy->is_changed = !whole;
    if (!is_kept || !copy->is_passed_on) inbox_add_arrival(self->news, &copy->now);
    self->news->link.pages_from_disk += is_kept && !copy->is_passed_on;
    self->unwatched_count -= copy->is_passed_on && !copy->version;
    copy->is_passed_on = true;
    copy->version = sent.version;
    return STATUS_OK;
}

static void take_check(replica *self, page_copy *copy, const checked_message *received) {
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
    if (!is_delta && (!copy->checking || received->checked.ticket != copy->now.ticket)) return STATUS_OK;
    uint64_t needed = is_delta ? received->delta.base_version : received->checked.version;
    if (!copy->version || needed > copy->version) {
        size_t before = copy->waiting.size;
        message_queue_push(&copy->waiting, received);
        self->waiting_bytes += copy->waiting.size - before;
        if (self->waiting_bytes <= CLIENT_MAX_WAITING_BYTES) return STATUS_OK;
        return FAIL(why, STATUS_LIMIT, "the server sends changes to pages that never arrive");
    }
    if (!is_delta) take_check(self, copy, &received->checked);
    return is_delta && needed == copy->version ? take_content(self, copy, received, why) : STATUS_OK;
}

static status take_page(replica *self, page_copy *copy, const message *received, fault *why) {
    if (received->page.ticket != copy->now.ticket || received->page.version <= copy->version) return STATUS_OK;
    TRY(take_content(self, copy, received, why));

    SCOPED(buffer) waiting = copy->waiting;
    copy->waiting = (buffer){0};
    self->waiting_bytes -= waiting.size;
    wire_reader in = wire_open(buffer_bytes(&waiting));
    for (message next; message_queue_next(&in, &next);) TRY(take_or_keep(self, copy, &next, why));
    return STATUS_OK;
}

status replica_receive(replica *self, const message *received, fault *why) {
    page_copy *copy = map_get(&self->copies, page_key_id(received->key));
    if (!copy || !copy->is_asked) return STATUS_OK; /* dropped while this was on its way */
    return (received->type == MESSAGE_PAGE || received->type == MESSAGE_KEPT ? take_page : take_or_keep)(self, copy,
                                                                                                         received, why);
}
