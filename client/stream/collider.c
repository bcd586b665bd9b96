/* Colliders: collision meshes of an area, built on worker threads.
 *
 * Work goes out in batches, each from the pages of one moment, and a batch is handed over whole. So any two meshes that
 * the caller has were made from the same ground along their border. */
#include "stream/client.h"

#include "base/memory.h"
#include "base/shared.h"
#include "base/workers.h"
#include "meshing/ground_mesh.h"

#include <math.h>

enum { MAX_PAGES_A_SIDE = TERRANE_TILE_SIDE / PAGE_SIDE + 2, MAX_PAGES = MAX_PAGES_A_SIDE * MAX_PAGES_A_SIDE };
enum { MAX_THREADS = 64 };

typedef struct built_mesh {
    terrane_mesh shown;
    ground_mesh content;
} built_mesh;

typedef struct piece {
    int32_t x, y;
    uint64_t newest_revision; /* among the pages that were last given to a worker */
    uint64_t ground_hash;
    built_mesh *mesh;
    bool is_busy, is_abandoned; /* an abandoned piece is freed by its job */
} piece;

typedef struct mesh_job {
    job base;
    piece *target;
    terrane_collider_desc desc;
    int level;
    height_page *pages[MAX_PAGES]; /* shared */
    uint64_t ground_hash;
    ground_mesh result;
    bool has_result;
} mesh_job;

typedef struct worker_tools {
    ground_mesher *mesher;
    ground_mesh mesh;
} worker_tools;

struct terrane_collider {
    terrane_client *client;
    terrane_collider_desc desc;
    int level;
    workers *pool;
    terrane_hold *hold;
    map pieces;
    list unstarted, finished;
    size_t batch_size;
};

static uint64_t piece_id(int32_t x, int32_t y) {
    return (uint64_t)(uint32_t)x << 32 | (uint32_t)y;
}

static void *create_tools(void) {
    return memory_alloc(1, sizeof(worker_tools));
}

static void destroy_tools(void *scratch) {
    worker_tools *tools = scratch;
    ground_mesher_destroy(tools->mesher);
    ground_mesh_free(&tools->mesh);
    free(tools);
}

static void run_job(job *work, void *scratch) {
    mesh_job *self = (mesh_job *)work;
    worker_tools *tools = scratch;
    if (!tools->mesher) tools->mesher = ground_mesher_create(self->desc.side);
    uint64_t hash = ground_mesher_load(tools->mesher, (const height_page *const *)self->pages);
    self->has_result = hash != self->ground_hash; /* else the edit fell on another part of the pages around */
    self->ground_hash = hash;
    if (!self->has_result) return;
    ground_mesher_build(tools->mesher, self->desc.max_error, &tools->mesh);
    self->result = ground_mesh_copy(&tools->mesh);
    ground_mesh_scale(&self->result, page_spacing_m(self->level));
}

static bool check_desc(const terrane_collider_desc *desc, terrane_error *error) {
    if (!(desc->max_error >= 0 && isfinite(desc->max_error)))
        return error_set(error, TERRANE_ERROR_INVALID, "a mesh's greatest error must be a number of metres, 0 or more");
    if (desc->side != TERRANE_PAGE_SIDE && desc->side != TERRANE_TILE_SIDE)
        return error_set(error, TERRANE_ERROR_INVALID, "a mesh's side must be %d or %d", TERRANE_PAGE_SIDE,
                         TERRANE_TILE_SIDE);
    if (desc->thread_count < 1 || desc->thread_count > MAX_THREADS)
        return error_set(error, TERRANE_ERROR_INVALID, "a collider has at most %d threads", MAX_THREADS);
    return true;
}

