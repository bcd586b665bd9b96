/* Who may do what, as an operator and their friends meet it. */
#include "base/file.h"
#include "support/programs.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

static const char *text_in(const json_t *answer, const char *field) {
    CHECK(json_is_string(json_object_get(answer, field)), "%s has no text named %s", answer_text(answer), field);
    return text_of("%s", json_string_value(json_object_get(answer, field)));
}

static served serve_for_guests(const char *guests) {
    return serve_mission_with("new TerrainMaterial(Sand) { generator = sand; };", WORDS("--guests", guests));
}

static process *start_invited(const char *token, const char *name) {
    return process_start(
        WORDS("terrane-ctl", "--json", "--keep-going", "--join", token, "--name", name, "--identity", name), NULL);
}

static const char *refusal_of(served running, const char *identity) {
    return expect_failure(1, WORDS("terrane-ctl", "--server", running.address, "--identity", identity, "whoami"));
}

static const char *invite_as_operator(const char *const *more) {
    process *tool = process_start(WORDS("terrane-server", "test.world", "--invite", "admin"), more);
    const char *token = process_read_line(tool);
    CHECK(token && process_finish(tool, 0) == 0, "%s", process_errors(tool));
    return token;
}

/* As another account, whose keys are elsewhere. */
static void become(const char *account) {
    char *here = realpath(".", NULL);
    setenv("XDG_CONFIG_HOME", text_of("%s/%s", here, account), 1);
    free(here);
}

TEST(an_admin_lists_the_open_invitations_and_withdraws_one) {
    served running = serve_for_guests("edit");
    process *admin = start_ctl(running, WORDS("--name", "olga"));
    const json_t *made = ask(admin, "invite editor hours=1");
    const char *id = text_in(made, "id"), *token = text_in(made, "token");
    invite_as_operator(NULL);
    const json_t *listed = json_object_get(ask(admin, "invitations"), "invitations");
    assert_int_equal(json_array_size(listed), 2);
    assert_string_equal(text_in(json_array_get(listed, 0), "id"), id);
    assert_string_equal(text_in(json_array_get(listed, 0), "role"), "editor");
    assert_string_equal(text_in(json_array_get(listed, 0), "by"), "olga");
    assert_true(json_is_null(json_object_get(json_array_get(listed, 1), "by")));
    struct tm expires = {0};
    assert_non_null(strptime(text_in(json_array_get(listed, 0), "expires"), "%Y-%m-%dT%H:%M:%SZ", &expires));
    assert_near(difftime(timegm(&expires), time(NULL)), 3600, 600);

    process *ann = start_person(running, "ann");
    assert_contains(ask_error(ann, "invitations"), "needs an admin");
    assert_near(number_in(ask(admin, "uninvite %s", id), "withdrawn"), 1, 0);
    assert_contains(ask_error(ann, text_of("join %s", token)), "withdrawn");
    assert_int_equal(json_array_size(json_object_get(ask(admin, "invitations"), "invitations")), 1);
    stop_serving(running);
}

TEST(a_friend_needs_only_the_token_and_loses_rights_the_moment_that_an_admin_says) {
    served running = serve_for_guests("none");
    process *admin = start_ctl(running, NULL);
    assert_contains(refusal_of(running, "ann"), "takes no guests");
    const char *token = text_in(ask(admin, "invite editor"), "token");
    process *ann = start_invited(token, "ann");
    assert_string_equal(text_in(ask(ann, "whoami"), "role"), "editor");
    ask(ann, "raise 0 0 10 2");
    assert_contains(ask_error(ann, "invite editor"), "needs an admin");
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--identity", "bob", "join", token)), "has been used");

    ask(admin, "role ANN viewer");
    assert_contains(ask_error(ann, "raise 0 0 10 2"), "needs an editor");
    assert_string_equal(text_in(ask(ann, "whoami"), "role"), "viewer");
    assert_string_equal(text_in(ask(ann, "join %s", text_in(ask(admin, "invite editor hours=1"), "token")), "role"),
                        "editor");
    ask(admin, "kick ann");
    assert_contains(ask_error(ann, "wait"), "kicked");
    assert_int_equal(process_finish(ann, 0), 1);

    ann = start_ctl(running, WORDS("--identity", "ann"));
    assert_string_equal(text_in(ask(ann, "whoami"), "user"), "ann");
    ask(admin, "ban ann");
    assert_contains(ask_error(ann, "wait"), "banned");
    assert_contains(refusal_of(running, "ann"), "banned");
    assert_contains(answer_text(ask(admin, "members")), "\"role\": \"editor\", \"banned\": true, \"here\": false");
    ask(admin, "unban ann");
    assert_near(ask_height(start_person(running, "ann"), 0, 0), 2, 0.001);
    assert_contains(ask_error(admin, "role nobody editor"), "nobody named");
    assert_contains(ask_error(admin, "invite owner"), "expected viewer, editor or admin");
    stop_serving(running);
}

