#include "viewer/viewer.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/signals.h"
#include "commands/batch.h"
#include "editor/editor.h"
#include "formats/png_writer.h"
#include "render/renderer.h"
#include "viewer/fly_camera.h"
#include "viewer/offscreen.h"
#include "viewer/play_controls.h"
#include "viewer/play_geometry.h"
#include "viewer/window.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RATE_INTERVAL_S 1.0
#define QUIET_CONNECT_S 1.0 /* a connection that takes less never shows its box */
/* Of a frame's time, for which a waiting command listens; a working one gets as much again. */
#define WAITING_SHARE 0.2
#define LONGEST_STEP_S 0.5
enum { IDLE_MS = 10 };

typedef struct viewer {
    console *host;
    window *pane;  /* NULL when headless */
    editor *tools; /* only with a window */
    renderer *painter;
    double flying_pace;
    play_geometry geometry;

    frame_desc frame, shown; /* what to draw, and what the window has */
    uint64_t shown_revision, shown_play_revision;
    char status_line[320], shown_line[320];
    double drawn_s, drawing_s; /* when the last frame was done, and how long it took */
    double input_s, rate_s, bits_per_s;
    uint64_t rate_bytes;
    bool is_minimised;

    word_list script; /* the commands of the command line that have not started yet */
    bool is_in_script;
    console_state commands;
} viewer;

static void draw(viewer *self) {
    self->frame.eye = self->host->viewpoint;
    play_geometry_show(&self->geometry, self->host->play, &self->frame);
    renderer_draw(self->painter, self->host->client, &self->frame);
}

static void write_status_line(viewer *self, double now_s) {
    const terrane_info *info = terrane_get_info(self->host->client);
    const terrane_pose *eye = &self->host->viewpoint;
    if (now_s - self->rate_s >= RATE_INTERVAL_S) {
        self->bits_per_s = 8.0 * (double)(info->bytes_received - self->rate_bytes) / (now_s - self->rate_s);
        self->rate_s = now_s;
        self->rate_bytes = info->bytes_received;
    }
    char playing[64], stream[128];
    play_controls_describe(self->host->play, playing, sizeof playing);
    if (*info->outage) {
        snprintf(stream, sizeof stream, "reconnecting for %.0f s: %.90s", info->outage_seconds, info->outage);
    } else {
        bool is_coarser = terrane_get_view(self->host->client)->finest_level_in_budget > 0;
        snprintf(stream, sizeof stream, "%zu pages pending     %.0f kbit/s%s", info->pages_pending,
                 self->bits_per_s / 1000, is_coarser ? "     coarser: memory budget" : "");
    }
    snprintf(self->status_line, sizeof self->status_line, "x %.1f   y %.1f   z %.1f     tile %.0f, %.0f     %s%s",
             eye->x, eye->y, eye->z, floor(eye->x / TERRANE_TILE_SIDE) + 0.0, floor(eye->y / TERRANE_TILE_SIDE) + 0.0,
             stream, playing);
}

static void choose_drawing(frame_desc *frame, const window_input *input) {
    static const struct {
        key toggle;
        draw_mode mode;
    } modes[] = {{KEY_WIREFRAME, DRAW_WIREFRAME},
                 {KEY_LEVELS, DRAW_LEVELS},
                 {KEY_TILES, DRAW_TILES},
                 {KEY_NORMALS, DRAW_NORMALS},
                 {KEY_MATERIALS, DRAW_MATERIALS}};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (input->pressed[modes[i].toggle]) frame->mode = frame->mode == modes[i].mode ? DRAW_SHADED : modes[i].mode;
    }
    frame->frozen ^= input->pressed[KEY_FREEZE];
}

static bool same_pose(const terrane_pose *a, const terrane_pose *b) {
    return a->x == b->x && a->y == b->y && a->z == b->z && a->heading == b->heading && a->pitch == b->pitch;
}

static void follow_input(viewer *self, const window_input *input, double now_s) {
    console *host = self->host;
    double seconds = MIN(now_s - self->input_s, LONGEST_STEP_S);
    choose_drawing(&self->frame, input);
    fly_camera_turn(input, seconds, &host->viewpoint);
    if (!host->is_simulating) {
        if (input->pressed[KEY_HOME]) host->viewpoint = terrane_get_info(host->client)->spawn;
        bool is_paused = editor_is_open(self->tools);
        if (host->play->mode == EYE_FLIES || is_paused)
            fly_camera_step(&self->flying_pace, input, seconds, host->client, &host->viewpoint);
        if (!is_paused) play_controls_step(host->play, input, seconds, &host->viewpoint);
    }
    self->input_s = now_s;
    if (!same_pose(&host->viewpoint, &self->shown.eye)) terrane_set_viewpoint(host->client, &host->viewpoint);
    self->frame.width = input->width;
    self->frame.height = input->height;
}

