#include "formats/gltf_check.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/gltf_floats.h"

#include <string.h>

enum { GLB_VERSION_AT = 4, GLB_SIZE_AT = 8, GLB_JSON_SIZE_AT = 12, GLB_JSON_AT = 20, GLB_CHUNK_HEAD = 8 };

#define OLD_VERSION "it is not glTF 2; export it again as that"

bool gltf_is_binary(bytes content) {
    return content.size >= 4 && memcmp(content.data, "glTF", 4) == 0;
}

static size_t read_word(bytes content, size_t at) {
    const uint8_t *four = content.data + at;
    return four[0] | (size_t)four[1] << 8 | (size_t)four[2] << 16 | (size_t)four[3] << 24;
}

static status find_json(bytes content, bytes *out, fault *why) {
    *out = content;
    if (!gltf_is_binary(content)) return STATUS_OK;
    if (content.size < GLB_JSON_AT) return FAIL(why, STATUS_DAMAGED, "it is cut short");
    if (read_word(content, GLB_VERSION_AT) != 2) return FAIL(why, STATUS_UNSUPPORTED, OLD_VERSION);
    *out = (bytes){content.data + GLB_JSON_AT, read_word(content, GLB_JSON_SIZE_AT)};
    if (read_word(content, GLB_SIZE_AT) > content.size || out->size > content.size - GLB_JSON_AT)
        return FAIL(why, STATUS_DAMAGED, "it is cut short");
    return STATUS_OK;
}

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static status check_extensions(const json_t *root, fault *why) {
    static const char *const understood[] = {"KHR_texture_transform", "KHR_lights_punctual", "KHR_mesh_quantization",
                                             NULL};
    static const char shading[] = "KHR_materials_";
    const json_t *required = json_object_get(root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = text_of(json_array_get(required, i));
        if (text_find_choice(understood, name) >= 0 || strncmp(name, shading, strlen(shading)) == 0) continue;
        if (text_contains(name, "draco"))
            return FAIL(why, STATUS_UNSUPPORTED, "it is compressed with Draco; export it again without compression");
        return FAIL(why, STATUS_UNSUPPORTED, "it needs the glTF extension %.80s; export it again without that", name);
    }
    return STATUS_OK;
}

static status check_document(const json_t *root, fault *why) {
    if (strncmp(text_of(json_object_get(json_object_get(root, "asset"), "version")), "2.", 2) != 0)
        return FAIL(why, STATUS_UNSUPPORTED, OLD_VERSION);
    TRY(check_extensions(root, why));
    const json_t *accessors = json_object_get(root, "accessors"), *meshes = json_object_get(root, "meshes");
    for (size_t i = 0; i < json_array_size(accessors); i++) {
        if (json_number_value(json_object_get(json_array_get(accessors, i), "count")) > 3.0 * MODEL_MAX_TRIANGLES)
            return FAIL(why, STATUS_LIMIT, "it has more than %d triangles; simplify it", MODEL_MAX_TRIANGLES);
    }
    if (!json_array_size(meshes) || !json_array_size(json_object_get(root, "scenes")))
        return FAIL(why, STATUS_INVALID, "it has no triangles in a scene");
    return STATUS_OK;
}

static void write_word(buffer *out, size_t at, size_t word) {
    for (size_t i = 0; i < 4; i++) out->data[at + i] = (uint8_t)(word >> 8 * i);
}

/* A .glb file keeps its head, and the `rest` after its document. */
static void write_file(bytes content, const json_t *root, bytes rest, buffer *out) {
    SCOPED_MEMORY char *text = json_dumps(root, JSON_COMPACT);
    if (!text) abort(); /* only memory can run out */
    buffer_append(out, content.data, gltf_is_binary(content) ? GLB_JSON_AT : 0);
    buffer_append(out, text, strlen(text));
    if (!gltf_is_binary(content)) return;
    while (out->size % 4) buffer_append(out, " ", 1);
    write_word(out, GLB_JSON_SIZE_AT, out->size - GLB_JSON_AT);
    buffer_append(out, rest.data, rest.size);
    write_word(out, GLB_SIZE_AT, out->size);
}

static status mend(bytes content, bytes text, json_t *root, model_folder *folder, buffer *out, fault *why) {
    bytes rest = {text.data + text.size, (size_t)(content.data + content.size - text.data) - text.size}, binary = {0};
    if (rest.size >= GLB_CHUNK_HEAD) binary = (bytes){rest.data + GLB_CHUNK_HEAD, rest.size - GLB_CHUNK_HEAD};
    bool has_changed = false;
    TRY(gltf_floats_widen(root, binary, folder, &has_changed, why));
    if (has_changed) write_file(content, root, rest, out);
    return STATUS_OK;
}

status gltf_check(bytes content, model_folder *folder, buffer *mended, fault *why) {
    bytes text;
    TRY(find_json(content, &text, why));
    json_error_t error;
    const size_t flags = JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK;
    json_t *root = json_loadb((const char *)text.data, text.size, flags, &error);
    /* Some exporters write whole numbers beyond 64 bits. Only then are all read as reals, which Assimp would not take
     * back as indices. */
    if (!root) root = json_loadb((const char *)text.data, text.size, flags | JSON_DECODE_INT_AS_REAL, &error);
    if (!root) return FAIL(why, STATUS_DAMAGED, "it is not glTF, or is damaged: line %d: %s", error.line, error.text);
    status result = check_document(root, why);
    if (result == STATUS_OK) result = mend(content, text, root, folder, mended, why);
    json_decref(root);
    return result;
}
