/* Command lines: splitting and quoting, a program's options, completion, and scripts that run on a small world. */
#include "small_world.h"

#include "base/path.h"
#include "commands/batch.h"
#include "commands/command.h"
#include "commands/command_line.h"
#include "commands/completion.h"
#include "mission_samples.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { FORM_WORDS, FORM_OPTIONS, FORM_SCRIPT, FORM_JSON_SCRIPT, FORM_COUNT };

/* Past these a script is interrupted, as by Ctrl-C: a command may rightly ask for an hour's work. */
enum { MAX_TICKS = 400, MAX_PAGES = 60, MAX_LINES = 12 };

static fault why;
static bool awaits_threads; /* meshes are built in real time, which the simulation does not count */

static void require_same_when_quoted(const word_list *words) {
    buffer line = {0};
    word_list again = {0};
    buffer_print(&line, "say");
    for (size_t i = 0; i < words->count; i++) buffer_print(&line, " "), command_line_quote(&line, words->items[i]);
    REQUIRE(command_line_split(buffer_text(&line), &again, &why) == STATUS_OK && again.count == words->count + 1);
    for (size_t i = 0; i < words->count; i++) REQUIRE(strcmp(words->items[i], again.items[i + 1]) == 0);
    free(again.items);
    buffer_free(&line);
}

static bool parse_options(const word_list *words) {
    console host = {.program = "terrane-ctl"};
    terrane_connect_desc desc = {.size = sizeof desc};
    const option options[] = {CONSOLE_OPTIONS(host, desc)};
    word_list rest = {0};
    int exit_code;
    bool is_parsed = options_parse(&(options_desc){host.program, "", "", options, COUNT_OF(options)}, (int)words->count,
                                   (char **)words->items, &rest, &exit_code) &&
                     console_apply_options(&host, &desc) == EXIT_DONE;
    if (rest.count) batch_words_are_lines(&rest);
    free(rest.items);
    return is_parsed;
}

static bool split(char *line, unsigned form) {
    word_list words = {0};
    const command *found;
    bool is_accepted = command_line_split(line, &words, &why) == STATUS_OK && words.count;
    if (is_accepted) require_same_when_quoted(&words);
    if (is_accepted && form == FORM_OPTIONS)
        is_accepted = parse_options(&words);
    else if (is_accepted)
        is_accepted = command_find(words.items, words.count, &found, &why) == STATUS_OK;
    free(words.items);
    return is_accepted;
}

/* Commands run in an empty folder, and a word without these can name nothing outside it: no other folder, none of
 * GDAL's network paths or driver prefixes, and no script but ours, which could otherwise be a file that was just
 * exported. */
static bool is_harmless(const char *line) {
    char *copy = memory_copy_text(line);
    word_list words = {0};
    command_line_split(copy, &words, &why);
    bool passes = true;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        passes &= !strpbrk(word, "/\\:~<*?[{") && !strstr(word, "..") && small_world_is_quick(bytes_of_text(word));
    }
    if (words.count > 1 && strcasecmp(words.items[0], "exec") == 0) passes &= strcmp(words.items[1], "twice") == 0;
    free(words.items);
    free(copy);
    return passes;
}

static bool pump(simulation *self) {
    simulation_step(self);
    bool is_late = self->now_ms > MAX_TICKS * self->step_ms;
    if (is_late && awaits_threads) terrane_idle(self->clients[0], 5);
    return (!is_late || awaits_threads) && terrane_get_info(self->clients[0])->pages < MAX_PAGES;
}

static status take_setting(void *context, const char *word, fault *failure) {
    (void)context, (void)word, (void)failure;
    return STATUS_OK;
}

static const char *get_quality(void *context) {
    (void)context;
    return "low";
}

static bool catch_up(void *context) {
    (void)context;
    return true;
}

static picture_counters count_picture(void *context) {
    (void)context;
    return (picture_counters){0};
}

static void require_printable(void *context, console_voice voice, const char *line) {
    (void)context;
    if (voice == CONSOLE_FAILURE) fprintf(stderr, "%s\n", line);
    for (; *line; line++) REQUIRE((unsigned char)*line >= ' ' && *line != 0x7f);
}

static void complete(const terrane_client *client, const char *typed) {
    buffer line = {0}, choices = {0};
    completion_extend(client, typed, &line, &choices);
    buffer_free(&line);
    buffer_free(&choices);
}

static bool run_lines(char *script, bool as_json) {
    simulation *run = small_world_start();
    awaits_threads = false;
    console_screen screen = {run, take_setting, take_setting, take_setting, get_quality, catch_up, count_picture};
    console host = {"terrane-ctl", .screen = &screen, .json = as_json, .keep_going = true,
                    .memory_bytes = CLIENT_MEMORY_BYTES};
    if (!as_json) host.listener.hear = require_printable;
    host.client = simulation_add_client(run, link_simulator_add_link(run->network, (link_conditions){0}),
                                        &(uplink_desc){.key = small_world_key(ROLE_ADMIN)}, 0);
    while (host.client->state != TERRANE_READY) REQUIRE(pump(run));
    char *rest = NULL, *line = strtok_r(script, "\n", &rest);
    for (int count = 0; line && count < MAX_LINES && !host.finished; count++, line = strtok_r(NULL, "\n", &rest)) {
        if (!is_harmless(line)) continue;
        complete(host.client, line);
        awaits_threads = strstr(line, "export mesh");
        console_start_line(&host, line);
        while (console_advance(&host) != CONSOLE_IDLE && !host.finished) host.finished = !pump(run);
        console_cancel(&host);
    }
    physics_world_destroy(host.play);
    small_world_stop(run);
    return !host.has_failed;
}

