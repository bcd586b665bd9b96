#include "formats/model_meshes.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "formats/model_materials.h"

#include <assimp/cimport.h>
#include <meshoptimizer.h>
#include <string.h>

/* One use of a mesh by a node. */
typedef struct placed_mesh {
    const struct aiMesh *mesh;
    struct aiMatrix4x4 to_model;
} placed_mesh;

typedef struct gathering {
    const model_scene *scene;
    ARRAY_OF(placed_mesh) meshes;
    model_material *materials;
    size_t triangles;
    ARRAY_OF(terrane_vertex) corners; /* of the part that is being made, three for each triangle */
} gathering;

static void gathering_free(gathering *self) {
    free(self->meshes.items);
    free(self->materials);
    free(self->corners.items);
}

static double get_setting(const struct aiScene *scene, const char *key, double fallback) {
    const struct aiMetadata *all = scene->mMetaData;
    for (unsigned i = 0; all && i < all->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &all->mValues[i];
        if (strcmp(all->mKeys[i].data, key) != 0) continue;
        if (entry->mType == AI_INT32) return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT) return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE) return *(const double *)entry->mData;
    }
    return fallback;
}

/* glTF and OBJ are in metres, with Y up and Z south. An FBX file says what it has, and counts in centimetres. */
static status find_axes(const model_scene *scene, struct aiMatrix4x4 *out, fault *why) {
    static const struct {
        const char *axis, *sign;
        double usual, way;
    } rows[3] = {
        {"CoordAxis", "CoordAxisSign", 0, 1}, {"FrontAxis", "FrontAxisSign", 2, -1}, {"UpAxis", "UpAxisSign", 1, 1}};
    const struct aiScene *settings = scene->format == MODEL_FBX ? scene->content : &(struct aiScene){0};
    double unit_m = get_setting(settings, "UnitScaleFactor", 100) / 100;
    float matrix[4][4] = {[3][3] = 1};
    unsigned used = 0;
    for (int row = 0; row < 3; row++) {
        int axis = (int)clamp(get_setting(settings, rows[row].axis, rows[row].usual), 0, 2);
        matrix[row][axis] = (float)(copysign(unit_m, get_setting(settings, rows[row].sign, 1)) * rows[row].way);
        used |= 1u << axis;
    }
    memcpy(out, matrix, sizeof matrix);
    return used == 7 ? STATUS_OK : FAIL(why, STATUS_DAMAGED, "its axes make no sense");
}

static size_t count_triangles(const struct aiMesh *mesh) {
    size_t count = 0;
    for (unsigned i = 0; mesh->mVertices && i < mesh->mNumFaces; i++) count += mesh->mFaces[i].mNumIndices == 3;
    return count;
}

static status gather(gathering *self, const struct aiNode *node, struct aiMatrix4x4 to_model, fault *why) {
    const struct aiScene *scene = self->scene->content;
    /* Later versions of Assimp put an FBX file's axes into its root. */
    if (node != scene->mRootNode || self->scene->format != MODEL_FBX)
        aiMultiplyMatrix4(&to_model, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = node->mMeshes[i] < scene->mNumMeshes ? scene->mMeshes[node->mMeshes[i]] : NULL;
        if (!mesh || mesh->mMaterialIndex >= scene->mNumMaterials)
            return FAIL(why, STATUS_DAMAGED, "it names a mesh or a material that it does not have");
        size_t count = count_triangles(mesh);
        if ((self->triangles += count) > MODEL_MAX_TRIANGLES)
            return FAIL(why, STATUS_LIMIT, "it has more than %d triangles; simplify it", MODEL_MAX_TRIANGLES);
        if (!count) continue;
        ARRAY_PUSH(&self->meshes, (placed_mesh){mesh, to_model});
        self->materials[mesh->mMaterialIndex].is_used = true;
        self->materials[mesh->mMaterialIndex].has_vertex_colors |= mesh->mColors[0] != NULL;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) TRY(gather(self, node->mChildren[i], to_model, why));
    return STATUS_OK;
}

/* False if it has no direction. */
static bool store_unit(const double vector[3], float out[3]) {
    double length = sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
    if (!(length > 0 && isfinite(length))) return false;
    for (int axis = 0; axis < 3; axis++) out[axis] = (float)(vector[axis] / length) + 0.0f; /* -0 would not weld */
    return true;
}

static uint8_t encode_level(double value, bool is_linear) {
    value = value > 0 ? MIN(value, 1) : 0;
    if (is_linear) value = value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
    return (uint8_t)lround(value * UINT8_MAX);
}

/* What all the vertices of one placed mesh share. */
typedef struct mesh_reader {
    const placed_mesh *placed;
    const model_material *material;
    const struct aiVector3D *uvs; /* NULL where no picture needs them, so that more vertices weld */
    struct aiMatrix3x3 for_normals;
    bool is_mirrored, has_linear_colors, has_alpha;
} mesh_reader;

static mesh_reader begin_mesh(const gathering *self, const placed_mesh *placed, const terrane_finish *finish) {
    const struct aiMesh *mesh = placed->mesh;
    mesh_reader reader = {placed, &self->materials[mesh->mMaterialIndex],
                          .has_linear_colors = self->scene->format == MODEL_GLTF};
    if (MAX(finish->color_picture, finish->normal_picture) >= 0)
        reader.uvs = mesh->mTextureCoords[MIN(reader.material->uv_set, AI_MAX_NUMBER_OF_TEXTURECOORDS - 1)];
    aiMatrix3FromMatrix4(&reader.for_normals, &placed->to_model);
    reader.is_mirrored = aiMatrix3Determinant(&reader.for_normals) < 0;
    aiMatrix3Inverse(&reader.for_normals);
    aiTransposeMatrix3(&reader.for_normals);
    /* Assimp gives an alpha of 0 to colours that have none. */
    for (unsigned i = 0; finish->alpha_cutoff > 0 && mesh->mColors[0] && i < mesh->mNumVertices; i++)
        reader.has_alpha |= mesh->mColors[0][i].a > 0;
    return reader;
}

