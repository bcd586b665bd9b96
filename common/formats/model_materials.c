#include "formats/model_materials.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "formats/model_picture.h"
#include "terrain/texture_codec.h"

#include <assimp/GltfMaterial.h>
#include <string.h>

#define USUAL_CUTOFF 0.5f

typedef enum picture_role {
    ROLE_OPAQUE,
    ROLE_CUT_OUT,
    ROLE_CUT_OUT_IF_GAPS, /* the file does not say */
    ROLE_NORMALS,
    ROLE_BUMPS /* OBJ's one word for maps of heights and of normals */
} picture_role;

typedef struct picture_use {
    picture_role role;
    struct aiString name, mask; /* either may be empty */
    int32_t place;              /* among the model's pictures, or -1 */
    bool is_cut_out;
} picture_use;

typedef struct converter {
    const model_scene *scene;
    model_draft *out;
    ARRAY_OF(picture_use) done;
    int32_t max_side;
    bool has_shrunk, has_lost_translucency;
} converter;

static void converter_free(converter *self) {
    free(self->done.items);
}

static struct aiString name_texture(const struct aiMaterial *material, enum aiTextureType type) {
    struct aiString name = {0};
    aiGetMaterialString(material, AI_MATKEY_TEXTURE(type, 0), &name);
    return name;
}

static int get_integer(const struct aiMaterial *material, const char *key, unsigned type, unsigned index) {
    int value = 0;
    aiGetMaterialIntegerArray(material, key, type, index, &value, NULL);
    return value;
}

static float make_fraction(float value) {
    return value > 0 ? MIN(value, 1) : 0;
}

static float get_fraction(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                          float fallback) {
    aiGetMaterialFloatArray(material, key, type, index, &fallback, NULL);
    return make_fraction(fallback);
}

static enum aiTextureType find_color_type(const struct aiMaterial *material) {
    return name_texture(material, aiTextureType_DIFFUSE).length ? aiTextureType_DIFFUSE : aiTextureType_BASE_COLOR;
}

static status read_pixels(converter *self, picture_use *use, model_picture *out, fault *why) {
    SCOPED(model_picture) mask = {0};
    if (use->mask.length) TRY(model_picture_read(self->scene, use->mask.data, &mask, why));
    if (use->name.length) {
        TRY(model_picture_read(self->scene, use->name.data, out, why));
    } else {
        size_t size = (size_t)mask.width * (size_t)mask.height * 4;
        *out = (model_picture){mask.width, mask.height, memset(memory_alloc(size, 1), UINT8_MAX, size)};
    }
    if (mask.rgba) model_picture_take_alpha(out, &mask);
    use->is_cut_out = use->role == ROLE_CUT_OUT || (use->role == ROLE_CUT_OUT_IF_GAPS && model_picture_has_gaps(out));
    if (!use->is_cut_out) model_picture_make_opaque(out);
    return STATUS_OK;
}

static status add_picture(converter *self, picture_use *use, fault *why) {
    SCOPED(model_picture) picture = {0};
    TRY(read_pixels(self, use, &picture, why));
    if (use->role == ROLE_BUMPS && !model_picture_looks_like_normals(&picture)) return STATUS_OK;
    if (self->out->pictures.count == MODEL_MAX_PICTURES)
        return FAIL(why, STATUS_LIMIT, "it has more than %d pictures; pack them into fewer", MODEL_MAX_PICTURES);
    self->has_shrunk |= MAX(picture.width, picture.height) > self->max_side;
    model_picture_resize(&picture, MIN(picture.width, self->max_side), MIN(picture.height, self->max_side),
                         use->role < ROLE_NORMALS);
    if (use->is_cut_out) model_picture_color_gaps(&picture);
    SCOPED(buffer) webp = {0};
    texture_encode_picture(*picture.rgba, picture.width, picture.height, &webp);
    use->place = model_add_picture(
        self->out, (terrane_picture){picture.width, picture.height, webp.data, webp.size, .is_webp = true});
    return STATUS_OK;
}

