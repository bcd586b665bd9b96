/* What --backup and --check cost on a large world, and how much longer its commits take meanwhile. */
#include "bench.h"
#include "sibling_program.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "store/asset_store.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK_BYTES = 16384, BATCH_BLOCKS = 256, WORLD_MEGABYTES = 1024, MOST_COMMITS = 100000, PAUSE_MS = 10 };

static status fill(store *file, fault *why) {
    static uint32_t noise[BLOCK_BYTES / 4];
    for (uint32_t i = 0; i < COUNT_OF(noise); i++) noise[i] = scramble(i);
    int64_t asset;
    TRY(asset_store_begin(file, &asset, why));
    for (uint64_t place = 0; place < WORLD_MEGABYTES * MIB / BLOCK_BYTES;) {
        stored_block batch[BATCH_BLOCKS];
        for (size_t i = 0; i < BATCH_BLOCKS; i++) batch[i] = (stored_block){place++, {(uint8_t *)noise, sizeof noise}};
        TRY(asset_store_put_blocks(file, asset, batch, BATCH_BLOCKS, why));
    }
    return store_consolidate(file, why);
}

/* Commits a small record again and again, as an editor would, for as long as the program runs. */
static status commit_during(const char *title, const char *const *words, store *file, fault *why) {
    static double commit_ms[MOST_COMMITS];
    double start = clock_seconds();
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execvp(words[0], (char *const *)words);
        _exit(127);
    }
    struct rusage usage = {0};
    size_t count = 0;
    int how = -1;
    while (child > 0 && wait4(child, &how, count + 1 < MOST_COMMITS ? WNOHANG : 0, &usage) == 0) {
        double before = clock_seconds();
        TRY(store_put_setting(file, "bench", (bytes){(const uint8_t *)&before, sizeof before}, why));
        commit_ms[count++] = (clock_seconds() - before) * 1000;
        clock_sleep_ms(PAUSE_MS);
    }
    if (how != 0 || !count) return FAIL(why, STATUS_IO, "%s failed", words[0]);
    double median = bench_median(commit_ms, count);
    printf("%-16s %5.1f s, %3ld MB of memory; commits meanwhile: median %5.1f ms, longest %6.1f ms\n", title,
           clock_seconds() - start, usage.ru_maxrss / 1024, median, commit_ms[count - 1]);
    return STATUS_OK;
}

static status compare(const char *server, store *file, fault *why) {
    TRY(fill(file, why));
    TRY(commit_during("nothing", (const char *const[]){"sleep", "3", NULL}, file, why));
    const char *const plain[] = {"dd", "if=large.world", "of=copy", "bs=1M", "conv=fsync", "status=none", NULL};
    TRY(commit_during("dd with fsync", plain, file, why));
    file_remove("copy");
    TRY(commit_during("--backup", (const char *const[]){server, "large.world", "--backup", "copy", NULL}, file, why));
    return commit_during("--check", (const char *const[]){server, "large.world", "--check", NULL}, file, why);
}

BENCHMARK(backup) {
    (void)context;
    char *server = sibling_program("terrane-server");
    world_file large = {0};
    printf("a world of %d MB\n", WORLD_MEGABYTES);
    status result = bench_make_world("large", "new Terrain();", &large, why);
    if (result == STATUS_OK) result = compare(server, large.file, why);
    world_file_close(&large);
    free(server);
    return result;
}
