/* Whatever a power cut leaves of a world has every confirmed edit, passes --check, and can be served on. */
#include "base/file.h"
#include "base/log.h"
#include "base/numbers.h"
#include "startup/world_tools.h"
#include "store/asset_store.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"
#include "support/volatile_disk.h"

#include <inttypes.h>
#include <stdio.h>

#define FOLDER "disk"
#define WORLD FOLDER "/a.world"

enum { DEFAULT_CUTS = 300, LIVES = 3, STEPS_PER_LIFE = 10, LARGEST_GROUP = 4, TRIES_AT_THE_MARK = 400 };
enum { GOLDEN_EDITS = 20, STAMP_X = 8000, SPOTS = 3 };

/* Further apart than a dab reaches, and where the golden world is level at 0. */
static const int32_t spots[SPOTS][2] = {{20040, 40}, {20090, 90}, {20128, 40}};

/* In metres, at the spots and at the middle of the stamp `Last`. */
typedef struct ground {
    double spots[SPOTS], stamp;
} ground;

/* The ground after edit `first`, and after each that has been submitted since. */
typedef struct ledger {
    uint64_t first, confirmed;
    size_t count;
    ground after[LARGEST_GROUP + 1];
} ledger;

typedef enum activity { MIGRATING, STARTING, EDITING, UPLOADING, CHECKPOINTING, MOVING_LOG, STOPPING } activity;
static const char *const activity_words[] = {"migrating",     "starting",       "editing", "uploading",
                                             "checkpointing", "moving the log", "stopping"};

typedef struct cut {
    disk_image left;
    ledger expected;
    activity during;
    bool may_have_format_1;
} cut;

/* A server's time from its start to its stop, and the cuts that could have ended it early. */
typedef struct life {
    uint64_t random;
    workshop *served; /* NULL while it starts */
    uint64_t first_edit;
    ledger expected;
    activity doing;
    struct {
        cut *items;
        size_t count, capacity;
    } cuts;
} life;

typedef struct trial {
    bool ignores_syncs;
    size_t wanted, done, during[COUNT_OF(activity_words)];
    size_t unconfirmed_kept, unconfirmed_gone;
    const char *failure; /* the first */
} trial;

static void cut_by_chance(life *self, uint32_t one_in) {
    if (random_below(&self->random, one_in)) return;
    if (self->served) self->expected.confirmed = self->first_edit + (uint64_t)self->served->confirmed;
    ARRAY_PUSH(&self->cuts,
               (cut){volatile_disk_cut(&self->random), self->expected, self->doing, self->doing == MIGRATING});
}

/* Most is at stake just before a sync, and writes are many. A migration is short, and comes only once. */
static void before_disk_call(void *context, disk_call call) {
    life *self = context;
    uint32_t one_in = self->doing == MIGRATING ? 1 : 4;
    cut_by_chance(self, call == DISK_WRITE ? 20 * one_in : one_in);
}

/* Call it before submitting, and change what the edit will. */
static ground *expect_edit(life *self) {
    ledger *expected = &self->expected;
    expected->after[expected->count] = expected->after[expected->count - 1];
    self->served->time_ms += 1000;
    return &expected->after[expected->count++];
}

static void narrow_to(ledger *self, uint64_t edit) {
    *self = (ledger){edit, edit, 1, {self->after[edit - self->first]}};
}

static void submit_dab(life *self) {
    uint32_t spot = random_below(&self->random, SPOTS), metres = 1 + random_below(&self->random, 50);
    expect_edit(self)->spots[spot] += metres;
    bytes effects = world_effects_of_dab(self->served->content, spots[spot][0], spots[spot][1], 6, metres);
    assert_ok(workshop_submit(self->served, effects, (edit_story){0}));
}

static void commit(workshop *served) {
    while (journal_pending_count(served->edits)) journal_tick(served->edits);
    CHECK(!served->refused, "%s", served->refusal.text);
}

static void raise_in_one_commit(life *self) {
    for (uint32_t left = 1 + random_below(&self->random, LARGEST_GROUP); left; left--) submit_dab(self);
    commit(self->served);
}

static void raise_and_undo(life *self) {
    submit_dab(self);
    commit(self->served);
    *expect_edit(self) = self->expected.after[0];
    assert_ok(workshop_undo(self->served));
}

