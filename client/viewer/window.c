#include "viewer/window.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <ctype.h>

#define LONGEST_EVENT_GAP_S 0.008 /* the slowest mice report 125 times a second */

struct window {
    GLFWwindow *handle;
    window_input gathered;
    bool dragging[2], is_iconified;
    int width, height; /* in pixels, when it last had any */
    double cursor_x, cursor_y, polled_s;
    ARRAY_OF(ui_event) events;
};

#define BINDING(action, code) {GLFW_KEY_##code, KEY_##action},

/* GLFW names keys by their place on a US keyboard, so these stay together on every layout. */
static const struct {
    int code;
    key action;
} bindings[] = {{GLFW_KEY_SPACE, KEY_RISE}, {GLFW_KEY_RIGHT_SHIFT, KEY_FAST}, WINDOW_KEYS(BINDING)};

static window *owner(GLFWwindow *handle) {
    return glfwGetWindowUserPointer(handle);
}

#define UI_BINDING(name, imgui_name) {GLFW_KEY_##name, UI_KEY_##name},
static const int ui_keys[][2] = {{GLFW_KEY_KP_ENTER, UI_KEY_ENTER},       {GLFW_KEY_F1, UI_KEY_EDITOR},
                                 {GLFW_KEY_GRAVE_ACCENT, UI_KEY_CONSOLE}, {GLFW_KEY_LEFT_CONTROL, UI_KEY_CTRL},
                                 {GLFW_KEY_RIGHT_CONTROL, UI_KEY_CTRL},   {GLFW_KEY_LEFT_SHIFT, UI_KEY_SHIFT},
                                 {GLFW_KEY_RIGHT_SHIFT, UI_KEY_SHIFT},    UI_TEXT_KEYS(UI_BINDING)};

/* Letters go by what is printed on the key, so that Ctrl+Z is Z on every layout; the rest by place. 0 for none. */
static int ui_key_of(int code, int scancode) {
    for (size_t i = 0; i < COUNT_OF(ui_keys); i++) {
        if (ui_keys[i][0] == code) return ui_keys[i][1];
    }
    if (code < GLFW_KEY_SPACE || code > GLFW_KEY_GRAVE_ACCENT) return 0;
    const char *name = glfwGetKeyName(code, scancode);
    return name && *name >= 'a' && *name <= 'z' ? *name : tolower(code);
}

static void on_key(GLFWwindow *handle, int code, int scancode, int action, int modifiers) {
    (void)modifiers;
    window *self = owner(handle);
    for (size_t i = 0; i < COUNT_OF(bindings) && action == GLFW_PRESS; i++) {
        if (bindings[i].code == code) self->gathered.pressed[bindings[i].action] = true;
    }
    int meant = ui_key_of(code, scancode);
    bool is_toggle = meant == UI_KEY_EDITOR || meant == UI_KEY_CONSOLE || meant == UI_KEY_ENTER;
    if (meant == UI_KEY_CTRL || meant == UI_KEY_SHIFT)
        ARRAY_PUSH(&self->events, (ui_event){UI_MODIFIER, .code = meant, .is_down = action != GLFW_RELEASE});
    else if (action == GLFW_PRESS || (action == GLFW_REPEAT && !is_toggle))
        ARRAY_PUSH(&self->events, (ui_event){UI_KEY, .code = meant});
}

static void on_text(GLFWwindow *handle, unsigned character) {
    ARRAY_PUSH(&owner(handle)->events, (ui_event){UI_TEXT, .code = (int)character});
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers) {
    (void)modifiers;
    if (button != GLFW_MOUSE_BUTTON_LEFT && button != GLFW_MOUSE_BUTTON_RIGHT) return;
    owner(handle)->dragging[button] = action == GLFW_PRESS;
    ARRAY_PUSH(&owner(handle)->events, (ui_event){UI_BUTTON, .code = button, .is_down = action == GLFW_PRESS});
}

static void on_cursor(GLFWwindow *handle, double x, double y) {
    window *self = owner(handle);
    int button = self->dragging[GLFW_MOUSE_BUTTON_RIGHT];
    if (self->dragging[button]) {
        self->gathered.drag_x[button] += x - self->cursor_x;
        self->gathered.drag_y[button] += y - self->cursor_y;
    }
    self->cursor_x = x;
    self->cursor_y = y;
    ARRAY_PUSH(&self->events, (ui_event){UI_MOVE, .x = (float)x, .y = (float)y});
}

static void on_wheel(GLFWwindow *handle, double sideways, double steps) {
    (void)sideways;
    owner(handle)->gathered.wheel += steps;
    ARRAY_PUSH(&owner(handle)->events, (ui_event){UI_WHEEL, .y = (float)steps});
}

