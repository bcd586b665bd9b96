/* What a fuzz target is made of. NAME_fuzz.c defines `const fuzz_target NAME_fuzz`, and the build finds it. Clang's
 * libFuzzer drives it in the fuzz preset; in every other, a test replays its seeds and the files in kept/NAME. */
#pragma once

#include "base/bounds.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "base/wire.h"

/* What must become of a seed that is cut short, anywhere. The whole seed must be accepted. */
typedef enum fuzz_cuts {
    CUTS_ARE_REFUSED, /* its format tells where it ends */
    CUTS_ARE_SURVIVED
} fuzz_cuts;

typedef struct fuzz_seed {
    buffer input;
    fuzz_cuts cuts;
} fuzz_seed;

typedef struct fuzz_seeds {
    fuzz_seed *items;
    size_t count, capacity;
} fuzz_seeds;

typedef struct fuzz_target {
    /* True if the product took the whole input as valid. Keeps nothing that changes how the next input fares. */
    bool (*run)(bytes input);

    void (*make_seeds)(fuzz_seeds *out);
    void (*list_words)(buffer *out); /* optional: the dictionary, through fuzz_add_word */

    size_t max_input_bytes;      /* that the fuzzer makes; 4 KiB by default */
    size_t max_allocation_bytes; /* a larger one is a finding; 16 MiB by default */
    double max_cpu_seconds;      /* so is a slower input; 2 by default */
} fuzz_target;

/* Ends the program, which makes the input a finding. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Takes what `input` holds, and leaves it empty. */
void fuzz_add_seed(fuzz_seeds *self, buffer *input, fuzz_cuts cuts);

void fuzz_add_word(buffer *out, bytes word);
void fuzz_add_words(buffer *out, const char *const *words); /* NULL-terminated */

/* Takes one byte off the front, as a number below `count`. 0 if there is none. */
unsigned fuzz_choose(bytes *input, unsigned count);

/* Takes a byte with a length off the front, and as many of that many bytes as there are. */
bytes fuzz_take_blob(bytes *input);

/* A folder of this process's own, which is also its home. */
const char *fuzz_scratch_folder(void);

/* Puts `content` there, and returns the path, which lasts until the next call. */
const char *fuzz_write_file(const char *name, bytes content);

void fuzz_empty_folder(const char *folder);
