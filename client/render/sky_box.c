#include "render/sky_box.h"

#include "base/numbers.h"
#include "render/fields.h"
#include "render/packed_picture.h"

#include <string.h>

enum { MAX_SIDE = 2048, MIN_SIDE = 16, ROWS_AN_UPLOAD = MIN_SIDE };

/* In OpenGL's order, for a cube whose Y is up and whose Z is north. */
typedef enum face { RIGHT, LEFT, TOP, BOTTOM, FRONT, BACK, FACES } face;
typedef enum edge { TOP_EDGE, RIGHT_EDGE, BOTTOM_EDGE, LEFT_EDGE } edge;

static const char *const face_fields[2][FACES] = {
    {"right", "left", "top", "bottom", "front", "back"},
    {"cubeFace[0]", "cubeFace[1]", "cubeFace[2]", "cubeFace[3]", "cubeFace[4]", "cubeFace[5]"}};

typedef struct box_job {
    job work;
    packed_picture packed[FACES];
    bool is_z_up;
    texture_image faces[FACES]; /* of one size; empty if no picture was sound */
} box_job;

/* Each edge runs clockwise around its picture, so two that meet run opposite ways. */
static const uint8_t *along_edge(texture_image image, int which, int32_t step) {
    int32_t last = image.side - 1;
    const int32_t places[][2] = {{step, 0}, {last, step}, {last - step, last}, {0, last - step}};
    return image.rgba[places[which & 3][1] * image.side + places[which & 3][0]];
}

static int64_t mismatch(texture_image a, int edge_of_a, texture_image b, int edge_of_b) {
    int64_t sum = 0;
    for (int32_t step = 0; step < a.side; step++) {
        const uint8_t *one = along_edge(a, edge_of_a, step), *other = along_edge(b, edge_of_b, a.side - 1 - step);
        for (int c = 0; c < 3; c++) sum += abs(one[c] - other[c]);
    }
    return sum;
}

static int64_t mismatch_around(const texture_image *faces, face east, face west) {
    const face ring[] = {FRONT, east, BACK, west, FRONT};
    int64_t sum = 0;
    for (int i = 0; i < 4; i++) sum += mismatch(faces[ring[i]], RIGHT_EDGE, faces[ring[i + 1]], LEFT_EDGE);
    return sum;
}

static int64_t mismatch_overhead(const texture_image *faces, int turns) {
    const face under[] = {[TOP_EDGE] = BACK, [RIGHT_EDGE] = RIGHT, [BOTTOM_EDGE] = FRONT, [LEFT_EDGE] = LEFT};
    int64_t sum = 0;
    for (int i = 0; i < 4; i++) sum += mismatch(faces[TOP], i + turns, faces[under[i]], TOP_EDGE);
    return sum;
}

static void turn_anticlockwise(texture_image *image) {
    int32_t side = image->side;
    uint8_t(*turned)[4] = memory_alloc((size_t)side * (size_t)side, 4);
    for (int32_t i = 0; i < side * side; i++) memcpy(turned[i], image->rgba[i % side * side + side - 1 - i / side], 4);
    free(image->rgba);
    image->rgba = turned;
}

/* Tools disagree on which side is left and on how the top lies. Another way is taken where it fits clearly better. */
static void fit_together(texture_image *faces) {
    if (2 * mismatch_around(faces, LEFT, RIGHT) < mismatch_around(faces, RIGHT, LEFT)) {
        texture_image kept = faces[LEFT];
        faces[LEFT] = faces[RIGHT];
        faces[RIGHT] = kept;
    }
    int best = 0;
    for (int turns = 1; turns < 4; turns++) {
        if ((best ? 1 : 2) * mismatch_overhead(faces, turns) < mismatch_overhead(faces, best)) best = turns;
    }
    while (best--) turn_anticlockwise(&faces[TOP]);
}

