/* `export mesh`: the collision meshes of an area, fetched one row of patches at a time and joined. */
#include "commands/export_area.h"

#include "formats/mesh_file.h"
#include "meshing/mesh_quilt.h"

#include <math.h>

typedef struct mesh_export {
    ground_scan scan; /* one column, of rows of patches from the south */
    area ground;
    terrane_collider *collider;
    mesh_quilt quilt;
} mesh_export;

static status read_area(call *self, area *out) {
    TRY(export_area_read_corners(self, true, out));
    double width = out->x1 - out->x0, height = out->y1 - out->y0;
    if (MIN(width, height) >= 1 && MAX(width, height) <= MESH_EXPORT_MAX_SIDE_M) return STATUS_OK;
    return FAIL(&self->why, STATUS_LIMIT, "the area is %.0f x %.0f m; a mesh spans from 1 to %d m each way", width,
                height, MESH_EXPORT_MAX_SIDE_M);
}

static int32_t patch_holding(double metres) {
    return (int32_t)floor(metres / PAGE_SIDE);
}

/* Fetching tells of damage, which a collider does not. The collider also needs the pages around. */
static ground_piece locate_row(const ground_scan *scan, rect rows) {
    area ground = ((const mesh_export *)scan)->ground;
    double south = (patch_holding(ground.y0) + rows.y0) * PAGE_SIDE;
    return (ground_piece){{ground.x0, MAX(ground.y0, south), ground.x1, MIN(ground.y1, south + PAGE_SIDE)},
                          .margin_m = PAGE_SIDE - 1};
}

static status add_row(ground_scan *scan, call *self, rect rows) {
    mesh_export *job = (mesh_export *)scan;
    area ground = job->ground;
    int32_t row = patch_holding(ground.y0) + rows.y0, first = patch_holding(ground.x0),
            end = -patch_holding(-ground.x1);
    if (!terrane_collider_cover(job->collider, ground.x0, row * PAGE_SIDE, ground.x1, row * PAGE_SIDE, &self->error))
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
    TRY(read_area(self, &ground));
    TRY(call_number(self, self->arguments[5], "MAX_ERROR", 0, MESH_MAX_ERROR_M, &desc.max_error));
    TRY(mesh_file_check_path(self->arguments[0], &self->why));
    TRY(call_sync(self));
    terrane_collider *collider = terrane_collider_create(self->client, &desc, &self->error);
    if (!collider) return FAIL(&self->why, STATUS_INVALID, "%s", self->error.text);
    int32_t rows = -patch_holding(-ground.y1) - patch_holding(ground.y0);
    mesh_export *job = call_keep(self, sizeof *job, release);
    *job = (mesh_export){{1, rows, 1, locate_row, .read_run = add_row}, ground, collider, mesh_quilt_begin(ground)};
    return call_then(self, write_mesh);
}
