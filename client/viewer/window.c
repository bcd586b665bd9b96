#include "viewer/window.h"

#include "base/memory.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

struct window {
    GLFWwindow *handle;
    window_input gathered;
    bool dragging;
    double cursor_x, cursor_y;
};

/* GLFW names keys by their place on a US keyboard, so these stay together on every layout. */
static const struct {
    int code;
    key action;
} bindings[] = {
    {GLFW_KEY_W, KEY_FORWARD},        {GLFW_KEY_S, KEY_BACK},
    {GLFW_KEY_A, KEY_LEFT},           {GLFW_KEY_D, KEY_RIGHT},
    {GLFW_KEY_E, KEY_RISE},           {GLFW_KEY_SPACE, KEY_RISE},
    {GLFW_KEY_Q, KEY_SINK},           {GLFW_KEY_LEFT, KEY_TURN_LEFT},
    {GLFW_KEY_RIGHT, KEY_TURN_RIGHT}, {GLFW_KEY_UP, KEY_LOOK_UP},
    {GLFW_KEY_DOWN, KEY_LOOK_DOWN},   {GLFW_KEY_LEFT_SHIFT, KEY_FAST},
    {GLFW_KEY_RIGHT_SHIFT, KEY_FAST}, {GLFW_KEY_LEFT_CONTROL, KEY_SLOW},
    {GLFW_KEY_F2, KEY_WIREFRAME},     {GLFW_KEY_F3, KEY_LEVELS},
    {GLFW_KEY_F4, KEY_COLLIDER},      {GLFW_KEY_F5, KEY_TILES},
    {GLFW_KEY_F6, KEY_NORMALS},       {GLFW_KEY_F7, KEY_MATERIALS},
    {GLFW_KEY_F8, KEY_FREEZE},        {GLFW_KEY_F, KEY_WALK},
    {GLFW_KEY_C, KEY_CONFETTI},       {GLFW_KEY_X, KEY_SWEEP},
    {GLFW_KEY_V, KEY_FOLLOW},         {GLFW_KEY_HOME, KEY_HOME},
};

static window *owner(GLFWwindow *handle) {
    return glfwGetWindowUserPointer(handle);
}

static void on_key(GLFWwindow *handle, int code, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    for (size_t i = 0; i < COUNT_OF(bindings) && action == GLFW_PRESS; i++) {
        if (bindings[i].code == code) owner(handle)->gathered.pressed[bindings[i].action] = true;
    }
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers) {
    (void)modifiers;
    if (button == GLFW_MOUSE_BUTTON_LEFT || button == GLFW_MOUSE_BUTTON_RIGHT)
        owner(handle)->dragging = action == GLFW_PRESS;
}

static void on_cursor(GLFWwindow *handle, double x, double y) {
    window *self = owner(handle);
    if (self->dragging) {
        self->gathered.drag_x += x - self->cursor_x;
        self->gathered.drag_y += y - self->cursor_y;
    }
    self->cursor_x = x;
    self->cursor_y = y;
}

static void on_wheel(GLFWwindow *handle, double sideways, double steps) {
    (void)sideways;
    owner(handle)->gathered.wheel += steps;
}

static void on_refresh(GLFWwindow *handle) {
    owner(handle)->gathered.needs_redraw = true;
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
    self->handle = handle;
    glfwSetWindowUserPointer(handle, self);
    glfwSetKeyCallback(handle, on_key);
    glfwSetMouseButtonCallback(handle, on_button);
    glfwSetCursorPosCallback(handle, on_cursor);
    glfwSetScrollCallback(handle, on_wheel);
    glfwSetWindowRefreshCallback(handle, on_refresh);
    glfwMakeContextCurrent(handle);
    glfwSwapInterval(1);
    return STATUS_OK;
}

void window_close(window *self) {
    if (self) glfwTerminate();
    free(self);
}

void window_show(window *self) {
    glfwShowWindow(self->handle);
    glfwGetCursorPos(self->handle, &self->cursor_x, &self->cursor_y);
}

window_input window_poll(window *self) {
    glfwPollEvents();
    window_input input = self->gathered;
    self->gathered = (window_input){0};
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        key action = bindings[i].action;
        input.held[action] |= input.pressed[action] || glfwGetKey(self->handle, bindings[i].code) == GLFW_PRESS;
    }
    glfwGetFramebufferSize(self->handle, &input.width, &input.height);
    glfwGetWindowContentScale(self->handle, &input.content_scale, NULL);
    input.closed = glfwWindowShouldClose(self->handle);

    /* The cursor counts in pixels on X11 and in points on some other systems. */
    int cursor_width;
    glfwGetWindowSize(self->handle, &cursor_width, NULL);
    double to_points = cursor_width > 0 ? (double)input.width / cursor_width / input.content_scale : 0;
    input.drag_x *= to_points;
    input.drag_y *= to_points;
    return input;
}

void window_swap(window *self) {
    glfwSwapBuffers(self->handle);
}

gl_function window_find_function(const char *name) {
    return glfwGetProcAddress(name);
}
