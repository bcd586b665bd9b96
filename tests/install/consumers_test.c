/* Other people's programs, built against the installed library. */
#include "installing.h"

#include <stdlib.h>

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

static void expect_a_road_to_be_dug(served running, process *ctl) {
    enum { WAYPOINTS = 11, STEP_M = 20, VERGE_M = 7 };
    double road[WAYPOINTS], verge[WAYPOINTS];
    for (int i = 0; i < WAYPOINTS; i++) {
        road[i] = ask_height(ctl, i * STEP_M, 0);
        verge[i] = ask_height(ctl, i * STEP_M, VERGE_M);
    }
    CHECK(fabs(road[0] - road[WAYPOINTS / 2]) > 1, "the ground is too level to show that the bot follows it");
    shell("build/road_bot %s >waypoints", running.address);
    ask(ctl, "wait");
    for (int i = 0; i < WAYPOINTS; i++) {
        assert_near(ask_height(ctl, i * STEP_M, 0), road[i] - 1, 0.011);
        assert_near(ask_height(ctl, i * STEP_M, VERGE_M), verge[i], 0);
        assert_near(strtod(shell("awk '$1 == %d { print $3 }' waypoints", i * STEP_M), NULL), road[i] - 1, 0.011);
    }
}

static double mesh_height(int x, int y) {
    return strtod(shell("awk '$1 == \"v\" && $2 == %d && $3 == %d { print $4; exit }' ground.obj", x, y), NULL);
}

static void expect_a_mesh_to_follow_an_edit(served running, process *ctl) {
    process *mesher = process_start(WORDS("build/own_mesh", running.address, "ground.obj", "2"), NULL);
    assert_contains(process_read_line(mesher), "ground.obj");
    double before = mesh_height(-100, 60), far = mesh_height(300, -200);
    assert_near(before, ask_height(ctl, -100, 60), 0.3);
    assert_near(far, ask_height(ctl, 300, -200), 0.3);

    ask(ctl, "raise -100 60 40 5");
    CHECK(process_finish(mesher, 0) == 0, "own_mesh failed: %s", process_errors(mesher));
    assert_near(mesh_height(-100, 60), before + 5, 0.05);
    assert_near(mesh_height(300, -200), far, 0);
    /* Four tiles of 512 m, with two triangles to each cell of 4 m. */
    assert_string_equal(shell("grep -c '^f ' ground.obj"), text_of("%d", 4 * 128 * 128 * 2));
}

TEST(the_installed_examples_build_with_find_package_and_do_their_jobs) {
    const char *prefix = install("library development docs server");
    shell("'" CMAKE "' -S moved/share/doc/terrane/examples -B build -DCMAKE_PREFIX_PATH='%s'; '" CMAKE
          "' --build build",
          prefix);
    assert_contains(shell("ldd build/road_bot | grep libterrane"), prefix);

    write_text_file("hills.mis",
                    "new SimGroup(MissionGroup) { new TerrainStamp(Hills) {\n"
                    "generator = hills; featureSize = 256; heightRange = \"10 70\"; size = \"4000 4000\"; }; };");
    served running = serve_installed(prefix, "hills.mis");
    process *ctl = start_ctl(running, NULL);
    expect_a_road_to_be_dug(running, ctl);
    expect_a_mesh_to_follow_an_edit(running, ctl);
    stop_serving(running);
}

RUN_CASES(CASE(pkg_config_serves_c_and_cpp), CASE(find_package_refuses_another_major_version),
          CASE(the_installed_examples_build_with_find_package_and_do_their_jobs))
