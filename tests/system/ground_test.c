/* Rays, mesh export, walking and confetti, through terrane-ctl. */
#include "base/file.h"
#include "measures/mesh_error.h"
#include "support/footing.h"
#include "support/programs.h"
#include "support/rasters.h"

#include <stdio.h>

static double element(const json_t *answer, const char *field, size_t index) {
    const json_t *value = json_array_get(json_object_get(answer, field), index);
    CHECK(json_is_number(value), "%s has no number %zu", field, index);
    return json_number_value(value);
}

static const char *state_in(const json_t *answer) {
    return json_string_value(json_object_get(answer, "state"));
}

TEST(a_ray_fetches_the_pages_on_its_way_and_stops_at_its_hit) {
    served host =
        serve_mission("new TerrainStamp(Wall) { generator = flat; position = 5000 0 100; size = 200 900; };" PIT);
    process *client = start_ctl(host, NULL);
    json_t *answer = ask(client, "ray 20 50 30 3 0 -0.3");
    assert_near(element(answer, "hit", 0), 320, 1e-4);
    assert_near(element(answer, "normal", 2), 1, 0);
    assert_near(number_in(ask(client, "stats"), "pages"), 3, 0);

    answer = ask(client, "ray 20 50 30 1 0 0");
    assert_near(element(answer, "hit", 0), 4899.8, 0.6);
    assert_near(number_in(answer, "distance"), element(answer, "hit", 0) - 20, 1e-3);
    assert_in_range(number_in(ask(client, "stats"), "pages"), 39, 39 + 10);
    assert_true(json_is_null(json_object_get(ask(client, "ray 20 50 30 1 0 0 4800"), "hit")));
    assert_true(json_is_null(json_object_get(ask(client, "ray -20 50 30 -1 -1 0.001"), "hit")));
    assert_true(json_is_null(json_object_get(ask(client, "ray 0 0 30 0 0 -1"), "hit")));
    assert_true(json_is_null(json_object_get(ask(client, "ray 2097100 -2097100 30 1 -1 0"), "hit")));

    process *other = start_ctl(host, NULL);
    ask(other, "set Wall.position \"1000 0 100\"");
    assert_near(element(ask(client, "ray 20 50 30 1 0 0"), "hit", 0), 899.8, 0.6);
    stop_serving(host);
}

typedef struct read_mesh {
    float *vertices; /* counted from the area's corner */
    uint32_t *indices;
    size_t triangle_count;
} read_mesh;

static read_mesh read_obj(const char *path, double west, double south, size_t triangle_count) {
    read_mesh mesh = {test_memory(36 * triangle_count), test_memory(12 * triangle_count), 0};
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    float *vertex = mesh.vertices;
    for (char line[200], *next; fgets(line, sizeof line, file);) {
        next = line + 1;
        for (int k = 0; k < 3 && *line == 'v'; k++)
            *vertex++ = (float)(strtod(next, &next) - (double[]){west, south, 0}[k]);
        for (size_t k = 0; k < 3 && *line == 'f'; k++)
            mesh.indices[3 * mesh.triangle_count + k] = (uint32_t)strtoul(next, &next, 10) - 1;
        mesh.triangle_count += *line == 'f';
    }
    fclose(file);
    return mesh;
}

static size_t size_in(const json_t *document, const char *array, size_t index, const char *field) {
    return (size_t)json_integer_value(json_object_get(json_array_get(json_object_get(document, array), index), field));
}

