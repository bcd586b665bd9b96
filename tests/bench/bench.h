/* What the benchmarks share. Each runs in an empty folder of its own, and prints its figure beside a baseline. */
#pragma once

#include "startup/world_file.h"

typedef struct bench_context {
    const char *data_folder; /* absolute; NULL where the real files are not at hand */
    int import_side;
} bench_context;

status bench_open(const bench_context *context, fault *why);
status bench_codec(const bench_context *context, fault *why);
status bench_stamp(const bench_context *context, fault *why);
status bench_crowd(const bench_context *context, fault *why);
status bench_import(const bench_context *context, fault *why);

/* Sorts `values`. */
double bench_median(double *values, size_t count);

/* Writes the objects into NAME.mis. */
status bench_write_mission(const char *name, const char *objects, fault *why);

/* That, and NAME.world afresh. Close it also after a failure. */
status bench_make_world(const char *name, const char *objects, world_file *out, fault *why);

/* A whole page, with its plan. */
void bench_compose(world *source, composer *tool, page_key key, height_page *out);

/* A square of heights from 0 to 200 m. The caller frees it. */
float *bench_make_hills(int side);
