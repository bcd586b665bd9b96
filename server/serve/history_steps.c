#include "serve/history_steps.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "store/history.h"

/* An answer looks at no more edits than this, since other questions wait for it. */
enum { MAX_EDITS_VISITED = 50000 };

typedef struct listed_step {
    log_entry newest;
    uint64_t first_edit, edit_count;
    bool is_undone;
} listed_step;

typedef struct listing {
    listed_step *steps;
    size_t count, most, visited;
    map open; /* strokes whose first edit has not been met */
} listing;

static void join_place(edit_story *whole, const edit_story *part) {
    for (int i = 0; part->has_place && i < 4; i++) {
        int32_t own = whole->has_place ? whole->place[i] : part->place[i];
        whole->place[i] = i < 2 ? MIN(own, part->place[i]) : MAX(own, part->place[i]);
    }
    whole->has_place |= part->has_place;
}

static status take_edit(void *context, const log_entry *entry, bool is_undone, fault *why) {
    (void)why;
    listing *self = context;
    uint64_t key = entry->origin.client_id + entry->story.step;
    listed_step *step = map_remove(&self->open, key);
    if (!step && self->count < self->most)
        *(step = &self->steps[self->count++]) = (listed_step){*entry, .is_undone = is_undone};
    if (step) {
        step->first_edit = entry->number;
        step->edit_count++;
        join_place(&step->newest.story, &entry->story);
        if (entry->origin.sequence != entry->story.step) map_put(&self->open, key, step);
    }
    return (self->count < self->most || self->open.count) && ++self->visited < MAX_EDITS_VISITED ? STATUS_OK
                                                                                                 : STATUS_ENOUGH;
}

static void write_step(buffer *out, const listed_step *step) {
    const edit_story *story = &step->newest.story;
    step_record row = {step->first_edit,
                       step->newest.number,
                       step->edit_count,
                       step->newest.time_ms,
                       record_key(step->newest.origin.author),
                       story->name,
                       story->what,
                       step->is_undone,
                       story->has_place,
                       {story->place[0], story->place[1], story->place[2], story->place[3]}};

    step_record_write(out, &row);
}

status history_steps_write(store *file, const history_message *asked, buffer *rows, fault *why) {
    listing found = {memory_alloc(asked->count, sizeof(listed_step)), .most = asked->count};
    status result = history_walk(file, asked->before_edit ? asked->before_edit : INT64_MAX, take_edit, &found, why);
    for (size_t i = 0; i < found.count; i++) write_step(rows, &found.steps[i]);
    map_free(&found.open, NULL);
    free(found.steps);
    return result;
}
