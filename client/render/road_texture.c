#include "render/road_texture.h"

#include "base/numbers.h"

#include <math.h>

/* A grid moves when the eye has strayed this many cells from its middle, which is before its edge comes into reach. */
enum { STRAY_CELLS = 10 };
_Static_assert(STRAY_CELLS + ROAD_GRID_REACH < ROAD_GRID_SIDE / 2, "a grid has some frames to follow the eye");

void road_texture_create(road_texture *self, gpu *device) {
    self->texture = gpu_add_texture(device, (texture_format){GL_TEXTURE_2D, GL_RGBA32F, GL_RGBA, GL_FLOAT,
                                                             sizeof(road_texel), GL_NEAREST, GL_REPEAT});
}

void road_texture_destroy(road_texture *self) {
    for (int i = 0; i < ROAD_SCALES; i++) free(self->scales[i].grid.texels.items);
}

static double cell_m_of(int scale) {
    return 2 << scale;
}

static int rows_needed(const road_scale *scale) {
    if (!scale->revision || !scale->grid.piece_count) return 0;
    return (int)((scale->grid.texels.count + ROAD_TEXTURE_WIDTH - 1) / ROAD_TEXTURE_WIDTH);
}

static void upload(const road_texture *self, const road_scale *scale, frame_cost *cost) {
    if (!rows_needed(scale)) return;
    const road_texel *texels = scale->grid.texels.items;
    GLsizei rows = (GLsizei)(scale->grid.texels.count / ROAD_TEXTURE_WIDTH);
    GLsizei rest = (GLsizei)(scale->grid.texels.count % ROAD_TEXTURE_WIDTH);
    glBindTexture(GL_TEXTURE_2D, self->texture->id);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, scale->first_row, ROAD_TEXTURE_WIDTH, rows, GL_RGBA, GL_FLOAT, texels);
    if (rest) {
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, scale->first_row + rows, rest, 1, GL_RGBA, GL_FLOAT,
                        texels + rows * ROAD_TEXTURE_WIDTH);
    }
    cost->spent.bytes_uploaded += scale->grid.texels.count * sizeof *texels;
}

/* With room to grow, since this sends every grid again. */
static void lay_out(road_texture *self, frame_cost *cost) {
    int rows = 0;
    for (road_scale *each = self->scales; each < self->scales + ROAD_SCALES; rows += each++->rows) {
        each->first_row = rows;
        each->rows = rows_needed(each) * 5 / 4 + 4;
    }
    gpu_allocate(self->texture, ROAD_TEXTURE_WIDTH, rows, 1);
    for (int i = 0; i < ROAD_SCALES; i++) upload(self, &self->scales[i], cost);
}

static bool is_current(const road_scale *scale, uint64_t revision, const terrane_pose *eye, double cell_m) {
    double east = (eye->x - scale->grid.x) / cell_m, north = (eye->y - scale->grid.y) / cell_m;
    return scale->revision == revision &&
           MAX(fabs(east - ROAD_GRID_SIDE / 2.0), fabs(north - ROAD_GRID_SIDE / 2.0)) <= STRAY_CELLS;
}

/* False if the frame has no room. A grid cannot go up in parts, so one may pass the frame's limit. */
static bool update_scale(road_texture *self, const scene *seen, int index, uint64_t revision, uint64_t room_until) {
    road_scale *scale = &self->scales[index];
    const terrane_pose *eye = &seen->centre.eye;
    double cell_m = cell_m_of(index);
    if (!revision || (index && cell_m * ROAD_GRID_REACH / 2 > seen->weather.visible_m + fabs(eye->z))) {
        scale->revision = 0;
        return true;
    }
    if (is_current(scale, revision, eye, cell_m)) return true;
    if (seen->cost->is_limited && seen->cost->spent.bytes_uploaded > room_until) return false;
    road_grid_build(&scale->grid, seen->client, (round(eye->x / cell_m) - ROAD_GRID_SIDE / 2.0) * cell_m,
                    (round(eye->y / cell_m) - ROAD_GRID_SIDE / 2.0) * cell_m, cell_m);
    scale->revision = revision;
    if (rows_needed(scale) > scale->rows)
        lay_out(self, seen->cost);
    else
        upload(self, scale, seen->cost);
    return true;
}

void road_texture_update(road_texture *self, const scene *seen) {
    uint64_t revision = terrane_ribbon_revision(seen->client);
    uint64_t room_until = seen->cost->spent.bytes_uploaded + UPLOAD_BYTES_MOVING / 2;
    int done = 0;
    while (done < ROAD_SCALES &&
           update_scale(self, seen, (self->next_scale + done) % ROAD_SCALES, revision, room_until))
        done++;
    seen->cost->has_left_work |= done < ROAD_SCALES;
    self->next_scale = done < ROAD_SCALES ? (self->next_scale + done) % ROAD_SCALES : 0;
    self->has_roads = false;
    for (int i = 0; i < ROAD_SCALES; i++) self->has_roads |= rows_needed(&self->scales[i]) > 0;
}

void road_texture_bind(const road_texture *self, const scene *seen, GLuint id) {
    GLfloat grids[ROAD_SCALES][3];
    for (int i = 0; i < ROAD_SCALES; i++) {
        const road_scale *scale = &self->scales[i];
        grids[i][0] = (float)(seen->sight.eye.x - scale->grid.x);
        grids[i][1] = (float)(seen->sight.eye.y - scale->grid.y);
        grids[i][2] = rows_needed(scale) ? (float)scale->first_row : -1;
    }
    glUniform3fv(glGetUniformLocation(id, "road_grids"), ROAD_SCALES, grids[0]);
    gpu_bind_texture(id, "road_texels", self->texture);
}
