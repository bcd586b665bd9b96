/* Models' files, as tests write them by hand and as other tools have. */
#include "base/file.h"
#include "formats/model_file.h"
#include "models/model_codec.h"
#include "support/process.h"

#include <spng.h>
#include <sys/stat.h>
#include <unistd.h>

/* One triangle that faces glTF's +Z, which is south. */
typedef struct triangle_data {
    float positions[9], normals[9], uvs[6], colors[9];
    uint16_t indices[4];
} triangle_data;

static const triangle_data TRIANGLE = {{0, 0, 0, 2, 0, 0, 0, 3, 0},
                                       {0, 0, 1, 0.6f, 0, 0.8f, 0, 0, 1},
                                       {0, 1, 1, 1, 0, 0.25f},
                                       {1, 0, 0, 0, 0.5f, 0, 0, 0, 1},
                                       {0, 1, 2}};

#define OBJ_TRIANGLE "v 0 0 0\nv 2 0 0\nv 0 3 0\nvt 0 0\nvt 1 0\nvt 0 0.75\nusemtl a\nf 1/1 2/2 3/3\n"

/* NULL stands for what is usual. Single quotes stand for double ones. */
typedef struct gltf_desc {
    const char *uri, *nodes, *material, *more;
} gltf_desc;

static const char *gltf_text(gltf_desc desc) {
    char *text = (char *)text_of(
        "{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0]}],'nodes':[%s],'materials':[{%s}],%s"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2,'COLOR_0':3},'indices':4,"
        "'material':0}]}],'buffers':[{%s'byteLength':140}],'bufferViews':[{'buffer':0,'byteLength':140}],'accessors':["
        "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':36,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':72,'componentType':5126,'count':3,'type':'VEC2'},"
        "{'bufferView':0,'byteOffset':96,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':132,'componentType':5123,'count':3,'type':'SCALAR'}]}",
        desc.nodes ? desc.nodes : "{'mesh':0}", desc.material ? desc.material : "", desc.more ? desc.more : "",
        desc.uri ? text_of("'uri':'%s',", desc.uri) : "");
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    return text;
}

static void save_bytes(const char *path, const void *data, size_t size) {
    assert_ok(file_write(path, (bytes){data, size}, FILE_REPLACE_UNSYNCED, &why));
}

static const char *save_glb_text(const void *data, const char *json) {
    uint32_t size = ((uint32_t)strlen(json) + 3) / 4 * 4;
    SCOPED(buffer) file = {0};
    buffer_append(&file, (uint32_t[]){0x46546c67, 2, 28 + size + 140, size, 0x4e4f534a}, 20);
    buffer_print(&file, "%-*s", (int)size, json);
    buffer_append(&file, (uint32_t[]){140, 0x004e4942}, 8);
    buffer_append(&file, data, 140);
    save_bytes("a.glb", file.data, file.size);
    return "a.glb";
}

static const char *save_glb(const triangle_data *data, gltf_desc desc) {
    return save_glb_text(data, gltf_text(desc));
}

static const char *save_text(const char *path, const char *text) {
    write_text_file(path, text);
    return path;
}