static bool picture_is_stale(const viewer *self) {
    const frame_desc *now = &self->frame, *shown = &self->shown;
    return !same_pose(&self->host->viewpoint, &shown->eye) || now->width != shown->width ||
           now->height != shown->height || now->mode != shown->mode || now->frozen != shown->frozen ||
           self->host->play->revision != self->shown_play_revision || renderer_is_busy(self->painter) ||
           terrane_get_info(self->host->client)->revision != self->shown_revision;
}

/* Gives the editor the first pick, and returns what it leaves. */
static window_input poll_input(viewer *self) {
    window_input input = window_poll(self->pane);
    float scale = input.content_scale;
    ui_point size = {(float)input.width / scale, (float)input.height / scale};
    editor_claims taken =
        editor_take_input(self->tools, &(editor_input){input.events, input.event_count, size, scale, clock_seconds()});
    if (taken.keys) {
        memset(input.held, 0, sizeof input.held);
        memset(input.pressed, 0, sizeof input.pressed);
    }
    if (taken.left_drag) input.drag_x[0] = input.drag_y[0] = 0;
    if (taken.right_drag) input.drag_x[1] = input.drag_y[1] = 0;
    if (taken.wheel) input.wheel = 0;
    return input;
}

/* The ground is drawn again only when it would look different, so a still window costs next to nothing. */
static bool run_frame(viewer *self) {
    terrane_client *client = self->host->client;
    double now_s = clock_seconds();
    terrane_poll(client);
    window_input input = poll_input(self);
    follow_input(self, &input, now_s);
    write_status_line(self, now_s);
    input.needs_redraw |= editor_lay_out(self->tools, self->status_line);

    self->is_minimised = input.is_minimised;
    /* A command may draw meanwhile, so no picture counts as shown. */
    if (self->is_minimised) self->shown = (frame_desc){.eye = self->host->viewpoint};
    bool is_visible = !self->is_minimised, stale = is_visible && picture_is_stale(self);
    if (stale) {
        self->frame.time_s = now_s;
        draw(self);
        self->shown = self->frame;
        self->shown_play_revision = self->host->play->revision;
        self->shown_revision = terrane_get_info(client)->revision;
    }
    if (stale || (is_visible && (input.needs_redraw || strcmp(self->status_line, self->shown_line) != 0))) {
        renderer_present(self->painter, editor_is_open(self->tools) ? "" : self->status_line, input.content_scale);
        editor_draw(self->tools);
        window_swap(self->pane);
        memcpy(self->shown_line, self->status_line, sizeof self->shown_line);
        self->drawn_s = clock_seconds();
        self->drawing_s = self->drawn_s - now_s;
    } else if (self->commands != CONSOLE_WORKING) {
        terrane_idle(client, IDLE_MS);
    }
    return !input.closed;
}

/* Those of the command line come first, and the window closes if one of them fails. False if none is due. */
static bool start_command(viewer *self) {
    if (self->is_in_script && self->host->stops_script) self->host->finished = true;
    if (self->is_in_script && self->host->finished) return false;
    self->is_in_script = self->script.count > 0;
    if (!self->is_in_script) return editor_start_command(self->tools);
    self->script.count--;
    console_start_line(self->host, *self->script.items++);
    return true;
}

/* A command takes several round trips. On a slow renderer, a frame for each would outlast them all many times over. */
static void advance_commands(viewer *self) {
    self->commands = CONSOLE_IDLE;
    while (self->host->running || start_command(self)) {
        self->commands = console_advance(self->host);
        double share = self->commands == CONSOLE_WAITING ? WAITING_SHARE : 1;
        if (self->commands != CONSOLE_IDLE && clock_seconds() >= self->drawn_s + share * self->drawing_s) return;
        if (self->commands == CONSOLE_WAITING) terrane_idle(self->host->client, 1);
    }
}

static status save_screenshot(void *context, const char *path, fault *why) {
    viewer *self = context;
    draw(self);
    SCOPED_MEMORY uint8_t *rgb = NULL;
    TRY(renderer_read_picture(self->painter, &rgb, why));
    return png_write_rgb(path, rgb, self->frame.width, self->frame.height, why);
}

static status set_drawing(void *context, const char *mode, fault *why) {
    return renderer_choose_mode(&((viewer *)context)->frame, mode, why);
}

static status set_quality(void *context, const char *word, fault *why) {
    return renderer_set_quality(((viewer *)context)->painter, word, why);
}

static const char *get_quality(void *context) {
    return renderer_get_quality(((viewer *)context)->painter);
}

static bool catch_up(void *context) {
    viewer *self = context;
    self->frame.eye = self->host->viewpoint;
    bool has_collider = physics_world_update_collider(self->host->play, &self->frame.eye) == 0;
    return renderer_catch_up(self->painter, self->host->client, &self->frame) && has_collider;
}

static picture_counters count_picture(void *context) {
    viewer *self = context;
    if (!self->pane || self->is_minimised) draw(self); /* nothing else has drawn the present view */
    render_counters drawn = renderer_get_counters(self->painter);
    return (picture_counters){drawn.triangles, drawn.ground_triangles, drawn.draw_calls, drawn.bytes_uploaded,
                              drawn.rings,     drawn.texture_bytes,    drawn.instances};
}

