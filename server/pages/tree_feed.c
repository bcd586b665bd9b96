#include "pages/tree_feed.h"

#include "base/numbers.h"
#include "base/shared.h"

enum { PIECE_BYTES = 32 * KIB };

static void owe_tree(tree_feed *self) {
    self->is_owed_tree = true;
    self->owed_edit = tree_cache_last_edit(self->cache);
}

tree_feed tree_feed_start(tree_cache *cache, connection *client) {
    tree_feed self = {cache, .client = client};
    owe_tree(&self);
    return self;
}

static void start_sending(tree_feed *self, packed_tree *tree) {
    shared_release(self->sending);
    self->sending = shared_retain(tree);
    self->sent_bytes = 0;
}

void tree_feed_free(tree_feed *self) {
    start_sending(self, NULL);
}

void tree_feed_tell(tree_feed *self, bytes object_changes) {
    if (self->is_owed_tree || !object_changes.size) return;
    if (object_changes.size > CHANGE_MAX_BYTES ||
        connection_backlog_bytes(self->client, LANE_CONTROL) > NEWS_MAX_BACKLOG_BYTES)
        owe_tree(self);
    else
        connection_send(self->client, &(message){MESSAGE_CHANGE, .change = {self->trees_sent, object_changes}});
}

/* From here on, the client hears of changes against this tree. */
static void follow(tree_feed *self, const tree_offer *offer) {
    self->trees_sent++;
    self->is_owed_tree = false;
    tree_feed_tell(self, buffer_bytes(&offer->changes));
}

bool tree_feed_welcome(tree_feed *self, welcome_message welcome) {
    const tree_offer *offer = tree_cache_find(self->cache, self->owed_edit);
    if (!offer) return false;
    const spawn *start = &offer->start;
    self->may_ask = offer->tree->outline.size;
    welcome.spawn = (pose){start->x, start->y, start->z, start->heading, start->pitch};
    welcome.tree_hash = offer->tree->hash;
    welcome.is_whole = !self->may_ask;
    welcome.tree = buffer_bytes(self->may_ask ? &offer->tree->outline : &offer->tree->whole);
    connection_send(self->client, &(message){MESSAGE_WELCOME, .welcome = welcome});
    follow(self, offer);
    return true;
}

bool tree_feed_ask(tree_feed *self) {
    if (!self->may_ask) return false;
    self->may_ask = false;
    owe_tree(self);
    return true;
}

bool tree_feed_is_behind(const tree_feed *self) {
    return self->is_owed_tree || self->sending;
}

/* A new tree takes the place of one that is half sent. */
bool tree_feed_prepare(tree_feed *self) {
    if (self->sending && !self->sending->whole.size) {
        start_sending(self, NULL);
        owe_tree(self);
    }
    if (self->is_owed_tree && connection_backlog_bytes(self->client, LANE_CONTROL) > DELTA_MAX_BACKLOG_BYTES) {
        owe_tree(self); /* by the time that it can take one, an older one would be of no use */
        return false;
    }
    const tree_offer *offer = self->is_owed_tree ? tree_cache_find(self->cache, self->owed_edit) : NULL;
    if (offer) start_sending(self, offer->tree);
    if (offer) follow(self, offer);
    return self->sending;
}

void tree_feed_send_piece(tree_feed *self) {
    const buffer *whole = &self->sending->whole;
    size_t left = whole->size - self->sent_bytes, size = MIN(left, (size_t)PIECE_BYTES);
    connection_send(self->client,
                    &(message){MESSAGE_MISSION,
                               .mission = {self->trees_sent, left - size, {whole->data + self->sent_bytes, size}}});
    self->sent_bytes += size;
    if (size == left) start_sending(self, NULL);
}
