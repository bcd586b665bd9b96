#include "serve/scheduler.h"

#include "base/memory.h"
#include "serve/request_line.h"

#define EDIT_TERMS ((allowance_terms){EDITS_AT_ONCE, EDITS_PER_S})
#define BRUSH_TERMS ((allowance_terms){BRUSHED_M2_AT_ONCE, BRUSHED_M2_PER_S})
#define QUESTION_TERMS ((allowance_terms){QUESTIONS_AT_ONCE, QUESTIONS_PER_S})
#define WORK_TERMS ((allowance_terms){WORK_US_AT_ONCE, WORK_US_PER_S})
#define CHAT_TERMS ((allowance_terms){CHAT_MAX_BURST, 1})

enum { FEW_WATCHES = 1024 };

/* Pages go first, but after this many a piece of the tree or a texture has a turn, so a client in motion gets those. */
enum { PAGES_PER_TURN = 16 };

/* Each keeps its order, and holds up no other. The last has textures, and waits that came while a tree was due. */
enum { LINE_QUESTIONS, LINE_EDITS, LINE_UPLOADS, LINE_DEFERRED, LINE_COUNT };

struct scheduler {
    scheduler_desc desc;
    services *server;
    const intent *who;
    connection *link;
    request_line lines[LINE_COUNT];
    uint64_t last_turn; /* counted in bulk messages */

    /* With other threads. */
    size_t edit_count, part_count, query_count;
    message_type last_query;
    bool is_finding_subject; /* of a rollback, which later edits must not overtake */
};

scheduler *scheduler_create(const scheduler_desc *desc) {
    scheduler *self = memory_alloc(1, sizeof *self);
    *self = (scheduler){*desc, desc->server, desc->asker->who, .link = desc->asker->link};
    return self;
}

void scheduler_destroy(scheduler *self) {
    for (size_t i = 0; self && i < LINE_COUNT; i++) buffer_free(&self->lines[i].requests);
    free(self);
}

static void answer(scheduler *self, uint64_t request, done_message done) {
    self->server->requests_refused += done.code == STATUS_DENIED || done.code == STATUS_LIMIT;
    connection_send(self->link, &(message){MESSAGE_DONE, request, .done = done});
}

static void refuse(scheduler *self, uint64_t request, status code, const char *reason) {
    answer(self, request, (done_message){code, .text = reason});
}

/* As DATA or as DONE's text, whichever the request's row says. */
static void reply(scheduler *self, message_type type, uint64_t request, buffer *content) {
    if (!message_rows[type].max_data_bytes)
        answer(self, request, (done_message){.text = buffer_text(content)});
    else if (connection_backlog_bytes(self->link, LANE_BULK) > CONNECTION_MAX_BACKLOG_BYTES)
        refuse(self, request, STATUS_LIMIT, "too much was asked for at once");
    else
        connection_send(self->link, &(message){MESSAGE_DATA, request, .data = buffer_bytes(content)});
}

/* Refuses the request otherwise. */
static bool is_allowed(scheduler *self, const message *asked) {
    const message_row *row = &message_rows[asked->type];
    role rights = self->who->rights;
    if (rights >= row->needs) return true;
    fault why;
    fault_write(&why, "%s needs an %s, and you are %s %s; an admin can change that with `role` or `invite`", row->deed,
                role_name(row->needs), rights == ROLE_VIEWER ? "a" : "an", role_name(rights));
    refuse(self, asked->request, STATUS_DENIED, why.text);
    return false;
}

static bool may_work(const scheduler *self) {
    return allowance_is_left(&self->desc.allowed->work, WORK_TERMS, self->server->now_ms);
}

/* Work counts only while it may keep someone else waiting. */
static bool work_counts(const scheduler *self) {
    return self->server->work_clock && self->server->keys.client_count > self->desc.allowed->clients.count;
}

static void charge_work(scheduler *self, double seconds) {
    allowance_spend(&self->desc.allowed->work, WORK_TERMS, self->server->now_ms, seconds * 1e6);
}

static intent intent_of(const scheduler *self, const message *asked) {
    intent made = *self->who;
    made.asked = *asked;
    return made;
}

static void hand_over(scheduler *self, const message *asked) {
    intent made = intent_of(self, asked);
    dispatcher_query(self->server->threads, &made, false);
    self->query_count++;
    self->last_query = asked->type;
}