static status create_painter(viewer *self, fault *why) {
    return renderer_create(self->pane ? window_find_function : offscreen_find_function, &self->painter, why);
}

static status open_graphics(viewer *self, const viewer_desc *desc, fault *why) {
    TRY(desc->headless ? offscreen_open(why) : window_open(desc->width, desc->height, &self->pane, why));
    ui_desc clipboard = {
        .get_clipboard = window_get_clipboard, .set_clipboard = window_set_clipboard, .context = self->pane};
    if (self->pane) self->tools = editor_create(self->host, &clipboard);
    return create_painter(self, why);
}

/* Shows the connect box until it has a server. False if the user closes the window instead. */
static bool await_server(viewer *self, double quiet_s) {
    double show_s = clock_seconds() + quiet_s;
    for (bool is_shown = false; !editor_is_connected(self->tools); clock_sleep_ms(IDLE_MS)) {
        if (signals_stop_requested()) return false;
        if (clock_seconds() < show_s) continue;
        if (!is_shown) window_show(self->pane);
        is_shown = true;
        window_input input = poll_input(self);
        if (input.closed) return false;
        bool has_changed = editor_lay_out(self->tools, "") || input.needs_redraw;
        if (!has_changed || input.is_minimised) continue;
        editor_draw(self->tools);
        window_swap(self->pane);
    }
    return true;
}

/* The frame loop. True if it was the connection that ended, and not the user. */
static bool stay_in_window(viewer *self) {
    console *host = self->host;
    while (!host->finished || host->running) {
        if (!run_frame(self) || signals_stop_requested()) {
            host->finished = true;
            console_cancel(host);
        }
        advance_commands(self);
        if (!self->is_in_script && !host->running && *terrane_close_reason(host->client)) {
            fault why;
            fault_write(&why, "%s", terrane_close_reason(host->client));
            console_report(host, &why);
            return true;
        }
    }
    return false;
}

/* A software renderer takes seconds over the shaders of its first frame. */
static void show_notice(viewer *self) {
    window_show(self->pane);
    window_input size = {0};
    window_measure(self->pane, &size);
    renderer_present_notice(self->painter, "Starting: preparing the graphics...", size.content_scale, size.width,
                            size.height);
    window_swap(self->pane);
}

/* True if a window has lost its connection. */
static bool run_connected(viewer *self, const viewer_desc *desc) {
    console *host = self->host;
    console_screen screen = {self, save_screenshot, set_drawing, set_quality, get_quality, catch_up, count_picture};
    host->screen = &screen;
    host->play = physics_world_create(host->client);
    host->viewpoint = terrane_get_info(host->client)->spawn;
    terrane_set_viewpoint(host->client, &host->viewpoint);
    self->input_s = self->rate_s = clock_seconds();
    if (self->pane && !desc->commands.count) editor_greet(self->tools);
    if (self->pane) show_notice(self);
    self->script = desc->commands;
    self->is_in_script = desc->commands.count > 0;
    bool is_lost = self->pane && stay_in_window(self);
    if (!self->pane && !desc->commands.count) batch_run_stream(host, stdin);
    if (!self->pane && batch_run_lines(host, &desc->commands)) self->is_in_script = false;
    if (self->is_in_script && !host->has_failed && signals_stop_requested())
        console_report(host, &(fault){"interrupted"});
    host->screen = NULL;
    return is_lost;
}

/* Keeps only the window, and the editor's settings. */
static status leave_world(viewer *self, fault *why) {
    editor_leave(self->tools, terrane_close_reason(self->host->client));
    renderer_destroy(self->painter);
    console_disconnect(self->host);
    self->host->finished = false;
    play_geometry_free(&self->geometry);
    *self = (viewer){.host = self->host, .pane = self->pane, .tools = self->tools};
    return create_painter(self, why);
}

/* A script fails without its server; a person is told why, and gets to try again. */
static status visit_worlds(viewer *self, const viewer_desc *desc, fault *why) {
    if (!self->pane || desc->commands.count) {
        if (batch_connect(self->host, &desc->server)) run_connected(self, desc);
        return STATUS_OK;
    }
    editor_connect(self->tools, &desc->server);
    for (double quiet_s = QUIET_CONNECT_S; await_server(self, quiet_s); quiet_s = 0) {
        self->host->has_failed = false;
        if (!run_connected(self, desc)) break;
        TRY(leave_world(self, why));
    }
    return STATUS_OK;
}

void viewer_run(const viewer_desc *desc, console *host) {
    viewer self = {.host = host, .frame = {.width = desc->width, .height = desc->height}};
    fault why;
    if (open_graphics(&self, desc, &why) != STATUS_OK || visit_worlds(&self, desc, &why) != STATUS_OK)
        console_report(host, &why);
    editor_destroy(self.tools);
    renderer_destroy(self.painter);
    console_disconnect(host);
    play_geometry_free(&self.geometry);
    window_close(self.pane);
    if (desc->headless) offscreen_close();
}
