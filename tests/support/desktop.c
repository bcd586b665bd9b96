#include "support/desktop.h"

#include "base/path.h"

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
    write_text_file(desktop_settings_path(), "help_seen 1\n");
}

const char *desktop_settings_path(void) {
    char *path = NULL;
    assert_ok(path_in_user_folder(PATH_CONFIG, "editor.conf", &path, &why));
    const char *kept = text_of("%s", path);
    free(path);
    return kept;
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

void desktop_set_minimised(const char *id, bool is_minimised) {
    Display *display = open_display();
    Atom property = XInternAtom(display, "WM_STATE", False);
    const long state[] = {is_minimised ? IconicState : NormalState, None};
    XChangeProperty(display, strtoul(id, NULL, 10), property, property, 32, PropModeReplace,
                    (const unsigned char *)state, 2);
    XCloseDisplay(display);
}

void desktop_set_density(int dpi) {
    Display *display = open_display();
    const char *resources = text_of("Xft.dpi: %d\n", dpi);
    XChangeProperty(display, DefaultRootWindow(display), XA_RESOURCE_MANAGER, XA_STRING, 8, PropModeReplace,
                    (const unsigned char *)resources, (int)strlen(resources));
    XCloseDisplay(display);
}

static void send_drop_message(Display *display, Window to, const char *type, const long data[5]) {
    XEvent event = {
        .xclient = {
            .type = ClientMessage, .window = to, .message_type = XInternAtom(display, type, False), .format = 32}};
    memcpy(event.xclient.data.l, data, sizeof event.xclient.data.l);
    XSendEvent(display, to, False, NoEventMask, &event);
}

void desktop_drop_file(const char *id, int x, int y, const char *path) {
    Display *display = open_display();
    Window target = strtoul(id, NULL, 10),
           source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    Atom list_type = XInternAtom(display, "text/uri-list", False);
    XSetSelectionOwner(display, XInternAtom(display, "XdndSelection", False), source, CurrentTime);
    const long version = 5;
    send_drop_message(display, target, "XdndEnter", (long[5]){(long)source, version << 24, (long)list_type});
    send_drop_message(display, target, "XdndPosition", (long[5]){(long)source, 0, x << 16 | y});
    send_drop_message(display, target, "XdndDrop", (long[5]){(long)source});

    XEvent event;
    for (double patience = 0; !XCheckTypedEvent(display, SelectionRequest, &event);)
        keep_waiting(&patience, "the window to ask for the file");
    XSelectionRequestEvent asked = event.xselectionrequest;
    const char *list = text_of("file://%s\r\n", path);
    XChangeProperty(display, target, asked.property, list_type, 8, PropModeReplace, (const unsigned char *)list,
                    (int)strlen(list));
    event = (XEvent){.xselection = {SelectionNotify, .requestor = target, .selection = asked.selection,
                                    .target = list_type, .property = asked.property}};
    XSendEvent(display, target, False, NoEventMask, &event);
    Atom finished = XInternAtom(display, "XdndFinished", False);
    for (double patience = 0;
         !XCheckTypedEvent(display, ClientMessage, &event) || event.xclient.message_type != finished;)
        keep_waiting(&patience, "the window to take the file");
    XCloseDisplay(display);
}