TEST(the_operator_of_a_service_lets_themselves_in_and_back_in_after_losing_a_key) {
    become("service");
    served running = serve_for_guests("none");
    become("root");
    const char *token = invite_as_operator(NULL);
    become("laptop");
    assert_string_equal(text_in(ask(start_invited(token, "olga"), "whoami"), "role"), "admin");
    stop_serving(running);

    become("service");
    token = invite_as_operator(WORDS("--address", running.address));
    running = serve(WORDS("test.world", "--guests", "none", "--listen", running.address));
    become("new laptop");
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--join", token, "--name", "olga", "whoami")), "`forget`");
    process *olga = start_invited(token, "olga2");
    ask(olga, "forget olga");
    assert_string_equal(
        text_in(ask(start_ctl(running, WORDS("--identity", "olga2", "--name", "olga")), "whoami"), "role"), "admin");
    become("laptop");
    assert_contains(refusal_of(running, "olga"), "takes no guests");
    assert_contains(expect_failure(2, WORDS("terrane-server", "test.world", "--invite", "guest")),
                    "viewer, editor or admin");
    assert_contains(expect_failure(1, WORDS("terrane-server", "test.mis", "--invite", "admin")), "not a Terrane world");
    stop_serving(running);
}

TEST(a_changed_server_key_is_refused_before_the_client_shows_its_own_and_the_message_says_what_to_do) {
    become("server");
    served running = serve_for_guests("view");
    become("player");
    const char *first_key = text_in(ask(start_ctl(running, NULL), "whoami"), "server_key");
    assert_contains(process_errors(running.server), first_key);
    const char *old_token = invite_as_operator(NULL);
    stop_serving(running);

    become("impostor");
    running = serve(WORDS("test.world", "--listen", running.address));
    become("player");
    const char *message = refusal_of(running, "default");
    assert_contains(message, text_of("has changed from %.16s", first_key));
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--join", old_token, "whoami")), "yours should have");
    assert_null(strstr(process_errors(running.server), "joined"));
    assert_contains(process_errors(running.server), "last served under another key");
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--server", old_token, "whoami")), "not an address");
    const char *path = strstr(message, "delete ") + strlen("delete ");
    assert_int_equal(remove(text_of("%.*s", (int)strcspn(path, "\n"), path)), 0);
    assert_string_not_equal(text_in(ask(start_ctl(running, NULL), "whoami"), "server_key"), first_key);
    stop_serving(running);

    become("server");
    running = serve(WORDS("test.world", "--listen", running.address));
    become("player");
    assert_contains(refusal_of(running, "default"), "has changed");
    ask(start_invited(old_token, "player"), "whoami");
    assert_string_equal(text_in(ask(start_ctl(running, NULL), "whoami"), "server_key"), first_key);
    stop_serving(running);
}

static unsigned mode_of(const char *path) {
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return facts.st_mode & 0777;
}

TEST(keys_are_private_and_are_made_so_again_after_a_careless_copy) {
    mode_t before = umask(0);
    become("me");
    stop_serving(serve_for_guests("view"));
    assert_true(mode_of("me/terrane") == 0700 && mode_of("me/terrane/identities/default.key") == 0600);
    assert_int_equal(mode_of("me/terrane/server.key"), 0600);
    assert_int_equal(chmod("me/terrane/server.key", 0644), 0);
    stop_serving(serve_for_guests("view"));
    assert_int_equal(mode_of("me/terrane/server.key"), 0600);
    umask(before);
}

