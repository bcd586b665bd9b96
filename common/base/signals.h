/* For programs that end tidily on Ctrl-C. */
#pragma once

#include <stdbool.h>

/* From now on, SIGINT, SIGTERM and SIGHUP only set a flag; a closed pipe or a file-size limit only fails the write. */
void signals_catch_stop(void);

/* Any thread. */
bool signals_stop_requested(void);
