#include "measures/mesh_error.h"
#include "meshing/mesh_quilt.h"
#include "support/check.h"

typedef struct land {
    int32_t (*mm)(int x, int y);
    bool (*is_hole)(int x, int y); /* may be NULL */
} land;

static int32_t noise(int x, int y, uint32_t range) {
    return (int32_t)(scramble(scramble((uint32_t)x) + (uint32_t)y) % range);
}

/* Smooth in some parts and rough in others, with a cliff, and spikes of one sample. */
static int32_t varied(int x, int y) {
    double hills = 9000 * sin(x / 37.0) * cos(y / 23.0), roughness = MAX(sin(x / 29.0 + y / 41.0), 0.0);
    return (int32_t)(hills + roughness * noise(x, y, 300)) + (x + 2 * y > 170 ? 40000 : 0) +
           (noise(y, x, 3000) == 0 ? 2500 : 0);
}

static int32_t tilted(int x, int y) {
    return 130 * x - 70 * y;
}

static int32_t extreme(int x, int y) {
    return noise(x, y, 2) ? HEIGHT_MAX_MM : -HEIGHT_MAX_MM;
}

static bool scattered_holes(int x, int y) {
    return (x >= 120 && x < 140 && y >= 60 && y < 63) || (x == 7 && y == 8) || (x == 20 && y == 127);
}

static ground_mesh mesh_square(land ground, int side, int west, int south, double max_error) {
    const height_page *pages[36];
    size_t count = 0;
    for (int y = south - PAGE_SIDE; y <= south + side; y += PAGE_SIDE) {
        for (int x = west - PAGE_SIDE; x <= west + side; x += PAGE_SIDE) {
            height_page *page = test_memory(sizeof *page);
            for (int i = 0; i < PAGE_SAMPLES; i++) {
                page->mm[i] = ground.mm(x + i % PAGE_SIDE, y + i / PAGE_SIDE);
                if (ground.is_hole && ground.is_hole(x + i % PAGE_SIDE, y + i / PAGE_SIDE))
                    page->holes[i / 8] |= (uint8_t)(1 << i % 8);
            }
            pages[count++] = page;
        }
    }
    ground_mesher *mesher = ground_mesher_create(side);
    ground_mesh mesh = {0};
    ground_mesher_load(mesher, pages);
    ground_mesher_build(mesher, max_error, &mesh);
    ground_mesher_destroy(mesher);
    return mesh;
}

/* Frees the mesh. */
static mesh_error measure(land ground, rect cells, ground_mesh *mesh) {
    int width = cells.x1 - cells.x0, height = cells.y1 - cells.y0, count = (width + 1) * (height + 1);
    double *heights = test_memory((size_t)count * sizeof *heights);
    bool *holes = test_memory((size_t)count);
    for (int i = 0; i < count; i++) {
        int x = cells.x0 + i % (width + 1), y = cells.y0 + i / (width + 1);
        heights[i] = ground.mm(x, y) / 1000.0;
        holes[i] = ground.is_hole && ground.is_hole(x, y);
    }
    mesh_error found = mesh_error_measure(&(true_ground){width, height, heights, holes}, *mesh->vertices,
                                          *mesh->triangles, mesh->triangle_count, 4);
    ground_mesh_free(mesh);
    return found;
}

/* Moves `part` by (east, north) into `whole`, welding nothing. */
static void append(ground_mesh *whole, ground_mesh part, int east, int north) {
    whole->vertices =
        memory_grow(whole->vertices, &whole->vertex_capacity, whole->vertex_count + part.vertex_count, 12);
    whole->triangles =
        memory_grow(whole->triangles, &whole->triangle_capacity, whole->triangle_count + part.triangle_count, 12);
    for (size_t i = 0; i < 3 * part.triangle_count; i++) {
        whole->triangles[whole->triangle_count + i / 3][i % 3] =
            part.triangles[i / 3][i % 3] + (uint32_t)whole->vertex_count;
    }
    for (size_t i = 0; i < part.vertex_count; i++) {
        const float moved[] = {part.vertices[i][0] + (float)east, part.vertices[i][1] + (float)north,
                               part.vertices[i][2]};
        memcpy(whole->vertices[whole->vertex_count++], moved, sizeof moved);
    }
    whole->triangle_count += part.triangle_count;
    ground_mesh_free(&part);
}

