/* Software rendering gives new textures zeros, and a GPU gives them whatever its memory held. This driver does that. */
#include "support/footing.h"
#include "viewer/offscreen.h"

#include <glad/gl.h>

enum { JUNK = 0xa7, JUNK_RUN_BYTES = 64, MAX_IMAGES = 256 };

typedef struct unwritten_image {
    GLenum target, format, type;
    GLint texture, level;
    size_t most_bytes;
} unwritten_image;

static unwritten_image images[MAX_IMAGES];
static size_t image_count;

static GLenum binding_target(GLenum target) {
    return target == GL_TEXTURE_2D || target == GL_TEXTURE_2D_ARRAY ? target : GL_TEXTURE_CUBE_MAP;
}

/* As a float, it is NaN. */
static void *make_junk(GLenum target, GLint level, GLenum format, GLenum type, size_t texels) {
    unwritten_image made = {target, format, type, .level = level, .most_bytes = 16 * texels};
    glGetIntegerv(target == GL_TEXTURE_2D         ? GL_TEXTURE_BINDING_2D
                  : target == GL_TEXTURE_2D_ARRAY ? GL_TEXTURE_BINDING_2D_ARRAY
                                                  : GL_TEXTURE_BINDING_CUBE_MAP,
                  &made.texture);
    assert_true(image_count < MAX_IMAGES);
    images[image_count++] = made;
    return memset(memory_alloc(made.most_bytes, 1), type == GL_FLOAT ? 0xff : JUNK, made.most_bytes);
}

static void image_2d(GLenum target, GLint level, GLint internal, GLsizei width, GLsizei height, GLint border,
                     GLenum format, GLenum type, const void *given) {
    void *junk = given ? NULL : make_junk(target, level, format, type, (size_t)width * (size_t)height);
    ((PFNGLTEXIMAGE2DPROC)offscreen_find_function("glTexImage2D"))(target, level, internal, width, height, border,
                                                                   format, type, given ? given : junk);
    free(junk);
}

static void image_3d(GLenum target, GLint level, GLint internal, GLsizei width, GLsizei height, GLsizei layers,
                     GLint border, GLenum format, GLenum type, const void *given) {
    void *junk = given ? NULL : make_junk(target, level, format, type, (size_t)width * (size_t)height * (size_t)layers);
    ((PFNGLTEXIMAGE3DPROC)offscreen_find_function("glTexImage3D"))(target, level, internal, width, height, layers,
                                                                   border, format, type, given ? given : junk);
    free(junk);
}

static gl_function find_function(const char *name) {
    if (strcmp(name, "glTexImage2D") == 0) return (gl_function)image_2d;
    return strcmp(name, "glTexImage3D") == 0 ? (gl_function)image_3d : offscreen_find_function(name);
}

static bool has_junk(const unwritten_image *each) {
    void *content = memory_alloc(each->most_bytes, 1);
    glBindTexture(binding_target(each->target), (GLuint)each->texture);
    glGetTexImage(each->target, each->level, each->format, each->type, content);
    uint8_t run[JUNK_RUN_BYTES];
    bool found = memmem(content, each->most_bytes, memset(run, JUNK, sizeof run), sizeof run);
    for (size_t i = 0; each->type == GL_FLOAT && i < each->most_bytes / sizeof(float); i++)
        found |= isnan(((const float *)content)[i]);
    free(content);
    return found;
}

TEST(no_texel_is_left_as_the_driver_gave_it_when_the_view_ends_near) {
    footing place = footing_start("new LevelInfo() { visibleDistance = 1500; }; new TerrainMaterial(Sand) {};"
                                  "new TerrainStamp() { generator = hills; size = 9000 9000; heightRange = 0 60; };"
                                  "new TerrainStamp() { generator = flat; size = 50 50; material = Sand; };");
    terrane_dab tint = {sizeof tint, 0, 30, 9, .tool = TERRANE_TINT};
    simulation_await(place.sim, place.client, terrane_brush(place.client, &tint, NULL));
    renderer *painter;
    assert_ok(offscreen_open(&why));
    assert_ok(renderer_create(find_function, &painter, &why));
    frame_desc sight = {.eye = {0, 0, 90, 0, -10}, 64, 36};
    terrane_set_viewpoint(place.client, &sight.eye);
    renderer_catch_up(painter, place.client, &sight);
    simulation_complete_view(place.sim, place.client);
    renderer_catch_up(painter, place.client, &sight);

    /* Heights, splats, tints, four of relief, four of the picture, and two chains of eleven for the materials. */
    assert_in_range(image_count, 33, MAX_IMAGES);
    for (size_t i = 0; i < image_count; i++)
        CHECK(!has_junk(&images[i]), "level %d of texture %d holds junk", images[i].level, images[i].texture);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    renderer_destroy(painter);
    offscreen_close();
    simulation_stop(place.sim);
}

RUN_CASES(CASE(no_texel_is_left_as_the_driver_gave_it_when_the_view_ends_near))
