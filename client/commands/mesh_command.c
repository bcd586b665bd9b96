/* `export mesh`: the collision meshes of an area, fetched one row of patches at a time and joined. */
#include "commands/export_area.h"

#include "base/memory.h"
#include "formats/mesh_file.h"
#include "meshing/mesh_quilt.h"

#include <math.h>

/* Rows of fine patches have so many pages that the collider needs most of what can be held. */
enum { FINE_ROWS_AHEAD = 2 };

typedef struct mesh_export {
    ground_scan scan; /* one column, of rows of patches from the south */
    area ground;
    int level;
    terrane_collider *collider;
    mesh_quilt quilt;
} mesh_export;

static status check_area(call *self, area ground, double spacing_m) {
    static const char *const names[] = {"X0", "Y0", "X1", "Y1"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        double given;
        TRY((spacing_m == 1 ? call_whole_number : call_number)(self, self->arguments[1 + i], names[i], -WORLD_EXTENT_M,
                                                               WORLD_EXTENT_M, &given));
        if (fmod(given, spacing_m) != 0)
            return FAIL(&self->why, STATUS_INVALID, "%s is %.10g; expected a multiple of the ground's spacing, %g m",
                        names[i], given, spacing_m);
    }
    double width = ground.x1 - ground.x0, height = ground.y1 - ground.y0;
    if (MIN(width, height) >= spacing_m && MAX(width, height) <= MESH_EXPORT_MAX_SIDE_M) return STATUS_OK;
    return FAIL(&self->why, STATUS_LIMIT, "the area is %.10g x %.10g m; a mesh spans from %g to %d m each way", width,
                height, spacing_m, MESH_EXPORT_MAX_SIDE_M);
}

static double patch_side_m(int level) {
    return PAGE_SIDE * page_spacing_m(level);
}

static int32_t patch_holding(double metres, int level) {
    return (int32_t)floor(metres / patch_side_m(level));
}

/* Fetching tells of damage, which a collider does not. The collider also needs the pages around. */
static ground_piece locate_row(const ground_scan *scan, rect rows) {
    const mesh_export *job = (const mesh_export *)scan;
    area ground = job->ground;
    double side_m = patch_side_m(job->level), south = (patch_holding(ground.y0, job->level) + rows.y0) * side_m;
    return (ground_piece){{ground.x0, MAX(ground.y0, south), ground.x1, MIN(ground.y1, south + side_m)},
                          job->level,
                          .margin_m = job->level < 0 ? 0 : PAGE_SIDE - 1};
}

static status add_row(ground_scan *scan, call *self, rect rows) {
    mesh_export *job = (mesh_export *)scan;
    area ground = job->ground;
    int32_t row = patch_holding(ground.y0, job->level) + rows.y0, first = patch_holding(ground.x0, job->level),
            end = -patch_holding(-ground.x1, job->level);
    double south = row * patch_side_m(job->level);
    if (!terrane_collider_cover(job->collider, ground.x0, south, ground.x1, south, &self->error))
        return FAIL(&self->why, STATUS_LIMIT, "%s", self->error.text);
    terrane_collider_update(job->collider);
    for (int32_t column = first; column < end; column++) {
        if (!terrane_collider_find(job->collider, column, row)) return CALL_PENDING;
    }
    for (int32_t column = first; column < end; column++) {
        const terrane_mesh *mesh = terrane_collider_find(job->collider, column, row);
        mesh_quilt_add(&job->quilt, column, row, mesh->vertices, mesh->indices, mesh->triangle_count);
    }
    if (job->quilt.joined.triangle_count <= MESH_EXPORT_MAX_TRIANGLES) return STATUS_OK;
    return FAIL(&self->why, STATUS_LIMIT,
                "the mesh would have more than %d triangles; give a larger MAX_ERROR or a smaller area",
                MESH_EXPORT_MAX_TRIANGLES);
}

static status write_mesh(call *self) {
    mesh_export *job = self->state;
    TRY(ground_scan_advance(&job->scan, self));
    TRY(mesh_file_write(self->arguments[0], &job->quilt.joined, job->ground.x0, job->ground.y0, &self->why));
    call_reply_count(self, "triangles", job->quilt.joined.triangle_count);
    call_reply_count(self, "vertices", job->quilt.joined.vertex_count);
    return STATUS_OK;
}

static void release(call *self) {
    mesh_export *job = self->state;
    terrane_collider_destroy(job->collider);
    mesh_quilt_free(&job->quilt);
}

status command_export_mesh(call *self) {
    area ground;
    terrane_collider_desc desc = {.size = sizeof desc};
    TRY(export_area_read_corners(self, &ground));
    TRY(call_number(self, self->arguments[5], "MAX_ERROR", 0, MESH_MAX_ERROR_M, &desc.max_error));
    TRY(mesh_file_check_path(self->arguments[0], &self->why));
    TRY(call_sync(self));
    int level = terrane_finest_level(self->client);
    TRY(check_area(self, ground, page_spacing_m(level)));
    terrane_collider *collider = terrane_collider_create_fine(self->client, level, &desc, &self->error);
    if (!collider) return FAIL(&self->why, STATUS_INVALID, "%s", self->error.text);
    int32_t rows = -patch_holding(-ground.y1, level) - patch_holding(ground.y0, level);
    mesh_export *job = call_keep(self, sizeof *job, release);
    *job = (mesh_export){{1, rows, 1, locate_row, add_row, .most_ahead = level < 0 ? FINE_ROWS_AHEAD : 0},
                         ground,
                         level,
                         collider,
                         mesh_quilt_begin(ground, page_spacing_m(level))};
    return call_then(self, write_mesh);
}
