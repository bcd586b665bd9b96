/* terrane-bench */
#include "bench.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/path.h"
#include "base/text.h"

#include <assert.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define PROGRAM "terrane-bench"

enum { MAX_BENCHMARKS = 64, MAX_OPTIONS = 32 };

static const char *names[MAX_BENCHMARKS + 1];
static benchmark *benchmarks[MAX_BENCHMARKS];
static size_t benchmark_count;

void bench_register(const char *name, benchmark *run) {
    assert(benchmark_count < MAX_BENCHMARKS);
    names[benchmark_count] = name;
    benchmarks[benchmark_count++] = run;
}

static option options[MAX_OPTIONS];
static size_t option_count;

void bench_register_options(const option *added, size_t count) {
    assert(option_count + count <= MAX_OPTIONS);
    for (size_t i = 0; i < count; i++) options[option_count++] = added[i];
}

void bench_use_own_keys(const bench_context *context) {
    if (context->config_home)
        setenv("XDG_CONFIG_HOME", context->config_home, 1);
    else
        unsetenv("XDG_CONFIG_HOME");
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static status run_in_empty_folder(int index, const bench_context *context, fault *why) {
    const char *temporary = getenv("TMPDIR");
    char *folder = path_join(temporary ? temporary : "/tmp", "terrane-bench-XXXXXX");
    status result = mkdtemp(folder) && chdir(folder) == 0 ? STATUS_OK : FAIL(why, STATUS_IO, "cannot make %s", folder);
    if (result == STATUS_OK) {
        setenv("XDG_CONFIG_HOME", folder, 1);
        setenv("XDG_CACHE_HOME", folder, 1);
        printf("%s\n", names[index]);
        result = benchmarks[index](context, why);
        fflush(stdout);
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    free(folder);
    return result;
}

static int run_chosen(const word_list *chosen, const char *data, const char *baseline, const char *side_text) {
    double side;
    if (!text_to_number(side_text, &side) || side < 1024 || side > 65536 || fmod(side, 1024) != 0) {
        return options_reject(PROGRAM, "--side is \"%s\"; expected a multiple of 1024 up to 65536", side_text);
    }
    for (size_t i = 0; i < chosen->count; i++) {
        if (text_find_choice(names, chosen->items[i]) >= 0) continue;
        return options_reject(PROGRAM, "no benchmark is named %s", chosen->items[i]);
    }
    char *data_folder = file_exists(data) ? path_absolute(data) : NULL;
    char *baseline_folder = baseline ? path_absolute(baseline) : NULL;
    const char *given_home = getenv("XDG_CONFIG_HOME");
    char *config_home = given_home ? memory_copy_text(given_home) : NULL;
    status result = STATUS_OK;
    fault why;
    for (size_t i = 0; i < (chosen->count ? chosen->count : benchmark_count) && result == STATUS_OK; i++) {
        int index = chosen->count ? text_find_choice(names, chosen->items[i]) : (int)i;
        result =
            run_in_empty_folder(index, &(bench_context){data_folder, (int)side, config_home, baseline_folder}, &why);
    }
    free(data_folder);
    free(baseline_folder);
    free(config_home);
    if (result == STATUS_INVALID) return options_reject(PROGRAM, "%s", why.text);
    return result == STATUS_OK ? EXIT_DONE : options_fail(PROGRAM, &why);
}

int main(int argc, char **argv) {
    log_set_level(LOG_ERROR);
    const char *data = getenv("TERRANE_TEST_DATA"), *side = "32768", *baseline = NULL;
    const option common[] = {
        {"--data", "FOLDER", "real elevation files (default: $TERRANE_TEST_DATA)", .value = &data},
        {"--baseline", "FOLDER", "the programs of an earlier release, to measure beside these", .value = &baseline},
        {"--side", "N", "the largest raster of `import` (default 32768, which takes minutes)", .value = &side}};
    bench_register_options(common, COUNT_OF(common));
    buffer summary = {0};
    buffer_print(&summary,
                 "Measures Terrane beside a baseline in the same run. With no NAME, all benchmarks run.\nNAME is ");
    text_append_choices(&summary, names);
    options_desc desc = {PROGRAM, "[NAME]... [OPTION]...", buffer_text(&summary), options, option_count};
    word_list chosen = {0};
    int exit_code;
    if (options_parse(&desc, argc, argv, &chosen, &exit_code))
        exit_code = run_chosen(&chosen, data ? data : "../shared/data", baseline, side);
    free(chosen.items);
    buffer_free(&summary);
    return exit_code;
}
