/* Inputs shaped like what people download, each served with no option and probed against its known heights. */
#include "base/file.h"
#include "base/text.h"
#include "support/programs.h"

#include <stdio.h>

enum { MAX_COLUMNS = 6 };

static const char *const names[] = {
    "aster_with_counts",
    "hillshade_beside",
    "height_and_slope_tiles",
    "tiles_dashed",
    "seam_two_spacings",
    "seam_utm_zones",
    "undeclared_minus_32767",
    "undeclared_65535",
    "xyz_south_first",
    "xyz_csv",
    "zip_with_notes",
    "nasadem_zip",
    "hgt_gz",
    "vrt",
    "nc_file",
    "img_file",
    "gpkg_file",
    "bt_file",
    "png_with_sidecar",
    "asc_zunits_feet",
    "asc_with_bom",
    "asc_arc_minutes",
    "turned_grid",
    "barely_turned_grid",
    "depths",
    "south_african_axes",
    "signed_bytes",
    "tiff_with_identity_transform",
    "moon_in_degrees",
    "moon_equirectangular",
    "terrarium_pyramid",
    "exr_bottom_up",
    "torque4_level",
    "mask_on_a_wider_map",
};

static char *read_table(const char *name) {
    buffer text = {0};
    assert_ok(file_read(case_file(name), SIZE_MAX, &text, &why));
    char *copy = memcpy(test_memory(text.size + 1), text.data, text.size);
    buffer_free(&text);
    return copy;
}

/* Moves on to the next line whose first cell is `name`, or to any if that is NULL. */
static bool next_row(char **table, const char *name, const char *cells[MAX_COLUMNS]) {
    for (char *line; (line = strsep(table, "\n"));) {
        for (int i = 0; i < MAX_COLUMNS; i++) cells[i] = line ? strsep(&line, "\t") : "";
        if (*cells[0] && (!name || strcmp(cells[0], name) == 0)) return true;
    }
    return false;
}

static double number_of(const char *text) {
    double value;
    assert_true(text_to_number(text, &value));
    return value;
}

static void expect_probe(process *client, const char *const cells[MAX_COLUMNS]) {
    double x = number_of(cells[2]), y = number_of(cells[3]);
    if (strcmp(cells[1], "geo") == 0) {
        const json_t *place = ask(client, "locate %s %s", cells[2], cells[3]);
        x = number_in(place, "x"), y = number_in(place, "y");
    }
    double height = ask_height(client, x, y);
    CHECK(fabs(height - number_of(cells[4])) <= number_of(cells[5]), "%s has %.3f m at %s %s, and should have %s",
          cells[0], height, cells[2], cells[3], cells[4]);
}

static void gives_its_heights(void **state) {
    const char *name = *state, *cells[MAX_COLUMNS];
    char *cases = read_table("CASES.tsv"), *probes = read_table("PROBES.tsv");
    assert_true(next_row(&cases, name, cells));
    const char *source = case_file(strcmp(cells[1], ".") == 0 ? name : text_of("%s/%s", name, cells[1]));
    served world = serve(WORDS(source));
    process *client = start_ctl(world, NULL);
    int count = 0;
    for (; next_row(&probes, name, cells); count++) expect_probe(client, cells);
    assert_true(count > 0);
    stop_serving(world);
}

TEST(no_case_is_left_out) {
    const char *cells[MAX_COLUMNS];
    char *cases = read_table("CASES.tsv");
    assert_true(next_row(&cases, "case", cells));
    for (size_t i = 0; next_row(&cases, NULL, cells); i++)
        assert_string_equal(cells[0], i < COUNT_OF(names) ? names[i] : "");
}

int main(int argc, char **argv) {
    struct CMUnitTest cases[COUNT_OF(names) + 1] = {CASE(no_case_is_left_out)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cases[i + 1] = (struct CMUnitTest){names[i], gives_its_heights, sandbox_enter, sandbox_leave, (void *)names[i]};
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return sandbox_exit_status(cmocka_run_group_tests(cases, NULL, NULL));
}