/* Two pixels side by side. */
static void save_png(const char *path, const uint8_t rgba[8]) {
    FILE *file = fopen(path, "wb");
    spng_ctx *writer = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_png_file(writer, file);
    spng_set_ihdr(writer, &(struct spng_ihdr){2, 1, 8, .color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA});
    assert_int_equal(spng_encode_image(writer, rgba, 8, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
    spng_ctx_free(writer);
    fclose(file);
}

static terrane_model *latest;

/* It lasts until the next. */
static const terrane_model *convert(const char *path) {
    SCOPED(model_file) file = {0};
    assert_ok(model_file_read(&file, path, &why));
    free(latest);
    latest = NULL;
    assert_ok(model_decode(file.packed, &latest, &why));
    return latest;
}

static void expect_refusal(const char *path, const char *cause) {
    SCOPED(model_file) file = {0};
    CHECK(model_file_read(&file, path, &why) != STATUS_OK, "%s was read, in spite of \"%s\"", path, cause);
    assert_contains(why.text, path);
    assert_contains(why.text, cause);
}

static const terrane_vertex *vertex_at(const terrane_model *model, float x, float y, float z) {
    for (const terrane_vertex *each = model->vertices; each < model->vertices + model->vertex_count; each++) {
        if (hypotf(hypotf(each->position[0] - x, each->position[1] - y), each->position[2] - z) < 1e-4f) return each;
    }
    check_failed(__FILE__, __LINE__, "no vertex at %g %g %g", (double)x, (double)y, (double)z);
}

/* Along one axis, from the order of its corners. */
static float facing(const terrane_model *model, size_t triangle, int axis) {
    const float *a = model->vertices[model->indices[3 * triangle]].position,
                *b = model->vertices[model->indices[3 * triangle + 1]].position,
                *c = model->vertices[model->indices[3 * triangle + 2]].position;
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    return (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
}

static void expect_pixels(const terrane_model *model, int32_t picture, const uint8_t expected[8]) {
    uint8_t rgba[8];
    assert_true(picture >= 0 && model->pictures[picture].width == 2 && model->pictures[picture].height == 1);
    assert_true(model_read_pixels(&model->pictures[picture], rgba));
    assert_memory_equal(rgba, expected, 8);
}

static void expect_upright_triangle(const terrane_model *model) {
    assert_int_equal(model->index_count, 3);
    assert_int_equal(model->solid_index_count, 3);
    vertex_at(model, 2, 0, 0);
    assert_near(vertex_at(model, 0, 0, 3)->normal[1], -1, 0.003);
    assert_near(facing(model, 0, 1), -6, 1e-3);
}

TEST(gltf_has_y_up_and_z_south_in_both_its_forms) {
    expect_upright_triangle(convert(save_glb(&TRIANGLE, (gltf_desc){0})));
    uint64_t key = latest->key;
    save_bytes("my data.bin", &TRIANGLE, 140);
    const char *text = gltf_text((gltf_desc){.uri = "my%20data.bin"});
    assert_int_equal(convert(save_text("a.gltf", text))->key, key);
    assert_int_equal(convert(save_text("B.GLTF", text_of("\xef\xbb\xbf%s", text)))->key, key);
}

/* As gltfpack writes it: positions of 16 bits that a node scales, normals of 8, and a stride that pads both. */
static const char *quantized_text(const char *uri, int count) {
    char *text = (char *)text_of(
        "{'asset':{'version':'2.0'},'extensionsUsed':['KHR_mesh_quantization'],'extensionsRequired':"
        "['KHR_mesh_quantization'],'scenes':[{'nodes':[0]}],'scene':0,'nodes':[{'mesh':0,'scale':[0.001,0.001,0.001]}],"
        "'materials':[{'normalTexture':{'index':0}}],'textures':[{'source':0}],'images':[{'uri':'leaf.png'}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2},'material':0}]}],"
        "'buffers':[{%s'byteLength':52}],'bufferViews':[{'buffer':0,'byteOffset':4,'byteLength':48,'byteStride':16}],"
        "'accessors':[{'bufferView':0,'componentType':5122,'count':%d,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':8,'componentType':5120,'normalized':true,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':12,'componentType':5123,'normalized':true,'count':3,'type':'VEC2'}]}",
        uri ? text_of("'uri':'%s',", uri) : "", count);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    return text;
}

TEST(quantized_gltf_is_read_from_every_kind_of_buffer) {
    static const struct {
        int32_t before;
        struct {
            int16_t position[4];
            int8_t normal[4];
            uint16_t uv[2];
        } vertices[3];
        uint8_t after[88];
    } data = {.vertices = {{{-1000, 0, 0}, {0, 0, 127}, {0, 65535}},
                           {{1000, 0, 0}, {-76, 0, 102}, {65535, 65535}},
                           {{-1000, 3000, 0}, {0, 0, 127}, {0, 16384}}}};
    save_png("leaf.png", (const uint8_t[]){128, 128, 255, 255, 128, 128, 255, 255});
    const terrane_model *model = convert(save_glb_text(&data, quantized_text(NULL, 3)));
    assert_near(facing(model, 0, 1), -6, 1e-3);
    assert_near(vertex_at(model, 1, 0, 0)->normal[0], -0.6, 0.005);
    assert_near(vertex_at(model, 1, 0, 0)->uv[0], 1, 1e-6);
    assert_near(vertex_at(model, -1, 0, 3)->uv[1], 0.25, 1e-4);
    uint64_t key = model->key;
    save_bytes("a.bin", &data, 52);
    assert_int_equal(convert(save_text("a.gltf", quantized_text("a.bin", 3)))->key, key);
    const char *inside = "data:application/octet-stream;base64,"
                         "AAAAABj8AAAAAAAAAAB/AAAA///oAwAAAAAAALQAZgD/////GPy4CwAAAAAAAH8AAAAAQA==";
    assert_int_equal(convert(save_text("a.gltf", quantized_text(inside, 3)))->key, key);
    expect_refusal(save_glb_text(&data, quantized_text(NULL, 6)), "vertices that it does not have");
    save_bytes("a.bin", &data, 51);
    expect_refusal(save_text("a.gltf", quantized_text("a.bin", 3)), "cut short");
    mkdir("pack", 0700);
    expect_refusal(save_text("pack/a.gltf", quantized_text("../a.bin", 3)), "outside");
}

TEST(nodes_move_turn_stretch_mirror_and_repeat_a_mesh) {
    const terrane_model *model = convert(save_glb(
        &TRIANGLE, (gltf_desc){.nodes = "{'translation':[10,20,30],'children':[1,2]},{'mesh':0,'scale':[-2,1,1]},"
                                        "{'mesh':0,'translation':[0,5,0],'rotation':[0,0.70710678,0,0.70710678]}"}));
    assert_int_equal(model->index_count, 6);
    const terrane_vertex *mirrored = vertex_at(model, 6, -30, 20);
    assert_near(mirrored->normal[0], -0.3 / hypot(0.3, 0.8), 0.003);
    assert_near(mirrored->normal[1], -0.8 / hypot(0.3, 0.8), 0.003);
    vertex_at(model, 10, -28, 25);
    assert_near(facing(model, 0, 1) + facing(model, 1, 1), -12, 1e-3); /* the mirrored one still faces south */
    assert_near(facing(model, 0, 0) + facing(model, 1, 0), 6, 1e-3);
}

static const uint8_t LEAF[8] = {10, 200, 30, 255, 40, 50, 60, 0}, BUMPS[8] = {120, 130, 250, 255, 128, 128, 255, 255};

#define TWO_PICTURES "'images':[{'uri':'leaf.png'},{'uri':'bumps.png'}],'textures':[{'source':0},{'source':1}],"

TEST(gltf_keeps_colours_pictures_normal_maps_and_cut_outs) {
    save_png("leaf.png", LEAF);
    save_png("bumps.png", BUMPS);
    const char *pictured = "'pbrMetallicRoughness':{'baseColorFactor':[0.5,0.25,1,1],'roughnessFactor':0.75,"
                           "'baseColorTexture':{'index':0}},'normalTexture':{'index':1}";
    const char *cut_out = text_of("%s,'alphaMode':'MASK','alphaCutoff':0.25,'doubleSided':true", pictured);
    const terrane_model *model = convert(save_glb(&TRIANGLE, (gltf_desc){.material = cut_out, .more = TWO_PICTURES}));
    const terrane_finish *finish = model->finishes;
    assert_memory_equal(finish->color, ((float[]){0.5f, 0.25f, 1, 1}), sizeof finish->color);
    assert_true(finish->alpha_cutoff == 0.25f && finish->roughness == 0.75f && finish->two_sided);
    expect_pixels(model, finish->color_picture, LEAF);
    expect_pixels(model, finish->normal_picture, BUMPS);
    assert_memory_equal(vertex_at(model, 2, 0, 0)->color, ((uint8_t[]){0, 188, 0, 255}), 4);
    assert_near(vertex_at(model, 0, 0, 3)->uv[1], 0.25, 1e-6);

    model = convert(save_glb(&TRIANGLE, (gltf_desc){.material = pictured, .more = TWO_PICTURES}));
    assert_true(model->finishes->alpha_cutoff == 0 && !model->finishes->two_sided);
    expect_pixels(model, model->finishes->color_picture, (uint8_t[]){10, 200, 30, 255, 40, 50, 60, 255});
}

TEST(a_transform_of_a_picture_is_worked_into_the_vertices) {
    save_png("leaf.png", LEAF);
    const terrane_model *model = convert(
        save_glb(&TRIANGLE,
                 (gltf_desc){.material = "'pbrMetallicRoughness':{'baseColorTexture':{'index':0,'extensions':{"
                                         "'KHR_texture_transform':{'offset':[0.1,0.2],'rotation':0.5,'scale':[2,3]}}}}",
                             .more = TWO_PICTURES "'extensionsUsed':['KHR_texture_transform'],"}));
    const terrane_vertex *corner = vertex_at(model, 2, 0, 0);
    assert_near(corner->uv[0], 0.1 + 2 * cos(0.5) + 3 * sin(0.5), 1e-5);
    assert_near(corner->uv[1], 0.2 - 2 * sin(0.5) + 3 * cos(0.5), 1e-5);
}

TEST(obj_is_read_as_exporters_write_it) {
    mkdir("Textures", 0700);
    save_png("Textures/Leaf.png", (uint8_t[]){10, 200, 30, 255, 40, 50, 60, 255});
    save_png("mask.png", (uint8_t[]){255, 255, 255, 255, 0, 0, 0, 255});
    save_png("bumps.png", BUMPS);
    save_text("a.mtl", "\xef\xbb\xbfnewmtl a\r\nmap_Kd C:\\Users\\Ann\\textures\\leaf.PNG\r\nmap_d mask.png\r\n"
                       "map_Bump -bm 1.0 bumps.png\r\n");
    const terrane_model *model = convert(save_text("a.obj", "\xef\xbb\xbfmtllib untitled.mtl\n" OBJ_TRIANGLE));
    expect_upright_triangle(model);
    assert_true(model->finishes->color[0] == 1 && model->finishes->alpha_cutoff == 0.5f);
    expect_pixels(model, model->finishes->color_picture, LEAF);
    expect_pixels(model, model->finishes->normal_picture, BUMPS);
    assert_near(vertex_at(model, 0, 0, 3)->uv[1], 0.25, 1e-6);

    save_text("a.mtl", "newmtl a\nKd 0.5 0.25 1\nmap_Bump mask.png\n");
    model = convert("a.obj");
    assert_true(model->finishes->color[1] == 0.25f && !model->picture_count);
    model =
        convert(save_text("b.obj", "v 0 0 0 1 0 0\nv 2 0 0 0 0.2 0\nv 2 3 0 0 0 1\nv 0 3 0 0 0 1\nf 1 2 3 4\nl 1 3\n"));
    assert_true(model->index_count == 6 && model->finishes->color[0] == 1 && vertex_at(model, 2, 0, 0)->color[1] == 51);
}

TEST(obj_is_read_as_people_type_it) {
    save_png("leaf.png", LEAF);
    save_text("paints.mtl", "newmtl a \n\tKd .5 .25 1\n\tmap_Kd leaf.png \t\n");
    const terrane_model *model = convert(save_text("a.obj", "mtllib paints.mtl \r\n  v .0 0 0 # 1 2 3\r\nv 2\t.0 -.0\r"
                                                            "v 0 \\\r\n3 0\nvt .5 .75\nusemtl a\nf 1/1 2/1 3/1 "));
    expect_upright_triangle(model);
    expect_pixels(model, model->finishes->color_picture, LEAF);
    assert_near(vertex_at(model, 0, 0, 3)->uv[0], 0.5, 1e-6);
    assert_near(vertex_at(model, 0, 0, 3)->uv[1], 0.25, 1e-6);
}

static const char *save_fbx(const char *settings, const char *vertices) {
    return save_text(
        "a.fbx", text_of("; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
                         "GlobalSettings: {\nProperties70: {\n%s}\n}\nObjects: {\n"
                         "Geometry: 1, \"Geometry::g\", \"Mesh\" {\nVertices: *9 {\na: %s\n}\n"
                         "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\nLayerElementMaterial: 0 {\n"
                         "MappingInformationType: \"AllSame\"\nReferenceInformationType: \"IndexToDirect\"\n"
                         "Materials: *1 {\na: 0\n}\n}\nLayer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\n"
                         "TypedIndex: 0\n}\n}\n}\nModel: 2, \"Model::m\", \"Mesh\" {\nVersion: 232\nProperties70: {\n"
                         "P: \"Lcl Scaling\", \"Lcl Scaling\", \"\", \"A\",2,1,1\n}\n}\n"
                         "Material: 3, \"Material::a\", \"\" {\nShadingModel: \"lambert\"\nProperties70: {\n"
                         "P: \"DiffuseColor\", \"Color\", \"\", \"A\",0.5,0.25,1\n}\n}\n}\n"
                         "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",3,2\n}\n",
                         settings, vertices));
}

#define FBX_SETTING(name, value) "P: \"" name "\", \"int\", \"Integer\", \"\"," #value "\n"

TEST(fbx_is_read_in_its_own_axes_and_unit) {
    expect_upright_triangle(convert(save_fbx(FBX_SETTING("UpAxis", 1), "0,0,0,100,0,0,0,300,0")));
    assert_true(latest->finishes->color[1] == 0.25f);
    expect_upright_triangle(convert(
        save_fbx(FBX_SETTING("UpAxis", 2) FBX_SETTING("FrontAxis", 1)
                     FBX_SETTING("FrontAxisSign", -1) "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",50\n",
                 "0,0,0,2,0,0,0,0,6")));
}

TEST(a_model_reads_nothing_outside_its_folder) {
    mkdir("pack", 0700), mkdir("pack2", 0700);
    save_bytes("pack2/own.bin", &TRIANGLE, 140);
    save_png("pack2/own.png", LEAF);
    save_text("pack2/own.mtl", "newmtl a\nKd 1 0 0\n");
    assert_int_equal(symlink("../pack2", "pack/door"), 0);
    const char *here = getcwd(test_memory(4096), 4096);
    const char *ways[] = {"../pack2/own", "%2e%2E%2fpack2%2Fown",        "./door/own",
                          "link",         text_of("%s/pack2/own", here), text_of("file://%s/pack2/own", here)};
    for (const char *const *ending = WORDS(".bin", ".png", ".mtl"); *ending; ending++)
        assert_int_equal(symlink(text_of("../pack2/own%s", *ending), text_of("pack/link%s", *ending)), 0);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        expect_refusal(save_text("pack/a.gltf", gltf_text((gltf_desc){.uri = text_of("%s.bin", ways[i])})), "outside");
        expect_refusal(save_text("pack/a.obj", text_of("mtllib %s.mtl\n" OBJ_TRIANGLE, ways[i])), "outside");
        save_text("pack/b.mtl", text_of("newmtl a\nmap_Kd %s.png\n", ways[i]));
        expect_refusal(save_text("pack/b.obj", "mtllib b.mtl\n" OBJ_TRIANGLE), "outside");
    }
    mkdir("pack/parts", 0700);
    save_bytes("pack/parts/real.bin", &TRIANGLE, 140);
    assert_int_equal(symlink("parts/real.bin", "pack/near.bin"), 0);
    expect_upright_triangle(convert(save_text("pack/a.gltf", gltf_text((gltf_desc){.uri = "parts/../near.bin"}))));
}

TEST(a_broken_or_unsupported_model_is_refused_for_its_cause) {
    expect_refusal("none.glb", "No such file");
    expect_refusal(save_text("a.stl", "solid a"), "expected .glb");
    expect_refusal(save_text("a.glb", ""), "empty");
    expect_refusal(save_text("a.gltf", "ply\nformat ascii 1.0\n"), "not glTF");
    expect_refusal(save_text("a.gltf", "{\"asset\":{\"version\":\"1.0\"}}"), "not glTF 2");
    expect_refusal(save_text("a.model", "TRNMODEL"), "damaged");
    expect_refusal(save_text("a.fbx", "Objects: {{"), "damaged");
    expect_refusal(save_text("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nl 1 2\np 3\n"), "no triangles");
    expect_refusal(save_text("a.obj", "v 0 0 0\nv 500000 0 0\nv 1 1 0\nf 1 2 3\n"), "100 km");
    expect_refusal(save_text("a.obj", "mtllib gone.mtl\n" OBJ_TRIANGLE), "gone.mtl, which is missing");
    expect_refusal(save_text("a.gltf", gltf_text((gltf_desc){.uri = "gone.bin"})), "gone.bin, which is missing");
    save_bytes("short.bin", &TRIANGLE, 100);
    expect_refusal(save_text("a.gltf", gltf_text((gltf_desc){.uri = "short.bin"})), "short.bin");

    gltf_desc pictured = {.material = "'normalTexture':{'index':0}", .more = TWO_PICTURES};
    expect_refusal(save_glb(&TRIANGLE, pictured), "leaf.png, which is missing");
    save_text("leaf.png", "<html>Not found</html>");
    expect_refusal("a.glb", "leaf.png is not PNG");
    assert_int_equal(truncate("a.glb", 700), 0);
    expect_refusal("a.glb", "cut short");
    assert_int_equal(truncate("a.glb", 300000000), 0);
    expect_refusal("a.glb", "256 MiB");
    expect_refusal(save_glb(&TRIANGLE, (gltf_desc){.more = "'extensionsRequired':['KHR_draco_mesh_compression'],"}),
                   "Draco");
    expect_refusal(save_glb(&TRIANGLE, (gltf_desc){.more = "'extensionsRequired':['EXT_meshopt_compression'],"}),
                   "EXT_meshopt_compression");
    expect_refusal(save_glb(&TRIANGLE, (gltf_desc){.nodes = "{'mesh':0,'children':[0]}"}), "damaged");
    triangle_data bad = TRIANGLE;
    bad.positions[4] = NAN;
    expect_refusal(save_glb(&bad, (gltf_desc){0}), "NaN");
    bad = TRIANGLE;
    bad.indices[2] = 3;
    expect_refusal(save_glb(&bad, (gltf_desc){0}), "vertices that it does not have");
}

TEST(a_large_picture_is_scaled_down_and_the_report_says_so) {
    uint8_t header[18] = {[2] = 2, [12] = 0xb8, 0x0b, 2, 0, 24}; /* a TGA of 3000 x 2 */
    save_bytes("wide.tga", memcpy(test_memory(18018), header, sizeof header), 18018);
    save_text("a.mtl", "newmtl a\nmap_Kd wide.tga\n");
    SCOPED(model_file) file = {0};
    assert_ok(model_file_read(&file, save_text("a.obj", "mtllib a.mtl\n" OBJ_TRIANGLE), &why));
    assert_contains(file.report, "scaled down to 2048");
    assert_int_equal(convert("a.obj")->pictures->width, 2048);
}

/* Of radius 1, with a normal for each face if it is faceted. */
static const char *save_ball(bool is_faceted) {
    enum { RINGS = 40, AROUND = 80 };
    SCOPED(buffer) text = {0};
    for (int i = 0; i < (RINGS + 1) * AROUND; i++) {
        int ring = i / AROUND;
        double down = M_PI * (ring + 0.5) / (RINGS + 1), turn = 2 * M_PI * (i % AROUND) / AROUND;
        for (const char *const *kind = WORDS("v", "vn"); *kind; kind++)
            buffer_print(&text, "%s %f %f %f\n", *kind, sin(down) * cos(turn), cos(down), sin(down) * sin(turn));
    }
    for (int i = 0; i < RINGS * AROUND; i++) {
        int next = i - i % AROUND + (i + 1) % AROUND, corners[] = {i, next, next + AROUND, i + AROUND};
        buffer_print(&text, "f");
        for (int k = 0; k < 4; k++) buffer_print(&text, " %d//%d", corners[k] + 1, (is_faceted ? i : corners[k]) + 1);
        buffer_print(&text, "\n");
    }
    return save_text("ball.obj", buffer_text(&text));
}

TEST(each_level_halves_the_triangles_and_stays_near_its_error) {
    for (int is_faceted = 0; is_faceted < 2; is_faceted++) {
        const terrane_model *model = convert(save_ball(is_faceted));
        assert_true(model->level_count >= 3 && model_count_triangles(model, model->level_count - 1) < 200);
        for (uint32_t level = 1; level < model->level_count; level++) {
            assert_true(2 * model_count_triangles(model, level) <= model_count_triangles(model, level - 1));
            const terrane_model_part *part = &model->parts[model->levels[level].first_part];
            for (uint32_t i = part->first_index; i < part->first_index + part->index_count; i += 3) {
                double middle[3] = {0};
                for (uint32_t k = 0; k < 9; k++)
                    middle[k % 3] += model->vertices[model->indices[i + k / 3]].position[k % 3] / 3;
                assert_near(hypot(hypot(middle[0], middle[1]), middle[2]), 1, 2 * model->levels[level].error + 0.002);
            }
        }
    }
}

TEST(every_real_model_is_read) {
    static const struct {
        const char *name;
        size_t triangles, pictures, levels;
    } files[] = {{"kaykit/building_church_red.gltf", 1601, 1, 2},
                 {"kaykit/building_home_A_red.gltf", 1011, 1, 2},
                 {"kaykit/tree_single_A.gltf", 50, 1, 1},
                 {"khronos/BoxTextured.glb", 12, 1, 1},
                 {"khronos/BoxTextured_embedded.gltf", 12, 1, 1},
                 {"terrain3d/RockA.glb", 248, 0, 2},
                 {"terrain3d/RockB.glb", 290, 0, 2},
                 {"terrain3d/Tunnel.glb", 1924, 0, 2}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const terrane_model *model = convert(data_file(text_of("models/%s", files[i].name)));
        assert_int_equal(model_count_triangles(model, 0), files[i].triangles);
        assert_true(model->picture_count == files[i].pictures && model->level_count >= files[i].levels);
    }
    assert_near(latest->low[1], -196.610168, 1e-4); /* as the tunnel's file gives its box */
    assert_near(latest->high[2], 16.795567, 1e-4);
    for (const char *const *mode = WORDS("04", "05", "06", "11", "12", "13", "14", "15"); *mode; mode++) {
        const terrane_model *model = convert(data_file(text_of("models/khronos/Mesh_PrimitiveMode_%s.gltf", *mode)));
        assert_true(model->index_count == 6 && facing(model, 0, 1) == -1 && facing(model, 1, 1) == -1);
    }
}

RUN_CASES(CASE(gltf_has_y_up_and_z_south_in_both_its_forms), CASE(quantized_gltf_is_read_from_every_kind_of_buffer),
          CASE(nodes_move_turn_stretch_mirror_and_repeat_a_mesh),
          CASE(gltf_keeps_colours_pictures_normal_maps_and_cut_outs),
          CASE(a_transform_of_a_picture_is_worked_into_the_vertices), CASE(obj_is_read_as_exporters_write_it),
          CASE(obj_is_read_as_people_type_it), CASE(fbx_is_read_in_its_own_axes_and_unit),
          CASE(a_model_reads_nothing_outside_its_folder), CASE(a_broken_or_unsupported_model_is_refused_for_its_cause),
          CASE(a_large_picture_is_scaled_down_and_the_report_says_so),
          CASE(each_level_halves_the_triangles_and_stays_near_its_error), CASE(every_real_model_is_read))
