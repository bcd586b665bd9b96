/* What is done to a glTF or OBJ file before Assimp reads it. What was mended needs no more mending. */
#include "fuzz.h"

#include "formats/gltf_check.h"
#include "formats/obj_text.h"

#include <string.h>

/* No mutation keeps the lengths in a .glb file's head, so FORM_DOCUMENT has one written around the input. */
enum { FORM_GLTF, FORM_DOCUMENT, FORM_OBJ, FORM_COUNT };

static const uint8_t vertices[32] = {0, 0, 0, 128, 255, 127, 1, 2, 3, 255};

static void append_word(buffer *out, size_t word) {
    for (size_t i = 0; i < 4; i++) buffer_append(out, &(uint8_t){(uint8_t)(word >> 8 * i)}, 1);
}

static void write_glb(bytes document, buffer *out) {
    enum { HEADS = 28 };
    buffer_print(out, "glTF");
    append_word(out, 2);
    append_word(out, HEADS + document.size + sizeof vertices);
    append_word(out, document.size);
    buffer_print(out, "JSON");
    buffer_append(out, document.data, document.size);
    append_word(out, sizeof vertices);
    buffer_append(out, "BIN", 4);
    buffer_append(out, vertices, sizeof vertices);
}

static bool check_gltf(bytes content) {
    static model_folder folder;
    SCOPED(buffer) mended = {0}, again = {0};
    fault why;
    if (!folder.root) {
        SCOPED(buffer) unused = {0};
        REQUIRE(model_folder_open(&folder, fuzz_write_file("a.bin", (bytes){vertices, sizeof vertices}), &unused,
                                  &why) == STATUS_OK);
    }
    folder.bytes_read = folder.inputs.size = 0;
    if (gltf_check(content, &folder, &mended, &why) != STATUS_OK) return false;
    if (mended.size) REQUIRE(gltf_check(buffer_bytes(&mended), &folder, &again, &why) == STATUS_OK && !again.size);
    return true;
}

static bool tidy_obj(bytes text) {
    SCOPED(buffer) tidy = {0};
    obj_text_tidy(text, &tidy);
    REQUIRE(tidy.size <= 2 * text.size);
    if (tidy.size) REQUIRE(!memchr(tidy.data, '\r', tidy.size) && tidy.data[tidy.size - 1] == '\n');
    return tidy.size > 0;
}

static bool run(bytes input) {
    unsigned form = fuzz_choose(&input, FORM_COUNT);
    if (form != FORM_DOCUMENT) return form == FORM_GLTF ? check_gltf(input) : tidy_obj(input);
    SCOPED(buffer) whole = {0};
    write_glb(input, &whole);
    return check_gltf(buffer_bytes(&whole));
}

static void write_document(const char *source, buffer *out) {
    buffer_print(out,
                 "{\"asset\":{\"version\":\"2.0\"},\"extensionsRequired\":[\"KHR_mesh_quantization\"],\"scenes\":[{}],"
                 "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"NORMAL\":0,\"TEXCOORD_0\":1}}]}],"
                 "\"accessors\":[{\"bufferView\":0,\"componentType\":5122,\"count\":3},"
                 "{\"bufferView\":0,\"byteOffset\":6,\"componentType\":5121,\"count\":3,\"normalized\":true}],"
                 "\"bufferViews\":[{\"buffer\":0,\"byteOffset\":0,\"byteLength\":24,\"byteStride\":8}],"
                 "\"buffers\":[{%s}]}",
                 source);
}

static void make_seeds(fuzz_seeds *out) {
    static const char *const sources[] = {"\"uri\":\"art/%41.bin\"",
                                          "\"uri\":\"data:;base64,AAAAgP9/AQID/wAAAAAAAAAAAAAAAAAAAA==\"", ""};
    SCOPED(buffer) seed = {0}, document = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        wire_write_unsigned(&seed, *sources[i] ? FORM_GLTF : FORM_DOCUMENT);
        write_document(sources[i], &seed);
        fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    }
    write_document("", &document);
    wire_write_unsigned(&seed, FORM_GLTF);
    write_glb(buffer_bytes(&document), &seed);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    buffer_print(&seed, "%c v .5 1\t.25 # a remark\r\n\rf 1 2 3 \n", FORM_OBJ);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void list_words(buffer *out) {
    fuzz_add_words(out, (const char *const[]){"5120", "5123", "5126", "2147483647", "-1", "1e30", ".5", "\\u0000",
                                              "null", "99999999999999999999", "\"sparse\":{},", "[]", "{}", NULL});
}

const fuzz_target model_files_fuzz = {run, make_seeds, list_words, .max_input_bytes = 2 * KIB};
