/* Whole pages, from the plan to the quantized heights, under one turned, scaled and blended stamp. */
#include "bench.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/workers.h"
#include "opencv_baseline.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    SOURCE_SIDE = 2049,
    PAGES_ACROSS = 8,
    PAGES = PAGES_ACROSS * PAGES_ACROSS,
    TARGET_SIDE = PAGES_ACROSS * PAGE_SIDE,
    ROUNDS = 31
};
#define DEGREES 30.0
#define OPACITY 0.8

typedef struct page_task {
    job base;
    page_plan plan;
    height_page page;
} page_task;

static page_key key_of(int index) {
    return (page_key){PAGE_HEIGHT, 0, index % PAGES_ACROSS - PAGES_ACROSS / 2, index / PAGES_ACROSS - PAGES_ACROSS / 2};
}

static double time_pages(world *source, const kernels *loops, page_task *tasks) {
    composer *tool = composer_create(loops);
    double started = clock_seconds();
    for (int i = 0; i < PAGES; i++) bench_compose(source, tool, key_of(i), &tasks[i].page);
    double seconds = clock_seconds() - started;
    composer_destroy(tool);
    return seconds;
}

static void run_task(job *work, void *tool) {
    composer_run(tool, &((page_task *)work)->plan, WHOLE_PAGE, &((page_task *)work)->page);
}

static void *create_composer(void) {
    return composer_create(kernels_fastest());
}

static void destroy_composer(void *tool) {
    composer_destroy(tool);
}

static double time_threads(world *source, int thread_count, page_task *tasks) {
    enum { REPEATS = 8 };
    workers *pool = workers_create(&(workers_desc){thread_count, NULL, run_task, create_composer, destroy_composer});
    double started = clock_seconds();
    for (int i = 0; i < PAGES * (REPEATS + 1); i++) {
        page_task *task = i < PAGES ? &tasks[i] : (page_task *)workers_await(pool);
        if (i >= PAGES) page_plan_free(&task->plan);
        if (i >= PAGES * REPEATS) continue;
        task->plan = snapshot_plan(&source->now, key_of(i % PAGES));
        workers_submit(pool, &task->base);
    }
    double seconds = (clock_seconds() - started) / REPEATS;
    workers_destroy(pool);
    return seconds;
}

/* The faster of one call and of page-sized calls. `*difference` tells whether both did the same work. */
static double time_opencv(const float *samples, double scale, const page_task *tasks, double *difference) {
    double best = NAN;
#ifdef HAVE_OPENCV
    double c = cos(DEGREES * RADIANS_PER_DEGREE) / scale, s = sin(DEGREES * RADIANS_PER_DEGREE) / scale;
    double middle = (SOURCE_SIDE - 1) / 2.0, half = TARGET_SIDE / 2.0;
    const double to_source[6] = {c, s, middle - half * (c + s), s, -c, middle - half * (s - c)};
    static float target[TARGET_SIDE * TARGET_SIDE];
    for (int tile = PAGE_SIDE; tile <= TARGET_SIDE; tile *= PAGES_ACROSS) {
        memset(target, 0, sizeof target);
        double started = clock_seconds();
        opencv_warp_and_add(samples, SOURCE_SIDE, to_source, OPACITY, tile, target, TARGET_SIDE);
        best = fmin(best, clock_seconds() - started);
    }
    for (int i = 0; i < TARGET_SIDE * TARGET_SIDE; i += 97) {
        int x = i % TARGET_SIDE, y = i / TARGET_SIDE;
        const height_page *page = &tasks[y / PAGE_SIDE * PAGES_ACROSS + x / PAGE_SIDE].page;
        *difference = fmax(*difference, fabs(page->mm[y % PAGE_SIDE * PAGE_SIDE + x % PAGE_SIDE] / 1000.0 - target[i]));
    }
#else
    (void)samples, (void)scale, (void)tasks;
    *difference = NAN;
#endif
    return best;
}

static void compare(world *source, const float *samples, double scale, page_task *tasks) {
    enum { FASTEST, PORTABLE, OPENCV, ONE_THREAD, TWO_THREADS, WAYS };
    double seconds[WAYS][ROUNDS], rate[WAYS], difference = 0;
    for (int round = 0; round < ROUNDS; round++) {
        seconds[ONE_THREAD][round] = time_threads(source, 1, tasks);
        seconds[TWO_THREADS][round] = time_threads(source, 2, tasks);
        seconds[PORTABLE][round] = time_pages(source, kernels_supported(0), tasks);
        seconds[FASTEST][round] = time_pages(source, kernels_fastest(), tasks);
        seconds[OPENCV][round] = samples ? time_opencv(samples, scale, tasks, &difference) : NAN;
    }
    for (int way = 0; way < WAYS; way++) rate[way] = PAGES * PAGE_SAMPLES / bench_median(seconds[way], ROUNDS) / 1e6;
    printf("%s %.0f, portable %.0f million samples a second; two threads give %.2f times one\n",
           kernels_fastest()->name, rate[FASTEST], rate[PORTABLE], rate[TWO_THREADS] / rate[ONE_THREAD]);
    if (samples && isnan(rate[OPENCV]))
        printf("    no baseline: install libopencv-imgproc-dev, and build again\n");
    else if (samples)
        printf("    OpenCV %.0f; ratio %.2f; the results differ by up to %.2f m\n", rate[OPENCV],
               rate[FASTEST] / rate[OPENCV], difference);
}

static status measure(const char *name, const char *fields, const float *samples, double scale, fault *why) {
    buffer objects = {0};
    double size = (SOURCE_SIDE - 1) * scale;
    buffer_print(&objects, "new TerrainStamp() { %s size = %g %g; angle = %g; opacity = %g; };", fields, size, size,
                 DEGREES, OPACITY);
    world_file made = {0};
    status result = bench_make_world(name, buffer_text(&objects), &made, why);
    buffer_free(&objects);
    if (result == STATUS_OK) {
        page_task *tasks = memory_alloc(PAGES, sizeof *tasks);
        printf("  %s, scaled by %g: ", name, scale);
        compare(made.content, samples, scale, tasks);
        free(tasks);
    }
    world_file_close(&made);
    return result;
}

BENCHMARK(stamp) {
    (void)context;
    float *samples = bench_make_hills(SOURCE_SIDE);
    status result = file_write(
        "hills.r32", (bytes){(const uint8_t *)samples, sizeof(float) * SOURCE_SIDE * SOURCE_SIDE}, FILE_REPLACE, why);
    if (result == STATUS_OK) result = measure("magnified", "file = \"hills.r32\";", samples, 1.37, why);
    if (result == STATUS_OK) result = measure("shrunk", "file = \"hills.r32\";", samples, 0.83, why);
    if (result == STATUS_OK) result = measure("ridged", "generator = ridged;", NULL, 1, why);
    free(samples);
    return result;
}
