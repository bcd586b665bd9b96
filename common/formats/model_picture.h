/* The pictures that a model's materials name. Not for other rooms. */
#pragma once

#include "formats/model_scene.h"

/* Starts as {0}. The top row first. */
typedef struct model_picture {
    int32_t width, height;
    uint8_t (*rgba)[4];
} model_picture;

/* A PNG, JPEG, TGA, BMP or WebP picture, from inside the model's file or from its folder. */
status model_picture_read(const model_scene *scene, const char *name, model_picture *out, fault *why);
void model_picture_free(model_picture *self);

/* Colours are averaged in linear light, and weighted by their alpha. */
void model_picture_resize(model_picture *self, int32_t width, int32_t height, bool holds_colors);

/* Takes the mask's alpha for its own, or the mask's grey if that has none. */
void model_picture_take_alpha(model_picture *self, model_picture *mask);

void model_picture_make_opaque(model_picture *self);

/* Whether some of it is all but clear, and some all but opaque. */
bool model_picture_has_gaps(const model_picture *self);

/* Gives black or white gaps the mean colour of the rest, or a renderer's smaller copies would have fringes. */
void model_picture_color_gaps(model_picture *self);

bool model_picture_looks_like_normals(const model_picture *self);
