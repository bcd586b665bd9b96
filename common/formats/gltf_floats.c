#include "formats/gltf_floats.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <sodium.h>
#include <string.h>

enum { COMPONENT_FLOAT = 5126, BASE64 = sodium_base64_VARIANT_ORIGINAL };

typedef struct component {
    size_t type, size;
    bool is_signed;
} component;

static const component components[] = {{5120, 1, true}, {5121, 1, false}, {5122, 2, true}, {5123, 2, false}};

typedef struct widening {
    json_t *root;
    bytes binary;
    model_folder *folder;
    const json_t *loaded; /* the buffer that `content` holds */
    buffer content, floats;
} widening;

static void widening_free(widening *self) {
    buffer_free(&self->content);
    buffer_free(&self->floats);
}

/* 0 if it is absent. Products of two cannot overflow, and a number that makes no sense lies beyond any file. */
static size_t get_size(const json_t *holder, const char *key) {
    double value = json_number_value(json_object_get(holder, key));
    return value >= 0 && value < INT32_MAX ? (size_t)value : INT32_MAX;
}

/* The item of one of the document's lists that `holder` names, or NULL. */
static json_t *follow(const widening *self, const json_t *holder, const char *key, const char *list) {
    return json_object_get(holder, key) ? json_array_get(json_object_get(self->root, list), get_size(holder, key))
                                        : NULL;
}

static status read_uri(model_folder *folder, const char *uri, buffer *out, fault *why) {
    const char *comma = strchr(uri, ',');
    if (strncmp(uri, "data:", strlen("data:")) != 0 || !comma) return model_folder_read(folder, uri, out, why);
    size_t length = strlen(comma + 1), size = 0;
    if (sodium_base642bin(buffer_extend(out, length), length, comma + 1, length, "=", &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0)
        return FAIL(why, STATUS_DAMAGED, "a buffer inside it is damaged");
    out->size = size;
    return STATUS_OK;
}

static status read_view(widening *self, const json_t *view, bytes *out, fault *why) {
    const json_t *source = follow(self, view, "buffer", "buffers");
    const char *uri = json_string_value(json_object_get(source, "uri"));
    if (uri && source != self->loaded) {
        self->content.size = 0;
        self->loaded = source;
        TRY(read_uri(self->folder, uri, &self->content, why));
    }
    bytes whole = uri ? buffer_bytes(&self->content) : self->binary;
    size_t start = get_size(view, "byteOffset"), size = get_size(view, "byteLength");
    if (!source || !size || start + size > whole.size)
        return FAIL(why, STATUS_DAMAGED, "it or a buffer that it names is damaged or cut short");
    *out = (bytes){whole.data + start, size};
    return STATUS_OK;
}

static float read_number(const uint8_t *at, const component *form, bool is_normalized) {
    int32_t range = 1 << 8 * form->size, value = form->size == 2 ? at[0] | at[1] << 8 : at[0];
    int32_t most = (form->is_signed ? range / 2 : range) - 1;
    if (value > most) value -= range;
    return is_normalized ? MAX((float)value / (float)most, -1.0f) : (float)value;
}

/* Points the accessor at the floats from `start` on, in the buffer that will be added last. */
static void redirect(const widening *self, json_t *accessor, size_t start) {
    json_t *views = json_object_get(self->root, "bufferViews");
    json_object_set_new(accessor, "bufferView", json_integer((json_int_t)json_array_size(views)));
    json_object_set_new(accessor, "componentType", json_integer(COMPONENT_FLOAT));
    json_object_del(accessor, "byteOffset");
    json_object_del(accessor, "normalized");
    json_array_append_new(views,
                          json_pack("{s:I, s:I, s:I}", "buffer",
                                    (json_int_t)json_array_size(json_object_get(self->root, "buffers")), "byteOffset",
                                    (json_int_t)start, "byteLength", (json_int_t)(self->floats.size - start)));
}

static status widen_accessor(widening *self, json_t *accessor, size_t width, fault *why) {
    size_t type = get_size(accessor, "componentType"), count = get_size(accessor, "count"), start = self->floats.size;
    if (!accessor || type == COMPONENT_FLOAT) return STATUS_OK;
    const component *form = components;
    while (form < components + COUNT_OF(components) && form->type != type) form++;
    if (form == components + COUNT_OF(components) || json_object_get(accessor, "sparse"))
        return FAIL(why, STATUS_UNSUPPORTED, "its vertices are sparse or of an unknown type; export them as floats");
    const json_t *view = follow(self, accessor, "bufferView", "bufferViews");
    bytes content;
    TRY(read_view(self, view, &content, why));
    size_t first = get_size(accessor, "byteOffset"), stride = MAX(get_size(view, "byteStride"), width * form->size);
    if (!count || first + (count - 1) * stride + width * form->size > content.size)
        return FAIL(why, STATUS_DAMAGED, "it names vertices that it does not have");
    if (start > MODEL_MAX_FILE_BYTES)
        return FAIL(why, STATUS_LIMIT, "it has more than %d vertices; simplify it", MODEL_MAX_VERTICES);
    bool is_normalized = json_is_true(json_object_get(accessor, "normalized"));
    for (size_t i = 0; i < count * width; i++) {
        float value =
            read_number(content.data + first + i / width * stride + i % width * form->size, form, is_normalized);
        buffer_append(&self->floats, &value, sizeof value);
    }
    redirect(self, accessor, start);
    return STATUS_OK;
}

static status widen_primitive(widening *self, const json_t *primitive, fault *why) {
    const char *name;
    const json_t *place;
    json_t *attributes = json_object_get(primitive, "attributes");
    json_object_foreach(attributes, name, place) {
        bool is_uv = strncmp(name, "TEXCOORD_", strlen("TEXCOORD_")) == 0;
        if (is_uv || strcmp(name, "POSITION") == 0 || strcmp(name, "NORMAL") == 0)
            TRY(widen_accessor(self, follow(self, attributes, name, "accessors"), is_uv ? 2 : 3, why));
    }
    return STATUS_OK;
}

status gltf_floats_widen(json_t *root, bytes binary, model_folder *folder, bool *has_changed, fault *why) {
    SCOPED(widening) self = {root, binary, .folder = folder};
    const json_t *meshes = json_object_get(root, "meshes");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++)
            TRY(widen_primitive(&self, json_array_get(primitives, k), why));
    }
    if (!(*has_changed = self.floats.size > 0)) return STATUS_OK;
    size_t room = sodium_base64_encoded_len(self.floats.size, BASE64);
    SCOPED_MEMORY char *coded =
        sodium_bin2base64(memory_alloc(room, 1), room, self.floats.data, self.floats.size, BASE64);
    json_array_append_new(json_object_get(root, "buffers"),
                          json_pack("{s:s+, s:I}", "uri", "data:application/octet-stream;base64,", coded, "byteLength",
                                    (json_int_t)self.floats.size));
    return STATUS_OK;
}