static void upload_for_stamp(life *self) {
    int32_t side = random_below(&self->random, 3) ? 33 : 161; /* one block, or four */
    uint32_t seed = random_below(&self->random, 1000000);
    asset_hash hash;
    assert_ok(workshop_upload(self->served, side, seed, &hash));
    expect_edit(self)->stamp = scramble(scramble(seed) + (uint32_t)(side * side / 2)) % 4096;
    assert_ok(workshop_set(self->served, "Last", "file", text_of("%u.tif", seed), &hash));
}

/* A new limit brings a checkpoint. With 0 the history goes, and so do earlier uploads, which shrinks the file. */
static void checkpoint_and_sweep(life *self) {
    const char *now = object_text(mission_find(self->served->content->now.objects, "Ground"), "historyMegabytes");
    bool trims = (!now || strcmp(now, "0") != 0) && random_below(&self->random, 2);
    expect_edit(self);
    assert_ok(workshop_set(self->served, "Ground", "historyMegabytes",
                           text_of("%" PRIu64, trims ? 0 : 100 + self->expected.first), NULL));
    assert_int_equal(self->served->content->checkpoint.edit, self->expected.first + 1);
    assert_ok(asset_store_sweep(self->served->opened.file, &why));
}

static bool pause_editing(workshop *served) {
    bool is_usable = true;
    for (int turn = 0; turn < 3; turn++) is_usable &= store_tend(served->opened.file);
    return is_usable;
}

static void rest(life *self) {
    assert_true(pause_editing(self->served));
}

/* As SQLite does by itself once the log has 1,000 pages. The next commit then writes over the old log. */
static void wrap_log(life *self) {
    assert_int_equal(world_sql(WORLD, "PRAGMA wal_checkpoint(PASSIVE)"), 0);
    raise_in_one_commit(self);
}

static void take_step(life *self) {
    static const struct {
        activity doing;
        void (*run)(life *self);
    } steps[] = {{EDITING, raise_in_one_commit}, {EDITING, raise_in_one_commit},        {EDITING, raise_and_undo},
                 {UPLOADING, upload_for_stamp},  {CHECKPOINTING, checkpoint_and_sweep}, {MOVING_LOG, rest},
                 {MOVING_LOG, wrap_log}};
    uint32_t chosen = random_below(&self->random, COUNT_OF(steps));
    self->doing = steps[chosen].doing;
    steps[chosen].run(self);
    narrow_to(&self->expected, self->expected.first + self->expected.count - 1);
    cut_by_chance(self, 4);
}

static void live(life *self, const cut *start, bool ignores_syncs) {
    self->expected = start->expected;
    self->doing = start->may_have_format_1 ? MIGRATING : STARTING;
    volatile_disk_mount(&(volatile_disk_desc){FOLDER, &start->left, ignores_syncs, before_disk_call, self});
    self->served = workshop_open(world_reopen(FOLDER "/a"));
    self->first_edit = self->served->content->now.last_edit;
    narrow_to(&self->expected, self->first_edit);
    for (int i = 0; i < STEPS_PER_LIFE; i++) take_step(self);
    self->doing = STOPPING;
    workshop_close(self->served);
    cut_by_chance(self, 2);
    volatile_disk_unmount();
}

/* These give what is wrong, or NULL. */
static const char *run_check(void) {
    char *findings = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&findings, &size);
    status result = world_tools_check(WORLD, out, &why);
    fclose(out);
    const char *failure = result == STATUS_OK ? NULL : text_of("--check fails: %s%s", findings, why.text);
    free(findings);
    return failure;
}

static const char *compare(trial *self, world *found, const ledger *expected) {
    uint64_t last = found->now.last_edit, submitted = expected->first + expected->count - 1;
    if (last < expected->confirmed)
        return text_of("confirmed edit %" PRIu64 " is lost; the world ends at %" PRIu64, expected->confirmed, last);
    if (last > submitted) return text_of("edit %" PRIu64 " was never made", last);
    self->unconfirmed_kept += last > expected->confirmed;
    self->unconfirmed_gone += last < submitted;
    const ground *right = &expected->after[last - expected->first];
    for (int i = 0; i <= SPOTS; i++) {
        int32_t x = i < SPOTS ? spots[i][0] : STAMP_X, y = i < SPOTS ? spots[i][1] : 0;
        double height = world_height(found, 0, x, y), wanted = i < SPOTS ? right->spots[i] : right->stamp;
        if (height != wanted)
            return text_of("after edit %" PRIu64 ", %d %d is at %g m instead of %g", last, x, y, height, wanted);
    }
    return NULL;
}

