/* Every message from a client: who may send it, when it gets its turn, and what handles it. */
#include "serve/server_state.h"

#include "base/memory.h"
#include "net/message_queue.h"
#include "serve/invitation_list.h"

#define MESSAGE_TERMS ((allowance_terms){MESSAGES_AT_ONCE, MESSAGES_PER_S})
#define EDIT_TERMS ((allowance_terms){EDITS_AT_ONCE, EDITS_PER_S})
#define BRUSH_TERMS ((allowance_terms){BRUSHED_M2_AT_ONCE, BRUSHED_M2_PER_S})
#define QUESTION_TERMS ((allowance_terms){QUESTIONS_AT_ONCE, QUESTIONS_PER_S})
#define WORK_TERMS ((allowance_terms){WORK_US_AT_ONCE, WORK_US_PER_S})

enum { FEW_WATCHES = 1024 };

/* Exactly one is set for each message that a client may send after its hello. */
typedef struct request_rule {

    status (*at_once)(connection *self, const message *, fault *why); /* a failure ends the connection */
    void (*answer)(connection *self, const message *);
    bool (*try_edit)(connection *self, const message *); /* false if it must wait */
} request_rule;

static status take_goodbye(connection *self, const message *received, fault *why) {
    if (received->goodbye.code != STATUS_OK)
        return FAIL(why, STATUS_NETWORK, "it gave up: %s", received->goodbye.reason);
    connection_dismiss(self, STATUS_OK, "it has left");
    return STATUS_OK;
}

static status take_page_request(connection *self, const message *received, fault *why) {
    if (received->type == MESSAGE_DROP)
        watcher_drop(self->pages, received->key);
    else if (received->type == MESSAGE_CHECK)
        watcher_check(self->pages, received->key);
    else
        return watcher_want(self->pages, received, why);
    return STATUS_OK;
}

/* clang-format off */
static const request_rule rules[MESSAGE_TYPE_COUNT] = {
    [MESSAGE_GOODBYE]  = {.at_once = take_goodbye},
    [MESSAGE_WANT]     = {.at_once = take_page_request},
    [MESSAGE_HAVE]     = {.at_once = take_page_request},
    [MESSAGE_DROP]     = {.at_once = take_page_request},
    [MESSAGE_CHECK]    = {.at_once = take_page_request},
    [MESSAGE_OBJECTS]  = {.at_once = joining_take_objects},
    [MESSAGE_PRESENCE] = {.at_once = people_take_presence},
    [MESSAGE_SYNC]     = {.answer = deferred_take},
    [MESSAGE_FETCH]    = {.answer = deferred_take}, /* but only textures */
    [MESSAGE_SAMPLE]   = {.answer = sampling_take},
    [MESSAGE_STATUS]   = {.answer = counters_answer},
    [MESSAGE_HISTORY]  = {.answer = history_answer},
    [MESSAGE_WHO]      = {.answer = people_answer_who},
    [MESSAGE_SAY]      = {.answer = people_say},
    [MESSAGE_JOIN]     = {.answer = managing_join},
    [MESSAGE_AREAS]    = {.answer = managing_list_areas},
    [MESSAGE_UPLOAD]   = {.at_once = editing_take_upload},
    [MESSAGE_BRUSH]    = {.try_edit = editing_try},
    [MESSAGE_SET]      = {.try_edit = editing_try},
    [MESSAGE_NEW]      = {.try_edit = editing_try},
    [MESSAGE_DELETE]   = {.try_edit = editing_try},
    [MESSAGE_MOVE]     = {.try_edit = editing_try},
    [MESSAGE_GROUP]    = {.try_edit = editing_try},
    [MESSAGE_DUPLICATE]= {.try_edit = editing_try},
    [MESSAGE_UNDO]     = {.try_edit = editing_try},
    [MESSAGE_REDO]     = {.try_edit = editing_try},
    [MESSAGE_EXPORT]   = {.try_edit = editing_try},
    [MESSAGE_RELOAD]   = {.try_edit = editing_try},
    [MESSAGE_ROLLBACK] = {.try_edit = editing_try},
    [MESSAGE_INVITE]   = {.answer = managing_invite},
    [MESSAGE_UNINVITE] = {.answer = managing_uninvite},
    [MESSAGE_GRANT]    = {.answer = managing_grant},
    [MESSAGE_SANCTION] = {.answer = managing_sanction},
    [MESSAGE_MEMBERS]  = {.answer = managing_list_members},
    [MESSAGE_PROTECT]  = {.answer = managing_protect},
    [MESSAGE_UNPROTECT]= {.answer = managing_protect},
    [MESSAGE_INVITATIONS] = {.answer = invitation_list_answer},
};
/* clang-format on */

void connection_answer(connection *asker, uint64_t request, status result, uint64_t edit, const char *text) {
    asker->host->tally.requests_refused += result == STATUS_DENIED || result == STATUS_LIMIT;
    session_send(asker->talk,
                 &(message){.type = MESSAGE_DONE, .request = request, .done = {result, edit, .text = text}});
}

void connection_answer_with_data(connection *asker, uint64_t request, bytes data) {
    if (session_backlog_bytes(asker->talk, LANE_BULK) > CONNECTION_MAX_BACKLOG_BYTES)
        connection_answer(asker, request, STATUS_LIMIT, 0, "too much was asked for at once");
    else
        session_send(asker->talk, &(message){.type = MESSAGE_DATA, .request = request, .data = data});
}

