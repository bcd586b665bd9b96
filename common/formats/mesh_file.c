#include "formats/mesh_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>

enum { FLUSH_BYTES = 1 << 20 };

typedef struct output {
    open_file *file;
    uint64_t written;
    buffer pending;
    fault *why;
} output;

static status flush_beyond(output *self, size_t threshold) {
    if (self->pending.size <= threshold) return STATUS_OK;
    TRY(file_write_at(self->file, self->written, self->pending.data, self->pending.size, self->why));
    self->written += self->pending.size;
    self->pending.size = 0;
    return STATUS_OK;
}

static status write_obj(output *out, const ground_mesh *mesh, double west, double south) {
    buffer_print(&out->pending, "# Terrane: metres, with X east, Y north and Z up\no Ground\n");
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *vertex = mesh->vertices[i];
        double to_the_mm = round(vertex[2] * 1000.0) / 1000; /* what a sample was before it became a float */
        bool is_sample = (float)to_the_mm == vertex[2];
        buffer_print(&out->pending, "v %.0f %.0f %.*f\n", west + vertex[0], south + vertex[1], is_sample ? 3 : 6,
                     is_sample ? to_the_mm : vertex[2]);
        TRY(flush_beyond(out, FLUSH_BYTES));
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i];
        buffer_print(&out->pending, "f %u %u %u\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
        TRY(flush_beyond(out, FLUSH_BYTES));
    }
    return STATUS_OK;
}

/* Each triangle counts by its area. They are not yet of unit length. The caller frees them. */
static float (*sum_normals(const ground_mesh *mesh))[3] {
    float(*sums)[3] = memory_alloc(mesh->vertex_count, sizeof *sums);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i];
        const float *a = mesh->vertices[corners[0]], *b = mesh->vertices[corners[1]], *c = mesh->vertices[corners[2]];
        for (int axis = 0; axis < 3; axis++) {
            int next = (axis + 1) % 3, last = (axis + 2) % 3;
            float across = (b[next] - a[next]) * (c[last] - a[last]) - (b[last] - a[last]) * (c[next] - a[next]);
            for (int k = 0; k < 3; k++) sums[corners[k]][axis] += across;
        }
    }
    return sums;
}

static void to_gltf_axes(const float world[3], float scale, float out[3]) {
    out[0] = world[0] * scale;
    out[1] = world[2] * scale;
    out[2] = 0 - world[1] * scale;
}

enum { GLTF_FLOAT = 5126, GLTF_UINT32 = 5125, GLTF_VERTICES = 34962, GLTF_INDICES = 34963 };
enum { VERTEX_BYTES = 6 * sizeof(float) };

static size_t binary_bytes(const ground_mesh *mesh) {
    return mesh->vertex_count * VERTEX_BYTES + mesh->triangle_count * sizeof *mesh->triangles;
}

static void describe_mesh(buffer *json, const ground_mesh *mesh) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        float vertex[3];
        to_gltf_axes(mesh->vertices[i], 1, vertex);
        for (int k = 0; k < 3; k++) low[k] = MIN(low[k], vertex[k]), high[k] = MAX(high[k], vertex[k]);
    }
    size_t vertex_bytes = mesh->vertex_count * VERTEX_BYTES;
    buffer_print(json, ",\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"NORMAL\":1},\"indices\":2,"
                       "\"material\":0}]}],\"materials\":[{\"pbrMetallicRoughness\":{\"metallicFactor\":0}}]");
    buffer_print(json,
                 ",\"accessors\":[{\"bufferView\":0,\"componentType\":%d,\"type\":\"VEC3\",\"count\":%zu,"
                 "\"min\":[%.17g,%.17g,%.17g],\"max\":[%.17g,%.17g,%.17g]}",
                 GLTF_FLOAT, mesh->vertex_count, low[0], low[1], low[2], high[0], high[1], high[2]);
    buffer_print(json, ",{\"bufferView\":0,\"byteOffset\":%d,\"componentType\":%d,\"type\":\"VEC3\",\"count\":%zu}",
                 VERTEX_BYTES / 2, GLTF_FLOAT, mesh->vertex_count);
    buffer_print(json, ",{\"bufferView\":1,\"componentType\":%d,\"type\":\"SCALAR\",\"count\":%zu}]", GLTF_UINT32,
                 3 * mesh->triangle_count);
    buffer_print(json, ",\"bufferViews\":[{\"buffer\":0,\"byteLength\":%zu,\"byteStride\":%d,\"target\":%d}",
                 vertex_bytes, VERTEX_BYTES, GLTF_VERTICES);
    buffer_print(json, ",{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"target\":%d}]", vertex_bytes,
                 binary_bytes(mesh) - vertex_bytes, GLTF_INDICES);
    buffer_print(json, ",\"buffers\":[{\"byteLength\":%zu}]", binary_bytes(mesh));
}

