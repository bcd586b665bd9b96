#include "installing.h"

#include "support/pictures.h"

TEST(the_installed_programs_serve_and_draw_the_demo) {
    const char *prefix = install("library server ctl client");
    assert_contains(shell("ldd moved/" BINDIR "/terrane-client | grep libterrane"), prefix);
    served running = serve_installed(prefix, NULL);
    shell("mkdir empty; cd empty; ../moved/" BINDIR "/terrane-client %s --headless --size 320x180 -c 'quality low' "
          "-c 'screenshot demo.png'",
          running.address);
    stop_serving(running);

    enum { RED, GREEN, BLUE };
    image view = image_load_png("empty/demo.png");
    CHECK(image_mean(view, 160, 6, 5, BLUE) > image_mean(view, 160, 6, 5, RED) + 10, "the sky is not blue");
    int green_count = 0;
    for (int y = view.height / 2; y < view.height; y++) {
        for (int x = 0; x < view.width; x++) {
            const uint8_t *pixel = image_pixel(view, x, y);
            green_count += pixel[GREEN] > pixel[RED] && pixel[GREEN] > pixel[BLUE] + 10;
        }
    }
    CHECK(green_count > view.width * view.height / 20, "only %d pixels show grass", green_count);
}

TEST(a_server_and_ctl_work_without_the_client_and_load_no_graphics) {
    const char *prefix = install("library server ctl");
    assert_string_equal(shell("ls moved/" BINDIR), "terrane-ctl\nterrane-server");
    const char *loaded = shell("ldd moved/" BINDIR "/*");
    assert_contains(loaded, prefix);
    static const char *const graphics[] = {"libGL", "libEGL", "libglfw", "libX11"};
    for (size_t i = 0; i < COUNT_OF(graphics); i++) assert_lacks(loaded, graphics[i]);

    served running = serve_installed(prefix, "moved/share/terrane/missions/continent.mis");
    assert_string_equal(shell("moved/" BINDIR "/terrane-ctl --server %s get Ground.baseHeight", running.address),
                        "-600");
    stop_serving(running);
}

TEST(the_service_and_its_account_agree_on_the_home_and_it_listens_on_loopback) {
    install("server");
    const char *unit = shell("grep -v '^#' moved/lib/systemd/system/terrane-server.service");
    assert_string_equal(shell("awk '$2 == \"terrane\" { print $NF }' moved/lib/sysusers.d/terrane.conf"),
                        "/var/lib/terrane");
    assert_contains(unit, "\nUser=terrane\n");
    assert_contains(unit, "\nStateDirectory=terrane\n");
    assert_lacks(unit, "HOME=");
    assert_contains(unit, " LISTEN=127.0.0.1:28512 ");
    assert_string_equal(shell(". moved/share/terrane/terrane-server.default; echo $LISTEN"), "127.0.0.1:28512");
}

RUN_CASES(CASE(the_installed_programs_serve_and_draw_the_demo),
          CASE(a_server_and_ctl_work_without_the_client_and_load_no_graphics),
          CASE(the_service_and_its_account_agree_on_the_home_and_it_listens_on_loopback))
