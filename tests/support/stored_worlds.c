#include "support/stored_worlds.h"

#include "base/numbers.h"
#include "base/path.h"
#include "history/asset_upload.h"
#include "history/world_check.h"
#include "mission/mission_codec.h"
#include "support/torque_files.h"
#include "terrain/asset_format.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

static void note_settled(void *context, const fault *refusal) {
    workshop *self = context;
    ++*(refusal ? &self->refused : &self->confirmed);
    if (refusal) self->refusal = *refusal;
}

workshop *workshop_open(world_file opened) {
    workshop *self = test_memory(sizeof *self);
    *self = (workshop){opened, opened.content, .author = {1}, .sequence = opened.content->now.last_edit};
    self->edits = journal_create(&(journal_desc){.target = self->content, .settled = note_settled, .context = self});
    return self;
}

void workshop_close(workshop *self) {
    journal_destroy(self->edits);
    world_file_close(&self->opened);
}

status workshop_submit(workshop *self, bytes effects, edit_story story) {
    log_entry entry = {
        .time_ms = self->time_ms, .origin.sequence = ++self->sequence, .effects = effects, .story = story};
    memcpy(entry.origin.author, self->author, sizeof self->author);
    return world_submit(self->content, self->edits, entry);
}

status workshop_save(workshop *self, status drafted, edit_draft *draft) {
    int refused = self->refused;
    status result = drafted == STATUS_OK ? workshop_submit(self, buffer_bytes(&draft->effects), draft->story) : drafted;
    edit_draft_free(draft);
    for (int tick = 0; tick < 4; tick++) journal_tick(self->edits);
    return self->refused == refused ? result : FAIL(&why, STATUS_IO, "%s", self->refusal.text);
}

status workshop_raise(workshop *self, double x_m, double y_m, double metres) {
    brush_dab dab = {BRUSH_RAISE, llround(x_m * 1000), llround(y_m * 1000), 20000,
                     .amount_mm = round_to_int32(metres * 1000)};
    edit_draft draft = {0};
    return workshop_save(self, intent_brush(self->content, 0, &dab, &draft, &why), &draft);
}

status workshop_set(workshop *self, const char *name, const char *field, const char *value, const asset_hash *file) {
    buffer pair = {0};
    edit_draft draft = {0};
    wire_write_text(&pair, field);
    field_state_write(&pair, &(field_state){value, .asset = file ? *file : (asset_hash){{0}}});
    status drafted = intent_set(self->content, mission_find(self->content->now.objects, name)->id, buffer_bytes(&pair),
                                &draft, &why);
    buffer_free(&pair);
    return workshop_save(self, drafted, &draft);
}

status workshop_delete(workshop *self, const char *name) {
    edit_draft draft = {0};
    uint32_t id = mission_find(self->content->now.objects, name)->id;
    return workshop_save(self, intent_delete(self->content, id, &draft, &why), &draft);
}

status workshop_undo(workshop *self) {
    edit_draft draft = {0};
    return workshop_save(self, intent_undo(self->content, self->author, &draft, &why), &draft);
}

static status upload_blocks(asset_upload *upload, const raster_info *info, uint32_t seed, asset_hash *out) {
    raster_band band = {0};
    buffer block = {0};
    status result = STATUS_OK;
    raster_band_open(&band, info);
    for (uint64_t part = 0; result == STATUS_OK && !asset_hash_is_set(out); part++, block.size = 0) {
        int32_t channel;
        rect samples = asset_raster_part(info, part, &channel);
        for (int32_t y = samples.y0; y < samples.y1; y++) {
            for (int32_t x = samples.x0; x < samples.x1; x++)
                raster_band_row(&band, y)[x] =
                    (float)(scramble(scramble(seed) + (uint32_t)(y * info->width + x)) % 4096);
        }
        raster_band_get(&band, part, &block);
        result = asset_upload_add_block(upload, buffer_bytes(&block), out, &why);
    }
    raster_band_close(&band);
    buffer_free(&block);
    return result;
}

status workshop_upload(workshop *self, int32_t side, uint32_t seed, asset_hash *out) {
    raster_description described = {{side, side, .scale = 1}, 1, 1, .crs = "", .names = ""};
    buffer description = {0};
    asset_upload *upload = NULL;
    *out = (asset_hash){{0}};
    raster_description_write(&description, &described);
    status result = asset_upload_begin(self->opened.file, buffer_bytes(&description), &upload, &why);
    if (result == STATUS_OK) result = upload_blocks(upload, &described.info, seed, out);
    asset_upload_destroy(upload);
    buffer_free(&description);
    return result;
}

static int take_first_value(void *number, int count, char **values, char **names) {
    (void)names;
    *(int64_t *)number = count && values[0] ? strtoll(values[0], NULL, 10) : 0;
    return 0;
}

int64_t world_sql(const char *path, const char *script) {
    sqlite3 *file;
    int64_t number = 0;
    assert_int_equal(sqlite3_open(path, &file), SQLITE_OK);
    sqlite3_busy_timeout(file, 10000); /* a running server may be writing */
    CHECK(sqlite3_exec(file, script, take_first_value, &number, NULL) == SQLITE_OK, "%s", sqlite3_errmsg(file));
    sqlite3_close(file);
    return number;
}

static void append_line(void *text, const char *line) {
    *(const char **)text = text_of("%s%s\n", *(const char **)text, line);
}

const char *world_findings(const char *path) {
    store *file = NULL;
    const char *text = "";
    assert_ok(store_visit(path, STORE_READ, &file, &why));
    check_summary summary = world_check(file, append_line, (void *)&text);
    store_close(file);
    assert_int_equal(summary.finding_count, count_in(text, "\n"));
    return text;
}

size_t count_files(const char *pattern) {
    path_list found = {0};
    path_match(".", pattern, &found);
    size_t count = found.count;
    path_list_free(&found);
    return count;
}

static int own_errors = -1;

void log_capture_begin(void) {
    int capture = open("captured.log", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    own_errors = dup(STDERR_FILENO);
    dup2(capture, STDERR_FILENO);
    close(capture);
}

const char *log_capture_end(void) {
    dup2(own_errors, STDERR_FILENO);
    close(own_errors);
    bytes content = file_content("captured.log");
    return text_of("%.*s", (int)content.size, content.size ? (const char *)content.data : "");
}

int count_in(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}
