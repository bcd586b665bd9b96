/* Says what each step must do to a world, and judges what it did.
 *
 * Where the docs leave an outcome open, a forecast allows every one that loses nobody's work, and the model goes on
 * from the one that the server chose. That concerns objects only: the ground always follows from them exactly. */
#pragma once

#include "complaint.h"
#include "script.h"
#include "sight.h"

typedef enum edit_kind { EDIT_PLAIN, EDIT_UNDO, EDIT_REDO } edit_kind;

typedef uint64_t edit_set;

/* One command that changed the world. Taking it back is a three-way merge of its two scenes with the present one. */
typedef struct edit {
    actor author;
    edit_kind kind;
    int step;                           /* the index of the first edit of its stroke */
    uint64_t first_number, last_number; /* in the server's log */
    item_set moved, touched;
    edit_set rolls; /* the edits that it rolled back, or whose rollback it reversed */
    scene before, after;

    bool is_takeback;
    int switches[SCRIPT_MAX_LINES]; /* for each edit that is none: -1 where this one turned it off, 1 where on */
    step fitted;                    /* a flatten or an erase; it has no words otherwise */
    int layer, met_in;              /* of that dab; and the edit after which the objects were as it meets them */
} edit;

typedef struct protected_rect {
    bool exists;
    int x0, y0, x1, y1;
    uint64_t keepers; /* a bit for each actor */
} protected_rect;

/* All that a world file holds. */
typedef struct saved_world {
    scene now;
    scene baseline;         /* the mission as it was last read, or exported over its source */
    int export_number;      /* which export that is; 0 for none */
    item_set namesakes;     /* that a later export has brought, as other objects than any that the history knows */
    int own_export;         /* the last that this world made itself, if that was over its source */
    item_set commented_out; /* what a reload has removed, and must bring back as it was */
    item_set implied;       /* brush layers that a reload made up */
    protected_rect area;
    edit_set undone, rolled_back, corrected;
    uint64_t last_number;
    int edit_count;
    edit edits[SCRIPT_MAX_LINES]; /* last, so that a copy can leave out those that are unused */
} saved_world;

typedef struct model {
    catalogue known;
    bool is_in_stroke[PEOPLE];
    int stroke_step[PEOPLE]; /* -1 until the stroke has an edit */
    scene file;
    item_set commented_out;
    int export_number;
    scene exported;     /* by that one */
    item_set stand_ins; /* layers that the file means by name alone, so the docs leave open what its rename does */
    bool has_copy, has_backup;
    scene copy;
    saved_world world, backup;
} model;

typedef enum verdict {
    MUST_PASS,
    MUST_FAIL,
    MAY_FAIL,
    IS_SENSELESS /* the model has nothing to say of it, so it is not run */
} verdict;

typedef struct forecast {
    verdict allowed;
    scene next;         /* if it passes */
    item_set may_go;    /* these of `next` may be missing */
    item_set unplaced;  /* these may lie anywhere */
    bool may_add_layer; /* an empty brush layer may appear */

    item_set moved, brought_back;
    int new_layer; /* must lie above all stamps; NO_ITEM for none */
    bool misses_area, is_reload;
    edit_kind kind;
    edit_set taken, rolls;

    bool is_takeback, is_fitted;
    int switches[SCRIPT_MAX_LINES], layer;
    edit_set corrected;
    edit_set met_anew; /* dabs that now meet the objects of `next` */
} forecast;

/* What the server answered. */
typedef struct outcome {
    bool passed;
    uint64_t edit_number; /* 0 for none */
} outcome;

/* The lines of a `file:` script that make the mission which every sequence starts from. */
extern const char MODEL_FIRST_MISSION[];

/* Starts with an empty mission file. */
void model_begin(model *self);

/* The server has made a new world of the file. */
void model_create_world(model *self);

/* For a command that a person types. */
void model_forecast(model *self, const step *asked, forecast *out);

/* That nothing changes from this scene. */
void model_forecast_same(const scene *now, forecast *out);

/* For a server that starts on its source, and for one that makes a new world of COPY_NAME. */
void model_forecast_start(model *self, forecast *out);
void model_forecast_copy(const model *self, forecast *out);

/* Compares a sight with a forecast that has passed, and fills in what that left open. */
bool model_compare(catalogue *known, forecast *expected, const sight *seen, complaint *why);

/* Judges the outcome of a step, and goes on from it. After a complaint the model is as it was. */
bool model_settle(model *self, const step *asked, const forecast *expected, outcome answer, const sight *seen,
                  complaint *why);

/* False, changing nothing, if the step makes no sense. */
bool model_edit_file(model *self, const step *asked);

void model_back_up(model *self);
void model_restore(model *self);

/* The server has stopped, and everyone's terrane-ctl with it. */
void model_end_strokes(model *self);