TEST(protected_ground_takes_no_brush_stamp_or_undo_but_from_its_keepers_and_admins) {
    served running = serve_for_guests("edit");
    process *admin = start_ctl(running, NULL), *ann = start_person(running, "ann"), *bob = start_person(running, "bob");
    ask(ann, "whoami");
    ask(bob, "new TerrainStamp Under generator=flat position=\"50 50 3\" size=\"40 40\"");
    ask(bob, "new TerrainStamp Beside generator=flat position=\"500 50 7\" size=\"40 40\"");
    ask(bob, "raise 50 50 10 1");
    ask(admin, "protect Garden 100 100 0 0 ann");
    assert_contains(ask_error(admin, "protect Yard 0 0 1 1 carl"), "nobody named");
    stop_serving(running);
    running = serve(WORDS("test.mis", "--guests", "edit", "--listen", running.address));

    const char *const deeds[] = {"undo",
                                 "raise 50 50 5 1",
                                 "raise 110 50 20 1",
                                 "paint 50 50 5 Sand",
                                 "tint 50 50 5 1 0 0",
                                 "hole 50 50 5",
                                 "erase 50 50 20",
                                 "ramp -200 50 0 300 50 0 4",
                                 "new TerrainStamp Over generator=hills size=\"900 900\"",
                                 "set Beside position=\"60 60 7\"",
                                 "set Beside size=\"2000 2000\"",
                                 "set Under position=\"900 900 3\"",
                                 "set Under.enabled 0",
                                 "delete Under",
                                 "set Brushwork.opacity 0",
                                 "set Ground.baseHeight 9"};
    for (size_t i = 0; i < COUNT_OF(deeds); i++) assert_contains(ask_error(bob, deeds[i]), "protected area Garden");
    assert_near(ask_height(bob, 50, 50), 4, 0.001);
    assert_string_equal(ask_field(bob, "Beside.size"), "40 40");
    ask(bob, "verify");
    ask(bob, "raise 122 50 20 1");
    ask(bob, "set Beside position=\"600 50 7\"");
    assert_contains(answer_text(ask(bob, "areas")),
                    "\"Garden\", \"area\": [0.0, 0.0, 100.0, 100.0], \"users\": [\"ann\"]");
    assert_contains(ask_error(bob, "unprotect Garden"), "needs an admin");

    ask(ann, "raise 50 50 5 10");
    ask(admin, "raise 50 50 5 100");
    ask(admin, "forget ann");
    assert_contains(ask_error(start_person(running, "ann"), "raise 50 50 5 10"), "protected area");
    ask(admin, "unprotect garden");
    ask(bob, "raise 50 50 5 1000");
    assert_near(ask_height(bob, 50, 50), 1114, 0.001);
    stop_serving(running);
}

TEST(a_map_that_names_a_file_is_not_opened_by_those_who_did_not_set_it) {
    served running = serve_for_guests("view");
    process *admin = start_ctl(running, NULL), *viewer = start_person(running, "viewer");
    for (int names_file = 0; names_file < 2; names_file++) {
        ask(admin,
            "set Ground geoOrigin='0 0' crs='PROJCS[\"m\",GEOGCS[\"g\",DATUM[\"d\",SPHEROID[\"s\",6378137,298.257]],"
            "PRIMEM[\"p\",0],UNIT[\"degree\",0.0174532925199433]],PROJECTION[\"Mercator_1SP\"],UNIT[\"metre\",1],"
            "EXTENSION[\"PROJ4\",\"+proj=tmerc +lon_0=9 +ellps=WGS84 %s\"]]'",
            names_file ? "+nadgrids=./test.mis" : "");
        ask(viewer, "wait");
        if (names_file)
            assert_contains(ask_error(viewer, "where 0 0"), "names no file");
        else
            assert_near(number_in(ask(viewer, "where 0 0"), "lon"), 9, 1e-6);
    }
    stop_serving(running);
}

static void expect_plain(const char *output, const char *part) {
    assert_contains(output, part);
    assert_true(!output[strcspn(output, "\x1b\a\r\b")] && !strstr(output, "\xe2\x80\xae") &&
                !strstr(output, "\xc2\x9b"));
}

TEST(names_and_chat_stay_text_in_terminals_and_in_the_log) {
    served running = serve_for_guests("edit");
    process *reader = process_start(WORDS("terrane-ctl", "--server", running.address), NULL);
    process_write_line(reader, "get Ground.baseHeight");
    process_read_line(reader);
    process *joker = start_ctl(running, WORDS("--identity", "joker", "--name", "%s%n\x1b[2J\nforged\xe2\x80\xae"));
    ask(joker, "say \"%%n%%s\a\x1b]0;x\xc2\x9b\b\"");
    ask(joker, "raise 0 0 5 1");
    const char *const commands[] = {"chat", "who", "history", "members", "quit"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) process_write_line(reader, commands[i]);
    const char *output = "";
    for (const char *line; (line = process_read_line(reader));) output = text_of("%s%s\n", output, line);
    expect_plain(output, "%s%n?[2J?forged???: %n%s??]0;x???");
    stop_serving(running);
    expect_plain(process_errors(running.server), "%s%n?[2J?forged??? joined");
}

RUN_CASES(CASE(an_admin_lists_the_open_invitations_and_withdraws_one),
          CASE(a_friend_needs_only_the_token_and_loses_rights_the_moment_that_an_admin_says),
          CASE(the_operator_of_a_service_lets_themselves_in_and_back_in_after_losing_a_key),
          CASE(a_changed_server_key_is_refused_before_the_client_shows_its_own_and_the_message_says_what_to_do),
          CASE(keys_are_private_and_are_made_so_again_after_a_careless_copy),
          CASE(protected_ground_takes_no_brush_stamp_or_undo_but_from_its_keepers_and_admins),
          CASE(a_map_that_names_a_file_is_not_opened_by_those_who_did_not_set_it),
          CASE(names_and_chat_stay_text_in_terminals_and_in_the_log))