static const char *serve_again(trial *self, const ledger *expected) {
    const char *path = WORLD;
    world_file opened;
    if (world_file_open(&(world_file_desc){.source = {&path, 1}}, &opened, &why) != STATUS_OK) {
        world_file_close(&opened);
        return text_of("the world does not open: %s", why.text);
    }
    workshop *served = workshop_open(opened);
    const char *failure = compare(self, served->content, expected);
    pause_editing(served);
    if (!failure && workshop_raise(served, spots[0][0], spots[0][1], 1) != STATUS_OK)
        failure = text_of("the next edit is refused: %s", why.text);
    workshop_close(served);
    return failure;
}

/* An operator may check the world first, or start the server first. */
static const char *examine(trial *self, const cut *made, bool checks_first) {
    volatile_disk_mount(&(volatile_disk_desc){FOLDER, &made->left, .ignores_syncs = false});
    const char *failure = checks_first ? run_check() : NULL;
    if (!failure) failure = serve_again(self, &made->expected);
    if (!failure && !checks_first) failure = run_check();
    volatile_disk_unmount();
    self->done++;
    self->during[made->during]++;
    return failure;
}

static bool goes_on(const trial *self) {
    return self->done < self->wanted && !self->failure;
}

static void free_cuts(life *self) {
    for (size_t i = 0; i < self->cuts.count; i++) disk_image_free(&self->cuts.items[i].left);
    free(self->cuts.items);
}

/* Each life but the first starts from a cut of the one before, so recovery is cut too. */
static void run_seed(trial *self, const cut *origin, uint64_t seed) {
    life lives[LIVES] = {0};
    const cut *start = origin;
    for (int i = 0; i < LIVES && goes_on(self); i++) {
        life *now = &lives[i];
        now->random = scramble((uint32_t)(seed * LIVES + (uint64_t)i));
        live(now, start, self->ignores_syncs);
        for (size_t k = 0; k < now->cuts.count && goes_on(self); k++) {
            const cut *made = &now->cuts.items[k];
            const char *failure = examine(self, made, !self->ignores_syncs && random_below(&now->random, 2));
            if (failure)
                self->failure = text_of("seed %" PRIu64 ", life %d, cut %zu, while %s: %s", seed, i, k,
                                        activity_words[made->during], failure);
        }
        if (now->cuts.count) start = &now->cuts.items[random_below(&now->random, (uint32_t)now->cuts.count)];
    }
    for (int i = 0; i < LIVES; i++) free_cuts(&lives[i]);
}

static cut origin_from(const char *path, uint64_t last_edit, double stamp_m) {
    cut origin = {.expected = {last_edit, last_edit, 1, {{.stamp = stamp_m}}}};
    disk_image_file file = {.name = memory_copy_text("a.world")};
    assert_ok(file_read(path, SIZE_MAX, &file.content, &why));
    ARRAY_PUSH(&origin.left, file);
    return origin;
}

static cut golden_origin(void) {
    world_sql("golden.world", (const char *)file_content(SOURCE_DIR "/tests/golden/format_1.sql").data);
    cut origin = origin_from("golden.world", GOLDEN_EDITS, 50 + 2 + 2);
    origin.may_have_format_1 = true;
    return origin;
}

/* Even seeds start from a new world, and odd ones from the golden world of format 1. */
static void run_trial(trial *self, uint64_t first_seed) {
    volatile_disk_install();
    log_set_level(LOG_ERROR);
    write_text_file("level.asc", "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 1\n7 7 7\n7 7 7\n7 7 7\n");
    world_file made = world_from_objects(
        "new", "new Terrain(Ground) {}; new TerrainStamp(Last) { file = \"level.asc\"; position = \"8000 0 0\"; };");
    world_file_close(&made);
    cut origins[] = {origin_from("new.world", 0, 7), golden_origin()};
    for (uint64_t seed = first_seed; goes_on(self); seed++) run_seed(self, &origins[seed % 2], seed);
    for (size_t i = 0; i < COUNT_OF(origins); i++) disk_image_free(&origins[i].left);
}