static const picture_use *find_use(const converter *self, const picture_use *use) {
    for (const picture_use *each = self->done.items; each && each < self->done.items + self->done.count; each++) {
        if (each->role == use->role && !strcmp(each->name.data, use->name.data) &&
            !strcmp(each->mask.data, use->mask.data))
            return each;
    }
    return NULL;
}

static status take_picture(converter *self, picture_use *use, fault *why) {
    const picture_use *known = find_use(self, use);
    if (known) *use = *known;
    if (known || (!use->name.length && !use->mask.length)) return STATUS_OK;
    TRY(add_picture(self, use, why));
    ARRAY_PUSH(&self->done, *use);
    return STATUS_OK;
}

static bool has_alpha_mode(const struct aiMaterial *material, const char *mode) {
    struct aiString given = {0};
    aiGetMaterialString(material, AI_MATKEY_GLTF_ALPHAMODE, &given);
    return strcmp(given.data, mode) == 0;
}

static picture_use plan_colors(const converter *self, const struct aiMaterial *material) {
    picture_use use = {ROLE_CUT_OUT_IF_GAPS, name_texture(material, find_color_type(material)), .place = -1};
    if (self->scene->format != MODEL_GLTF)
        use.mask = name_texture(material, aiTextureType_OPACITY);
    else if (!has_alpha_mode(material, "BLEND"))
        use.role = has_alpha_mode(material, "MASK") ? ROLE_CUT_OUT : ROLE_OPAQUE;
    if (strcmp(use.mask.data, use.name.data) == 0) use.mask = (struct aiString){0};
    return use;
}

static picture_use plan_normals(const converter *self, const struct aiMaterial *material) {
    picture_use use = {ROLE_NORMALS, name_texture(material, aiTextureType_NORMALS), .place = -1};
    if (use.name.length || self->scene->format == MODEL_GLTF) return use;
    return (picture_use){ROLE_BUMPS, name_texture(material, aiTextureType_HEIGHT), .place = -1};
}

/* Assimp counts v from the bottom. It restates glTF's transform as one about the picture's middle, in a way that holds
 * only for an even scale, so the file's own numbers are worked out again. */
static void find_uv_matrix(const converter *self, const struct aiMaterial *material, enum aiTextureType type,
                           model_material *out) {
    float given[5] = {0, 0, 1, 1, 0};
    aiGetMaterialFloatArray(material, AI_MATKEY_UVTRANSFORM(type, 0), given, &(unsigned){COUNT_OF(given)});
    double x = given[0], y = given[1], wide = given[2], high = given[3], turn = -given[4], c = cos(turn), s = sin(turn);
    if (self->scene->format != MODEL_GLTF) {
        memcpy(out->uv_matrix, (double[2][3]){{wide, 0, x}, {0, -high, 1 - y}}, sizeof out->uv_matrix);
        return;
    }
    x -= wide / 2 * (s - c + 1);
    y = high / 2 * (s + c - 1) + 1 - high - y;
    memcpy(out->uv_matrix, (double[2][3]){{c * wide, -s * high, x + s * high}, {-s * wide, -c * high, y + c * high}},
           sizeof out->uv_matrix);
}

/* In OBJ and FBX a picture stands in for the colour, and so do the vertices' colours where there is no material. */
static terrane_finish read_color(const converter *self, const struct aiMaterial *material, const picture_use *colors,
                                 bool has_vertex_colors) {
    struct aiColor4D color = {1, 1, 1, 1};
    struct aiString name = {0};
    aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    bool is_replaced = colors->name.length || (has_vertex_colors && !strcmp(name.data, AI_DEFAULT_MATERIAL_NAME));
    if (self->scene->format == MODEL_GLTF || !is_replaced)
        aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &color);
    terrane_finish finish = model_plain_finish(make_fraction(color.r), make_fraction(color.g), make_fraction(color.b));
    finish.color_picture = colors->place;
    if (colors->role == ROLE_CUT_OUT) {
        finish.color[3] = make_fraction(color.a);
        finish.alpha_cutoff = get_fraction(material, AI_MATKEY_GLTF_ALPHACUTOFF, USUAL_CUTOFF);
    } else if (colors->is_cut_out) {
        finish.alpha_cutoff = USUAL_CUTOFF;
    }
    return finish;
}