/* Refuses the request otherwise. */
static bool is_allowed(connection *self, const message *asked) {
    const message_row *rule = &message_rows[asked->type];
    if (self->rights >= rule->needs) return true;
    fault why;
    fault_write(&why, "%s needs an %s, and you are %s %s; an admin can change that with `role` or `invite`", rule->deed,
                role_name(rule->needs), self->rights == ROLE_VIEWER ? "a" : "an", role_name(self->rights));
    connection_answer(self, asked->request, STATUS_DENIED, 0, why.text);
    return false;
}

static bool may_work(const connection *self) {
    return allowance_is_left(&self->who->work, WORK_TERMS, self->host->now_ms);
}

/* Work counts only while it may keep someone else waiting. */
static double read_work_clock(const connection *self) {
    const server *host = self->host;
    return host->desc.work_clock && host->connections.count > self->who->connections ? host->desc.work_clock() : 0;
}

static void charge_work(connection *self, double since_s) {
    if (since_s > 0)
        allowance_spend(&self->who->work, WORK_TERMS, self->host->now_ms,
                        (self->host->desc.work_clock() - since_s) * 1e6);
}

static bool try_edit(connection *self, const message *asked) {
    person *who = self->who;
    uint64_t now_ms = self->host->now_ms;
    if (!allowance_is_left(&who->edits, EDIT_TERMS, now_ms) || !allowance_is_left(&who->brushed, BRUSH_TERMS, now_ms) ||
        !rules[asked->type].try_edit(self, asked))
        return false;
    allowance_spend(&who->edits, EDIT_TERMS, now_ms, 1);
    if (asked->type == MESSAGE_BRUSH)
        allowance_spend(&who->brushed, BRUSH_TERMS, now_ms, (double)rect_count(brush_dab_samples(&asked->brush.dab)));
    return true;
}

static bool try_question(connection *self, const message *asked) {
    if (asked->type == MESSAGE_SAMPLE && !sampling_has_room(self->host)) return false;
    if (!allowance_take(&self->who->questions, QUESTION_TERMS, self->host->now_ms)) return false;
    rules[asked->type].answer(self, asked);
    return true;
}

/* False if it must wait. Rights are checked again, since they may have changed meanwhile. */
static bool try_request(connection *self, const message *asked) {
    if (self->dismissal || !may_work(self)) return false;
    if (!is_allowed(self, asked)) return true;
    double since_s = read_work_clock(self);
    bool is_done = rules[asked->type].answer ? try_question(self, asked) : try_edit(self, asked);
    charge_work(self, since_s);
    return is_done;
}

/* Edits keep their order, and so do questions, but an edit that must wait holds up no question. */
static void take_in_turn(connection *self, const message *asked) {
    waiting_line *line = rules[asked->type].answer ? &self->questions : &self->edits;
    size_t most_bytes =
        rules[asked->type].answer ? CONNECTION_MAX_WAITING_QUESTION_BYTES : CONNECTION_MAX_WAITING_EDIT_BYTES;
    if (line->count >= CONNECTION_MAX_WAITING_REQUESTS || line->requests.size - line->served_bytes > most_bytes) {
        connection_answer(self, asked->request, STATUS_LIMIT, 0,
                          "too many of your requests are waiting their turn; slow down, and send this one again");
    } else if (line->count || !try_request(self, asked)) {
        message_queue_push(&line->requests, asked);
        line->count++;
    }
}

static void serve_line(connection *self, waiting_line *line) {
    wire_reader in = wire_open(buffer_bytes(&line->requests));
    wire_read_raw(&in, line->served_bytes);
    for (message next; message_queue_next(&in, &next) && try_request(self, &next); line->count--)
        line->served_bytes = line->requests.size - in.rest.size;
    if (line->served_bytes < line->requests.size - line->served_bytes) return;
    buffer_remove_front(&line->requests, line->served_bytes);
    line->served_bytes = 0;
    if (!line->count) buffer_free(&line->requests);
}

void requests_serve(connection *self) {
    if (self->questions.count) serve_line(self, &self->questions);
    if (self->edits.count) serve_line(self, &self->edits);
    deferred_serve(self);
    /* Putting pages in order is cheap, unless they are many. */
    bool is_costly = watcher_count(self->pages) > FEW_WATCHES;
    if (is_costly && !may_work(self)) return;
    double since_s = is_costly ? read_work_clock(self) : 0;
    watcher_serve(self->pages);
    charge_work(self, since_s);
}

status requests_handle(void *context, const message *received, fault *why) {
    connection *self = context;
    if (self->dismissal) return STATUS_OK;
    if (!self->who) {
        if (received->type == MESSAGE_HELLO) return joining_take_hello(self, &received->hello, why);
        return FAIL(why, STATUS_MALFORMED, "the first message must be a hello");
    }
    const request_rule *rule = &rules[received->type];
    if (!(message_rows[received->type].sender & FROM_CLIENT) || received->type == MESSAGE_HELLO)
        return FAIL(why, STATUS_MALFORMED, "message %d is not one that a client sends", received->type);
    if (!allowance_take(&self->messages, MESSAGE_TERMS, self->host->now_ms))
        return FAIL(why, STATUS_LIMIT, "a client may send at most %d messages a second", MESSAGES_PER_S);
    if (!is_allowed(self, received)) return STATUS_OK;
    if (rule->at_once) return rule->at_once(self, received, why);
    take_in_turn(self, received);
    return STATUS_OK;
}
