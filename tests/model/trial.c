#include "trial.h"

#include "files.h"
#include "generator.h"
#include "host.h"
#include "terminals.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD_NAME "valley.world"
#define BACKUP_NAME "backup.world"

typedef struct trial {
    model imagined;
    forecast expected;
    sight seen;
    terminals *real;
    trial_report *report;
    complaint *why;
} trial;

static void count(tally *self, const step *asked, bool has_passed) {
    word name = {""};
    snprintf(name.text, sizeof name.text, "%s%.20s", asked->who == MISSION_FILE ? "file " : "", asked->words[0].text);
    int row = 0;
    while (row < self->count && !word_is(self->rows[row].name, name.text)) row++;
    assert(row < TALLY_MAX_ROWS);
    if (row == self->count) self->rows[self->count++].name = name;
    ++*(has_passed ? &self->rows[row].passed : &self->rows[row].refused);
}

static void stop(trial *self) {
    terminals_stop(self->real);
    self->real = NULL;
    model_end_strokes(&self->imagined);
}

/* Leaves the world's files as they were while it was served. */
static void kill_server(trial *self) {
    file_snapshot served = {0};
    files_take_snapshot(WORLD_NAME, &served);
    stop(self);
    files_write_snapshot(&served);
    files_free_snapshot(&served);
}

static bool serve(trial *self, const char *source) {
    self->real = terminals_start(source, self->why);
    return self->real && terminals_look(self->real, &self->seen, self->why);
}

/* Only the log tells whether a start has refused its source, so the world must. */
static bool start(trial *self) {
    static const step starting = {OPERATOR, .command = "start"};
    model_forecast_start(&self->imagined, &self->expected);
    if (!serve(self, SOURCE_NAME)) return false;
    verdict allowed = self->expected.allowed;
    outcome answer = {.passed = allowed != MUST_FAIL};
    return model_settle(&self->imagined, &starting, &self->expected, answer, &self->seen, self->why) ||
           (allowed == MAY_FAIL &&
            model_settle(&self->imagined, &starting, &self->expected, (outcome){0}, &self->seen, &(complaint){""}));
}

/* Serves something else for a moment, which must be as `expected` says. */
static bool visit(trial *self, const char *source) {
    catalogue known = self->imagined.known;
    memset(known.ids, 0, sizeof known.ids); /* that world has its own */
    bool agrees = serve(self, source) && model_compare(&known, &self->expected, &self->seen, self->why);
    stop(self);
    return agrees;
}

static bool restore(trial *self) {
    if (!host_restore(WORLD_NAME, BACKUP_NAME, self->why)) return false;
    files_remove("valley.replaced"); /* the world that it has replaced */
    model_restore(&self->imagined);
    model_forecast_same(&self->imagined.world.now, &self->expected);
    return visit(self, WORLD_NAME);
}

static bool operate(trial *self, const step *asked) {
    if (word_is(asked->words[0], "check")) return host_check(WORLD_NAME, self->why);
    if (word_is(asked->words[0], "backup")) {
        files_remove(BACKUP_NAME);
        model_back_up(&self->imagined);
        return host_back_up(WORLD_NAME, BACKUP_NAME, self->why);
    }
    if (word_is(asked->words[0], "kill"))
        kill_server(self);
    else
        stop(self);
    if (word_is(asked->words[0], "serve")) {
        files_remove("copy.world");
        model_forecast_copy(&self->imagined, &self->expected);
        if (!visit(self, COPY_NAME)) return false;
    }
    return (!strstr(asked->command, "restore") || restore(self)) && start(self);
}

static bool type(trial *self, const step *asked, outcome *answer) {
    if (!terminals_type(self->real, asked->who, asked->command, answer, self->why)) return false;
    complaint refusal = *self->why, difference;
    if (strstr(asked->command, SOURCE_NAME)) files_touch_mission();
    if (!terminals_look(self->real, &self->seen, self->why)) return false;
    if (model_settle(&self->imagined, asked, &self->expected, *answer, &self->seen, &difference)) return true;
    return complain(self->why, "%s%s%s", difference.text, answer->passed ? "" : "; it was refused: ", refusal.text);
}

static bool makes_sense(trial *self, const step *asked) {
    model *imagined = &self->imagined;
    if (asked->who == MISSION_FILE) return model_edit_file(imagined, asked);
    if (asked->who == OPERATOR)
        return (imagined->has_backup || !strstr(asked->command, "restore")) &&
               (imagined->has_copy || !word_is(asked->words[0], "serve"));
    model_forecast(imagined, asked, &self->expected);
    return self->expected.allowed != IS_SENSELESS;
}

static bool run_line(trial *self, const script_line *line) {
    step asked = step_read(line);
    if (!makes_sense(self, &asked)) return true;
    if (getenv("TERRANE_MODEL_LOG")) fprintf(stderr, "%s\n", line->text);
    self->report->done.lines[self->report->done.count++] = *line;
    outcome answer = {.passed = true};
    if (asked.who == MISSION_FILE)
        files_edit_mission(&asked);
    else if (!(asked.who == OPERATOR ? operate(self, &asked) : type(self, &asked, &answer)))
        return false;
    count(&self->report->steps, &asked, answer.passed);
    return true;
}

/* Making a world costs more than a sequence does, so the first one's files serve for all. */
static bool lay_out_first_world(trial *self) {
    static file_snapshot first;
    static script steps;
    script_read(MODEL_FIRST_MISSION, &steps);
    files_remove("");
    if (!first.count) files_begin_mission();
    model_begin(&self->imagined);
    for (int i = 0; i < steps.count; i++) {
        step asked = step_read(&steps.lines[i]);
        if (model_edit_file(&self->imagined, &asked) && !first.count) files_edit_mission(&asked);
    }
    model_create_world(&self->imagined);
    if (first.count) {
        files_write_snapshot(&first);
        return true;
    }
    if (!serve(self, SOURCE_NAME)) return false;
    stop(self);
    files_take_snapshot("valley.", &first);
    return true;
}

/* NULL on failure. */
static trial *begin(trial_report *report) {
    static trial only; /* megabytes, most of which a sequence never touches */
    only.report = report;
    only.why = &report->why;
    report->done.count = 0;
    if (lay_out_first_world(&only) && start(&only)) return &only;
    stop(&only);
    return NULL;
}

bool trial_run_seed(uint64_t seed, trial_report *out) {
    static generator maker;
    generator_begin(&maker, seed);
    trial *self = begin(out);
    bool agrees = self;
    for (script_line line; agrees && generator_next(&maker, &self->imagined, &line);) agrees = run_line(self, &line);
    if (self) stop(self);
    return agrees;
}

bool trial_run_script(const script *steps, trial_report *out) {
    trial *self = begin(out);
    bool agrees = self;
    for (int i = 0; agrees && i < steps->count; i++) agrees = run_line(self, &steps->lines[i]);
    if (self) stop(self);
    return agrees;
}