static bool run_script(char *script, bool as_json) {
    static const uint8_t heights[] = {0, 9, 18, 7, 16, 25, 14, 23, 32};
    char *folder = path_join(fuzz_scratch_folder(), "work");
    REQUIRE(file_make_folder(folder, &why) == STATUS_OK);
    fuzz_empty_folder(folder);
    fuzz_write_file("work/a.r8", (bytes){heights, sizeof heights});
    fuzz_write_file("work/twice", bytes_of_text("whoami\n# a remark\r\nwhoami"));
    int before = open(".", O_RDONLY);
    REQUIRE(before >= 0 && chdir(folder) == 0);
    bool has_passed = run_lines(script, as_json);
    REQUIRE(fchdir(before) == 0 && close(before) == 0);
    free(folder);
    return has_passed;
}

/* Setting a world up costs more than all else, so a script must end with a line feed and have a command to start with.
 */
static bool is_script(const char *text) {
    char *first = memory_copy_text(text), *end = strchr(first, '\n');
    if (end) *end = 0;
    bool starts_well = end && split(first, FORM_WORDS);
    free(first);
    return starts_well && text[strlen(text) - 1] == '\n';
}

static bool run(bytes input) {
    unsigned form = fuzz_choose(&input, FORM_COUNT);
    buffer copy = {0};
    buffer_append(&copy, input.data, input.size);
    char *text = buffer_text(&copy);
    bool is_accepted =
        form < FORM_SCRIPT ? split(text, form) : is_script(text) && run_script(text, form == FORM_JSON_SCRIPT);
    buffer_free(&copy);
    return is_accepted;
}

static void make_seeds(fuzz_seeds *out) {
    static const char *const scripts[] = {
        "height 3 4.5\nray 1 1 90 0 0 -1 200\nmaterial 1 1\n",
        "raise 9 9 5 2 hardness=0.5 layer=Paths\nundo\nredo\nhistory 3 before=2\n",
        "stroke begin\nramp 1 1 0 9 9 3 4\npaint 5 5 3 Rock\ntint 5 5 3 1 0 0\nstroke end\n",
        "set Hill.blend max\nset Hill size=\"9 9\" position='1 2 3'\nget Hill.size\nlist\n",
        "new TerrainStamp Added file=a.r8\nduplicate Added Copy\ngroup Both Added Copy\ndelete Both\n",
        "move Hill after Map\n",
        "new TerrainRoad Way points=\"1 1; 9 2; 20 9\"\ndrape Way\npath Way step=5\nundo\n",
        "new TerrainRiver Brook points=\"1 1; 9 20\"\nwater 5 10\ncolor 5 5\n",
        "new TerrainScatter Wood generator=bush\nplant 5 5 3 Wood\nclear 5 5 1\ninstances 1 1 9 9\n",
        "new TerrainBuilding Inn outline=\"1 1; 9 1; 9 9\"\nray 7 3 900 0 0 -1 things=1\n",
        "set Ground.spacing 0.25\nraise 5 5 0.25 1\nhole 5 5 0.5\nflatten 5 5 2 1\nundo\nexport mission a.mis\n",
        "set Ground.spacing 0.5\npaint 5 5 0.5 Rock\nsmooth 5 5 1\nset Ground.spacing 1\nerase 5 5 3\n",
        "export heights b.r16 1 1 9 9 step=2 range=\"0 99\"\nexport mesh c.obj 1 1 9 9 0.1\n",
        "export map a.png 1 1 9 9\nexport splat b.png 1 1 9 9\nerode 5 5 3 shape=a.png\n",
        "hole 5 5 2\nexport mission a.mis\n",
        "invite editor hours=1 address=here\nuninvite all\nprotect Home 0 0 9 9\nareas\nunprotect Home\nmembers\n",
        "goto 9 9 50 90 -10\nconfetti 2 9 9 shape=box seed=1\nsimulate 0.1 wait=0\nbodies\nfollow\nconfetti clear\n",
        "say a 'b c'\nchat\nwho\nstats\nstatus\nverify\nexec twice\nhelp export\n",
    };
    buffer seed = {0};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        buffer_print(&seed, "%c%s", i % 3 ? FORM_SCRIPT : FORM_JSON_SCRIPT, scripts[i]);
        fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    }
    buffer_append(&seed, "\0\"export\" 'map' it\\'s \"a b\\\"\"\\", 29);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    buffer_print(&seed, "%cctl --json --memory=64 --cache 0 --reconnect forever -- height -1 2", FORM_OPTIONS);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

static void list_words(buffer *out) {
    mission_samples_list_words(out);
    buffer word = {0};
    for (size_t i = 0; command_at(i); i++) {
        word.size = 0;
        buffer_print(&word, "\n%s", command_at(i)->name);
        for (size_t n = 0; n < command_at(i)->min_count; n++) buffer_print(&word, " %zu", n + 1);
        buffer_print(&word, "\n");
        fuzz_add_word(out, buffer_bytes(&word));
        if (command_at(i)->options) fuzz_add_words(out, command_at(i)->options);
    }
    buffer_free(&word);
    fuzz_add_words(out, (const char *const[]){" 0", " -1", " 1e9", " 1e-300", " 2097152", " nan", " #3", " Ground",
                                              " Level", ".tif", ".exr", ".glb", NULL});
}

const fuzz_target commands_fuzz = {
    run, make_seeds, list_words, .max_input_bytes = 512, .max_allocation_bytes = 80 * MIB, .max_cpu_seconds = 30};
