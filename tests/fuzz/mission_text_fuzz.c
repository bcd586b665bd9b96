/* .mis files. Whatever is read can be written, and reads back the same. */
#include "mission_samples.h"

#include "mission/mis_writer.h"

static bool run(bytes input) {
    mission *tree = mission_samples_read(input, false);
    if (!tree) return false;
    buffer text = {0};
    REQUIRE(mis_can_write(tree));
    mis_write(tree, &text);
    mission *again = mission_samples_read(buffer_bytes(&text), false);
    REQUIRE(again);
    mission_samples_require_same(tree, again);
    mission_samples_use(tree);
    mission_destroy(again);
    mission_destroy(tree);
    buffer_free(&text);
    return true;
}

static void make_seeds(fuzz_seeds *out) {
    buffer seed = {0};
    for (const char *const *text = mission_samples; *text; text++) {
        buffer_print(&seed, "%s", *text);
        fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    }
    buffer_print(&seed, "\xff\xfe");
    for (const char *letter = mission_samples[0]; *letter; letter++) buffer_append(&seed, (char[]){*letter, 0}, 2);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    buffer_print(&seed, "function f(%%a) { if (%%a) return; }\nexec(\"x\");\n%s;", mission_samples[0]);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    buffer_print(&seed, "???\n//--- OBJECT WRITE BEGIN ---\n%s;\n//--- OBJECT WRITE END ---\n???", mission_samples[1]);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void list_words(buffer *out) {
    mission_samples_list_words(out);
    fuzz_add_words(out,
                   (const char *const[]){"new ",     "datablock ",   "() { };",      " = \"\";", "[0]", " TAB ", " NL ",
                                         "::",       "\\\\",         "\\\"",         "\\x0d",    "\\c", "/*",    "*/",
                                         "\xc2\xa0", "\xef\xbb\xbf", "\xe2\x80\x9c", "1e308",    "#1",  NULL});
}

const fuzz_target mission_text_fuzz = {run, make_seeds, list_words, .max_input_bytes = 2 * KIB};
