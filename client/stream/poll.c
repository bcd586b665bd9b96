/* The part of terrane.h that takes in, on the caller's thread, what the network thread has gathered. */
#include "stream/client.h"

#include "base/bounds.h"
#include "base/text.h"
#include "net/message_queue.h"
#include "stream/object_mirror.h"
#include "stream/viewpoints.h"

#include <stdio.h>

static void take_welcome(terrane_client *self, const welcome_message *welcome) {
    snprintf(self->user, sizeof self->user, "%s", welcome->name);
    text_make_printable(self->user);
    self->info.role = role_name(welcome->rights);
    const pose *start = &welcome->spawn;
    self->info.spawn = (terrane_pose){start->x, start->y, start->z, start->heading, start->pitch};
}

static void take_report(terrane_client *self, const link_report *report) {
    terrane_info *info = &self->info;
    self->state = report->state;
    self->now_ms = report->now_ms;
    info->bytes_sent = report->bytes_sent;
    info->bytes_received = report->bytes_received;
    info->reconnections = report->reconnections;
    info->pages_from_disk = report->pages_from_disk;
    if (*info->role && !*info->server_key) self->server_key = public_key_text(&report->server_key);
    bool is_trying = report->is_offline && report->state != TERRANE_CLOSED;
    if (is_trying || report->state == TERRANE_CLOSED) {
        self->break_reason = report->reason;
        self->break_code = report->code;
    }
    info->outage = is_trying ? self->break_reason.text : "";
    info->outage_seconds = is_trying ? (double)(report->now_ms - report->offline_since_ms) / 1000 : 0;
    if (!self->has_no_disk) self->disk_trouble = report->disk_trouble;
}

/* False if it is malformed. */
static bool take_message(terrane_client *self, const message *received, size_t *work) {
    switch (received->type) {
    case MESSAGE_WELCOME:
        self->info.reconnections += *self->info.role != 0; /* ahead of the answers that follow it */
        take_welcome(self, &received->welcome);
        page_table_forget_damage(&self->pages);
        return true;
    case MESSAGE_STANDING:
        self->info.role = role_name(received->grant.rights);
        return true;
    case MESSAGE_MISSION:
    case MESSAGE_CHANGE:
        return object_mirror_take(self, received, work);
    case MESSAGE_PEOPLE:
    case MESSAGE_CHAT:
        company_take(&self->others, received);
        return true;
    case MESSAGE_DAMAGE:
        page_table_note_damage(&self->pages, &received->damage);
        return true;
    default:
        requests_take_answer(self, received);
        return true;
    }
}

/* False if some are left for the next poll. */
static bool take_messages(terrane_client *self) {
    inbox *unread = &self->unread;
    wire_reader in = wire_open(buffer_bytes(&unread->messages));
    wire_read_raw(&in, self->read_bytes);
    size_t work = 0;
    for (message next; work++ < POLL_MAX_WORK && message_queue_next(&in, &next);) {
        if (take_message(self, &next, &work)) continue;
        self->post.is_closing = true;
        unread->link.state = TERRANE_CLOSED;
        unread->link.code = STATUS_MALFORMED;
        fault_write(&unread->link.reason, "disconnected: the server sent malformed objects%s",
                    self->object_budget_bytes ? ", or more than this program has memory for" : "");
        return true;
    }
    self->read_bytes = unread->messages.size - in.rest.size;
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
    self->read_bytes = 0;
    return has_news;
}

terrane_state terrane_poll(terrane_client *client) {
    if (client->state == TERRANE_CLOSED) return TERRANE_CLOSED;
    uint64_t object_revision = client->object_revision;
    bool has_news = take_news(client);
    if (client->object_revision != object_revision) object_mirror_settle(client);
    if (client->state == TERRANE_RECONNECTING) object_mirror_offer(client);
    if (has_news) viewpoints_update(client);
    prediction_advance(client);
    company_advance(client);
    client_flush(client);
    return client->state;
}

void terrane_idle(terrane_client *client, int timeout_ms) {
    waker_wait(client->post.caller_wake, NULL, 0, timeout_ms);
}