/* A normal that is missing or useless stays zero. */
static status read_vertex(const mesh_reader *self, unsigned index, terrane_vertex *out, fault *why) {
    const struct aiMesh *mesh = self->placed->mesh;
    if (index >= mesh->mNumVertices)
        return FAIL(why, STATUS_DAMAGED, "its triangles name vertices that it does not have");
    struct aiVector3D place = mesh->mVertices[index];
    aiTransformVecByMatrix4(&place, &self->placed->to_model);
    *out = (terrane_vertex){{place.x + 0.0f, place.y + 0.0f, place.z + 0.0f}, .color = {255, 255, 255, 255}};
    for (int axis = 0; axis < 2 && self->uvs; axis++) {
        const double *row = self->material->uv_matrix[axis];
        out->uv[axis] = (float)(row[0] * self->uvs[index].x + row[1] * self->uvs[index].y + row[2]);
    }
    if (!isfinite(place.x) || !isfinite(place.y) || !isfinite(place.z) || !isfinite(out->uv[0] + out->uv[1]))
        return FAIL(why, STATUS_INVALID, "its mesh \"%.80s\" has a vertex that is NaN or infinite", mesh->mName.data);
    if (MAX(fabsf(place.x), MAX(fabsf(place.y), fabsf(place.z))) > MODEL_MAX_REACH_M) {
        return FAIL(why, STATUS_LIMIT, "it reaches more than %d km from its origin; move it there, or scale it down",
                    MODEL_MAX_REACH_M / 1000);
    }
    if (mesh->mNormals) {
        struct aiVector3D normal = mesh->mNormals[index];
        aiTransformVecByMatrix3(&normal, &self->for_normals);
        store_unit((double[]){normal.x, normal.y, normal.z}, out->normal);
    }
    if (!mesh->mColors[0]) return STATUS_OK;
    struct aiColor4D color = mesh->mColors[0][index];
    for (int c = 0; c < 3; c++)
        out->color[c] = encode_level((float[]){color.r, color.g, color.b}[c], self->has_linear_colors);
    if (self->has_alpha) out->color[3] = encode_level(color.a, false);
    return STATUS_OK;
}

static status add_corners(gathering *self, const mesh_reader *reader, fault *why) {
    const struct aiMesh *mesh = reader->placed->mesh;
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        if (face->mNumIndices != 3) continue;
        terrane_vertex corners[3];
        for (int i = 0; i < 3; i++)
            TRY(read_vertex(reader, face->mIndices[reader->is_mirrored ? 2 - i : i], &corners[i], why));
        double across[3];
        float flat[3];
        model_span_triangle(&corners[0], &corners[1], &corners[2], across);
        if (!store_unit(across, flat)) continue;
        for (terrane_vertex *each = corners; each < corners + 3; each++) {
            if (each->normal[0] == 0 && each->normal[1] == 0 && each->normal[2] == 0)
                memcpy(each->normal, flat, sizeof flat);
            ARRAY_PUSH(&self->corners, *each);
        }
    }
    return STATUS_OK;
}

/* Welds equal corners, and orders triangles and vertices for the GPU's caches. */
static status add_part(const gathering *self, uint32_t finish, model_draft *out, fault *why) {
    size_t count = self->corners.count, size = sizeof(terrane_vertex), first = out->vertices.count;
    SCOPED_MEMORY uint32_t *indices = memory_alloc(count, sizeof *indices);
    size_t unique = meshopt_generateVertexRemap(indices, NULL, count, self->corners.items, count, size);
    if (first + unique > MODEL_MAX_VERTICES)
        return FAIL(why, STATUS_LIMIT, "it has more than %d vertices; simplify it", MODEL_MAX_VERTICES);
    SCOPED_MEMORY terrane_vertex *welded = memory_alloc(unique, size);
    meshopt_remapVertexBuffer(welded, self->corners.items, count, size, indices);
    meshopt_optimizeVertexCache(indices, indices, count, unique);
    meshopt_optimizeVertexFetch(welded, indices, count, welded, unique, size);
    for (size_t i = 0; i < unique; i++) model_add_vertex(out, welded[i]);
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(&out->indices, (uint32_t)first + indices[i]);
    model_close_part(out, finish);
    return STATUS_OK;
}

status model_meshes_convert(const model_scene *scene, model_draft *out, buffer *notes, fault *why) {
    SCOPED(gathering) self = {scene, .materials = memory_alloc(scene->content->mNumMaterials, sizeof(model_material))};
    struct aiMatrix4x4 axes;
    TRY(find_axes(scene, &axes, why));
    TRY(gather(&self, scene->content->mRootNode, axes, why));
    TRY(model_materials_convert(scene, self.materials, out, notes, why));
    for (uint32_t finish = 0; finish < out->finishes.count; finish++) {
        self.corners.count = 0;
        for (const placed_mesh *each = self.meshes.items; each < self.meshes.items + self.meshes.count; each++) {
            if (self.materials[each->mesh->mMaterialIndex].finish != finish) continue;
            mesh_reader reader = begin_mesh(&self, each, &out->finishes.items[finish]);
            TRY(add_corners(&self, &reader, why));
        }
        if (self.corners.count) TRY(add_part(&self, finish, out, why));
    }
    if (!out->parts.count) return FAIL(why, STATUS_INVALID, "it has no triangles; points and lines are not drawn");
    model_close_level(out, 0);
    return STATUS_OK;
}
