/* The slow work of bringing assets into a served world and out of it, on one thread of its own, in order: uploads,
 * baking, reloads, exports, and sweeping up what no edit came to claim. The roster saves names here too. */
#pragma once

#include "base/waker.h"
#include "mission/mission.h"
#include "net/message.h"
#include "store/store.h"

typedef struct importer importer;

typedef enum import_task { IMPORT_UPLOAD, IMPORT_BAKE, IMPORT_SWEEP, IMPORT_CALL } import_task;

typedef struct import_outcome {
    import_task task;
    uint64_t asker, request;
    status result;
    fault why;
    asset_hash finished; /* set by an upload's last block */
} import_outcome;

typedef struct importer_desc {
    store *file;
    bool threaded;
    waker *wake;
    void (*done)(void *context, const import_outcome *outcome); /* called from importer_tick */
    void *context;
} importer_desc;

importer *importer_create(const importer_desc *desc);

/* Finishes what is queued without reporting it, and sweeps. */
void importer_destroy(importer *self);

/* Each asker has one upload at a time, and bounds the parts that it has queued. The message is copied. */
void importer_upload(importer *self, uint64_t asker, const message *part);
void importer_bake(importer *self, uint64_t asker, uint32_t seed);

/* Skips what the asker has queued, and cancels its upload; that has an outcome with the request 0. */
void importer_abandon(importer *self, uint64_t asker);
bool importer_is_idle(const importer *self);

typedef struct import_call {
    void (*run)(void *context); /* on the importer's thread */
    /* From importer_tick; or from importer_destroy, and then only to free the context. */
    void (*finish)(void *context, bool is_abandoned);
    void *context;
} import_call;

void importer_call(importer *self, import_call call);

/* Removes the assets that nothing names any more; the unclaimed ones only while nobody counts on one. No edit may
 * name an asset until it is done. */
void importer_sweep(importer *self, bool also_unclaimed);

void importer_tick(importer *self);