TEST(the_error_bound_holds_at_and_between_samples_and_is_not_wasted) {
    const double errors[] = {0, 0.05, 0.25, 1, 6};
    size_t finer_count = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        ground_mesh mesh = mesh_square((land){varied, NULL}, 128, -128, 128, errors[i]);
        CHECK(mesh.triangle_count < finer_count, "an error of %g m saves nothing", errors[i]);
        finer_count = mesh.triangle_count;
        mesh_error found = measure((land){varied, NULL}, (rect){-128, 128, 0, 256}, &mesh);
        CHECK(found.worst <= MAX(errors[i], 1e-5) && found.worst >= 0.5 * errors[i], "%g m for %g m", found.worst,
              errors[i]);
        assert_int_equal(found.miscovered, 0);
        assert_near(found.open_length, 4 * 128, 0);
    }
}

TEST(the_greatest_heights_overflow_nothing) {
    ground_mesh mesh = mesh_square((land){extreme, NULL}, 128, 0, 0, 1000);
    assert_near(measure((land){extreme, NULL}, (rect){0, 0, 128, 128}, &mesh).worst, 0, 1000);
}

TEST(a_plane_needs_few_triangles) {
    ground_mesh mesh = mesh_square((land){tilted, NULL}, 128, 0, 0, 0);
    assert_in_range(mesh.triangle_count, 2, 32);
    assert_near(measure((land){tilted, NULL}, (rect){0, 0, 128, 128}, &mesh).worst, 0, 1e-5);
}

TEST(a_tile_and_the_patches_beside_it_are_watertight) {
    const land ground = {varied, NULL};
    for (int i = 0; i < 2; i++) {
        double max_error = i ? 1.5 : 0.3;
        ground_mesh whole = {0};
        append(&whole, mesh_square(ground, 512, -512, 0, max_error), 0, 0);
        for (int y = 0; y < 512; y += 128) append(&whole, mesh_square(ground, 128, 0, y, max_error), 512, y);
        mesh_error found = measure(ground, (rect){-512, 0, 128, 512}, &whole);
        assert_near(found.worst, 0, max_error);
        assert_int_equal(found.miscovered, 0);
        assert_near(found.open_length, 2 * (640 + 512), 0);
    }
}

TEST(exactly_the_holes_are_left_out) {
    const land ground = {tilted, scattered_holes};
    ground_mesh whole = {0};
    for (int i = 0; i < 4; i++)
        append(&whole, mesh_square(ground, 128, i % 2 * 128, i / 2 * 128, 1), i % 2 * 128, i / 2 * 128);
    assert_in_range(whole.triangle_count, 128, 1500);
    mesh_error found = measure(ground, (rect){0, 0, 256, 256}, &whole);
    assert_int_equal(found.miscovered, 0);
    assert_near(found.open_length, 4 * 256 + 2 * (20 + 3) + 4 + 4, 0);
}

static ground_mesh mesh_rectangle(land ground, rect cells, double max_error) {
    mesh_quilt quilt = mesh_quilt_begin((area){cells.x0, cells.y0, cells.x1, cells.y1}, 1);
    for (int y = (int)floor_divide(cells.y0, 128); 128 * y < cells.y1; y++) {
        for (int x = (int)floor_divide(cells.x0, 128); 128 * x < cells.x1; x++) {
            ground_mesh patch = mesh_square(ground, 128, 128 * x, 128 * y, max_error);
            mesh_quilt_add(&quilt, x, y, *patch.vertices, *patch.triangles, patch.triangle_count);
            ground_mesh_free(&patch);
        }
    }
    ground_mesh joined = ground_mesh_copy(&quilt.joined);
    mesh_quilt_free(&quilt);
    return joined;
}

TEST(rectangles_cut_anywhere_keep_the_bound_and_meet_each_other) {
    const land ground = {varied, NULL};
    ground_mesh whole = {0}, west = mesh_rectangle(ground, (rect){-51, -13, 77, 150}, 0.5);
    /* By Euler's formula, a welded disc has a few more than half as many vertices as triangles. */
    assert_in_range(2 * west.vertex_count - west.triangle_count - 2, 4, 2 * (128 + 163));
    append(&whole, west, 0, 0);
    append(&whole, mesh_rectangle(ground, (rect){77, -13, 78, 150}, 0.5), 128, 0);
    append(&whole, mesh_rectangle(ground, (rect){78, -13, 141, 150}, 0.5), 129, 0);
    mesh_error found = measure(ground, (rect){-51, -13, 141, 150}, &whole);
    assert_near(found.worst, 0, 0.5);
    assert_int_equal(found.miscovered, 0);
    assert_near(found.open_length, 2 * (192 + 163), 0);
}

RUN_CASES(CASE(the_error_bound_holds_at_and_between_samples_and_is_not_wasted),
          CASE(the_greatest_heights_overflow_nothing), CASE(a_plane_needs_few_triangles),
          CASE(a_tile_and_the_patches_beside_it_are_watertight), CASE(exactly_the_holes_are_left_out),
          CASE(rectangles_cut_anywhere_keep_the_bound_and_meet_each_other))
