/* A doubly linked list whose nodes live inside their items. Lists and nodes start as {0}. */
#pragma once

#include <stddef.h>

typedef struct list_node {
    struct list_node *previous, *next;
    struct list *owner; /* NULL while in no list */
    void *item;
} list_node;

typedef struct list {
    list_node *first, *last;
    size_t count;
} list;

/* Puts `node` at the end, taking it out of any list that it is in. */
void list_append(list *self, list_node *node, void *item);

/* Likewise, but ahead of `before`, which is another node of the list, or NULL for the end. */
void list_insert(list *self, list_node *before, list_node *node, void *item);

/* Does nothing if the node is in no list. */
void list_remove(list_node *node);

/* The first item, or NULL. list_take also removes it. */
void *list_first(const list *self);
void *list_take(list *self);

/* The body may remove the current node, and no other. */
#define LIST_FOR_EACH(node, self)                                                                                      \
    for (list_node * node##_next, *(node) = (self)->first; (node) && (node##_next = (node)->next, 1);                  \
         (node) = node##_next)