static void say(scheduler *self, const message *asked) {
    account *own = self->desc.allowed;
    bool is_repeat = own->spoke_from == self->who->client.client_id && asked->request <= own->spoke_in;
    if (!is_repeat && !allowance_take(&own->chat, CHAT_TERMS, self->server->now_ms)) {
        refuse(self, asked->request, STATUS_LIMIT, "you are talking too fast; wait a second");
        return;
    }
    if (!is_repeat) {
        own->spoke_from = self->who->client.client_id;
        own->spoke_in = asked->request;
        people_say(&self->server->online, self->desc.asker, asked->chat.line);
    }
    answer(self, asked->request, (done_message){0});
}

/* What memory alone can answer is answered here. */
static void ask(scheduler *self, const message *asked) {
    buffer content = {0};
    fault why;
    if (asked->type == MESSAGE_SAY) {
        say(self, asked);
    } else if (asked->type == MESSAGE_SYNC) {
        if (watcher_sync(self->desc.pages, asked->request, &why) != STATUS_OK)
            refuse(self, asked->request, STATUS_LIMIT, why.text);
    } else if (asked->type == MESSAGE_WHO) {
        people_write_all(&self->server->online, self->desc.asker, &content);
        reply(self, asked->type, asked->request, &content);
    } else if (asked->type == MESSAGE_STATUS) {
        self->server->write_status(self->server->context, &content);
        reply(self, asked->type, asked->request, &content);
    } else {
        hand_over(self, asked);
    }
    buffer_free(&content);
}

/* Answers keep their order, since questions of one type go to one thread. Only fetches are cheap enough to be many. */
static bool may_ask(const scheduler *self, message_type type) {
    size_t most = type == MESSAGE_FETCH && self->last_query == type ? FETCH_MAX_PARTS_IN_FLIGHT : 1;
    return self->query_count < most && dispatcher_has_room(self->server->threads, type);
}

static bool try_question(scheduler *self, const message *asked) {
    if (!may_ask(self, asked->type) ||
        !allowance_take(&self->desc.allowed->questions, QUESTION_TERMS, self->server->now_ms))
        return false;
    bool counts = work_counts(self),
         yields = asked->type == MESSAGE_FETCH ? asked->fetch.yields_to_ground
                                               : asked->type == MESSAGE_SYNC && tree_feed_is_behind(self->desc.objects);
    double since_s = counts ? self->server->work_clock() : 0;
    if (!yields)
        ask(self, asked);
    else if (request_line_bytes(&self->lines[LINE_DEFERRED]) < CONNECTION_MAX_DEFERRED_BYTES)
        request_line_push(&self->lines[LINE_DEFERRED], asked);
    else
        refuse(self, asked->request, STATUS_LIMIT, "too many requests are waiting their turn");
    if (counts) charge_work(self, self->server->work_clock() - since_s);
    return true;
}

static bool try_edit(scheduler *self, const message *asked) {
    account *own = self->desc.allowed;
    uint64_t now_ms = self->server->now_ms;
    if (self->edit_count == CONNECTION_MAX_SUBMITTED_EDITS || self->is_finding_subject ||
        !allowance_is_left(&own->brushed, BRUSH_TERMS, now_ms) || !allowance_take(&own->edits, EDIT_TERMS, now_ms))
        return false;
    if (asked->type == MESSAGE_BRUSH)
        allowance_spend(&own->brushed, BRUSH_TERMS, now_ms, (double)rect_count(brush_dab_samples(&asked->brush.dab)));
    intent made = intent_of(self, asked);
    self->edit_count++;
    self->is_finding_subject = asked->type == MESSAGE_ROLLBACK;
    if (self->is_finding_subject)
        dispatcher_query(self->server->threads, &made, false);
    else
        dispatcher_submit(self->server->threads, &made);
    return true;
}

/* False if it must wait. Rights are checked in its turn, since they may have changed meanwhile. */
static bool try_request(void *context, const message *asked) {
    scheduler *self = context;
    if (!is_allowed(self, asked)) return true;
    if (message_rows[asked->type].sort == SORT_QUESTION) return may_work(self) && try_question(self, asked);
    if (!dispatcher_has_room(self->server->threads, asked->type)) return false;
    if (asked->type != MESSAGE_UPLOAD) return try_edit(self, asked);
    intent made = intent_of(self, asked);
    dispatcher_submit(self->server->threads, &made);
    self->part_count++;
    return true;
}

