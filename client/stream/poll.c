/* The part of terrane.h that takes in, on the caller's thread, what the network thread has gathered. */
#include "stream/client.h"

#include "base/clock.h"
#include "net/message_queue.h"
#include "stream/change_feed.h"

static void take_welcome(terrane_client *self, const welcome_message *welcome) {
    result_copy_text(self->names.user, sizeof self->names.user, bytes_of_text(welcome->name));
    self->info.role = role_name(welcome->rights);
    const pose *start = &welcome->spawn;
    self->info.spawn = (terrane_pose){start->x, start->y, start->z, start->heading, start->pitch};
}

static void take_report(terrane_client *self, const link_report *report) {
    terrane_info *info = &self->info;
    self->state = report->state;
    self->report = *report;
    info->bytes_sent = report->bytes_sent;
    info->bytes_received = report->bytes_received;
    info->reconnections = report->reconnections;
    info->pages_from_disk = report->pages_from_disk;
    if (*info->role && !*info->server_key) self->names.server_key = public_key_text(&report->server_key);
    bool is_trying = report->is_offline && report->state != TERRANE_CLOSED;
    info->outage = is_trying ? self->report.reason.text : "";
    info->outage_seconds = is_trying ? (double)(report->now_ms - report->offline_since_ms) / 1000 : 0;
    self->views.is_closed = self->state == TERRANE_CLOSED;
    if (self->state == TERRANE_CLOSED) request_table_close(&self->requests, self->report.reason.text);
}

/* False if it is malformed. */
static bool take_message(terrane_client *self, const message *received, size_t *work) {
    switch (received->type) {
    case MESSAGE_WELCOME:
        self->info.reconnections += *self->info.role != 0; /* ahead of the answers that follow it */
        take_welcome(self, &received->welcome);
        page_table_forget_damage(&self->pages);
        prediction_note_reconnection(&self->prediction);
        people_note_reconnection(&self->people);
        return true;
    case MESSAGE_STANDING:
        self->info.role = role_name(received->grant.rights);
        return true;
    case MESSAGE_MISSION:
    case MESSAGE_CHANGE:
        return object_mirror_take(&self->mirror, received, work);
    case MESSAGE_PEOPLE:
    case MESSAGE_CHAT:
        people_take(&self->people, received);
        return true;
    case MESSAGE_DAMAGE:
        page_table_note_damage(&self->pages, &received->damage);
        return true;
    default:
        prediction_take_answer(&self->prediction, received);
        request_table_take_answer(&self->requests, received);
        return true;
    }
}

/* False if some are left for the next poll. */
static bool take_messages(terrane_client *self) {
    inbox *unread = &self->unread;
    wire_reader in = wire_open(buffer_bytes(&unread->messages));
    wire_read_raw(&in, unread->read_bytes);
    size_t work = 0;
    for (message next; work++ < POLL_MAX_WORK && message_queue_next(&in, &next);) {
        if (take_message(self, &next, &work)) continue;
        self->post.is_closing = true;
        unread->link.state = TERRANE_CLOSED;
        unread->link.code = STATUS_MALFORMED;
        fault_write(&unread->link.reason, "disconnected: the server sent malformed objects%s",
                    self->mirror.budget_bytes ? ", or more than this program has memory for" : "");
        return true;
    }
    unread->read_bytes = unread->messages.size - in.rest.size;
    return !wire_has_more(&in);
}

/* True if there was anything. The report comes last, so that no state is shown ahead of the objects that it implies. */
static bool take_news(terrane_client *self) {
    inbox *unread = &self->unread;
    if (!unread->messages.size) *unread = mailbox_take_incoming(&self->post);
    bool has_news = unread->arrivals.count || unread->messages.size;
    size_t cursor = 0;
    for (const arrival *each; (each = map_next(&unread->arrivals, &cursor));) page_table_accept(&self->pages, each);
    inbox_drop_arrivals(unread);
    if (!take_messages(self)) {
        waker_ring(self->post.caller_wake);
        return true;
    }
    take_report(self, &unread->link);
    inbox_free(unread);
    return has_news;
}

terrane_state terrane_poll(terrane_client *client) {
    if (client->state == TERRANE_CLOSED) return TERRANE_CLOSED;
    if (client->no_threads) uplink_tick(client->link, clock_ms());
    bool has_news = take_news(client);
    if (client->mirror.is_unsettled) {
        object_mirror_settle(&client->mirror);
        texture_cache_follow(&client->textures, client->mirror.objects);
    }
    if (client->state == TERRANE_RECONNECTING) object_mirror_offer(&client->mirror, &client->outgoing);
    if (has_news) view_set_update(&client->views);
    model_cache_advance(&client->models);
    prediction_advance(&client->prediction, client->report.now_ms);
    people_advance(client);
    client_flush(client);
    return client->state;
}

void terrane_idle(terrane_client *client, int timeout_ms) {
    if (client->no_threads && !client->post.is_closing)
        uplink_idle(client->link, client->post.caller_wake,
                    timeout_ms < 0 ? NETWORK_TICK_MS : MIN(timeout_ms, NETWORK_TICK_MS));
    else
        waker_wait(client->post.caller_wake, NULL, 0, timeout_ms);
}

terrane_feed *terrane_feed_create(terrane_client *client, unsigned subjects, terrane_error *error) {
    unsigned kinds = subjects & ~(unsigned)TERRANE_FEED_FINE;
    if (!kinds || kinds >= 2 * TERRANE_FEED_SCATTER) {
        error_set(error, TERRANE_ERROR_INVALID,
                  "a feed needs one or more of the TERRANE_FEED_ bits that this libterrane knows");
        return NULL;
    }
    list alone = {0}; /* the other feeds know what is here already */
    terrane_feed *feed = change_feed_create(&alone, subjects);
    for (terrane_id id = 0; (id = terrane_next_object(client, id));)
        change_feed_note_object(&alone, TERRANE_OBJECT_MADE, id);
    size_t cursor = 0;
    for (const page_entry *each; (each = map_next(&client->pages.entries, &cursor));) {
        if (each->samples) change_feed_note_page(&alone, TERRANE_PAGE_CAME, each->key, WHOLE_PAGE);
    }
    if (client->textures.arrivals || client->models.arrivals) change_feed_note_texture(&alone);
    list_append(&client->feeds, alone.first, feed);
    return feed;
}
