/* What the serving thread leaves to other threads, and what it keeps alive for them meanwhile. */
#include "base/clock.h"
#include "base/shared.h"
#include "pages/page_cache.h"
#include "serve/dispatcher.h"
#include "support/stored_worlds.h"

#include <sqlite3.h>

static _Thread_local int own_statements;

static int count_statement(unsigned event, void *context, void *statement, void *text) {
    (void)event, (void)context, (void)statement, (void)text;
    own_statements++;
    return 0;
}

static int trace_connection(sqlite3 *opened, char **error, const sqlite3_api_routines *calls) {
    (void)error, (void)calls;
    return sqlite3_trace_v2(opened, SQLITE_TRACE_STMT, count_statement, NULL);
}

static void ignore_update(const page_update *update) {
    (void)update;
}

TEST(a_page_of_brushwork_and_a_damaged_stamp_takes_no_sql_on_the_thread_of_the_cache) {
    workshop *shop =
        workshop_open(world_from_objects("a", "new TerrainStamp(Peak) { generator = flat; size = 200 200; };"));
    asset_hash relief;
    assert_ok(workshop_upload(shop, 200, 1, &relief));
    assert_ok(workshop_set(shop, "Peak", "file", "peak.tif", &relief));
    assert_ok(workshop_raise(shop, 5000, 0, 1));
    workshop_close(shop);
    world_sql("a.world", "UPDATE blocks SET checksum = 0");
    sqlite3_auto_extension((void (*)(void))trace_connection);
    world_file opened = world_reopen("a");
    sqlite3_reset_auto_extension();
    assert_true(own_statements > 0);

    own_statements = 0;
    page_cache *cache = page_cache_create(&(page_cache_desc){&opened.content->now, MIB, 1, .updated = ignore_update});
    cached_page *page = page_cache_get(cache, (page_key){.kind = PAGE_HEIGHT});
    list_node watcher = {0};
    list_append(&page->watchers, &watcher, NULL);
    assert_true(page_cache_refresh(cache, page, REFRESH_AND_PACK));
    for (; !page->version; clock_sleep_ms(1)) page_cache_collect(cache);
    assert_non_null(page->damage);
    assert_contains(page->damage->text, "Peak.file (peak.tif)");
    assert_int_equal(own_statements, 0);
    list_remove(&watcher);
    page_cache_destroy(cache);
    world_file_close(&opened);
}

/* Each version that is kept is a whole copy of the objects. */
TEST(questions_that_wait_for_the_reader_keep_only_a_few_versions_of_the_objects) {
    enum { QUESTIONS = 60 };
    static const message_type types[] = {MESSAGE_FETCH, MESSAGE_HISTORY, MESSAGE_SAMPLE};
    world_file made = world_from_objects("a", "new TerrainStamp(A) { generator = flat; size = 9 9; };");
    world *edited = world_fork(&made.content->now);
    dispatcher *threads = dispatcher_create(
        &(dispatcher_desc){{.target = made.content}, {.file = made.file}, .committed = &edited->now}, &why);
    object_tree *versions[QUESTIONS];
    for (size_t i = 0; i < QUESTIONS; i++) {
        dispatcher_query(threads, &(intent){i + 1, .asked.type = types[i % COUNT_OF(types)]}, false);
        versions[i] = shared_retain(edited->now.tree);
        world_do(edited, world_effects_of_set(edited, "A", "angle", text_of("%zu", i + 1)), FORWARDS);
    }
    size_t kept = 0, answered = 0;
    for (size_t i = 0; i < QUESTIONS; i++) {
        kept += !shared_has_one_owner(versions[i]);
        shared_release(versions[i]);
    }
    assert_in_range(kept, 1, 5); /* with that of the world that was opened */
    while (dispatcher_next_answer(threads)) answered++;
    assert_int_equal(answered, QUESTIONS);
    outcome_list last = dispatcher_stop_edits(threads);
    outcome_list_free(&last);
    dispatcher_destroy(threads);
    world_close(edited);
    world_file_close(&made);
}

RUN_CASES(CASE(a_page_of_brushwork_and_a_damaged_stamp_takes_no_sql_on_the_thread_of_the_cache),
          CASE(questions_that_wait_for_the_reader_keep_only_a_few_versions_of_the_objects))
