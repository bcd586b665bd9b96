/* What the benchmarks share. Each runs in an empty folder of its own, and prints its figure beside a baseline. */
#pragma once

#include "startup/world_file.h"

typedef struct bench_context {
    const char *data_folder; /* absolute; NULL where the real files are not at hand */
} bench_context;

status bench_open(const bench_context *context, fault *why);
status bench_codec(const bench_context *context, fault *why);

/* Sorts `values`. */
double bench_median(double *values, size_t count);

/* Writes the objects into NAME.mis. */
status bench_write_mission(const char *name, const char *objects, fault *why);