/* Also requires each normal to be of unit length and to point up. */
static read_mesh read_glb(const char *path, double west, double south) {
    buffer file = {0};
    assert_ok(file_read(path, 100 * MIB, &file, &why));
    uint32_t head[5];
    memcpy(head, file.data, sizeof head);
    assert_memory_equal(head, "glTF\2\0\0\0", 8);
    assert_int_equal(head[2], file.size);
    json_t *document = json_loadb((char *)file.data + 20, head[3], 0, NULL);
    const json_t *node = json_array_get(json_object_get(document, "nodes"), 0);
    assert_near(element(node, "translation", 0), west, 0);
    assert_near(element(node, "translation", 2), -south, 0);
    const uint8_t *binary = file.data + 20 + head[3] + 8;
    size_t vertex_count = size_in(document, "accessors", 0, "count"),
           index_count = size_in(document, "accessors", 2, "count");
    read_mesh mesh = {test_memory(12 * vertex_count), test_memory(4 * index_count), index_count / 3};
    memcpy(mesh.indices, binary + size_in(document, "bufferViews", 1, "byteOffset"), 4 * index_count);
    for (size_t i = 0; i < vertex_count; i++) {
        float place[3], normal[3];
        const uint8_t *vertex = binary + i * size_in(document, "bufferViews", 0, "byteStride");
        memcpy(place, vertex, sizeof place);
        memcpy(normal, vertex + size_in(document, "accessors", 1, "byteOffset"), sizeof normal);
        memcpy(mesh.vertices + 3 * i, (float[]){place[0], -place[2], place[1]}, sizeof place);
        assert_near(vector_length((vector){normal[0], normal[1], normal[2]}), 1, 1e-5);
        assert_true(normal[1] > 0);
    }
    json_decref(document);
    buffer_free(&file);
    return mesh;
}

TEST(exported_meshes_keep_their_bound_and_their_holes_far_from_the_origin) {
    enum { WEST = 1999900, SOUTH = -1000070, WIDTH = 300, HEIGHT = 170 };
    served host = serve_mission(ROUGH_LAND);
    process *client = start_ctl(host, NULL);
    ask(client, "export heights truth.tif %d %d %d %d", WEST, SOUTH, WEST + WIDTH, SOUTH + HEIGHT);
    ask(client, "new TerrainStamp Pit generator=flat hole=1 size=\"30 20\" position=\"2000000 -1000000 0\"");
    ask(client, "export heights holes.tif %d %d %d %d", WEST, SOUTH, WEST + WIDTH, SOUTH + HEIGHT);
    test_raster whole = raster_load("truth.tif"), holed = raster_load("holes.tif");
    static double heights[HEIGHT + 1][WIDTH + 1];
    static bool holes[HEIGHT + 1][WIDTH + 1];
    for (int y = 0; y <= HEIGHT; y++) {
        for (int x = 0; x <= WIDTH; x++) {
            heights[y][x] = raster_at(&whole, x, HEIGHT - y);
            holes[y][x] = isnan(raster_at(&holed, x, HEIGHT - y));
        }
    }
    assert_true(holes[70][100]);
    for (int is_glb = 0; is_glb < 2; is_glb++) {
        const char *path = is_glb ? "out.glb" : "out.obj";
        json_t *answer =
            ask(client, "export mesh %s %d %d %d %d 0.25", path, WEST + WIDTH, SOUTH, WEST, SOUTH + HEIGHT);
        size_t count = (size_t)number_in(answer, "triangles");
        read_mesh mesh = is_glb ? read_glb(path, WEST, SOUTH) : read_obj(path, WEST, SOUTH, count);
        assert_int_equal(mesh.triangle_count, count);
        assert_true(count < 2 * WIDTH * HEIGHT * 9 / 10);
        mesh_error found =
            mesh_error_measure(&(true_ground){WIDTH, HEIGHT, *heights, *holes}, mesh.vertices, mesh.indices, count, 4);
        assert_near(found.worst, 0, 0.25);
        assert_int_equal(found.miscovered, 0);
    }
    assert_near(number_in(ask(client, "export mesh none.glb 2000000 -1000000 2000002 -999998 1"), "triangles"), 0, 0);
    stop_serving(host);
}

TEST(a_script_walks_jumps_teleports_and_sees_the_edits_of_others) {
    served host = serve_mission("new Terrain() { baseHeight = 10; };" PIT);
    process *client = start_ctl(host, NULL), *other = start_ctl(host, NULL);
    ask(client, "goto 100 100");
    assert_string_equal(state_in(ask(client, "walk")), "standing");
    assert_near(element(ask(client, "walk 5 90 run=1"), "feet", 0), 145, 1.2);
    ask(client, "simulate 1");
    assert_string_equal(state_in(ask(client, "jump")), "falling");
    assert_near(element(ask(client, "simulate 0.45"), "eye", 2), 12.8, 0.06);
    ask(other, "raise 145 100 50 30 hardness=0.5");
    assert_near(element(ask(client, "simulate 1"), "feet", 2), 40, 0);

    ask(client, "goto 90000 0 5000");
    assert_near(element(ask(client, "simulate 120"), "feet", 2), 10, 0);
    ask(client, "goto 0 0 20");
    assert_true(element(ask(client, "simulate 5"), "feet", 2) < -50);
    ask(client, "fly");
    double z = element(ask(client, "simulate 0"), "eye", 2);
    assert_near(element(ask(client, "simulate 5"), "eye", 2), z, 0);
    stop_serving(host);
}

