#include "driver.h"

#include "base/clock.h"
#include "base/options.h"
#include "fuzz_targets.h"

#include <stdio.h>
#include <string.h>

#define DECLARATION(name) extern const fuzz_target name##_fuzz;
FUZZ_TARGETS(DECLARATION)

#define ROW(name) {#name, &name##_fuzz},
static const struct {
    const char *name;
    const fuzz_target *target;
} targets[] = {FUZZ_TARGETS(ROW)};

fuzz_target driver_open(const char *name) {
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, name) != 0) continue;
        fuzz_target found = *targets[i].target;
        if (!found.max_input_bytes) found.max_input_bytes = 4 * KIB;
        if (!found.max_allocation_bytes) found.max_allocation_bytes = 16 * MIB;
        if (found.max_cpu_seconds == 0) found.max_cpu_seconds = 2;
        fuzz_scratch_folder();
        return found;
    }
    fprintf(stderr, "there is no target \"%s\"; there are:", name);
    for (size_t i = 0; i < COUNT_OF(targets); i++) fprintf(stderr, " %s", targets[i].name);
    fprintf(stderr, "\n");
    exit(EXIT_USAGE);
}

bool driver_run(const fuzz_target *target, bytes input) {
    uint8_t *copy = memory_alloc(input.size, 1);
    if (input.size) memcpy(copy, input.data, input.size);
    double start_s = clock_cpu_seconds();
    bool is_accepted = target->run((bytes){input.size ? copy : copy + 1, input.size});
    REQUIRE(clock_cpu_seconds() - start_s <= target->max_cpu_seconds);
    free(copy);
    return is_accepted;
}

void driver_free_seeds(fuzz_seeds *seeds) {
    for (size_t i = 0; i < seeds->count; i++) buffer_free(&seeds->items[i].input);
    free(seeds->items);
}
