/* Brushwork with more changed pages than it keeps unpacked. */
#include "base/shared.h"
#include "support/worlds.h"
#include "world/checkpoint.h"

enum { PAGES = BRUSH_MAX_UNPACKED_PAGES + 100, ROW = 50, SHEET = 77 };

/* Adds to one sample of the page, by too little for any coarser level to change. */
static void add(brushwork *strokes, int page, int sign) {
    int32_t x = page % ROW * PAGE_SIDE + 65, y = page / ROW * PAGE_SIDE + 65;
    assert_ok(brushwork_add(strokes, SHEET, (rect){x, y, x + 1, y + 1}, (int32_t[]){1 + page % 2}, sign, &why));
}

static int32_t get(brushwork *strokes, int page) {
    int32_t *mm;
    assert_ok(brushwork_get(strokes, SHEET, (page_key){PAGE_HEIGHT, 0, page % ROW, page / ROW}, &mm, &why));
    int32_t value = mm ? mm[65 * PAGE_SIDE + 65] : 0;
    shared_release(mm);
    return value;
}

TEST(pages_past_the_limit_are_packed_and_can_still_be_read_changed_and_saved) {
    world_file opened = world_from_objects("a", "");
    brushwork *strokes = opened.content->strokes;
    for (int page = 0; page < PAGES; page++) add(strokes, page, 1);
    brushwork_trim(strokes);
    size_t count = brushwork_unsaved_count(strokes), unpacked = 0;
    brush_snapshot *seen = brushwork_begin_packed_save(strokes);
    for (size_t i = 0; i < count; i++) unpacked += seen[i].mm != NULL;
    brushwork_end_save(strokes, seen, count, false);
    assert_true(count == PAGES && unpacked == BRUSH_MAX_UNPACKED_PAGES);
    seen = brushwork_begin_save(strokes);
    assert_int_equal(seen[1].mm[65 * PAGE_SIDE + 65], 2);
    brushwork_end_save(strokes, seen, count, false);

    checkpoint *running = checkpoint_begin(opened.content);
    add(strokes, 0, 1);
    add(strokes, 1, -1);
    assert_ok(checkpoint_write(running, &why));
    checkpoint_end(running, true);
    assert_int_equal(brushwork_unsaved_count(strokes), 2);
    assert_ok(checkpoint_save_now(opened.content, &why));
    world_file_close(&opened);

    opened = world_reopen("a");
    for (int page = 0; page < PAGES; page++)
        assert_int_equal(get(opened.content->strokes, page), page == 0 ? 2 : page == 1 ? 0 : 1 + page % 2);
    world_file_close(&opened);
}

RUN_CASES(CASE(pages_past_the_limit_are_packed_and_can_still_be_read_changed_and_saved))
