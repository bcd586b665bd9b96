/* The Debian packages, unpacked but not installed. */
#include "installing.h"

static const char *depends_of(const char *package) {
    return shell("dpkg-deb --field %s_*.deb Depends Recommends", package);
}

static void expect_true_dependencies(void) {
    static const char *const without_graphics[] = {"terrane-server", "terrane-ctl", "libterrane1"};
    static const char *const graphics[] = {"libgl", "libegl", "libx11", "terrane-client"};
    for (size_t i = 0; i < COUNT_OF(without_graphics); i++) {
        const char *depends = depends_of(without_graphics[i]);
        for (size_t j = 0; j < COUNT_OF(graphics); j++) assert_lacks(depends, graphics[j]);
    }
    assert_contains(depends_of("terrane-server"), "libgdal");
    assert_contains(depends_of("terrane-ctl"), "libterrane1");
    assert_contains(depends_of("terrane-client"), "libterrane1");
    assert_contains(depends_of("terrane-client"), "libglfw3");
    assert_contains(depends_of("libterrane-dev"), "libterrane1 (= " TERRANE_VERSION ")");
    assert_contains(depends_of("libterrane1"), "libenet");
    assert_lacks(depends_of("libterrane1"), "libgdal");
}

TEST(the_packages_are_separate_and_complete_and_name_no_folder_of_this_machine) {
    shell("'" CPACK "' --config '" BINARY_DIR "/CPackConfig.cmake' -B \"$PWD\" -D CPACK_DEBIAN_COMPRESSION_TYPE=gzip");
    assert_string_equal(shell("ls *.deb | cut -d_ -f1 | xargs"),
                        "libterrane-dev libterrane1 terrane-client terrane-ctl terrane-doc terrane-server");
    expect_true_dependencies();

    shell("for each in *.deb; do dpkg-deb --raw-extract $each ${each%%%%_*}; done; gunzip */usr/share/man/man1/*.1.gz");
    assert_string_equal(
        shell("grep -rlF -e '" SOURCE_DIR "/' -e '" BINARY_DIR "' -e \"$PWD\" terrane-*/ lib*/ || test $? = 1"), "");
    assert_contains(shell("cd terrane-server; cat .$(cat DEBIAN/conffiles)"), "LISTEN=");
    assert_string_equal(shell("find terrane-server -path '*.wants*'"), "");
}

RUN_CASES(CASE(the_packages_are_separate_and_complete_and_name_no_folder_of_this_machine))
