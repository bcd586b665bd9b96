/* Each edit applies once: neither twice, nor not at all. */
#include "support/raw_client.h"
#include "support/stored_worlds.h"

TEST(an_edit_that_has_left_the_history_is_confirmed_again_instead_of_applied) {
    raw_party *party = raw_party_start("new Terrain(Ground) { historyMegabytes = 0; };", ROLE_EDITOR);
    raw_client *editor = raw_join(party, identity_generate(), "ann", (bytes){0});
    uint64_t before = editor->last_request;
    for (int i = 0; i < CHECKPOINT_EDITS + 10; i++) raw_send(editor, raw_dab(i ? 500 : 0, 0, 2));
    raw_await(editor, editor->last_request);
    raw_party_run(party, 100);
    world *served = party->sim->file.content;
    double height = world_height(served, 0, 0, 0);
    assert_true(height > 0 && served->checkpoint.edit > 1);

    editor->last_request = before;
    editor->heard.size = 0;
    done_message again = raw_ask(editor, raw_dab(0, 0, 2));
    CHECK(again.code == STATUS_OK && again.edit == 1, "edit %d: %s", (int)again.edit, again.text);
    assert_near(world_height(served, 0, 0, 0), height, 0);
    raw_party_stop(party);
}

TEST(an_undo_that_found_nothing_does_not_take_back_a_later_dab_when_both_are_sent_again) {
    raw_party *party = raw_party_start("", ROLE_EDITOR);
    raw_client *editor = raw_join(party, identity_generate(), "ann", (bytes){0});
    uint64_t before = editor->last_request;
    /* Twice while the dab is still being committed, and once more when it is in the log. */
    for (int round = 0; round < 3; round++) {
        editor->last_request = before;
        raw_send(editor, (message){.type = MESSAGE_UNDO});
        raw_send(editor, raw_dab(0, 0, 2));
        if (round == 0) continue;
        raw_party_run(party, 100);
        assert_near(world_height(party->sim->file.content, 0, 0, 0), 1, 0);
    }
    assert_int_equal(party->sim->file.content->now.last_edit, 1);
    raw_party_stop(party);
}

RUN_CASES(CASE(an_edit_that_has_left_the_history_is_confirmed_again_instead_of_applied),
          CASE(an_undo_that_found_nothing_does_not_take_back_a_later_dab_when_both_are_sent_again))