static void on_drop(GLFWwindow *handle, int count, const char **paths) {
    for (int i = 0; i < count; i++)
        ARRAY_PUSH(&owner(handle)->events, (ui_event){UI_DROP, .path = memory_copy_text(paths[i])});
}

static void on_refresh(GLFWwindow *handle) {
    owner(handle)->gathered.needs_redraw = true;
}

static void on_iconify(GLFWwindow *handle, int is_iconified) {
    owner(handle)->is_iconified = is_iconified;
    on_refresh(handle);
}

static const char *last_error(void) {
    const char *text = NULL;
    glfwGetError(&text);
    return text ? text : "no reason given";
}

status window_open(int width, int height, window **out, fault *why) {
    if (!glfwInit()) {
        return FAIL(why, STATUS_UNSUPPORTED, "cannot open a window (%s); without a display, use --headless",
                    last_error());
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    GLFWwindow *handle = glfwCreateWindow(width, height, "Terrane", NULL, NULL);
    if (!handle) {
        fault_write(why, NO_OPENGL_FORMAT, last_error());
        glfwTerminate();
        return STATUS_UNSUPPORTED;
    }
    window *self = *out = memory_alloc(1, sizeof *self);
    *self = (window){handle, .width = width, .height = height};
    glfwSetWindowUserPointer(handle, self);
    glfwSetKeyCallback(handle, on_key);
    glfwSetCharCallback(handle, on_text);
    glfwSetDropCallback(handle, on_drop);
    glfwSetMouseButtonCallback(handle, on_button);
    glfwSetCursorPosCallback(handle, on_cursor);
    glfwSetScrollCallback(handle, on_wheel);
    glfwSetWindowRefreshCallback(handle, on_refresh);
    glfwSetWindowIconifyCallback(handle, on_iconify);
    glfwMakeContextCurrent(handle);
    glfwSwapInterval(1);
    return STATUS_OK;
}

void window_close(window *self) {
    if (!self) return;
    glfwTerminate();
    free(self->events.items);
    free(self);
}

void window_show(window *self) {
    glfwShowWindow(self->handle);
    glfwGetCursorPos(self->handle, &self->cursor_x, &self->cursor_y);
}

/* GLFW does not tell when things happened, so they are spread over the time since the last poll. */
static void place_events(window *self, float to_points) {
    double now_s = clock_seconds();
    double gap_s = MIN((now_s - self->polled_s) / (double)MAX(self->events.count, (size_t)1), LONGEST_EVENT_GAP_S);
    self->polled_s = now_s;
    for (size_t i = 0; i < self->events.count; i++) {
        ui_event *each = &self->events.items[i];
        each->time_s = now_s - gap_s * (double)(self->events.count - 1 - i);
        if (each->kind == UI_MOVE) each->x *= to_points, each->y *= to_points;
    }
}

/* A minimised window keeps its size on X11, and has none on Windows. */
void window_measure(window *self, window_input *out) {
    int width, height;
    glfwGetFramebufferSize(self->handle, &width, &height);
    bool has_size = width > 0 && height > 0;
    if (has_size) self->width = width, self->height = height;
    out->width = self->width;
    out->height = self->height;
    out->is_minimised = self->is_iconified || !has_size;
    glfwGetWindowContentScale(self->handle, &out->content_scale, NULL);
}

window_input window_poll(window *self) {
    self->events.count = 0;
    if (self->polled_s == 0) on_cursor(self->handle, self->cursor_x, self->cursor_y);
    glfwPollEvents();
    window_input input = self->gathered;
    self->gathered = (window_input){0};
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        key action = bindings[i].action;
        input.held[action] |= input.pressed[action] || glfwGetKey(self->handle, bindings[i].code) == GLFW_PRESS;
    }
    window_measure(self, &input);
    input.closed = glfwWindowShouldClose(self->handle);

    /* The cursor counts in pixels on X11 and in points on some other systems. */
    int cursor_width;
    glfwGetWindowSize(self->handle, &cursor_width, NULL);
    double to_points = cursor_width > 0 ? (double)input.width / cursor_width / input.content_scale : 0;
    for (int button = 0; button < 2; button++) input.drag_x[button] *= to_points, input.drag_y[button] *= to_points;
    place_events(self, (float)to_points);
    input.events = self->events.items;
    input.event_count = self->events.count;
    return input;
}

void window_swap(window *self) {
    glfwSwapBuffers(self->handle);
}

const char *window_get_clipboard(void *self) {
    return glfwGetClipboardString(((window *)self)->handle);
}

void window_set_clipboard(void *self, const char *text) {
    glfwSetClipboardString(((window *)self)->handle, text);
}

gl_function window_find_function(const char *name) {
    return glfwGetProcAddress(name);
}
