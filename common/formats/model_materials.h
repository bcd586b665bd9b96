/* From a scene's materials to a model's finishes and pictures. Not for other rooms. */
#pragma once

#include "formats/model_scene.h"

/* How the meshes of one material get their vertices. */
typedef struct model_material {
    bool is_used, has_vertex_colors; /* the caller's to set */
    uint32_t finish;
    unsigned uv_set;
    double uv_matrix[2][3]; /* from Assimp's u, v and 1 to ours */
} model_material;

/* Fills in those of the scene's materials that are used. Equal ones share a finish. Adds clauses on what was lost to
 * `notes`, each after "; ". */
status model_materials_convert(const model_scene *scene, model_material *materials, model_draft *out, buffer *notes,
                               fault *why);
