/* Who is here, with a line to chat; and for an admin, invitations, roles, kicks and bans. */
#pragma once

#include "editor/workbench.h"

/* Starts as {0}. */
typedef struct people_panel {
    terrane_request request;
    double asked_s;
    ARRAY_OF(terrane_person) everyone;
    terrane_request invitations_request;
    double invitations_asked_s;
    bool knows_invitations;
    ARRAY_OF(terrane_open_invitation) invitations;
    char saying[sizeof(((terrane_chat *)0)->text)];
    bool keeps_typing;
    workbench *bench;
} people_panel;

void people_panel_free(people_panel *self);
void people_panel_show(people_panel *self, workbench *bench);