TEST(confetti_repeats_comes_to_rest_can_be_followed_and_is_local) {
    served host = serve_mission("");
    process *clients[] = {start_ctl(host, NULL), start_ctl(host, NULL)};
    json_t *listings[2];
    for (int i = 0; i < 2; i++) {
        assert_int_equal(json_array_size(json_object_get(ask(clients[i], "bodies"), "bodies")), 0);
        assert_near(number_in(ask(clients[i], "confetti 50"), "bodies"), 50, 0);
        assert_near(number_in(ask(clients[i], "confetti 3 700 -700 shape=box"), "first"), 51, 0);
        assert_near(number_in(ask(clients[i], "simulate 60"), "resting"), 53, 0);
        listings[i] = json_deep_copy(ask(clients[i], "bodies"));
    }
    assert_true(json_equal(listings[0], listings[1]));
    ask(clients[0], "follow 52");
    const json_t *followed = json_array_get(json_object_get(listings[0], "bodies"), 51),
                 *answer = ask(clients[0], "simulate 1");
    vector apart = {element(answer, "eye", 0) - element(followed, "position", 0),
                    element(answer, "eye", 1) - element(followed, "position", 1),
                    element(answer, "eye", 2) - element(followed, "position", 2)};
    assert_near(vector_length(apart), 5, 0.01);
    assert_in_range(number_in(ask(clients[0], "collider on"), "triangles"), 9 * 2, 9 * 32);
    ask(clients[0], "confetti clear");
    assert_near(number_in(ask(clients[0], "simulate 1"), "bodies"), 0, 0);
    assert_near(number_in(ask(clients[0], "status"), "edits"), 0, 0);
    for (int i = 0; i < 2; i++) json_decref(listings[i]);
    stop_serving(host);
}

TEST(bad_requests_are_explained_and_write_nothing) {
    served host = serve_mission("");
    process *client = start_ctl(host, NULL);
    const char *cases[][2] = {
        {"ray 0 0 9 0 0 0", "zero length"},
        {"ray 0 0 9 0 nan 1", "DY is \"nan\""},
        {"ray 0 0 9 0 0 -1 0", "MAX is \"0\""},
        {"export", "after export comes heights"},
        {"export mush a.obj", "there is no command \"export mush\""},
        {"export mesh a.obj 0 0 9 9", "usage: export mesh FILE X0 Y0 X1 Y1 MAX_ERROR"},
        {"export mesh a.obj 0 0 9000 9 1", "from 1 to 8192 m"},
        {"export mesh a.obj 0 0 0 9 1", "from 1 to 8192 m"},
        {"export mesh a.obj 0 0 9 9 nan", "MAX_ERROR is \"nan\""},
        {"export mesh a.obj 0 0 9 9 -1", "MAX_ERROR is \"-1\""},
        {"export mesh a.stl 0 0 9 9 1", ".glb or .obj"},
        {"export mesh nowhere/a.obj 0 0 9 9 1", "cannot write nowhere/a.obj"},
        {"jump", "`walk` first"},
        {"simulate -1", "SECONDS is \"-1\""},
        {"confetti 5000", "from 1 to 4096"},
        {"confetti 5 0", "usage: confetti"},
        {"confetti 5 shape=cone", "sphere, box or capsule"},
        {"follow", "no body to follow"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(ask_error(client, cases[i][0]), cases[i][1]);
    assert_false(file_exists("a.obj"));
    stop_serving(host);
}

RUN_CASES(CASE(a_ray_fetches_the_pages_on_its_way_and_stops_at_its_hit),
          CASE(exported_meshes_keep_their_bound_and_their_holes_far_from_the_origin),
          CASE(a_script_walks_jumps_teleports_and_sees_the_edits_of_others),
          CASE(confetti_repeats_comes_to_rest_can_be_followed_and_is_local),
          CASE(bad_requests_are_explained_and_write_nothing))
