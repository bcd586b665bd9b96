#include "installing.h"

#define LIBRARY "'" BINARY_DIR "/lib/libterrane.so'"

TEST(the_soname_carries_the_major_version) {
    assert_contains(shell("readelf -d " LIBRARY), "soname: [libterrane.so.1]");
}

TEST(it_exports_the_functions_of_the_header_with_a_version_and_nothing_else) {
    const char *declared = shell("cc -E -P '" SOURCE_DIR
                                 "/client/include/terrane.h' | grep -oE '\\bterrane_\\w+\\(' | tr -d '(' | sort -u");
    assert_contains(declared, "terrane_connect\n");
    /* A version is itself a symbol, of type A. */
    shell("nm -D --defined-only " LIBRARY " | awk '$2 != \"A\" { print $3 }' >exported");
    assert_string_equal(shell("sed '/@@TERRANE_1\\.[0-9]*$/d' exported"), "");
    assert_string_equal(shell("sed 's/@.*//' exported | sort"), declared);
}

TEST(it_loads_neither_graphics_nor_gdal_nor_physics_nor_cpp) {
    const char *loaded = shell("ldd " LIBRARY);
    assert_contains(loaded, "libenet");
    static const char *const unwanted[] = {"libGL", "libEGL", "libglfw", "libX11", "libgdal", "libode", "libstdc++"};
    for (size_t i = 0; i < COUNT_OF(unwanted); i++) assert_lacks(loaded, unwanted[i]);
}

/* What it does not import, it cannot reach. Left to it are abort, for want of memory, and assert, for its own bugs. */
#define FIND_INTRUSIVE_IMPORTS(file)                                                                                   \
    "nm -D --undefined-only " file " | sed -E 's/.* //; s/@.*//; s/^__(.*)_chk$/\\1/' | sed -nE '/^("                  \
    "_?_?[eE]xit|quick_exit|v?(err|warn)x?|error|v?d?printf|puts|putchar|perror|v?syslog|stdout|stderr|"               \
    "signal|sigaction|raise|setlocale|setenv|chdir|umask)$/p'"

TEST(it_cannot_print_or_exit_or_change_the_whole_process) {
    assert_string_equal(shell(FIND_INTRUSIVE_IMPORTS(LIBRARY)), "");
    assert_contains(shell(FIND_INTRUSIVE_IMPORTS("'" BINARY_DIR "/bin/terrane-ctl'")), "stderr");
}

RUN_CASES(CASE(the_soname_carries_the_major_version),
          CASE(it_exports_the_functions_of_the_header_with_a_version_and_nothing_else),
          CASE(it_loads_neither_graphics_nor_gdal_nor_physics_nor_cpp),
          CASE(it_cannot_print_or_exit_or_change_the_whole_process))
