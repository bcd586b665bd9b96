#include "authority/intent.h"

#include "base/memory.h"

outcome *outcome_list_add(outcome_list *self, const intent *answered, status result, const char *text) {
    outcome *added = memory_alloc(1, sizeof *added);
    *added = (outcome){NULL, answered->asker, answered->asked.request, answered->asked.type, .result = result};
    buffer_print(&added->text, "%s", text ? text : "");
    outcome_list_join(self, &(outcome_list){added, added});
    return added;
}

void outcome_list_join(outcome_list *self, outcome_list *other) {
    if (!other->first) return;
    *(self->last ? &self->last->next : &self->first) = other->first;
    self->last = other->last;
    *other = (outcome_list){0};
}

void outcome_list_free(outcome_list *self) {
    for (outcome *each; (each = self->first); free(each)) {
        self->first = each->next;
        buffer_free(&each->text);
        buffer_free(&each->data);
        snapshot_release(&each->committed);
        world_news_free(&each->news);
    }
    self->last = NULL;
}

void intent_copy(const intent *from, intent *to, buffer *storage) {
    *to = *from;
    message_encode(&from->asked, storage);
    message_decode(buffer_bytes(storage), &to->asked);
}