static bool are_equal(const terrane_finish *a, const terrane_finish *b) {
    for (int channel = 0; channel < 4; channel++) {
        if (a->color[channel] != b->color[channel]) return false;
    }
    return a->color_picture == b->color_picture && a->normal_picture == b->normal_picture &&
           a->alpha_cutoff == b->alpha_cutoff && a->roughness == b->roughness && a->two_sided == b->two_sided;
}

static status take_finish(model_draft *out, const terrane_finish *finish, uint32_t *place, fault *why) {
    for (*place = 0; *place < out->finishes.count; ++*place) {
        if (are_equal(&out->finishes.items[*place], finish)) return STATUS_OK;
    }
    if (*place == MODEL_MAX_FINISHES)
        return FAIL(why, STATUS_LIMIT, "it has more than %d materials; merge some", MODEL_MAX_FINISHES);
    model_add_finish(out, *finish);
    return STATUS_OK;
}

static status convert(converter *self, const struct aiMaterial *material, model_material *out, fault *why) {
    bool is_gltf = self->scene->format == MODEL_GLTF;
    picture_use colors = plan_colors(self, material), normals = plan_normals(self, material);
    enum aiTextureType leading = colors.name.length ? find_color_type(material) : aiTextureType_NORMALS;
    out->uv_set = (unsigned)get_integer(material, AI_MATKEY_UVWSRC(leading, 0));
    find_uv_matrix(self, material, leading, out);
    TRY(take_picture(self, &colors, why));
    if ((unsigned)get_integer(material, AI_MATKEY_UVWSRC(aiTextureType_NORMALS, 0)) == out->uv_set)
        TRY(take_picture(self, &normals, why));

    terrane_finish finish = read_color(self, material, &colors, out->has_vertex_colors);
    finish.normal_picture = normals.place;
    finish.roughness = get_fraction(material, AI_MATKEY_ROUGHNESS_FACTOR, 1);
    finish.two_sided = get_integer(material, AI_MATKEY_TWOSIDED) || (!is_gltf && colors.is_cut_out);
    self->has_lost_translucency |= !colors.is_cut_out && (is_gltf ? has_alpha_mode(material, "BLEND")
                                                                  : get_fraction(material, AI_MATKEY_OPACITY, 1) < 1);
    return take_finish(self->out, &finish, &out->finish, why);
}

/* All pictures share one largest side, at which they would fit together if each were that large. */
static int32_t choose_max_side(converter *self, const model_material *materials) {
    for (unsigned i = 0; i < self->scene->content->mNumMaterials && self->done.count < MODEL_MAX_PICTURES; i++) {
        const struct aiMaterial *material = self->scene->content->mMaterials[i];
        picture_use uses[] = {plan_colors(self, material), plan_normals(self, material)};
        for (size_t k = 0; k < COUNT_OF(uses) && materials[i].is_used; k++) {
            if ((uses[k].name.length || uses[k].mask.length) && !find_use(self, &uses[k]))
                ARRAY_PUSH(&self->done, uses[k]);
        }
    }
    size_t side = MODEL_PICTURE_MAX_SIDE;
    while (side * side * MIN(self->done.count, MODEL_MAX_PICTURES) > MODEL_MAX_PIXELS) side /= 2;
    self->done.count = 0;
    return (int32_t)side;
}

status model_materials_convert(const model_scene *scene, model_material *materials, model_draft *out, buffer *notes,
                               fault *why) {
    SCOPED(converter) self = {scene, .out = out};
    self.max_side = choose_max_side(&self, materials);
    for (unsigned i = 0; i < scene->content->mNumMaterials; i++) {
        if (materials[i].is_used) TRY(convert(&self, scene->content->mMaterials[i], &materials[i], why));
    }
    if (self.has_shrunk) buffer_print(notes, "; pictures are scaled down to %d pixels", self.max_side);
    if (self.has_lost_translucency) buffer_print(notes, "; see-through materials are drawn opaque");
    return STATUS_OK;
}