terrane_collider *terrane_collider_create_fine(terrane_client *client, int level, const terrane_collider_desc *desc,
                                               terrane_error *error) {
    terrane_collider_desc known;
    if (!arguments_read_sized(desc, &known, sizeof known, error)) return NULL;
    if (!known.side) known.side = TERRANE_PAGE_SIDE;
    if (!known.thread_count) known.thread_count = (int)clamp_integer(thread_core_count() / 2, 1, 4);
    if (!check_desc(&known, error) || !arguments_check_range("level", level, PAGE_FINEST_LEVEL, 0, error)) return NULL;
    terrane_collider *self = memory_alloc(1, sizeof *self);
    self->client = client;
    self->desc = known;
    self->level = level;
    self->pool = workers_create(&(workers_desc){client->no_threads ? 0 : known.thread_count, client->post.caller_wake,
                                                run_job, create_tools, destroy_tools});
    return self;
}

terrane_collider *terrane_collider_create(terrane_client *client, const terrane_collider_desc *desc,
                                          terrane_error *error) {
    return terrane_collider_create_fine(client, 0, desc, error);
}

static int32_t side_m(const terrane_collider *self) {
    return self->desc.side >> -self->level;
}

static void replace_mesh(const terrane_collider *self, piece *target, built_mesh *after) {
    built_mesh *before = target->mesh;
    target->mesh = after;
    if (self->desc.changed && (before || after))
        self->desc.changed(self->desc.context, before ? &before->shown : NULL, after ? &after->shown : NULL);
    if (before) ground_mesh_free(&before->content);
    free(before);
}

static void finish_job(const terrane_collider *self, mesh_job *done) {
    piece *target = done->target;
    target->is_busy = false;
    target->ground_hash = done->ground_hash;
    const ground_mesh *made = &done->result;
    if (!target->is_abandoned && done->has_result &&
        !(target->mesh && ground_mesh_equals(&target->mesh->content, made))) {
        built_mesh *after = memory_alloc(1, sizeof *after);
        *after = (built_mesh){{target->x, target->y, side_m(self), (const float *)made->vertices,
                               (const uint32_t *)made->triangles, made->vertex_count, made->triangle_count},
                              *made};
        replace_mesh(self, target, after);
    } else {
        ground_mesh_free(&done->result);
    }
    if (target->is_abandoned) free(target);
    for (size_t i = 0; i < MAX_PAGES; i++) shared_release(done->pages[i]);
    free(done);
}

static void keep_pieces(terrane_collider *self, rect wanted) {
    map kept = {0};
    for (int32_t y = wanted.y0; y < wanted.y1; y++) {
        for (int32_t x = wanted.x0; x < wanted.x1; x++) {
            piece *each = map_remove(&self->pieces, piece_id(x, y));
            if (!each) each = memory_alloc(1, sizeof *each);
            each->x = x, each->y = y;
            map_put(&kept, piece_id(x, y), each);
        }
    }
    size_t cursor = 0;
    for (piece *left; (left = map_next(&self->pieces, &cursor));) {
        replace_mesh(self, left, NULL);
        left->is_abandoned = true;
        if (!left->is_busy) free(left);
    }
    map_free(&self->pieces, NULL);
    self->pieces = kept;
}

void terrane_collider_destroy(terrane_collider *collider) {
    if (!collider) return;
    keep_pieces(collider, (rect){0});
    for (job *done; (done = list_take(&collider->unstarted)) || (done = list_take(&collider->finished)) ||
                    (done = workers_await(collider->pool));) {
        finish_job(collider, (mesh_job *)done);
    }
    workers_destroy(collider->pool);
    terrane_release(collider->client, collider->hold);
    free(collider);
}

/* The pieces from `*first` up to `*end` overlap a span. One that only touches it counts if no other does. */
static void span_pieces(double low, double high, int side, int32_t *first, int32_t *end) {
    *first = (int32_t)floor(MIN(low, WORLD_EXTENT_M - 1) / side);
    *end = MAX((int32_t)ceil(high / side), *first + 1);
}

