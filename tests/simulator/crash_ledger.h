/* What the world of a crash trial must hold, worked out by arithmetic alone, and the edits that change it. */
#pragma once

#include "base/status.h"
#include "terrane.h"

enum { LEDGER_SITES = 24, LEDGER_MAX_OPEN = 8 };

/* Each site is raised by whole metres. Two fields of one object are set together, to a rising number. */
typedef struct ledger_state {
    int metres[LEDGER_SITES];
    int mark;
} ledger_state;

typedef struct ledger_edit {
    terrane_request request;
    int site, metres, mark;
} ledger_edit;

/* Starts as {0}. */
typedef struct crash_ledger {
    ledger_state confirmed;
    uint64_t last_edit; /* the highest number that was confirmed */
    int confirmed_count, last_mark;
    ledger_edit undoable; /* without metres for none */
    ledger_edit open[LEDGER_MAX_OPEN];
    int open_count;

    int relief, next_relief; /* the serial numbers of the uploads that were last confirmed, and last begun */
    terrane_upload *upload;
    int32_t rows_sent;
    terrane_request relief_request;
    int relief_count;
} crash_ledger;

extern const char crash_ledger_mission[];

/* None of these blocks. `chance` is a random number. */
void crash_ledger_send_edit(crash_ledger *self, terrane_client *editor, uint32_t chance);
void crash_ledger_upload(crash_ledger *self, terrane_client *uploader);
void crash_ledger_take_answers(crash_ledger *self, terrane_client *editor, terrane_client *uploader);

/* After a restart. The world must hold all that was confirmed, and each open edit wholly or not at all. Those that it
 * holds then count as confirmed. */
status crash_ledger_judge(crash_ledger *self, terrane_client *witness, int *open_edits_kept, fault *why);
