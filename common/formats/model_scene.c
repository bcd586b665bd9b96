#include "formats/model_scene.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/gltf_check.h"
#include "formats/obj_text.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <string.h>

#define SMOOTH_BELOW_DEGREES 30.0f

/* All that Assimp can open. */
typedef struct scene_files {
    struct aiFileIO io;
    model_scene *scene;
    const char *own_name;
    bytes own;
    char *last_name; /* it opens each file twice, first to see whether it exists */
    buffer last;
    status trouble; /* the first, since Assimp goes on without a library of materials, or without some faces */
    fault why;
} scene_files;

typedef struct memory_file {
    struct aiFile calls;
    bytes content;
    buffer own;
    size_t at;
} memory_file;

static size_t read_file(struct aiFile *file, char *out, size_t size, size_t count) {
    memory_file *self = (memory_file *)file;
    count = size ? MIN(count, (self->content.size - self->at) / size) : 0;
    if (count) memcpy(out, self->content.data + self->at, count * size);
    self->at += count * size;
    return count;
}

static size_t tell_place(struct aiFile *file) {
    return ((memory_file *)file)->at;
}

static size_t tell_size(struct aiFile *file) {
    return ((memory_file *)file)->content.size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    memory_file *self = (memory_file *)file;
    size_t at = offset + (origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? self->at : self->content.size);
    if (at > self->content.size) return aiReturn_FAILURE;
    self->at = at;
    return aiReturn_SUCCESS;
}

/* Assimp takes a byte order mark for a part of the first word, and UTF-16 for garbage. */
static bytes make_plain(bytes text, buffer *storage) {
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0) return (bytes){text.data + 3, text.size - 3};
    bool is_little = text.size >= 2 && memcmp(text.data, "\xff\xfe", 2) == 0;
    if (!is_little && (text.size < 2 || memcmp(text.data, "\xfe\xff", 2) != 0)) return text;
    text_append_converted(storage, (bytes){text.data + 2, text.size - 2}, is_little ? "UTF-16LE" : "UTF-16BE");
    return buffer_bytes(storage);
}

static bool load_side_file(scene_files *self, const char *name) {
    if (self->last_name && strcmp(name, self->last_name) == 0) return true;
    if (self->trouble != STATUS_OK) return false;
    free(self->last_name);
    self->last.size = 0;
    self->trouble = model_folder_read(self->scene->folder, name, &self->last, &self->why);
    self->last_name = self->trouble == STATUS_OK ? memory_copy_text(name) : NULL;
    return self->last_name != NULL;
}

static struct aiFile *open_file(struct aiFileIO *io, const char *name, const char *mode) {
    scene_files *files = (scene_files *)io;
    bool is_own = strcmp(name, files->own_name) == 0;
    if (*mode != 'r' || (!is_own && !load_side_file(files, name))) return NULL;
    memory_file *self = memory_alloc(1, sizeof *self);
    self->calls =
        (struct aiFile){.ReadProc = read_file, .TellProc = tell_place, .FileSizeProc = tell_size, .SeekProc = seek};
    self->content = files->own;
    if (is_own) return &self->calls;
    SCOPED(buffer) converted = {0}; /* each has a copy, since it may open the next before it closes this */
    if (files->scene->format == MODEL_OBJ)
        obj_text_tidy(make_plain(buffer_bytes(&files->last), &converted), &self->own);
    else
        buffer_append(&self->own, files->last.data, files->last.size);
    self->content = buffer_bytes(&self->own);
    return &self->calls;
}

static void close_file(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    if (file) buffer_free(&((memory_file *)file)->own);
    free(file);
}

static void take_log_line(const char *line, char *context) { /* NOLINT(readability-non-const-parameter) */
    scene_files *self = (scene_files *)context;
    if (self->trouble == STATUS_OK && strstr(line, "out-of-range indices"))
        self->trouble = FAIL(&self->why, STATUS_DAMAGED, "its triangles name vertices that it does not have");
}

static const struct aiScene *import(scene_files *files) {
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyFloat(settings, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, SMOOTH_BELOW_DEGREES);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    struct aiLogStream log = {take_log_line, (char *)files};
    aiAttachLogStream(&log);
    /* Without normals, glTF is flat by its specification. */
    unsigned steps = aiProcess_Triangulate | (files->scene->format == MODEL_GLTF ? 0 : aiProcess_GenSmoothNormals);
    const struct aiScene *read = aiImportFileExWithProperties(files->own_name, steps, &files->io, settings);
    aiDetachLogStream(&log);
    aiReleasePropertyStore(settings);
    return read;
}

static status explain_failure(const char *side_file, fault *why) {
    const char *reason = aiGetErrorString();
    if (strstr(reason, "bad_alloc"))
        return FAIL(why, STATUS_LIMIT, "reading it takes more than %zu MiB of memory", MODEL_READER_MAX_BYTES / MIB);
    if (side_file) return FAIL(why, STATUS_DAMAGED, "it or %.200s is damaged or cut short: %.300s", side_file, reason);
    return FAIL(why, STATUS_DAMAGED, "it is damaged or cut short: %.300s", reason);
}

status model_scene_read(model_scene *self, bytes file, fault *why) {
    SCOPED(buffer) converted = {0}, mended = {0};
    file = make_plain(file, &converted);
    if (!file.size) return FAIL(why, STATUS_DAMAGED, "it is empty");
    if (self->format == MODEL_GLTF) TRY(gltf_check(file, self->folder, &mended, why));
    if (self->format == MODEL_OBJ) obj_text_tidy(file, &mended);
    if (mended.size) file = buffer_bytes(&mended);

    /* The ending chooses the importer. Assimp tries others only where none claims it, or where both that claim glTF
     * decline, which the check has ruled out. */
    const char *name = self->format == MODEL_OBJ   ? "the model.obj"
                       : self->format == MODEL_FBX ? "the model.fbx"
                       : gltf_is_binary(file)      ? "the model.glb"
                                                   : "the model.gltf";
    scene_files files = {{open_file, close_file, NULL}, self, name, .own = file};
    self->content = import(&files);
    SCOPED_MEMORY char *side_file = files.last_name;
    buffer_free(&files.last);
    if (files.trouble != STATUS_OK) return FAIL(why, files.trouble, "%s", files.why.text);
    return self->content && self->content->mRootNode ? STATUS_OK : explain_failure(side_file, why);
}

void model_scene_free(model_scene *self) {
    if (self->content) aiReleaseImport(self->content);
}
