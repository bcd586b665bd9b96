#include "bench.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "simulator/percentile.h"

double bench_median(double *values, size_t count) {
    return percentile(values, count, 50);
}

status bench_write_mission(const char *name, const char *objects, fault *why) {
    char *path = path_with_suffix(name, ".mis");
    status result = file_write(path, bytes_of_text(objects), FILE_REPLACE, why);
    free(path);
    return result;
}

status bench_make_world(const char *name, const char *objects, world_file *out, fault *why) {
    TRY(bench_write_mission(name, objects, why));
    char *source = path_with_suffix(name, ".mis"), *path = path_with_suffix(name, ".world");
    file_remove(path);
    status result = world_file_open(&(world_file_desc){.source = {(const char *const *)&source, 1}}, out, why);
    free(source);
    free(path);
    return result;
}

void bench_compose(world *source, composer *tool, page_key key, height_page *out) {
    page_plan plan = snapshot_plan(&source->now, key);
    composer_run(tool, &plan, WHOLE_PAGE, out);
    page_plan_free(&plan);
}

float *bench_make_hills(int side) {
    float *samples = memory_alloc((size_t)side * (size_t)side, sizeof *samples);
    generator hills = {GENERATOR_HILLS, 1, .feature_size_m = 512};
    double x[RUN_MAX], y[RUN_MAX];
    for (int first = 0; first < side * side; first += RUN_MAX) {
        generator_query query = {kernels_fastest(), 1, x, y, (size_t)MIN(RUN_MAX, side * side - first)};
        for (int i = 0; i < RUN_MAX; i++) {
            int column = (first + i) % side, row = (first + i) / side;
            x[i] = column, y[i] = row;
        }
        generator_sample(&hills, &query, samples + first);
        for (size_t i = 0; i < query.count; i++) samples[(size_t)first + i] *= 200;
    }
    return samples;
}
