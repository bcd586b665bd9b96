#include "base/bounds.h"
#include "history/journal.h"
#include "support/worlds.h"

#include <signal.h>
#include <sys/resource.h>

typedef struct outcomes {
    int confirmed, refused;
} outcomes;

static void count_outcome(void *context, const fault *refusal) {
    outcomes *counts = context;
    ++*(refusal ? &counts->refused : &counts->confirmed);
}

static void raise_at(journal *edits, world *target, uint64_t sequence, double x_m, double radius_m) {
    log_entry entry = {.origin.sequence = sequence, .effects = world_effects_of_dab(target, x_m, 0, radius_m, 7)};
    assert_ok(world_submit(target, edits, entry));
}

static void settle_all(journal *edits) {
    while (journal_pending_count(edits)) journal_tick(edits);
}

/* An edit is refused while a large checkpoint is under way, and the next takes its number. */
TEST(a_checkpoint_never_has_an_edit_that_was_refused) {
    enum { LARGE_EDITS = 10, APART_M = 4096 };
    world_file made = world_from_objects("a", "");
    outcomes counts = {0};
    journal *edits = journal_create(
        &(journal_desc){.target = made.content, .threaded = true, .settled = count_outcome, .context = &counts});
    for (uint64_t i = 1; i <= LARGE_EDITS; i++) raise_at(edits, made.content, i, (double)i * APART_M, 512);
    settle_all(edits);
    raise_at(edits, made.content, LARGE_EDITS + 1, 0, 5);
    assert_true(made.content->now.strokes->change_count >= CHECKPOINT_PAGES);

    struct rlimit unlimited;
    getrlimit(RLIMIT_FSIZE, &unlimited);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, unlimited.rlim_max});
    settle_all(edits);
    setrlimit(RLIMIT_FSIZE, &unlimited);
    raise_at(edits, made.content, LARGE_EDITS + 2, -APART_M, 5);
    settle_all(edits);
    journal_destroy(edits);
    assert_true(counts.refused == 1 && counts.confirmed == LARGE_EDITS + 1);
    world_file_close(&made);

    world_file again = world_reopen("a");
    assert_near(world_height(again.content, 0, 0, 0), 0, 0);
    assert_near(world_height(again.content, 0, -APART_M, 0), 7, 0);
    world_file_close(&again);
}

TEST(large_strokes_on_the_same_pages_bring_a_checkpoint_long_before_their_number_would) {
    world_file made = world_from_objects("a", "");
    outcomes counts = {0};
    journal *edits =
        journal_create(&(journal_desc){.target = made.content, .settled = count_outcome, .context = &counts});
    for (uint64_t i = 1; i <= 64; i++) {
        raise_at(edits, made.content, i, 0, 512); /* 1,023² samples, so 62 pass 64 million */
        settle_all(edits);
    }
    assert_int_equal(made.content->checkpoint.edit, 62);
    journal_destroy(edits);
    world_file_close(&made);
}

RUN_CASES(CASE(large_strokes_on_the_same_pages_bring_a_checkpoint_long_before_their_number_would),
          CASE(a_checkpoint_never_has_an_edit_that_was_refused))
