/* What libFuzzer's driver and the replay share. */
#pragma once

#include "fuzz.h"

/* The target of that name, with its defaults filled in. Ends the program, listing the names, if there is none. */
fuzz_target driver_open(const char *name);

/* Runs a copy of exactly the input's size, so that a sanitizer sees a read past its end, within the target's time. */
bool driver_run(const fuzz_target *target, bytes input);

void driver_free_seeds(fuzz_seeds *seeds);
