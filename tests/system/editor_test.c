/* The editor in a real window, worked by mouse and keys. A second client confirms what it does. */
#include "support/desktop.h"
#include "support/rasters.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <signal.h>

/* The eye looks straight down from where one pixel of level ground is one metre, with the origin in the middle. */
enum { WIDTH = 860, HEIGHT = 480 };
enum { BAR_Y = 18, PEOPLE_X = 236, SECOND_PERSON_Y = 108 };
enum { COMPLAINT = 0xff7a6b };
enum { HOLE_BUTTON_Y = 150, SCATTER_Y = 227, PALETTE_Y = 363 };
enum { TREE_X = 700, CHECKBOX_X = 578, FIRST_ROW_Y = 78, ROW_HEIGHT = 24, FIRST_FIELD_Y = 250 };
#define WORLD                                                                                                          \
    "new LevelInfo() { visibleDistance = 900; };"                                                                      \
    "new SpawnSphere() { position = 0 0 415.7; pitch = -90; };"                                                        \
    "new TerrainMaterial(Grass) { generator = grass; }; new TerrainMaterial(Sand) { generator = sand; };"              \
    "new TerrainStamp(Mesa) { generator = flat; position = -100 -100 1; size = 60 60; };"

#define AT(x, y) "mousemove", text_of("%d", WIDTH / 2 + (x)), text_of("%d", HEIGHT / 2 - (y))
#define ON_PANEL(x, y) "mousemove", text_of("%d", (x)), text_of("%d", (y))
#define ON_ROW(x, row) ON_PANEL(x, FIRST_ROW_Y + ROW_HEIGHT * (row))
#define DRAG(...) "mousedown", "1", __VA_ARGS__, "mouseup", "1"
#define DO(...) desktop_do(WORDS(__VA_ARGS__))
#define AWAIT(condition)                                                                                               \
    for (double patience = 0; !(condition);) keep_waiting(&patience, #condition)

typedef struct scene {
    served world;
    process *client, *witness;
    const char *window;
} scene;

static image look(void) {
    image view = {WIDTH, HEIGHT, test_memory(3 * WIDTH * HEIGHT)};
    desktop_look(view);
    return view;
}

/* Pixels of about a colour in what the panels leave of the window. Reuses `view`. */
static int count_color(image view, uint32_t rgb) {
    desktop_look(view);
    int count = 0;
    for (int y = 40; y < view.height; y++) {
        for (int x = 206; x < WIDTH - 302; x++) {
            int distance = 0;
            for (int c = 0; c < 3; c++) distance += abs(image_pixel(view, x, y)[c] - (int)(rgb >> (16 - 8 * c) & 255));
            count += distance < 70;
        }
    }
    return count;
}

static process *start_window(served world, const char *const *more) {
    return process_start(
        WORDS("terrane-client", world.address, "--size", text_of("%dx%d", WIDTH, HEIGHT), "--name", "Ada"), more);
}

/* Silhouettes are the cheapest to draw. The second answer comes once the view is complete. */
static scene open_editor(const char *const *more) {
    desktop_start();
    scene self = {.world = serve_mission(WORLD)};
    self.client = process_start(WORDS("terrane-client", self.world.address, "--size", text_of("%dx%d", WIDTH, HEIGHT),
                                      "--name", "Ada", "--json", "-c", "draw silhouette", "-c", "wait"),
                                more);
    self.witness = start_ctl(self.world, WORDS("--name", "Bob"));
    self.window = desktop_find_window();
    for (int i = 0; i < 2; i++) assert_non_null(process_read_line(self.client));
    DO("key", "F1");
    return self;
}

static void close_editor(scene self) {
    desktop_close_window(self.window);
    assert_int_equal(process_finish(self.client, 0), 0);
    stop_serving(self.world);
}

static void type_line(const char *line) {
    DO("type", "--delay", "0", line);
    DO("key", "Return");
}

static void type_in_console(const char *line) {
    DO("key", "grave");
    type_line(line);
    DO("key", "grave");
}

static const char *last_chat(process *client) {
    json_t *lines = json_object_get(ask(client, "chat"), "lines");
    json_t *last = json_array_get(lines, json_array_size(lines) - 1);
    return last ? json_string_value(json_object_get(last, "text")) : "";
}

/* Until it has run all that it was told, and holds every edit so far. */
static void await_window(scene self) {
    static int calls;
    const char *word = text_of("here%d", ++calls);
    type_in_console("wait");
    type_in_console(text_of("say %s", word));
    for (double patience = 0;; keep_waiting(&patience, "the window")) {
        if (strcmp(last_chat(self.witness), word) == 0) return;
    }
}

static double field_number(process *client, const char *reference, int index) {
    char *rest = (char *)ask_field(client, reference);
    while (index-- > 0) strtod(rest, &rest);
    return strtod(rest, NULL);
}

static bool field_is(process *client, const char *reference, int index, double expected, double tolerance) {
    return fabs(field_number(client, reference, index) - expected) <= tolerance;
}

static bool is_covered_by(process *client, int x, int y, const char *material) {
    json_t *strongest = json_array_get(json_object_get(ask(client, "material %d %d", x, y), "materials"), 0);
    return strcmp(json_string_value(json_object_get(strongest, "name")), material) == 0;
}

/* One coordinate of the other client's viewpoint. */
static double ask_eye(process *client, size_t axis) {
    json_t *people = json_object_get(ask(client, "who"), "people");
    json_t *other = json_array_get(people, json_is_true(json_object_get(json_array_get(people, 0), "you")));
    return json_number_value(json_array_get(json_object_get(other, "position"), axis));
}

/* The layers' names in file order, with a dot for each one that is not directly in the mission's group. */
static const char *outline(process *client) {
    json_t *objects = json_object_get(ask(client, "list"), "objects");
    const char *text = "";
    for (size_t i = 1; i < json_array_size(objects); i++) {
        json_t *each = json_array_get(objects, i);
        if (text_find_choice(WORDS("TerrainStamp", "BrushLayer", "SimGroup"),
                             json_string_value(json_object_get(each, "class"))) < 0)
            continue;
        bool is_inner = number_in(each, "parent") != number_in(json_array_get(objects, 0), "id");
        text = text_of("%s %s%s", text, is_inner ? "." : "", json_string_value(json_object_get(each, "name")));
    }
    return text;
}

TEST(sculpting_painting_moving_a_stamp_typing_and_undoing_all_reach_a_second_client) {
    scene self = open_editor(NULL);
    process *witness = self.witness;

    DO("key", "2", AT(-180, 120), DRAG(AT(-60, 120), AT(60, 120)));
    AWAIT(ask_height(witness, 60, 120) > 0.3);
    for (int x = -170; x < 60; x += 23) assert_true(ask_height(witness, x, 120) > 1);
    assert_near(ask_height(witness, -60, 160), 0, 0);

    DO("key", "0", ON_PANEL(96, PALETTE_Y), "click", "1", AT(-180, 20), DRAG(AT(60, 20)));
    AWAIT(is_covered_by(witness, 45, 20, "Sand"));
    assert_true(is_covered_by(witness, -100, 20, "Sand") && is_covered_by(witness, -100, 60, "Grass"));

    DO("key", "1", AT(-120, -80), "click", "1", AT(-100, -100), DRAG(AT(-50, -110), AT(0, -120)));
    AWAIT(field_is(witness, "Mesa.position", 0, 0, 1));
    assert_near(field_number(witness, "Mesa.position", 1), -120, 1);
    assert_near(ask_height(witness, 0, -120), 1, 0.01);

    DO("key", "grave", "r", "a", "i", "Tab");
    type_line("300 300 10 2");
    AWAIT(ask_height(witness, 300, 300) == 2);
    DO("key", "Up", "Return", "grave");
    AWAIT(ask_height(witness, 300, 300) == 4);
    type_in_console("no such command");

    DO("key", "ctrl+z", "ctrl+z");
    AWAIT(ask_height(witness, 300, 300) == 0);
    DO("key", "ctrl+z");
    AWAIT(field_is(witness, "Mesa.position", 0, -100, 0));
    DO("key", "ctrl+z");
    AWAIT(is_covered_by(witness, -100, 20, "Grass"));
    assert_true(is_covered_by(witness, 45, 20, "Grass") && ask_height(witness, -60, 120) > 1);
    DO("key", "ctrl+z");
    AWAIT(ask_height(witness, -60, 120) == 0);
    for (int x = -200; x < 90; x += 10) assert_near(ask_height(witness, x, 120), 0, 0);
    DO("key", "ctrl+y");
    AWAIT(ask_height(witness, -60, 120) > 1);

    /* Nothing that was typed or dragged has flown the camera. */
    assert_near(ask_eye(witness, 1), 0, 0.01);
    assert_near(ask_eye(witness, 2), 415.7, 0.1);
    close_editor(self);
}

static double low_mound(int column, int row) {
    return 9 - 0.1 * hypot(column - 16, row - 16);
}

TEST(handles_the_tree_the_inspector_and_a_dropped_file_change_the_stack) {
    scene self = open_editor(NULL);
    process *witness = self.witness;
    DO(AT(-100, -100), "click", "1", AT(-36, -100), DRAG(AT(28, -100)));
    AWAIT(field_is(witness, "Mesa.size", 0, 120, 2));
    assert_near(field_number(witness, "Mesa.size", 1), 60, 0);
    DO(AT(-192, -100), DRAG(AT(-100, -190)));
    AWAIT(field_is(witness, "Mesa.angle", 0, 90, 1));
    DO(AT(-100, -36), DRAG(AT(-100, -16)));
    AWAIT(field_is(witness, "Mesa.position", 2, 21, 1));

    test_raster mound = raster_make(33, 33, low_mound);
    raster_save(&mound, "my mound.tif", "GTiff", "Float32");
    char *path = path_absolute("my mound.tif");
    desktop_drop_file(self.window, WIDTH / 2 + 40, HEIGHT / 2 - 100, text_of("%s", path));
    free(path);
    AWAIT(strstr(outline(witness), "Mesa My_mound"));
    assert_near(ask_height(witness, 40, 100), 9, 0.01);

    /* The copy needs no file. */
    file_remove("my mound.tif");
    type_in_console("duplicate My_mound Twin");
    AWAIT(ask_height(witness, 40, 100) == 18);
    type_in_console("group Pair My_mound Twin");
    AWAIT(strstr(outline(witness), "Mesa Pair .My_mound .Twin Brushwork"));

    /* The rows are Brushwork, Pair, Twin, My_mound and Mesa. */
    await_window(self);
    DO(ON_ROW(TREE_X, 4), DRAG(ON_ROW(TREE_X, 3), ON_ROW(TREE_X, 1)));
    AWAIT(strstr(outline(witness), "Pair .My_mound .Twin .Mesa Brushwork"));
    await_window(self);
    DO(ON_ROW(CHECKBOX_X, 3), "click", "1");
    AWAIT(ask_height(witness, 40, 100) == 9);
    DO(ON_ROW(TREE_X, 2), "click", "1", "key", "ctrl+d");
    AWAIT(strstr(outline(witness), ".Mesa .Mesa_2 Brushwork"));
    await_window(self);
    DO("key", "Delete");
    AWAIT(strstr(outline(witness), ".Mesa Brushwork"));

    DO(ON_ROW(TREE_X, 0), "click", "1", ON_PANEL(800, FIRST_FIELD_Y),
       DRAG(ON_PANEL(750, FIRST_FIELD_Y), ON_PANEL(600, FIRST_FIELD_Y)));
    AWAIT(field_is(witness, "Brushwork.opacity", 0, 0, 0));
    DO("key", "ctrl+z");
    AWAIT(field_is(witness, "Brushwork.opacity", 0, 1, 0));
    close_editor(self);
}

static bool is_hole(process *client, int x, int y) {
    return json_is_null(json_object_get(ask(client, "height %d %d", x, y), "height"));
}

TEST(a_ramp_a_level_a_hole_and_a_stamp_in_a_turned_group_follow_the_mouse) {
    scene self = open_editor(NULL);
    process *witness = self.witness;
    DO("key", "8", AT(-100, -100), DRAG(AT(0, -100), AT(100, -100)));
    AWAIT(ask_height(witness, 0, -100) > 0);
    assert_near(ask_height(witness, -50, -100), 0.75, 0.02);
    assert_near(ask_height(witness, 50, -100), 0.25, 0.02);
    DO("key", "4", AT(-100, -100), "mousedown", "1", AT(-100, 0));
    AWAIT(ask_height(witness, -100, 0) > 0.98); /* which only holding still comes to */
    DO("mouseup", "1", ON_PANEL(100, HOLE_BUTTON_Y), "click", "1", AT(50, 100), "click", "1");
    AWAIT(is_hole(witness, 50, 100));
    assert_near(ask_height(witness, -100, 0), 1, 0.02);
    await_window(self);
    DO("keydown", "ctrl", "click", "1", "keyup", "ctrl");
    AWAIT(!is_hole(witness, 50, 100));

    /* The stamp then lies at -50, 50, and east is its group's Y. */
    ask(witness, "new StampGroup Turned angle=-90 scale=0.5");
    ask(witness, "move Mesa into Turned");
    await_window(self);
    DO("key", "1", AT(-60, 60), "click", "1", AT(-50, 50), DRAG(AT(-10, 50)));
    AWAIT(field_is(witness, "Mesa.position", 1, -20, 1));
    assert_near(field_number(witness, "Mesa.position", 0), -100, 1);
    close_editor(self);
}

TEST(smoothing_and_erasing_follow_the_mouse) {
    scene self = open_editor(NULL);
    process *witness = self.witness;
    ask(witness, "raise 0 100 4 10");
    ask(witness, "raise 0 -20 4 10");
    await_window(self);
    DO("key", "5", AT(0, 100), "mousedown", "1");
    AWAIT(ask_height(witness, 0, 100) < 5);
    DO("mouseup", "1");
    assert_true(ask_height(witness, 5, 100) > 0);

    DO("key", "9", AT(0, -20), "mousedown", "1");
    AWAIT(ask_height(witness, 0, -20) < 0.1);
    DO("mouseup", "1");
    assert_true(ask_height(witness, 0, 100) > 0.1);
    close_editor(self);
}

TEST(the_panels_go_to_a_person_and_roll_one_back) {
    enum { HISTORY_X = 180, STEP_X = 400, STEP_Y = 262, GO_TO_X = 240 };
    scene self = open_editor(NULL);
    process *witness = self.witness;
    ask(witness, "raise 0 0 9 3");
    ask(witness, "goto 300 700 50 90 0");
    DO(ON_PANEL(HISTORY_X, BAR_Y), "click", "1");
    await_window(self);
    DO(ON_PANEL(STEP_X, STEP_Y), "click", "3", ON_PANEL(STEP_X + 40, STEP_Y + 32), "click", "1");
    AWAIT(ask_height(witness, 0, 0) == 0);

    DO(ON_PANEL(PEOPLE_X, BAR_Y), "click", "1");
    await_window(self);
    DO(ON_PANEL(GO_TO_X, SECOND_PERSON_Y), "click", "1");
    AWAIT(ask_eye(witness, 1) != 0);
    assert_near(ask_eye(witness, 0), 300 - 12, 0.1); /* behind someone who looks east */
    assert_near(ask_eye(witness, 1), 700, 0.1);
    close_editor(self);
}

TEST(the_map_travels_and_a_falling_walker_hangs_until_the_editor_closes) {
    enum { MAP_X = 422, MAP_Y = 218, MAP_SIDE = 244, MAP_SPAN_M = 4096 };
    scene self = open_editor(NULL);
    DO("key", "m", ON_PANEL(MAP_X + 30, MAP_Y), "click", "1");
    AWAIT(ask_eye(self.witness, 0) != 0);
    assert_near(ask_eye(self.witness, 0), 30.0 * MAP_SPAN_M / MAP_SIDE, 20);
    assert_near(ask_eye(self.witness, 1), 0, 20);

    type_in_console("walk");
    await_window(self);
    clock_sleep_ms(1000); /* a fall would cover metres, and presence travels five times in that */
    await_window(self);
    assert_near(ask_eye(self.witness, 2), 415.7, 0.1);
    DO("key", "F1");
    AWAIT(ask_eye(self.witness, 2) < 410);
    close_editor(self);
}

TEST(others_and_their_chat_show_in_the_window_and_a_viewer_sees_why_a_stroke_fails) {
    enum { BOB = 0x4ff0c4 };
    scene self = open_editor(WORDS("--identity", "stranger"));
    image view = look();
    assert_int_equal(count_color(view, COMPLAINT), 0);
    DO("key", "2", AT(-100, 100), DRAG(AT(0, 100)));
    AWAIT(count_color(view, COMPLAINT) > 20);
    assert_near(ask_height(self.witness, -50, 100), 0, 0);

    DO("key", "F1", "Return");
    type_line("it's \"me\"");
    AWAIT(strcmp(last_chat(self.witness), "it's \"me\"") == 0);

    assert_int_equal(count_color(view, BOB), 0);
    ask(self.witness, "say Here I come, with a line that is long enough to reach well into the middle of the window");
    AWAIT(count_color(view, BOB) > 20);
    image upper_half = {WIDTH, HEIGHT / 2, view.rgb};
    assert_int_equal(count_color(upper_half, BOB), 0);
    ask(self.witness, "goto 0 100 50 90 0");
    AWAIT(count_color(upper_half, BOB) > 100);
    close_editor(self);
}

TEST(a_first_start_without_a_server_asks_for_one_shows_the_keys_and_remembers) {
    enum { KEYS = 0xffd45e };
    desktop_start();
    file_remove(desktop_settings_path());
    served world = serve_mission(WORLD);
    process *client = start_window((served){.address = "127.0.0.1:no-port"}, NULL);
    desktop_find_window();
    image view = look();
    AWAIT(count_color(view, COMPLAINT) > 20);
    DO("key", "ctrl+a");
    type_line(world.address);
    AWAIT(count_color(view, KEYS) > 50);
    DO("key", "F1", "3", "bracketright", "bracketright", "bracketright", "bracketright");
    type_in_console("quit");
    assert_int_equal(process_finish(client, 0), 0);

    /* The brush still lowers, at twice its first radius of 24 m. */
    client = start_window(world, WORDS("--json", "-c", "wait"));
    const char *window = desktop_find_window();
    assert_non_null(process_read_line(client));
    DO("key", "F1", AT(0, 100), "click", "1");
    process *witness = start_ctl(world, NULL);
    AWAIT(ask_height(witness, 36, 100) < 0);
    assert_near(ask_height(witness, 50, 100), 0, 0);
    buffer kept = {0};
    assert_ok(file_read(desktop_settings_path(), 1 << 16, &kept, &why));
    assert_contains(buffer_text(&kept), "help_seen 1\n");
    assert_contains(buffer_text(&kept), world.address);
    buffer_free(&kept);
    close_editor((scene){world, client, witness, window});
}

/* "" for someone who is not connected. */
static const char *role_of(process *client, const char *name) {
    json_t *people = json_object_get(ask(client, "who"), "people");
    for (size_t i = 0; i < json_array_size(people); i++) {
        json_t *each = json_array_get(people, i);
        if (strcmp(json_string_value(json_object_get(each, "user")), name) == 0)
            return text_of("%s", json_string_value(json_object_get(each, "role")));
    }
    return "";
}

static const char *invite_editor(process *admin) {
    return text_of("%s", json_string_value(json_object_get(ask(admin, "invite editor"), "token")));
}

TEST(an_admin_invites_changes_a_role_and_bans_by_buttons) {
    enum { INVITE_EDITOR_X = 345, INVITE_Y = 182, RIGHTS_X = 295, VIEWER_DOWN = 16, BAN_DOWN = 92 };
    scene self = open_editor(NULL);
    process *guest = start_person(self.world, "Amy");
    ask(guest, "whoami");
    DO(ON_PANEL(PEOPLE_X, BAR_Y), "click", "1", ON_PANEL(INVITE_EDITOR_X, INVITE_Y), "click", "1");
    await_window(self);
    DO("key", "Return", "ctrl+v", "Return");
    AWAIT(strncmp(last_chat(guest), "terrane1-", 9) == 0);
    ask(guest, "join %s", text_of("%s", last_chat(guest)));
    assert_string_equal(role_of(self.witness, "Amy"), "editor");

    DO(ON_PANEL(RIGHTS_X, SECOND_PERSON_Y), "click", "1", ON_PANEL(RIGHTS_X + 20, SECOND_PERSON_Y + VIEWER_DOWN),
       "click", "1");
    AWAIT(strcmp(role_of(self.witness, "Amy"), "viewer") == 0);
    DO(ON_PANEL(RIGHTS_X, SECOND_PERSON_Y), "click", "1", ON_PANEL(RIGHTS_X + 20, SECOND_PERSON_Y + BAN_DOWN), "click",
       "1");
    AWAIT(!*role_of(self.witness, "Amy"));
    assert_contains(answer_text(ask(self.witness, "members")), "\"banned\": true");
    close_editor(self);
}

static size_t count_invitations(process *admin) {
    return json_array_size(json_object_get(ask(admin, "invitations"), "invitations"));
}

TEST(an_admin_withdraws_an_open_invitation_by_its_button) {
    enum { LIST_X = 480, INVITE_Y = 182, SECOND_WITHDRAW_X = 551, SECOND_WITHDRAW_Y = 231 };
    scene self = open_editor(NULL);
    ask(self.witness, "invite admin hours=3");
    invite_editor(self.witness);
    DO(ON_PANEL(PEOPLE_X, BAR_Y), "click", "1", ON_PANEL(LIST_X, INVITE_Y), "click", "1");
    image view = look();
    const uint8_t *button = image_pixel(view, SECOND_WITHDRAW_X, SECOND_WITHDRAW_Y); /* over white ground till then */
    AWAIT((desktop_look(view), button[0] < 100));
    DO(ON_PANEL(SECOND_WITHDRAW_X, SECOND_WITHDRAW_Y), "click", "1");
    AWAIT(count_invitations(self.witness) == 1);
    assert_contains(answer_text(ask(self.witness, "invitations")), "\"role\": \"admin\"");
    close_editor(self);
}

TEST(a_viewer_pastes_an_invitation_and_is_shown_a_protected_area) {
    enum { INVITATION_Y = 286 };
    scene self = open_editor(WORDS("--identity", "stranger"));
    DO(ON_PANEL(100, INVITATION_Y), "click", "1");
    type_line(invite_editor(self.witness));
    AWAIT(strcmp(role_of(self.witness, "Ada"), "editor") == 0);
    DO("key", "2", AT(0, 100), "click", "1");
    AWAIT(ask_height(self.witness, 0, 100) > 0);

    image view = look();
    assert_int_equal(count_color(view, COMPLAINT), 0);
    ask(self.witness, "protect Town -150 -50 50 50");
    AWAIT(count_color(view, COMPLAINT) > 100);
    close_editor(self);
}

TEST(a_stranger_comes_in_by_an_invitation_and_is_told_of_a_kick_and_a_ban) {
    enum { CONNECT_Y = 246 };
    desktop_start();
    write_text_file("closed.mis", "new SimGroup() {" WORLD "};");
    served world = serve(WORDS("closed.mis", "--guests", "none"));
    process *admin = start_ctl(world, NULL), *client = start_window(world, WORDS("--identity", "stranger"));
    const char *window = desktop_find_window(), *token = invite_editor(admin);
    image view = look();
    AWAIT(count_color(view, COMPLAINT) > 20);
    DO("key", "ctrl+a");
    type_line(text_of(" %s ", token));
    AWAIT(strcmp(role_of(admin, "Ada"), "editor") == 0);
    AWAIT(ask_eye(admin, 2) > 0 && count_color(view, COMPLAINT) == 0);

    ask(admin, "kick Ada");
    AWAIT(count_color(view, COMPLAINT) > 20);
    assert_contains(process_errors(client), "kick");
    assert_string_equal(role_of(admin, "Ada"), "");
    DO("key", "w", ON_PANEL(WIDTH / 2, CONNECT_Y), "click", "1");
    AWAIT(strcmp(role_of(admin, "Ada"), "editor") == 0);
    AWAIT(ask_eye(admin, 2) > 0 && count_color(view, COMPLAINT) == 0);

    ask(admin, "ban Ada");
    AWAIT(count_color(view, COMPLAINT) > 20);
    assert_contains(process_errors(client), "banned");
    desktop_close_window(window);
    assert_int_equal(process_finish(client, 0), 1);
    buffer kept = {0};
    assert_ok(file_read(desktop_settings_path(), 1 << 16, &kept, &why));
    assert_contains(buffer_text(&kept), world.address);
    assert_null(strstr(buffer_text(&kept), token));
    buffer_free(&kept);
    stop_serving(world);
}

/* The script would outlast the test many times over, and commands run in order. */
TEST(the_window_takes_input_during_a_long_export_and_its_button_cancels_it) {
    enum { CANCEL_X = 240, CANCEL_Y = 385 };
    scene self = open_editor(NULL);
    image view = look();
    buffer script = {0};
    for (int i = 0; i < 1000; i++) buffer_print(&script, "export splat a.png 0 0 4096 4096\n");
    write_text_file("exports", buffer_text(&script));
    buffer_free(&script);
    type_in_console("exec exports");
    AWAIT((DO(ON_PANEL(CANCEL_X, CANCEL_Y), "click", "1"), count_color(view, COMPLAINT) > 0));
    await_window(self);
    close_editor(self);
}

static bool road_is(process *client, const char *points) {
    return strcmp(ask_field(client, "Road.points"), points) == 0;
}

TEST(a_road_is_laid_picked_dragged_widened_and_taken_back_by_mouse) {
    scene self = open_editor(NULL);
    process *witness = self.witness;
    DO("key", "r", AT(-150, 60), "click", "1", AT(-50, 60), "click", "1", AT(50, 60), "click", "1", "key", "Escape");
    await_window(self);
    assert_string_equal(ask_field(witness, "Road.points"), "-150 60 0; -50 60 0; 50 60 0");

    DO("key", "1", AT(-120, 61), "click", "1", AT(50, 60), "mousedown", "1", AT(60, 90));
    AWAIT(road_is(witness, "-150 60 0; -50 60 0; 60 90 0")); /* while the button is down */
    DO(AT(50, 60), AT(70, 60), "mouseup", "1");
    AWAIT(road_is(witness, "-150 60 0; -50 60 0; 70 60 0"));
    await_window(self);
    DO(AT(-100, 60), DRAG(AT(-100, 70), AT(-100, 100)));
    AWAIT(road_is(witness, "-150 60 0; -100 100 0; -50 60 0; 70 60 0"));
    await_window(self);
    DO(AT(-100, 71), DRAG(AT(-100, 66))); /* the width's knob lies 26 pixels beside the edge */
    AWAIT(road_is(witness, "-150 60 0; -100 100 0 16; -50 60 0; 70 60 0"));
    await_window(self);
    DO("key", "Delete");
    AWAIT(road_is(witness, "-150 60 0; -50 60 0; 70 60 0"));
    DO("key", "ctrl+z", "ctrl+z", "ctrl+z", "ctrl+z");
    await_window(self);
    assert_string_equal(ask_field(witness, "Road.points"), "-150 60 0; -50 60 0; 50 60 0");

    type_in_console("lower 0 -60 40 10");
    await_window(self);
    DO("key", "l", AT(20, -60), "click", "1");
    await_window(self);
    assert_near(number_in(ask(witness, "water 0 -60"), "depth"), 5, 0.3);
    DO("key", "Escape", "1", AT(0, -60), "click", "1", "key", "Delete");
    await_window(self);
    assert_true(json_is_null(json_object_get(ask(witness, "water 0 -60"), "depth")));

    DO("key", "Escape", "r", AT(-150, 120), "click", "1", AT(-50, 120), "click", "1", AT(-100, 90), "click", "1");
    await_window(self);
    DO(AT(-150, 120), "click", "1");
    await_window(self);
    assert_string_equal(ask_field(witness, "Road_2.points"), "-150 120 0; -50 120 0; -100 90 0; -150 120 0");
    close_editor(self);
}

static size_t count_instances(process *client) {
    return json_array_size(json_object_get(ask(client, "instances -130 70 -70 130"), "instances"));
}

TEST(a_dropped_model_a_house_and_a_marker_are_picked_and_moved_and_trees_are_planted) {
    scene self = open_editor(NULL);
    process *witness = self.witness;
    type_in_console("draw shaded"); /* a silhouette has no things, so none would be fetched */
    write_text_file("slab.obj", "v -40 1 40\nv 40 1 40\nv 40 1 -40\nv -40 1 -40\nf 1 2 3 4\n");
    SCOPED_MEMORY char *path = path_absolute("slab.obj");
    desktop_drop_file(self.window, WIDTH / 2 - 20, HEIGHT / 2, path);
    await_window(self);
    assert_near(field_number(witness, "Slab.position", 0), -20, 0.1);
    DO("key", "Escape", AT(-40, -20), "click", "1", DRAG(AT(-20, -20), AT(10, 10)));
    AWAIT(field_is(witness, "Slab.position", 0, 30, 0.2) && field_is(witness, "Slab.position", 1, 30, 0.2));
    await_window(self);
    DO(AT(78, -18), DRAG(AT(54, 6)));
    AWAIT(strcmp(ask_field(witness, "Slab.scale"), "0.5") == 0);
    DO(AT(-62, 30), DRAG(AT(30, -60)));
    AWAIT(field_is(witness, "Slab.angle", 0, 90, 1));
    DO("key", "ctrl+d");
    await_window(self);
    assert_string_equal(ask_field(witness, "Slab_2.scale"), "0.5");

    type_in_console("new Game_Chest Gold position=\"100 -150 0\"");
    type_in_console("new TerrainBuilding Barn outline=\"-150 -10; -100 -10; -100 30; -150 30\"");
    type_in_console("new TerrainScatter Firs generator=conifer density=0");
    await_window(self);
    DO(AT(100, -128), "click", "1", AT(100, -150), DRAG(AT(80, -140)));
    AWAIT(field_is(witness, "Gold.position", 0, 80, 0.2));
    DO(AT(-140, 20), "click", "1", AT(-125, 10), DRAG(AT(-115, 0)));
    AWAIT(strcmp(ask_field(witness, "Barn.outline"), "-140 -20; -90 -20; -90 20; -140 20") == 0);

    DO("key", "p", ON_PANEL(130, SCATTER_Y), "click", "1", ON_PANEL(130, SCATTER_Y + 24), "click", "1");
    DO(AT(-100, 100), "click", "1");
    AWAIT(count_instances(witness) > 0);
    DO("key", "ctrl+z");
    AWAIT(count_instances(witness) == 0);
    close_editor(self);
}

RUN_CASES(CASE(a_dropped_model_a_house_and_a_marker_are_picked_and_moved_and_trees_are_planted),
          CASE(a_road_is_laid_picked_dragged_widened_and_taken_back_by_mouse),
          CASE(the_window_takes_input_during_a_long_export_and_its_button_cancels_it),
          CASE(sculpting_painting_moving_a_stamp_typing_and_undoing_all_reach_a_second_client),
          CASE(handles_the_tree_the_inspector_and_a_dropped_file_change_the_stack),
          CASE(a_ramp_a_level_a_hole_and_a_stamp_in_a_turned_group_follow_the_mouse),
          CASE(smoothing_and_erasing_follow_the_mouse), CASE(the_panels_go_to_a_person_and_roll_one_back),
          CASE(the_map_travels_and_a_falling_walker_hangs_until_the_editor_closes),
          CASE(others_and_their_chat_show_in_the_window_and_a_viewer_sees_why_a_stroke_fails),
          CASE(a_first_start_without_a_server_asks_for_one_shows_the_keys_and_remembers),
          CASE(an_admin_invites_changes_a_role_and_bans_by_buttons),
          CASE(an_admin_withdraws_an_open_invitation_by_its_button),
          CASE(a_viewer_pastes_an_invitation_and_is_shown_a_protected_area),
          CASE(a_stranger_comes_in_by_an_invitation_and_is_told_of_a_kick_and_a_ban))
