#include "editor/graphs.h"

#include "base/bounds.h"

#define INTERVAL_S 0.25

static void gather(graphs *self, const terrane_info *info, double now_s) {
    double seconds = now_s - self->sampled_s;
    if (seconds < INTERVAL_S) return;
    const double values[GRAPH_COUNT] = {8e-3 * (double)(info->bytes_received - self->bytes_received) / seconds,
                                        8e-3 * (double)(info->bytes_sent - self->bytes_sent) / seconds,
                                        (double)info->pages_pending, (double)info->memory_bytes / MIB};
    for (int i = 0; i < GRAPH_COUNT; i++) self->samples[i][self->total % GRAPH_SAMPLES] = (float)values[i];
    self->total += self->sampled_s > 0; /* the first has nothing to compare with */
    self->sampled_s = now_s;
    self->bytes_received = info->bytes_received;
    self->bytes_sent = info->bytes_sent;
}

void graphs_show(graphs *self, workbench *bench) {
    static const char *const units[GRAPH_COUNT] = {"kbit/s in", "kbit/s out", "pages pending", "MB of pages"};
    const terrane_info *info = terrane_get_info(bench->client);
    gather(self, info, bench->now_s);
    ui_box area = bench->world_area;
    if (!ui_begin_window("Streaming", (ui_box){area.x + 8, area.y + 196, 250, 250}, &bench->kept.shows_graphs)) return;
    ui_text(UI_GREY, "%zu pages held, %zu read from disk", info->pages, (size_t)info->pages_from_disk);
    float height = ui_room().y / GRAPH_COUNT - 4;
    for (int i = 0; i < GRAPH_COUNT; i++) {
        float peak = 0;
        for (int at = 0; at < GRAPH_SAMPLES; at++) peak = fmaxf(peak, self->samples[i][at]);
        char caption[64];
        snprintf(caption, sizeof caption, "%.0f %s (peak %.0f)",
                 self->samples[i][(self->total + GRAPH_SAMPLES - 1) % GRAPH_SAMPLES], units[i], peak);
        ui_graph(caption, self->samples[i], GRAPH_SAMPLES, self->total % GRAPH_SAMPLES, fmaxf(1.7f * peak, 1), height);
    }
    ui_end();
}
