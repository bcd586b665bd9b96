/* Keeps the caller's object tree like the server's, and tells the feeds what has changed in it. */
#pragma once

#include "net/message.h"

#include <terrane.h>

/* MISSION and CHANGE. False if they are malformed, and the tree may then hold some of the changes. Adds to `work`
 * about how many objects and fields it has gone through. */
bool object_mirror_take(terrane_client *client, const message *received, size_t *work);

/* Brings up to date all that is read from the tree. Call it before the caller gets to see a changed one. */
void object_mirror_settle(terrane_client *client);

/* Hands the changed tree to the network thread, so that a new connection need not send it again. */
void object_mirror_offer(terrane_client *client);
