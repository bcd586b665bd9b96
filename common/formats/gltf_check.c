#include "formats/gltf_check.h"

#include "base/bounds.h"
#include "base/text.h"

#include <jansson.h>
#include <string.h>

enum { GLB_VERSION_AT = 4, GLB_SIZE_AT = 8, GLB_JSON_SIZE_AT = 12, GLB_JSON_AT = 20, COMPONENT_FLOAT = 5126 };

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
    static const char *const understood[] = {"KHR_texture_transform", "KHR_lights_punctual", NULL};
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

static status check_primitive(const json_t *primitive, const json_t *accessors, fault *why) {
    static const char *const floats[] = {"POSITION", "NORMAL", "TEXCOORD_0", "TEXCOORD_1"};
    for (size_t i = 0; i < sizeof floats / sizeof *floats; i++) {
        const json_t *index = json_object_get(json_object_get(primitive, "attributes"), floats[i]);
        double place = json_number_value(index);
        if (!index || place < 0 || place >= (double)json_array_size(accessors)) continue;
        const json_t *accessor = json_array_get(accessors, (size_t)place);
        if (json_number_value(json_object_get(accessor, "componentType")) != COMPONENT_FLOAT) {
            return FAIL(why, STATUS_UNSUPPORTED, "its %s is quantized; export it again with floating-point numbers",
                        floats[i]);
        }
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
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++)
            TRY(check_primitive(json_array_get(primitives, k), accessors, why));
    }
    return STATUS_OK;
}

status gltf_check(bytes content, fault *why) {
    bytes text;
    TRY(find_json(content, &text, why));
    json_error_t error;
    json_t *root = json_loadb((const char *)text.data, text.size,
                              JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, &error);
    if (!root) return FAIL(why, STATUS_DAMAGED, "it is not glTF, or is damaged: line %d: %s", error.line, error.text);
    status result = check_document(root, why);
    json_decref(root);
    return result;
}
