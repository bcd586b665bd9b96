/* `invitations`. Not for other rooms. */
#pragma once

#include "commands/command.h"

status command_invitations(call *self);
