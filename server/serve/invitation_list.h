/* The answer to INVITATIONS. Not for other rooms. */
#pragma once

#include "serve/server_state.h"

void invitation_list_answer(connection *asker, const message *asked);