bool terrane_collider_cover(terrane_collider *collider, double x0, double y0, double x1, double y1,
                            terrane_error *error) {
    if (!page_place_is_in_world(x0, y0) || !page_place_is_in_world(x1, y1) || x0 > x1 || y0 > y1) {
        return error_set(error, TERRANE_ERROR_INVALID,
                         "expected a rectangle from south-west to north-east, within %d m of the origin",
                         WORLD_EXTENT_M);
    }
    const int side = side_m(collider);
    rect wanted;
    span_pieces(x0, x1, side, &wanted.x0, &wanted.x1);
    span_pieces(y0, y1, side, &wanted.y0, &wanted.y1);
    area ground = {WITHIN_WORLD(wanted.x0 * side - 1), WITHIN_WORLD(wanted.y0 * side - 1),
                   WITHIN_WORLD(wanted.x1 * side), WITHIN_WORLD(wanted.y1 * side)};
    terrane_hold *hold = ground_move_hold(collider->client, collider->hold, collider->level, ground, error);
    if (!hold) return false;
    collider->hold = hold;
    keep_pieces(collider, wanted);
    return true;
}

/* The newest revision among the pages that a piece needs, or 0 if one is missing. No mesh lies beyond the world's
 * edge to agree with, so the last pages within stand in for those that cannot be held. */
static uint64_t find_pages(const terrane_collider *self, const piece *target, height_page *pages[MAX_PAGES]) {
    const int32_t across = self->desc.side / PAGE_SIDE, level = self->level,
                  westmost = -(WORLD_EXTENT_M / PAGE_SIDE << -level);
    uint64_t newest = 0;
    for (int32_t y = target->y * across - 1; y <= (target->y + 1) * across; y++) {
        for (int32_t x = target->x * across - 1; x <= (target->x + 1) * across; x++) {
            page_key key = {PAGE_HEIGHT, level, MAX(x, westmost), MAX(y, westmost)};
            const page_entry *entry = page_table_find(&self->client->pages, key);
            if (!entry || !entry->heights) return 0;
            *pages++ = entry->heights;
            newest = MAX(newest, entry->shown.revision);
        }
    }
    return newest;
}

static void start_job(terrane_collider *self, piece *target, height_page *const pages[MAX_PAGES]) {
    mesh_job *work = memory_alloc(1, sizeof *work);
    *work = (mesh_job){.target = target, .desc = self->desc, .level = self->level, .ground_hash = target->ground_hash};
    for (size_t i = 0; i < MAX_PAGES; i++) work->pages[i] = shared_retain(pages[i]);
    target->is_busy = true;
    self->batch_size++;
    list_append(&self->unstarted, &work->base.node, work);
}

size_t terrane_collider_update(terrane_collider *collider) {
    for (job *done; (done = workers_collect(collider->pool));) list_append(&collider->finished, &done->node, done);
    bool is_idle = collider->finished.count == collider->batch_size;
    if (is_idle) {
        for (mesh_job *done; (done = list_take(&collider->finished));) finish_job(collider, done);
        collider->batch_size = 0;
    }
    size_t cursor = 0, pending = 0;
    for (piece *each; (each = map_next(&collider->pieces, &cursor));) {
        height_page *pages[MAX_PAGES] = {0};
        uint64_t newest = find_pages(collider, each, pages);
        if (is_idle && newest && newest != each->newest_revision) {
            each->newest_revision = newest;
            start_job(collider, each, pages);
        }
        pending += each->is_busy || !newest || newest != each->newest_revision;
    }
    for (job *next; (next = list_take(&collider->unstarted));) {
        workers_submit(collider->pool, next);
        if (!collider->client->no_threads) continue;
        waker_ring(collider->client->post.caller_wake);
        break; /* it was built in this call, and one mesh is enough for a frame */
    }
    return pending;
}

const terrane_mesh *terrane_collider_find(const terrane_collider *collider, int32_t x, int32_t y) {
    const piece *found = map_get(&collider->pieces, piece_id(x, y));
    return found && found->mesh ? &found->mesh->shown : NULL;
}
