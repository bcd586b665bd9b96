/* The server's sockets, and the service that they are opened under. */
#include "base/numbers.h"
#include "net/udp_transport.h"
#include "support/programs.h"
#include "support/torque_files.h"

#include <stdio.h>

static served serve_on_every_address(const char *const *more, const char **port) {
    write_text_file("test.mis", "new SimGroup(MissionGroup) {};");
    process *server = process_start(WORDS("terrane-server", "test.mis", "--listen", "0.0.0.0:0"), more);
    const char *line = process_read_line(server);
    CHECK(line, "the server did not start: %s", process_errors(server));
    *port = strrchr(line, ':') + 1;
    return (served){server, text_of("127.0.0.1:%s", *port)};
}

static process *start_at(int last_byte, const char *port) {
    return start_ctl((served){.address = text_of("127.0.0.%d:%s", last_byte, port)}, WORDS("--timeout", "60"));
}

TEST(a_server_on_every_address_answers_from_the_one_that_was_asked) {
    const char *port;
    served world = serve_on_every_address(NULL, &port);
    process *first = start_at(1, port), *second = start_at(2, port), *third = start_at(3, port);
    ask(second, "raise 0 0 9 2");
    ask(first, "raise 0 0 9 3");
    assert_near(ask_height(third, 0, 0), 5, 0);
    assert_int_equal(process_finish(first, 0), 0);
    assert_near(ask_height(start_at(3, port), 0, 0), 5, 0);
    ask(third, "raise 0 0 9 1");
    assert_near(ask_height(second, 0, 0), 6, 0);

    const char *const taken[] = {"0.0.0.0", "127.0.0.1", "127.0.0.2", "127.0.0.9"};
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        assert_contains(expect_failure(1, WORDS("terrane-server", "test.mis", "--world", "other.world", "--listen",
                                                text_of("%s:%s", taken[i], port))),
                        "the port is in use");
    }
    stop_serving(world);
}

TEST(the_limit_for_one_client_address_spans_all_of_the_servers) {
    const char *port;
    served world = serve_on_every_address(WORDS("--max-per-address", "1"), &port);
    ask(start_at(1, port), "whoami");
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--server", text_of("127.0.0.2:%s", port), "whoami")),
                    "--max-per-address");
    stop_serving(world);
}

static size_t kernel_limit(const char *name) {
    FILE *file = fopen(text_of("/proc/sys/net/core/%s", name), "r");
    char digits[32] = "";
    if (!file) skip();
    assert_non_null(fgets(digits, sizeof digits, file));
    fclose(file);
    return strtoull(digits, NULL, 10);
}

TEST(a_buffer_that_the_kernel_caps_is_named_with_the_setting_that_lifts_the_cap) {
    size_t receiving = kernel_limit("rmem_max"), sending = kernel_limit("wmem_max");
    const char *const addresses[] = {"127.0.0.1:0", "0.0.0.0:0"};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        udp_address address;
        transport *listener;
        assert_ok(udp_address_parse(addresses[i], &address, &why));
        assert_ok(udp_transport_listen(&address, &listener, &why));
        size_t granted = MIN(MIN(receiving, sending), UDP_SOCKET_BUFFER_BYTES);
        assert_ok(udp_transport_check_buffers(listener, granted, &why));
        size_t wanted = MAX(receiving, sending) + 1024;
        assert_int_equal(udp_transport_check_buffers(listener, wanted, &why), STATUS_LIMIT);
        assert_contains(why.text, text_of("%zu KiB", MIN(receiving, UDP_SOCKET_BUFFER_BYTES) / 1024));
        assert_contains(why.text, text_of("net.core.rmem_max=%zu net.core.wmem_max=%zu", wanted, wanted));
        listener->destroy(listener);
    }
}

/* glibc's getifaddrs asks the kernel over netlink. */
TEST(the_service_may_list_the_machines_addresses) {
    assert_contains((const char *)file_content(SOURCE_DIR "/packaging/systemd/terrane-server.service").data,
                    "\nRestrictAddressFamilies=AF_INET AF_NETLINK\n");
}

RUN_CASES(CASE(a_server_on_every_address_answers_from_the_one_that_was_asked),
          CASE(the_limit_for_one_client_address_spans_all_of_the_servers),
          CASE(a_buffer_that_the_kernel_caps_is_named_with_the_setting_that_lifts_the_cap),
          CASE(the_service_may_list_the_machines_addresses))
