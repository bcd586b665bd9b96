/* Terrane's own CMake files, on machines that lack things, and inside another project. */
#include "installing.h"

#define GRAPHICS "cglm|egl|glfw3|imgui|x11"
#define CONFIGURE "'" CMAKE "' -S '" SOURCE_DIR "' -B build"

/* The words to put before cmake, for a machine without C++ and without those pkg-config modules. */
static const char *lacking(const char *modules) {
    write_text_file("pkg-config", text_of("#!/bin/sh\nfor word; do case $word in %s) exit 1 ;; esac; done\n"
                                          "exec pkg-config \"$@\"\n",
                                          modules));
    shell("chmod +x pkg-config");
    return "PKG_CONFIG=$PWD/pkg-config CXX=no-such-compiler";
}

TEST(without_graphics_the_message_names_packages_and_an_option_that_works) {
    const char *machine = lacking(GRAPHICS);
    const char *message = shell_failure("%s " CONFIGURE, machine);
    assert_contains(message, "apt-get install g++ libcglm-dev libegl-dev libglfw3-dev libimgui-dev");
    assert_contains(message, "-DTERRANE_CLIENT=OFF");
    assert_lacks(message, "libgdal-dev");

    shell("%s " CONFIGURE " -DTERRANE_CLIENT=OFF", machine);
    assert_string_equal(shell("ninja -C build -t targets all | grep -o '^bin/[-a-z]*' | sort"),
                        "bin/terrane-ctl\nbin/terrane-server");
    /* No build type was given. */
    assert_contains(shell("ninja -C build -t commands terrane-server | grep composer.c.o.d"), " -O3 ");
}

TEST(fetch_content_brings_the_library_alone) {
    shell("mkdir terrane; cd terrane; cp -r '" SOURCE_DIR "'/{CMakeLists.txt,cmake,common,client,server,packaging} .; "
          "git init -q -b main; git add .; git -c user.name=Test -c user.email=test@example.invalid commit -qm Copy");
    shell("%s '" CMAKE "' -S '" SOURCE_DIR "/tests/install/game' -B build -DREPOSITORY=file://$PWD/terrane",
          lacking(GRAPHICS "|assimp|stb|gdal|ode|jansson|spng|cmocka"));
    shell("'" CMAKE "' --build build");
    expect_game_to_run("build/game");

    const char *flags = shell("ninja -C build -t commands game | grep game.c.o.d");
    assert_lacks(flags, "-ffp-contract");
    assert_lacks(flags, "-DTERRANE");
    assert_lacks(flags, "/rooms/");
    assert_string_equal(shell("find build -name CTestTestfile.cmake -exec sed -n /add_test/p {} +"), "");
    assert_string_equal(shell("'" CMAKE "' --install build --prefix $PWD/prefix >/dev/null; find prefix ! -type d"),
                        "prefix/bin/game");
}

RUN_CASES(CASE(without_graphics_the_message_names_packages_and_an_option_that_works),
          CASE(fetch_content_brings_the_library_alone))
