#include "authority/edit.h"

#include "base/memory.h"
#include "compose/bake.h"
#include "history/drape.h"
#include "history/map_import.h"
#include "history/mission_export.h"

#include <string.h>

enum { OBJECT_CHANGE_COST = 100000 }; /* about as long as that many samples take */

edit *edit_create(const intent *asked, source_reader reader) {
    edit *self = memory_alloc(1, sizeof *self);
    intent_copy(asked, &self->asked, &self->asked_storage);
    self->reader = reader;
    self->task = edit_uses_source(self) ? TASK_PREPARE : TASK_WORK_OUT;
    return self;
}

void edit_forget_attempt(edit *self) {
    edit_draft_free(&self->tried.draft);
    world_news_free(&self->tried.news);
    footprint_free(&self->tried.read);
    snapshot_release(&self->reached);
    self->tried = (attempt){0};
    self->task = TASK_WORK_OUT;
}

void edit_destroy(edit *self) {
    list_remove(&self->of_client);
    list_remove(&self->of_state);
    list_remove(&self->of_lockers);
    edit_forget_attempt(self);
    footprint_free(&self->written);
    footprint_free(&self->lock);
    free(self->missed.items);
    source_draft_free(&self->source);
    packed_baseline_free(&self->baseline);
    stroke_spool_destroy(self->spool);
    buffer_free(&self->exported);
    buffer_free(&self->asked_storage);
    free(self);
}

bool edit_uses_source(const edit *self) {
    return self->asked.asked.type == MESSAGE_RELOAD || self->asked.asked.type == MESSAGE_EXPORT;
}

bool edit_is_slow(const edit *self, const snapshot *now) {
    const message *asked = &self->asked.asked;
    if (asked->type == MESSAGE_BRUSH)
        return intent_brush_is_slow(&asked->brush.dab, layer_stack_finest_level(now->stack));
    if (asked->type == MESSAGE_DRAPE) return true;
    if (asked->type == MESSAGE_NEW) return drape_takes_class(schema_find_class(asked->new_object.class_name));
    const object *changed = asked->type == MESSAGE_SET ? mission_get(now->objects, asked->set.id) : NULL;
    return changed ? drape_takes(changed) : message_rows[asked->type].sort != SORT_STROKE_EDIT;
}

bool edit_needs_no_commit(const edit *self) {
    message_type type = self->asked.asked.type;
    return type == MESSAGE_EXPORT ||
           (type == MESSAGE_RELOAD && self->task != TASK_PREPARE && !self->tried.draft.effects.size);
}

static status prepare(edit *self, fault *why) {
    const message *asked = &self->asked.asked;
    if (asked->type == MESSAGE_EXPORT) {
        self->spool = stroke_spool_create(self->reached.file);
        return mission_export_make(&self->reached, self->spool, &self->exported, why);
    }
    if (asked->type != MESSAGE_RELOAD) return bake_run(self->reached.file, self->tried.draft.bake_seed, why);
    if (!self->reader.read)
        return FAIL(why, STATUS_NOT_FOUND,
                    "this server was started on the world file alone; start it on the mission to reload that");
    self->source = source_draft_begin(&self->reached);
    self->source.upgrades = asked->reload.upgrade;
    snapshot_release(&self->reached); /* reading may take minutes */
    return self->reader.read(self->reader.context, &self->source, why);
}

static status draft_reload(edit *self, world *at, edit_draft *out, fault *why) {
    TRY(intent_reload(at, &self->source, self->asked.asked.reload.force, out, &self->baseline, why));
    buffer_append(&out->notes, self->source.notes.data, self->source.notes.size);
    return out->effects.size ? STATUS_OK : baseline_store_save(at->now.file, &self->baseline.stored, why);
}

static status draft(edit *self, world *at, edit_draft *out, fault *why) {
    const intent *who = &self->asked;
    const message *asked = &who->asked;
    switch (asked->type) {
    case MESSAGE_BRUSH:
        return intent_brush(at, asked->brush.layer_id, &asked->brush.dab, out, why);
    case MESSAGE_SET:
        return intent_set(at, asked->set.id, asked->set.fields, out, why);
    case MESSAGE_NEW:
        return intent_new(at, asked->new_object.class_name, asked->new_object.name, asked->new_object.fields, out, why);
    case MESSAGE_DELETE:
        return intent_delete(at, asked->delete_object.id, out, why);
    case MESSAGE_MOVE:
        return intent_move(at, asked->move.id, (relation)asked->move.relation, asked->move.other_id, out, why);
    case MESSAGE_GROUP:
        return intent_group(at, asked->group.name, asked->group.member_ids, out, why);
    case MESSAGE_DUPLICATE:
        return intent_duplicate(at, asked->duplicate.id, asked->duplicate.name, out, why);
    case MESSAGE_IMPORT:
        return intent_import_map(at, asked->import.packed, out, why);
    case MESSAGE_DRAPE:
        return intent_drape(at, asked->drape.id, out, why);
    case MESSAGE_UNDO:
        return intent_undo(at, who->client.person.bytes, out, why);
    case MESSAGE_REDO:
        return intent_redo(at, who->client.person.bytes, out, why);
    case MESSAGE_ROLLBACK:
        return intent_rollback(at, asked->rollback.user, who->has_subject ? who->subject.bytes : NULL,
                               asked->rollback.after_edit, out, why);
    default:
        return draft_reload(self, at, out, why);
    }
}

static status work_out(edit *self, world *cursor, fault *why) {
    attempt *latest = &self->tried;
    const snapshot *before = &self->reached;
    latest->base_edit = before->last_edit;
    TRY(draft(self, cursor, &latest->draft, why));
    if (latest->draft.needs_admin && self->asked.rights < ROLE_ADMIN)
        return FAIL(why, STATUS_DENIED, "%s", latest->draft.needs_admin);
    if (latest->draft.needs_baking) return STATUS_OK;
    TRY(world_apply(cursor, buffer_bytes(&latest->draft.effects), FORWARDS, &latest->news, why));
    latest->cost = cursor->now.strokes->samples_added - before->strokes->samples_added +
                   (latest->news.object_changes.size ? OBJECT_CHANGE_COST : 0);
    footprint_free(&self->written);
    memcpy(self->written.author, self->asked.client.person.bytes, KEY_BYTES);
    footprint_add_written(&self->written, &latest->draft, before, &cursor->now, &latest->news);
    footprint_add_read(&latest->read, &latest->draft, &self->written);
    return STATUS_OK;
}

/* Edits that do not meet give the same world in either order. */
static status catch_up(edit *self, world *cursor, fault *why) {
    uint64_t tree_before = cursor->now.tree->serial;
    for (size_t i = 0; i < self->missed.count; i++)
        TRY(world_apply(cursor, self->missed.items[i], FORWARDS, NULL, why));
    self->tried.base_edit += self->missed.count;
    self->tried.catch_up_count++;
    self->tried.news.changes_surface |= cursor->now.tree->serial != tree_before; /* it may follow the heights now */
    return STATUS_OK;
}

void edit_run(edit *self, world *cursor) {
    if (self->task == TASK_PREPARE) {
        self->result = prepare(self, &self->why);
        return;
    }
    snapshot_assign(&cursor->now, &self->reached);
    self->result = (self->task == TASK_WORK_OUT ? work_out : catch_up)(self, cursor, &self->why);
    snapshot_assign(&self->reached, &cursor->now);
    snapshot_release(&cursor->now);
}
