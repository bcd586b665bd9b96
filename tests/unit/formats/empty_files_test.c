/* Empty files in a source folder, such as the log that a shell makes before the server starts. */
#include "support/downloads.h"

TEST(an_empty_file_is_passed_over_unless_it_is_named_as_heights) {
    download_save(download_tile(0, 0, 10, 60), "a/valley.tif", "Float32");
    write_text_file("a/nohup.out", "");
    write_text_file("a/log", "");
    download_expect_source("a", 600, 0.02);
    write_text_file("a/unfinished.tif", "");
    assert_contains(download_refusal("a"), "unfinished.tif is empty");
}

RUN_CASES(CASE(an_empty_file_is_passed_over_unless_it_is_named_as_heights))
