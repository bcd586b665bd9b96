#include "support/desktop.h"

#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>

void desktop_start(void) {
    process *server = process_start(
        WORDS("Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset", "-nocursor"),
        NULL);
    const char *number = process_read_line(server);
    CHECK(number, "Xvfb did not start: %s", process_errors(server));
    setenv("DISPLAY", text_of(":%s", number), 1);
}

static Display *open_display(void) {
    Display *display = XOpenDisplay(NULL);
    CHECK(display, "cannot reach the test's display");
    return display;
}

void desktop_look(image view) {
    int width = view.width, height = view.height;
    Display *display = open_display();
    XImage *shot =
        XGetImage(display, DefaultRootWindow(display), 0, 0, (unsigned)width, (unsigned)height, AllPlanes, ZPixmap);
    for (int i = 0; i < width * height; i++) {
        unsigned long pixel = XGetPixel(shot, i % width, i / width);
        for (int c = 0; c < 3; c++) view.rgb[i][c] = (uint8_t)(pixel >> (16 - 8 * c));
    }
    XDestroyImage(shot);
    XCloseDisplay(display);
}

const char *desktop_do(const char *const *words) {
    process *tool = process_start(WORDS("xdotool"), words);
    const char *line = process_read_line(tool);
    CHECK(process_finish(tool, 0) == 0, "xdotool %s: %s", words[0], process_errors(tool));
    return line;
}

const char *desktop_find_window(void) {
    const char *id = desktop_do(WORDS("search", "--sync", "--onlyvisible", "--name", "^Terrane$"));
    desktop_do(WORDS("windowfocus", "--sync", id));
    return id;
}

void desktop_close_window(const char *id) {
    Display *display = open_display();
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = strtoul(id, NULL, 10),
                                .message_type = XInternAtom(display, "WM_PROTOCOLS", False),
                                .format = 32,
                                .data.l = {(long)XInternAtom(display, "WM_DELETE_WINDOW", False)}}};
    XSendEvent(display, event.xclient.window, False, NoEventMask, &event);
    XCloseDisplay(display);
}

void desktop_set_density(int dpi) {
    Display *display = open_display();
    const char *resources = text_of("Xft.dpi: %d\n", dpi);
    XChangeProperty(display, DefaultRootWindow(display), XA_RESOURCE_MANAGER, XA_STRING, 8, PropModeReplace,
                    (const unsigned char *)resources, (int)strlen(resources));
    XCloseDisplay(display);
}
