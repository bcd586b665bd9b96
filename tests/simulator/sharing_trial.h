/* Endless downloads on one link, and how much of it each gets. */
#pragma once

#include "simulator/downloads.h"

typedef enum flow_kind { FLOW_NONE, FLOW_TERRANE, FLOW_CUBIC, FLOW_RENO } flow_kind;

typedef struct sharing_trial {
    link_conditions link;
    flow_kind first, second; /* at most one is TCP; without a second, the first is measured alone */
    uint64_t head_start_ms, shared_ms;
    uint64_t seed;
} sharing_trial;

/* Goodput in percent of the link, from the moment that the second asks to connect. */
typedef struct link_shares {
    double first, second;
} link_shares;

link_shares sharing_trial_run(const sharing_trial *trial, bytes page);
