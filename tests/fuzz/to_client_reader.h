/* Reads a client as a game would, and requires what terrane.h promises of all that it finds. */
#pragma once

#include "base/map.h"

#include <terrane.h>

typedef struct to_client_reader {
    terrane_client *client;
    terrane_feed *feed;
    terrane_probe *probe;
    map known; /* the pages and objects that the feed has told of */
} to_client_reader;

to_client_reader to_client_reader_open(terrane_client *client);
void to_client_reader_close(to_client_reader *self);

void to_client_reader_look(to_client_reader *self);
void to_client_reader_check_result(const terrane_result *result);
