/* Other people's programs, built against the installed library. */
#include "installing.h"

TEST(pkg_config_serves_c_and_cpp) {
    install("library development");
    const char *pkg_config = "PKG_CONFIG_PATH=$PWD/moved/" LIBDIR "/pkgconfig pkg-config terrane";
    assert_string_equal(shell("%s --modversion", pkg_config), TERRANE_VERSION);
    static const char *const compilers[] = {"cc -std=c99", "c++ -std=c++11 -x c++"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        shell("%s -Wall -Wextra -Wpedantic -Werror '" SOURCE_DIR "/tests/install/game/game.c' -o game "
              "$(%s --cflags --libs)",
              compilers[i], pkg_config);
        expect_game_to_run("LD_LIBRARY_PATH=moved/" LIBDIR " ./game");
    }
}

TEST(find_package_refuses_another_major_version) {
    const char *prefix = install("library development");
    write_text_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(Game C)\n"
                                      "find_package(Terrane ${WANTED} REQUIRED)\n");
    shell("'" CMAKE "' -B build -DCMAKE_PREFIX_PATH='%s' -DWANTED=1.0", prefix);
    assert_contains(shell_failure("'" CMAKE "' -B build -DWANTED=2"), "version: " TERRANE_VERSION);
}

RUN_CASES(CASE(pkg_config_serves_c_and_cpp), CASE(find_package_refuses_another_major_version))
