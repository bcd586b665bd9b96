/* What the benchmarks share. Each runs in an empty folder of its own, and prints its figure beside a baseline. */
#pragma once

#include "base/options.h"
#include "startup/world_file.h"

typedef struct bench_context {
    const char *data_folder; /* absolute; NULL where the real files are not at hand */
    int import_side;
    const char *config_home;     /* the user's own XDG_CONFIG_HOME; NULL if unset */
    const char *baseline_folder; /* absolute, with the programs of an earlier release; NULL if none was given */
} bench_context;

typedef status benchmark(const bench_context *context, fault *why);

/* Opens the body of the benchmark that `terrane-bench NAME` runs, which has `context` and `why`. */
#define BENCHMARK(name)                                                                                                \
    static status bench_##name(const bench_context *context, fault *why);                                              \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        bench_register(#name, bench_##name);                                                                           \
    }                                                                                                                  \
    static status bench_##name(const bench_context *context, fault *why)
void bench_register(const char *name, benchmark *run);

/* Adds options of a benchmark's own to the command line. To reject a value, it fails with STATUS_INVALID. */
#define BENCHMARK_OPTIONS(...)                                                                                         \
    __attribute__((constructor)) static void register_options(void) {                                                  \
        const option added[] = {__VA_ARGS__};                                                                          \
        bench_register_options(added, sizeof added / sizeof *added);                                                   \
    }
void bench_register_options(const option *added, size_t count);

/* From here on, keys are the user's own instead of new ones in the benchmark's folder. */
void bench_use_own_keys(const bench_context *context);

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
