#include "simulator/crash_trial.h"
#include "support/check.h"

TEST(a_server_that_is_killed_under_edits_and_uploads_keeps_all_that_it_confirmed) {
    crash_tally tally;
    assert_ok(
        crash_trial_run(&(crash_trial_desc){BINARY_DIR "/bin/terrane-server", .rounds = 4, .seed = 1}, &tally, &why));
    assert_true(tally.rounds == 4 && tally.edits_confirmed >= 4 && tally.uploads_confirmed >= 1);
}

RUN_CASES(CASE(a_server_that_is_killed_under_edits_and_uploads_keeps_all_that_it_confirmed))
