/* Every kind of work at the same time, so that the threads meet. It is mostly for ThreadSanitizer, which sees a race
 * only where no waiting of the test's own has put the two sides in order. */
#include "support/programs.h"
#include "support/rasters.h"

#include <signal.h>

enum { ROUNDS = 3, VISITORS = 3, FAR_X = 3000 };

/* In a line, `#` stands for the number of the round. The first is the admin. */
static const struct {
    const char *name, *lines[12];
} parts[] = {
    {NULL,
     {"status", "invite editor", "protect Far# 9000 9000 9010 9010", "export mission out#.mis", "members", "reload",
      "set Ground.historyMegabytes 10#", "unprotect Far#", "history"}},
    {"ann",
     {"goto 0 0", "lower 0 0 40 5", "raise 60 0 200 2", "undo", "redo", "undo", "undo", "raise 3000 0 8 1",
      "paint 0 0 30 Sand", "say hello", "verify"}},
    {"bob",
     {"goto 20 0", "flatten 0 0 20 3", "smooth 10 0 30", "hole 30 30 4", "undo", "raise 3000 0 8 10", "who", "history",
      "verify"}},
    {"cyd",
     {"new TerrainStamp Up# file=hill.tif", "set Up#.position \"50 #\"", "duplicate Up# Twin#", "delete Up#",
      "new BrushLayer Own#", "move Own# before Hills", "export heights wide.tif -2000 -2000 2000 2000 step=200"}},
    {"dee",
     {"goto #00 0", "wait", "ray 0 0 900 1 0 -9", "export mesh near.glb 0 0 60 60 0.5",
      "export splat near.png 0 0 60 60", "material 0 0", "verify"}},
};

typedef struct crowd {
    served world;
    process *players[COUNT_OF(parts)], *visitors[VISITORS];
} crowd;

static void write_mission(int seed) {
    write_text_file("test.mis",
                    text_of("new SimGroup(All) { new Terrain(Ground) {}; new LevelInfo() { visibleDistance = 300; };"
                            "new TerrainMaterial(Grass) { generator = grass; };"
                            "new TerrainMaterial(Sand) { generator = sand; };"
                            "new TerrainStamp(Hills) { generator = hills; size = 600 600; seed = %d; }; };",
                            seed));
}

static double slope(int column, int row) {
    return 0.3 * column + 0.1 * row;
}

static crowd gather(void) {
    write_mission(0);
    crowd self = {.world = serve(WORDS("test.mis", "--threads", "3", "--memory", "1", "--watch", "--guests", "edit",
                                       "--metrics-file", "metrics"))};
    test_raster hill = raster_make(200, 200, slope);
    raster_save(&hill, "hill.tif", "GTiff", "Float32");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        self.players[i] = i ? start_person(self.world, parts[i].name) : start_ctl(self.world, NULL);
        ask(self.players[i], "whoami");
    }
    return self;
}

static void begin_round(crowd *self, int round) {
    write_mission(round);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (const char *const *line = parts[i].lines; *line; line++) {
            char *numbered = (char *)text_of("%s", *line);
            for (char *mark; (mark = strchr(numbered, '#'));) *mark = (char)('0' + round);
            process_write_line(self->players[i], numbered);
        }
    }
    for (int i = 0; i < VISITORS; i++) {
        self->visitors[i] = start_person(self->world, text_of("visitor%d%d", round, i));
        process_write_line(self->visitors[i], "wait");
    }
}

static void expect_success(process *client, const char *command) {
    const char *answer = process_read_line(client);
    CHECK(answer && strstr(answer, "\"ok\":true"), "`%s` gave %s", command, answer ? answer : process_errors(client));
}

static void finish_round(crowd *self) {
    for (int i = 0; i < VISITORS; i++) {
        expect_success(self->visitors[i], "wait");
        process_finish(self->visitors[i], i ? 0 : SIGKILL);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (const char *const *line = parts[i].lines; *line; line++) expect_success(self->players[i], *line);
    }
}

static void expect_sound_world(void) {
    process *check = process_start(WORDS("terrane-server", "--check", "test.world"), NULL);
    CHECK(process_finish(check, 0) == 0, "%s", process_errors(check));
}

TEST(people_who_do_everything_at_once_end_with_the_same_ground) {
    crowd all = gather();
    for (int round = 1; round <= ROUNDS; round++) {
        begin_round(&all, round);
        finish_round(&all);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_near(ask_height(all.players[i], FAR_X, 0), ROUNDS * (1 + 10), 0);
        ask(all.players[i], "verify");
        assert_int_equal(process_finish(all.players[i], 0), 0);
    }
    stop_serving(all.world);
    expect_sound_world();
}

TEST(a_server_stops_cleanly_in_the_middle_of_everything) {
    crowd all = gather();
    begin_round(&all, 1);
    for (int line = 0; line < 3; line++) expect_success(all.players[1], parts[1].lines[line]);
    stop_serving(all.world);
    expect_sound_world();
}

RUN_CASES(CASE(people_who_do_everything_at_once_end_with_the_same_ground),
          CASE(a_server_stops_cleanly_in_the_middle_of_everything))
