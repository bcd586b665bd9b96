/* A file that takes its rows one at a time, so that whoever writes it can wait, or do other things, in between. */
#pragma once

#include "base/status.h"

/* The first member of each format's own struct. */
typedef struct row_writer row_writer;
struct row_writer {
    /* From the top. The last row completes the file. After a failure it can only be closed. */
    status (*put_row)(row_writer *self, const void *row, fault *why);
    void (*release)(row_writer *self);
};

/* Each function that opens one leaves it to be closed, also after a failure. */
static inline void row_writer_close(row_writer **self) {
    if (*self) (*self)->release(*self);
    *self = 0;
}
