/* Tells the history in steps: the edits of one stroke are one row, even where others' lie between them. */
#pragma once

#include "net/message.h"
#include "store/store.h"

status history_steps_write(store *file, const history_message *asked, buffer *rows, fault *why);
