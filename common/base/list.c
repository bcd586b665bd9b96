#include "base/list.h"

void list_insert(list *self, list_node *before, list_node *node, void *item) {
    list_remove(node);
    *node =
        (list_node){.previous = before ? before->previous : self->last, .next = before, .owner = self, .item = item};
    *(node->previous ? &node->previous->next : &self->first) = node;
    *(before ? &before->previous : &self->last) = node;
    self->count++;
}

void list_append(list *self, list_node *node, void *item) {
    list_insert(self, NULL, node, item);
}

void list_remove(list_node *node) {
    list *self = node->owner;
    if (!self) return;
    *(node->previous ? &node->previous->next : &self->first) = node->next;
    *(node->next ? &node->next->previous : &self->last) = node->previous;
    self->count--;
    *node = (list_node){0};
}

void *list_first(const list *self) {
    return self->first ? self->first->item : NULL;
}

void *list_take(list *self) {
    void *item = list_first(self);
    if (self->first) list_remove(self->first);
    return item;
}
