/* Brushwork that outgrows memory, and snapshots that outlast checkpoints. */
#include "base/shared.h"
#include "history/checkpoint.h"
#include "support/worlds.h"

enum { PAGES = BRUSH_MAX_UNPACKED_PAGES + 100, ROW = 50, SHEET = 77 };

/* Adds to one sample of each page, by too little for any coarser level to change. */
static void add(world *target, int first_page, int end_page, int sign) {
    checkpoint_catch_up(&target->now);
    for (int page = first_page; page < end_page; page++) {
        int32_t x = page % ROW * PAGE_SIDE + 65, y = page / ROW * PAGE_SIDE + 65;
        brush_stroke stroke = {SHEET, {x, y, x + 1, y + 1}, (int32_t[]){1 + page % 2}, .sign = sign};
        assert_ok(brushwork_add(target->now.strokes, &stroke, target->codec, &why));
    }
}

static int32_t get(const snapshot *source, int page) {
    brush_samples *mm;
    assert_ok(brushwork_get(source->strokes, SHEET, (page_key){PAGE_HEIGHT, 0, page % ROW, page / ROW}, &mm, &why));
    int32_t value = mm ? brush_sample(mm, 65 * PAGE_SIDE + 65) : 0;
    shared_release(mm);
    return value;
}

TEST(pages_past_the_limit_are_packed_and_can_still_be_read_changed_and_saved) {
    world_file opened = world_from_objects("a", "");
    world *target = opened.content;
    add(target, 0, PAGES, 1);
    assert_int_equal(target->now.strokes->change_count, PAGES);
    assert_in_range(target->now.strokes->unpacked_count, 1, BRUSH_MAX_UNPACKED_PAGES);
    assert_int_equal(get(&target->now, 1), 2);

    checkpoint *running = checkpoint_begin(target, &target->now);
    add(target, 0, 1, 1);
    add(target, 1, 2, -1);
    checkpoint_pack(running);
    assert_ok(checkpoint_write(running, &why));
    checkpoint_end(running);
    assert_int_equal(target->now.strokes->change_count, 2);
    assert_ok(checkpoint_save_now(target, &why));
    world_file_close(&opened);

    opened = world_reopen("a");
    for (int page = 0; page < PAGES; page++)
        assert_int_equal(get(&opened.content->now, page), page == 0 ? 2 : page == 1 ? 0 : 1 + page % 2);
    world_file_close(&opened);
}

TEST(a_snapshot_and_its_branches_keep_their_brushwork_through_later_checkpoints) {
    enum { ROUNDS = 4 };
    world_file opened = world_from_objects("a", "");
    snapshot kept[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        kept[round] = snapshot_retain(&opened.content->now);
        add(opened.content, 0, round + 1, 1);
        assert_ok(checkpoint_save_now(opened.content, &why));
    }
    for (int round = 0; round < ROUNDS; round++) {
        world *branch = world_fork(&kept[round]);
        add(branch, 2, 3, 1);
        for (int page = 0; page < ROUNDS; page++) {
            int32_t expected = (round > page ? round - page : 0) * (1 + page % 2);
            assert_int_equal(get(&kept[round], page), expected);
            assert_int_equal(get(&branch->now, page), expected + (page == 2));
        }
        world_close(branch);
        snapshot_release(&kept[round]);
    }
    world_file_close(&opened);
}

RUN_CASES(CASE(pages_past_the_limit_are_packed_and_can_still_be_read_changed_and_saved),
          CASE(a_snapshot_and_its_branches_keep_their_brushwork_through_later_checkpoints))