status scheduler_take(scheduler *self, const message *asked, fault *why) {
    bool is_question = message_rows[asked->type].sort == SORT_QUESTION, is_upload = asked->type == MESSAGE_UPLOAD;
    request_line *line = &self->lines[is_question ? LINE_QUESTIONS : is_upload ? LINE_UPLOADS : LINE_EDITS];
    if (!is_allowed(self, asked)) return STATUS_OK;
    if (is_upload && !asked->request) return FAIL(why, STATUS_MALFORMED, "requests count from 1");
    /* A client that gives one upload up may start the next before the first has drained. */
    if (is_upload && line->count + self->part_count >= 4 * UPLOAD_MAX_PARTS_IN_FLIGHT)
        return FAIL(why, STATUS_LIMIT, "it uploads without waiting for answers");
    size_t most_bytes = is_question ? CONNECTION_MAX_WAITING_QUESTION_BYTES : CONNECTION_MAX_WAITING_EDIT_BYTES;
    if (line->count >= CONNECTION_MAX_WAITING_REQUESTS || request_line_bytes(line) > most_bytes)
        refuse(self, asked->request, STATUS_LIMIT,
               "too many of your requests are waiting their turn; slow down, and send this one again");
    else if (line->count || !try_request(self, asked))
        request_line_push(line, asked);
    return STATUS_OK;
}

static bool take_bulk_turn(scheduler *self) {
    uint64_t sent = connection_bulk_count(self->link);
    if (!connection_has_room(self->link) ||
        (watcher_owed_count(self->desc.pages) && sent < self->last_turn + PAGES_PER_TURN))
        return false;
    self->last_turn = sent + 1;
    return true;
}

/* One at a time, since the room that an answer takes shows only once it has come. */
static bool try_deferred(void *context, const message *asked) {
    scheduler *self = context;
    if (self->query_count || !may_ask(self, asked->type) || !take_bulk_turn(self)) return false;
    ask(self, asked);
    return true;
}

bool scheduler_serve(scheduler *self) {
    tree_feed *objects = self->desc.objects;
    while (tree_feed_prepare(objects) && take_bulk_turn(self)) tree_feed_send_piece(objects);
    if (!tree_feed_is_behind(objects)) request_line_serve(&self->lines[LINE_DEFERRED], try_deferred, self);
    bool must_wait = tree_feed_is_behind(objects);
    for (size_t i = 0; i < LINE_COUNT; i++) {
        if (i != LINE_DEFERRED) request_line_serve(&self->lines[i], try_request, self);
        must_wait |= self->lines[i].count > 0;
    }
    /* Putting pages in order is cheap, unless they are many. */
    bool counts = watcher_count(self->desc.pages) > FEW_WATCHES && work_counts(self);
    if (counts && !may_work(self)) return true;
    double since_s = counts ? self->server->work_clock() : 0;
    must_wait |= watcher_serve(self->desc.pages);
    if (counts) charge_work(self, self->server->work_clock() - since_s);
    return must_wait;
}

void scheduler_take_outcome(scheduler *self, outcome *done) {
    --*(done->type == MESSAGE_UPLOAD ? &self->part_count : &self->edit_count);
    if (done->committed.file) watcher_note_edit(self->desc.pages, done->edit, done->request);
    if (done->result != STATUS_OK)
        refuse(self, done->request, done->result, buffer_text(&done->text));
    else if (done->type == MESSAGE_EXPORT)
        reply(self, done->type, done->request, &done->data);
    else
        answer(self, done->request, (done_message){STATUS_OK, done->edit, done->object_id, buffer_text(&done->text)});
}

void scheduler_take_answer(scheduler *self, answered_query *answered) {
    query *done = &answered->work;
    const message *asked = &done->from.asked;
    bool is_rollback = asked->type == MESSAGE_ROLLBACK;
    if (work_counts(self)) charge_work(self, answered->work_s);
    self->is_finding_subject &= !is_rollback;
    self->query_count -= !is_rollback;
    self->edit_count -= is_rollback && done->result != STATUS_OK;
    if (done->result != STATUS_OK)
        refuse(self, asked->request, done->result, done->why.text);
    else if (is_rollback)
        dispatcher_submit(self->server->threads, &done->from);
    else
        reply(self, asked->type, asked->request, &done->reply);
}

scheduler_load scheduler_get_load(const scheduler *self) {
    const request_line *lines = self->lines;
    scheduler_load load = {lines[LINE_QUESTIONS].count + lines[LINE_EDITS].count,
                           .upload_count = lines[LINE_UPLOADS].count + self->part_count};
    for (size_t i = 0; i < LINE_COUNT; i++) load.memory_bytes += lines[i].requests.capacity;
    return load;
}
