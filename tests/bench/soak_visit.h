/* One client's stay on the soak's server, as a process of its own, so that it can vanish as a real one does. */
#pragma once

#include "net/udp_transport.h"

/* The world that a visit expects. */
extern const char SOAK_MISSION[];

typedef enum visit_ending {
    ENDS_CLEANLY,
    ENDS_UNANNOUNCED, /* with pages, an edit and an upload under way */
    ENDS_IN_HANDSHAKE,
    ENDING_COUNT
} visit_ending;

visit_ending soak_visit_ending(uint32_t number);

/* What a visit does follows from its number. The process must end afterwards. */
status soak_visit(const udp_address *server, uint32_t number, fault *why);
