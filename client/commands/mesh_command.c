/* `export mesh`: the collision meshes of an area, fetched one row of patches at a time and joined. */
#include "commands/export_area.h"

#include "formats/mesh_file.h"
#include "terrain/mesh_quilt.h"

#include <math.h>

static status read_area(call *self, area *out) {
    TRY(export_area_read_corners(self, true, out));
    double width = out->x1 - out->x0, height = out->y1 - out->y0;
    if (MIN(width, height) >= 1 && MAX(width, height) <= MESH_EXPORT_MAX_SIDE_M) return STATUS_OK;
    return FAIL(&self->why, STATUS_LIMIT, "the area is %.0f x %.0f m; a mesh spans from 1 to %d m each way", width,
                height, MESH_EXPORT_MAX_SIDE_M);
}

static status add_row(call *self, terrane_collider *collider, area ground, int32_t row, mesh_quilt *quilt) {
    terrane_error error;
    if (!terrane_collider_cover(collider, ground.x0, row * PAGE_SIDE, ground.x1, row * PAGE_SIDE, &error))
        return FAIL(&self->why, STATUS_LIMIT, "%s", error.text);
    for (int32_t column = (int32_t)floor(ground.x0 / PAGE_SIDE); column * PAGE_SIDE < ground.x1; column++) {
        const terrane_mesh *mesh;
        while (terrane_collider_update(collider), !(mesh = terrane_collider_find(collider, column, row))) {
            TRY(call_pump(self));
        }
        mesh_quilt_add(quilt, column, row, mesh->vertices, mesh->indices, mesh->triangle_count);
        if (quilt->joined.triangle_count <= MESH_EXPORT_MAX_TRIANGLES) continue;
        return FAIL(&self->why, STATUS_LIMIT,
                    "the mesh would have more than %d triangles; give a larger MAX_ERROR or a smaller area",
                    MESH_EXPORT_MAX_TRIANGLES);
    }
    return STATUS_OK;
}

/* Fetching tells of damage, which a collider does not. */
static status add_whole_row(call *self, terrane_collider *collider, area ground, int32_t row, mesh_quilt *quilt) {
    terrane_hold *hold;
    status result = call_fetch(self, 0, ground.x0, MAX(ground.y0, row * PAGE_SIDE), ground.x1,
                               MIN(ground.y1, (row + 1) * PAGE_SIDE), &hold);
    if (result == STATUS_OK) result = add_row(self, collider, ground, row, quilt);
    terrane_release(self->client, hold);
    return result;
}

status command_export_mesh(call *self) {
    area ground;
    terrane_collider_desc desc = {.size = sizeof desc};
    TRY(read_area(self, &ground));
    TRY(call_number(self, self->arguments[5], "MAX_ERROR", 0, MESH_MAX_ERROR_M, &desc.max_error));
    TRY(mesh_file_check_path(self->arguments[0], &self->why));
    TRY(call_sync(self));
    terrane_error error;
    terrane_collider *collider = terrane_collider_create(self->client, &desc, &error);
    if (!collider) return FAIL(&self->why, STATUS_INVALID, "%s", error.text);

    mesh_quilt quilt = mesh_quilt_begin(ground);
    status result = STATUS_OK;
    for (int32_t row = (int32_t)floor(ground.y0 / PAGE_SIDE); row * PAGE_SIDE < ground.y1 && result == STATUS_OK;
         row++) {
        result = add_whole_row(self, collider, ground, row, &quilt);
    }
    terrane_collider_destroy(collider);
    if (result == STATUS_OK)
        result = mesh_file_write(self->arguments[0], &quilt.joined, ground.x0, ground.y0, &self->why);
    if (result == STATUS_OK) {
        call_reply_count(self, "triangles", quilt.joined.triangle_count);
        call_reply_count(self, "vertices", quilt.joined.vertex_count);
    }
    mesh_quilt_free(&quilt);
    return result;
}