/* glTF allows no empty mesh, so an area that is all hole is a bare node. */
static void write_glb_head(buffer *out, const ground_mesh *mesh, double west, double south) {
    enum { HEAD_BYTES = 12, CHUNK_HEAD_BYTES = 8, VERSION = 2 };
    SCOPED(buffer) json = {0};
    buffer_print(&json,
                 "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Terrane\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
                 "\"nodes\":[{\"name\":\"Ground\",\"translation\":[%.0f,0,%.0f]%s}]",
                 west, 0 - south, mesh->triangle_count ? ",\"mesh\":0" : "");
    if (mesh->triangle_count) describe_mesh(&json, mesh);
    buffer_print(&json, "}");
    while (json.size % 4) buffer_print(&json, " ");

    size_t binary_chunk = mesh->triangle_count ? CHUNK_HEAD_BYTES + binary_bytes(mesh) : 0;
    const uint32_t head[] = {VERSION, (uint32_t)(HEAD_BYTES + CHUNK_HEAD_BYTES + json.size + binary_chunk),
                             (uint32_t)json.size};
    buffer_append(out, "glTF", 4);
    buffer_append(out, head, sizeof head);
    buffer_append(out, "JSON", 4);
    buffer_append(out, json.data, json.size);
    if (!binary_chunk) return;
    buffer_append(out, &(uint32_t){(uint32_t)binary_bytes(mesh)}, 4);
    buffer_append(out, "BIN\0", 4);
}

static status write_glb(output *out, const ground_mesh *mesh, double west, double south) {
    write_glb_head(&out->pending, mesh, west, south);
    float(*normals)[3] = sum_normals(mesh);
    status result = STATUS_OK;
    for (size_t i = 0; i < mesh->vertex_count && result == STATUS_OK; i++) {
        float vertex[6], *sum = normals[i];
        to_gltf_axes(mesh->vertices[i], 1, vertex);
        to_gltf_axes(sum, 1 / sqrtf(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]), vertex + 3);
        buffer_append(&out->pending, vertex, sizeof vertex);
        result = flush_beyond(out, FLUSH_BYTES);
    }
    free(normals);
    TRY(result);
    TRY(flush_beyond(out, 0));
    return file_write_at(out->file, out->written, mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles,
                         out->why);
}

static status begin_draft(const char *path, char **draft, fault *why) {
    if (!text_has_suffix(path, ".glb") && !text_has_suffix(path, ".obj"))
        return FAIL(why, STATUS_UNSUPPORTED, "cannot tell the format of %s; end its name with .glb or .obj", path);
    return file_create_draft(path, FILE_REPLACE, draft, why);
}

status mesh_file_check_path(const char *path, fault *why) {
    SCOPED_MEMORY char *draft = NULL;
    TRY(begin_draft(path, &draft, why));
    file_remove(draft);
    return STATUS_OK;
}

status mesh_file_write(const char *path, const ground_mesh *mesh, double west, double south, fault *why) {
    char *draft = NULL;
    TRY(begin_draft(path, &draft, why));
    output out = {.why = why};
    status result = file_open_draft(draft, &out.file, why);
    if (result == STATUS_OK) result = (text_has_suffix(path, ".glb") ? write_glb : write_obj)(&out, mesh, west, south);
    if (result == STATUS_OK) result = flush_beyond(&out, 0);
    file_close(out.file);
    buffer_free(&out.pending);
    return file_finish_draft(draft, result, path, FILE_REPLACE, why);
}
