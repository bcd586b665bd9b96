/* The textures that the objects name: fetched one after another, and kept for as long as some object names them. */
#pragma once

#include "base/bounds.h"
#include "base/buffer.h"
#include "base/list.h"
#include "base/map.h"

#include <terrane.h>

/* Starts as {0}. */
typedef struct texture_shelf {
    map by_key;
    list awaited;
    size_t bytes; /* those on their way count in full */
    uint64_t arrivals;
} texture_shelf;

void texture_shelf_free(texture_shelf *self);

/* Call after the objects have changed. */
void texture_shelf_follow(terrane_client *client);

/* Takes in what has come, and with `may_ask` asks for more. Those that are still missing are `awaited`. */
void texture_shelf_advance(terrane_client *client, bool may_ask);