static void run(job *work, void *scratch) {
    (void)scratch;
    box_job *self = (box_job *)work;
    texture_image sources[FACES] = {{0}}, largest = {0};
    for (int i = 0; i < FACES; i++) {
        if (packed_picture_unpack(&self->packed[i], &sources[i]) && sources[i].side > largest.side)
            largest = sources[i];
    }
    if (!largest.rgba) return;
    /* A missing face gets the mean colour of another. */
    texture_image plain = packed_picture_resample((picture_part){.image = &largest, .side = largest.side}, 1);
    for (int i = 0; i < FACES; i++) {
        const texture_image *from = sources[i].rgba ? &sources[i] : &plain;
        self->faces[i] = packed_picture_resample((picture_part){.image = from, .side = from->side},
                                                 MAX(MIN(largest.side, MAX_SIDE), MIN_SIDE));
        free(sources[i].rgba);
    }
    free(plain.rgba);
    if (!self->is_z_up) fit_together(self->faces);
}

static void drop_job(sky_box *self) {
    for (int i = 0; i < FACES && self->making; i++) free(self->making->faces[i].rgba);
    free(self->making);
    self->making = NULL;
}

void sky_box_create(sky_box *self, gpu *device) {
    self->texture = gpu_add_texture(device, (texture_format){GL_TEXTURE_CUBE_MAP, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE,
                                                             4, GL_LINEAR, GL_CLAMP_TO_EDGE});
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
}

void sky_box_destroy(sky_box *self) {
    if (!self->fitter) return;
    workers_await(self->fitter);
    workers_destroy(self->fitter);
    drop_job(self);
}

/* 0 if none of the faces is here. */
static uint64_t content_of(const terrane_client *client, terrane_id object, bool is_z_up) {
    uint64_t key = 0;
    for (int i = 0; i < FACES && object; i++) {
        key = packed_picture_mix_key(key, packed_picture_key(client, object, face_fields[is_z_up][i]));
    }
    return key;
}

static void start_making(sky_box *self, const terrane_client *client, terrane_id object, bool is_z_up) {
    if (!self->fitter) self->fitter = workers_create(&(workers_desc){.thread_count = 1, .run = run});
    self->making = memory_alloc(1, sizeof *self->making);
    self->making->is_z_up = is_z_up;
    for (int i = 0; i < FACES; i++)
        packed_picture_copy(&self->making->packed[i], client, object, face_fields[is_z_up][i]);
    self->is_made = false;
    self->rows_sent = 0;
    workers_submit(self->fitter, &self->making->work);
}

static void upload(sky_box *self, frame_cost *cost) {
    const texture_image *faces = self->making->faces;
    int32_t side = faces[0].side;
    glBindTexture(GL_TEXTURE_CUBE_MAP, self->texture->id);
    self->is_ready = false;
    if (side != self->side) gpu_allocate(self->texture, side, side, 1);
    self->side = side;
    for (; self->rows_sent < FACES * side; self->rows_sent += ROWS_AN_UPLOAD) {
        if (!scene_may_upload(cost, (size_t)side * ROWS_AN_UPLOAD * 4)) return;
        int32_t which = self->rows_sent / side, row = self->rows_sent % side;
        glTexSubImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)which, 0, 0, row, side, ROWS_AN_UPLOAD, GL_RGBA,
                        GL_UNSIGNED_BYTE, faces[which].rgba + row * side);
    }
    self->is_ready = side > 0;
    self->is_z_up = self->making->is_z_up;
    drop_job(self);
}

void sky_box_update(sky_box *self, const terrane_client *client, terrane_id object, frame_cost *cost) {
    self->fog_band = MIN(fields_number(client, object, "fogBandHeight"), 1.0f);
    self->is_made |= self->making && workers_collect(self->fitter);
    if (self->making && self->is_made) upload(self, cost);
    bool is_z_up = !content_of(client, object, false);
    uint64_t content = content_of(client, object, is_z_up);
    if (!self->making && content != self->content) {
        self->content = content;
        self->is_ready &= content != 0;
        if (content) start_making(self, client, object, is_z_up);
    }
    cost->has_left_work |= self->making != NULL;
}

unsigned sky_box_options(const sky_box *self, const scene *seen) {
    return self->is_ready ? WITH_SKY_BOX : scene_cloud_option(seen);
}

void sky_box_bind(const sky_box *self, GLuint id) {
    gpu_bind_texture(id, "sky_box", self->texture);
    program_set_int(id, "box_is_z_up", self->is_z_up);
    program_set_float(id, "fog_band", self->fog_band);
}