static uint64_t setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    char *end = NULL;
    uint64_t number = text ? strtoull(text, &end, 10) : usual;
    CHECK(!text || (number && !*end), "%s is \"%s\"; expected a whole number from 1", name, text);
    return number;
}

TEST(no_power_cut_loses_a_confirmed_edit) {
    trial run = {.wanted = setting("TERRANE_CUT_COUNT", DEFAULT_CUTS)};
    run_trial(&run, setting("TERRANE_CUT_SEED", 1));
    CHECK(!run.failure, "%s", run.failure);
    printf("%zu cuts:", run.done);
    for (size_t i = 0; i < COUNT_OF(run.during); i++) printf(" %zu %s,", run.during[i], activity_words[i]);
    printf(" with unconfirmed edits kept in %zu and gone in %zu\n", run.unconfirmed_kept, run.unconfirmed_gone);
    if (run.done < DEFAULT_CUTS) return;
    for (size_t i = 0; i < COUNT_OF(run.during); i++) CHECK(run.during[i], "no cut came while %s", activity_words[i]);
    assert_true(run.unconfirmed_kept && run.unconfirmed_gone);
}

TEST(without_syncs_a_power_cut_does_lose_one) {
    bool has_lost = false;
    for (uint64_t seed = 2; seed < 40 && !has_lost; seed += 2) {
        trial run = {.ignores_syncs = true, .wanted = DEFAULT_CUTS};
        run_trial(&run, seed);
        has_lost = run.failure && strstr(run.failure, "is lost");
        file_remove("new.world");
        file_remove("golden.world");
    }
    assert_true(has_lost);
}

/* The file's mark up to its salt's end, as docs/world-file.md lays it out; or nothing. */
static bytes mark_in(const disk_image *left) {
    const buffer *file = &left->items[0].content;
    const uint8_t *title = memmem(file->data, file->size, "Terrane log mark", 16);
    return (bytes){title, title ? 16 + 1024 + 8 : 0};
}

/* Tries many cuts, and keeps one for each state in which they leave the mark. */
static void cut_through_mark(void *context, disk_call call) {
    life *self = context;
    size_t first = self->cuts.count;
    for (int tries = 0; call == DISK_SYNC && tries < TRIES_AT_THE_MARK; tries++) {
        disk_image left = volatile_disk_cut(&self->random);
        size_t twin = first;
        while (twin < self->cuts.count && !bytes_equal(mark_in(&self->cuts.items[twin].left), mark_in(&left))) twin++;
        if (twin < self->cuts.count)
            disk_image_free(&left);
        else
            ARRAY_PUSH(&self->cuts, (cut){left, .expected = self->expected});
    }
}

/* The mark takes over a page that held other data, which must never be read as a salt. Chance seldom tears it so. */
TEST(a_cut_through_the_new_mark_does_not_part_the_world_from_its_log) {
    volatile_disk_install();
    log_set_level(LOG_ERROR);
    cut origin = golden_origin();
    life migration = {.random = 1, .expected = origin.expected};
    volatile_disk_mount(&(volatile_disk_desc){FOLDER, &origin.left, .before = cut_through_mark, &migration});
    world_file opened = world_reopen(FOLDER "/a");
    world_file_close(&opened);
    volatile_disk_unmount();
    size_t marked = 0;
    for (size_t i = 0; i < migration.cuts.count; i++) {
        const char *failure = examine(&(trial){0}, &migration.cuts.items[i], false);
        CHECK(!failure, "cut %zu: %s", i, failure);
        marked += mark_in(&migration.cuts.items[i].left).size > 0;
    }
    assert_in_range(marked, 1, migration.cuts.count - 1);
    free_cuts(&migration);
    disk_image_free(&origin.left);
}

RUN_CASES(CASE(no_power_cut_loses_a_confirmed_edit),
          CASE(a_cut_through_the_new_mark_does_not_part_the_world_from_its_log),
          CASE(without_syncs_a_power_cut_does_lose_one))
