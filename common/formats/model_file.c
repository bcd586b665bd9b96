#include "formats/model_file.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/wire.h"
#include "formats/gltf_check.h"
#include "formats/model_levels.h"
#include "formats/model_meshes.h"
#include "models/model_codec.h"

#include <string.h>

enum { WAIT_MS = 50 };

const char *const model_file_extensions[] = {".glb", ".gltf", ".obj", ".fbx", ".model", NULL};

bool model_file_is_named(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot && text_find_choice(model_file_extensions, dot) >= 0;
}

static status convert(model_folder *folder, const char *path, bytes file, buffer *packed, buffer *notes, fault *why) {
    static const char binary_fbx[] = "Kaydara FBX";
    bool is_fbx = file.size >= strlen(binary_fbx) && memcmp(file.data, binary_fbx, strlen(binary_fbx)) == 0;
    model_format format = gltf_is_binary(file)                      ? MODEL_GLTF
                          : is_fbx || text_has_suffix(path, ".fbx") ? MODEL_FBX
                          : text_has_suffix(path, ".obj")           ? MODEL_OBJ
                                                                    : MODEL_GLTF;
    SCOPED(model_scene) scene = {format, .folder = folder};
    SCOPED(model_draft) draft = {0};
    TRY(model_scene_read(&scene, file, why));
    TRY(model_meshes_convert(&scene, &draft, notes, why));
    model_levels_add(&draft);
    SCOPED_MEMORY terrane_model *model = model_complete(&draft);
    model_encode(model, packed);
    if (packed->size <= MODEL_MAX_BYTES) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "it packs to more than %zu MiB; simplify it, or scale its pictures down",
                MODEL_MAX_BYTES / MIB);
}

static status check_pictures(const terrane_model *model, fault *why) {
    for (const terrane_picture *each = model->pictures; each < model->pictures + model->picture_count; each++) {
        SCOPED_MEMORY uint8_t *rgba = memory_alloc((size_t)each->width * (size_t)each->height, 4);
        if (!model_read_pixels(each, rgba)) return FAIL(why, STATUS_DAMAGED, "one of its pictures is damaged");
    }
    return STATUS_OK;
}

/* `said` gets the report. */
static status read_model(const char *path, model_folder *folder, buffer *packed, fault *said) {
    SCOPED(buffer) file = {0}, notes = {0};
    TRY(model_folder_open(folder, path, &file, said));
    bool is_packed = model_is_packed(buffer_bytes(&file)) || text_has_suffix(path, ".model");
    if (is_packed) buffer_append(packed, file.data, file.size);
    if (!is_packed) TRY(convert(folder, path, buffer_bytes(&file), packed, &notes, said));
    SCOPED_MEMORY terrane_model *model = NULL;
    TRY(model_decode(buffer_bytes(packed), &model, said));
    if (is_packed) TRY(check_pictures(model, said));
    fault_write(said, "read %.300s: a model of %.3g x %.3g x %.3g m, %zu triangles, %u level%s of detail, %zu KiB%s",
                path, (double)(model->high[0] - model->low[0]), (double)(model->high[1] - model->low[1]),
                (double)(model->high[2] - model->low[2]), model_count_triangles(model, 0), model->level_count,
                model->level_count == 1 ? "" : "s", packed->size / KIB + 1, buffer_text(&notes));
    return STATUS_OK;
}

static void run_reader(const void *path, buffer *out) {
    SCOPED(model_folder) folder = {0};
    SCOPED(buffer) packed = {0};
    fault said = {""};
    status result = read_model(path, &folder, &packed, &said);
    text_make_printable(said.text);
    wire_write_unsigned(out, result);
    wire_write_text(out, said.text);
    wire_write_blob(out, buffer_bytes(&folder.inputs));
    wire_write_blob(out, result == STATUS_OK ? buffer_bytes(&packed) : (bytes){0});
}

status model_file_begin(model_file *self, const char *path, fault *why) {
    self->path = memory_copy_text(path);
    TRY(file_check_readable(path, why));
    if (!model_file_is_named(path)) {
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is not named as a model is; expected .glb, .gltf, .obj, .fbx or .model", path);
    }
    return child_start(&(child_desc){run_reader, path, MODEL_READER_MAX_BYTES, MODEL_READER_MAX_S}, &self->reader, why);
}

bool model_file_wait(model_file *self, int timeout_ms) {
    return child_wait(self->reader, timeout_ms);
}

static status take_answer(model_file *self, fault *why) {
    bytes answer = {0};
    status ending = child_result(self->reader, &answer);
    if (ending == STATUS_STOPPED) return FAIL(why, ending, "stopped");
    if (ending == STATUS_LIMIT) return FAIL(why, ending, "reading it takes more than %d s", MODEL_READER_MAX_S);
    wire_reader in = wire_open(answer);
    status result = (status)wire_read_unsigned(&in, STATUS_COUNT - 1);
    self->report = wire_read_text(&in, sizeof why->text);
    self->inputs = wire_read_blob(&in, answer.size);
    self->packed = wire_read_blob(&in, MODEL_MAX_BYTES);
    if (ending != STATUS_OK || !wire_finish(&in)) {
        return FAIL(why, STATUS_DAMAGED,
                    "it is so damaged that its reader crashed, or needs more than %zu MiB of memory; export it again",
                    MODEL_READER_MAX_BYTES / MIB);
    }
    return result == STATUS_OK ? result : FAIL(why, result, "%s", self->report);
}

status model_file_finish(model_file *self, fault *why) {
    status result = take_answer(self, why);
    if (result != STATUS_OK) fault_prefix(why, "cannot read %s: ", self->path);
    return result;
}

status model_file_read(model_file *self, const char *path, fault *why) {
    TRY(model_file_begin(self, path, why));
    while (!model_file_wait(self, WAIT_MS)) {
        if (signals_stop_requested()) return FAIL(why, STATUS_STOPPED, "stopped while reading %s", path);
    }
    return model_file_finish(self, why);
}

void model_file_free(model_file *self) {
    child_destroy(self->reader);
    free(self->path);
    *self = (model_file){0};
}
