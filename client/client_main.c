/* terrane-client */
#include "base/bounds.h"
#include "base/memory.h"
#include "base/signals.h"
#include "viewer/viewer.h"

#include <math.h>
#include <string.h>

#define PROGRAM "terrane-client"

static bool parse_size(const char *text, viewer_desc *out) {
    char *end;
    long width = strtol(text, &end, 10), height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    out->width = (int)width;
    out->height = (int)height;
    return !*end && width > 0 && height > 0 && width <= PICTURE_MAX_SIDE && height <= PICTURE_MAX_SIDE;
}

int main(int argc, char **argv) {
    console host = {.program = PROGRAM};
    viewer_desc view = {.server.size = sizeof view.server};
    const char *size = "1280x720";
    const option options[] = {
        {"--size", "WxH", "the picture's size (default 1280x720)", .value = &size},
        {"--headless", NULL, "draw without a window, run the commands, and exit", .flag = &view.headless},
        {"-c", "COMMAND", "run a command; may be given several times", .values = &view.commands},
        CONSOLE_OPTIONS(host, view.server),
    };
    options_desc desc = {PROGRAM, "[HOST:PORT | [--join] TOKEN] [OPTION]...",
                         "Shows a Terrane world (default 127.0.0.1:28512). `terrane-ctl help` lists the commands;\n"
                         "with --headless and no -c they are read from standard input.\n\n"
                         "Drag with the mouse, or use the arrow keys, to look. W A S D fly, E and Q rise and sink,\n"
                         "Shift is faster, Ctrl slower, and the wheel sets the pace. Home returns to the start.\n"
                         "F goes on foot, where Shift runs, Space jumps and Q dives. C throws confetti, V follows a\n"
                         "piece of it, and X sweeps it away. F2 to F7 show the wireframe, the clipmap's levels, the\n"
                         "collider, tiles, normals and materials, and F8 freezes the rings.\n"
                         "F1 opens the editor, ` the console, and H a card with all the keys.",
                         options, COUNT_OF(options)};
    word_list words = {0};
    int exit_code;
    bool go_on = options_parse(&desc, argc, argv, &words, &exit_code);
    const char *address = words.count ? words.items[0] : NULL;
    if (address && !view.server.invitation &&
        strncmp(address, TERRANE_INVITATION_PREFIX, strlen(TERRANE_INVITATION_PREFIX)) == 0) {
        view.server.invitation = address;
        address = NULL;
    }
    if (!view.headless) view.server.reconnect_seconds = INFINITY; /* a person can close the window */
    if (go_on) go_on = (exit_code = console_apply_options(&host, &view.server)) == EXIT_DONE;
    if (go_on && words.count > 1) {
        exit_code = options_reject(PROGRAM, "give one address; a command goes after -c, in quotes");
    } else if (go_on && !parse_size(size, &view)) {
        exit_code =
            options_reject(PROGRAM, "--size is \"%s\"; expected WxH, each from 1 to %d", size, PICTURE_MAX_SIDE);
    } else if (go_on) {
        signals_catch_stop();
        view.server.address = address;
        viewer_run(&view, &host);
        exit_code = host.has_failed ? EXIT_FAILED : EXIT_DONE;
    }
    free(words.items);
    free(view.commands.items);
    return exit_code;
}
