#include "serve/counters.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "store/capacity.h"
#include "store/damage.h"

#include <inttypes.h>
#include <string.h>

enum { PERIOD_MS = 5000 };

typedef struct counter {
    const char *name, *metric, *help; /* a metric that ends in _total only grows */
    uint64_t value;
    double units_per_metric;
} counter;

static running_totals read_totals(const counters *self, gateway_counters wire) {
    const services *server = self->server;
    return (running_totals){
        server->now_ms, wire.bytes_sent, wire.bytes_received, server->committed.last_edit, server->watching.pages_sent,
        self->ticks,    self->tick_us};
}

counters counters_start(const services *server) {
    counters self = {server, .started_ms = server->now_ms};
    self.periods[0] = self.periods[1] = read_totals(&self, (gateway_counters){0});
    return self;
}

void counters_note_tick(counters *self, gateway_counters wire, uint64_t busy_us) {
    self->ticks++;
    self->tick_us += busy_us;
    self->longest_tick_us[1] = MAX(self->longest_tick_us[1], busy_us);
    if (self->server->now_ms - self->periods[1].now_ms < PERIOD_MS) return;
    self->periods[0] = self->periods[1];
    self->periods[1] = read_totals(self, wire);
    self->longest_tick_us[0] = self->longest_tick_us[1];
    self->longest_tick_us[1] = 0;
}

static void write_plain(const counter *each, buffer *out) {
    buffer_print(out, "%s %" PRIu64 "\n", each->name, each->value);
}

static void write_metric(const counter *each, buffer *out) {
    const char *name = each->metric;
    buffer_print(out, "# HELP terrane_%s %s\n# TYPE terrane_%s %s\nterrane_%s ", name, each->help, name,
                 text_has_suffix(name, "_total") ? "counter" : "gauge", name);
    text_append_numbers(out, &(double){(double)each->value / each->units_per_metric}, 1);
    buffer_print(out, "\n");
}

void counters_write(const counters *self, gateway_counters wire, client_census held, bool as_metrics, buffer *out) {
    const services *server = self->server;
    store *file = server->committed.file;
    const watcher_counters *watching = &server->watching;
    page_cache_counters cache = page_cache_get_counters(server->pages);
    authority_counters edits = dispatcher_get_counters(server->threads);
    running_totals now = read_totals(self, wire), then = self->periods[0];
    uint64_t span_ms = MAX(1, now.now_ms - then.now_ms);
#define PER_SECOND(member) (((now.member - then.member) * 1000 + span_ms / 2) / span_ms)
    const counter rows[] = {
        {"uptime_s", "uptime_seconds", "Time since the start.", (now.now_ms - self->started_ms) / 1000, 1},
        {"clients", "clients", "Clients that have joined.", held.joined, 1},
        {"handshakes", "handshakes", "Connections that have yet to join.",
         wire.connections - MIN(held.joined, wire.connections), 1},
        {"connections_refused", "connections_refused_total", "Connections that were turned away, or failed to join.",
         wire.refused, 1},
        {"requests_refused", "requests_refused_total", "Requests refused for lack of rights, or past a limit.",
         server->requests_refused, 1},
        {"objects", "objects", "Objects of the mission.", server->committed.objects->by_id.count, 1},
        {"edits", "edits_total", "Edits confirmed since the world was made.", now.edits, 1},
        {"edits_per_s", "edits_per_second", "Edits confirmed lately.", PER_SECOND(edits), 1},
        {"world_bytes", "world_bytes", "What the world file holds.", store_used_bytes(file), 1},
        {"damaged_records", "damaged_records", "Stored records found damaged since the start.",
         store_damage_count(file), 1},
        {"cannot_save", "cannot_save", "1 while edits fail to reach the disk.", edits.cannot_save, 1},
        {"cache_pages", "cache_pages", "Pages that are watched or kept.", cache.pages, 1},
        {"cache_bytes", "cache_bytes", "Memory of the pages that are kept.", cache.bytes, 1},
        {"cache_hits", "cache_hits_total", "Pages that were there when a client asked.", cache.hits, 1},
        {"cache_misses", "cache_misses_total", "Pages that were not.", cache.misses, 1},
        {"watches", "watches", "Pages watched, summed over the clients.", watching->watches, 1},
        {"pages_composed", "pages_composed_total", "Pages composed, whole or in part.", cache.jobs, 1},
        {"pages_sent", "pages_sent_total", "Whole pages sent.", now.pages_sent, 1},
        {"pages_sent_per_s", "pages_sent_per_second", "Whole pages sent lately.", PER_SECOND(pages_sent), 1},
        {"pages_kept", "pages_kept_total", "Pages not sent, since the client had them.", watching->pages_kept, 1},
        {"deltas_sent", "deltas_sent_total", "Changes of pages sent.", watching->deltas_sent, 1},
        {"bytes_sent", "sent_bytes_total", "Sealed bytes sent.", now.bytes_sent, 1},
        {"bytes_received", "received_bytes_total", "Sealed bytes received.", now.bytes_received, 1},
        {"bytes_sent_per_s", "sent_bytes_per_second", "Sealed bytes sent lately.", PER_SECOND(bytes_sent), 1},
        {"bytes_received_per_s", "received_bytes_per_second", "Sealed bytes received lately.",
         PER_SECOND(bytes_received), 1},
        {"queued_requests", "queued_requests", "Requests that wait their turn.", held.requests, 1},
        {"queued_edits", "queued_edits", "Edits that wait for the disk.", edits.committing_count, 1},
        {"queued_uploads", "queued_uploads", "Parts of uploads that wait to be stored.", held.uploads, 1},
        {"queued_jobs", "queued_jobs", "Pages that are with the workers.", cache.running_jobs, 1},
        {"queued_pages", "queued_pages", "Pages that clients wait for.", held.owed_pages, 1},
        {"queued_bytes", "queued_bytes", "Bytes that clients have yet to acknowledge.", held.backlog_bytes, 1},
        {"client_bytes", "client_bytes", "Memory of the clients' queues and watches.", held.memory_bytes, 1},
        {"ticks", "ticks_total", "Ticks of the thread that serves everyone.", now.ticks, 1},
        {"tick_total_us", "tick_seconds_total", "Time spent in them.", now.tick_us, 1e6},
        {"tick_mean_us", "tick_mean_seconds", "The mean tick lately.",
         (now.tick_us - then.tick_us) / MAX(1, now.ticks - then.ticks), 1e6},
        {"tick_max_us", "tick_max_seconds", "The longest tick lately.",
         MAX(self->longest_tick_us[0], self->longest_tick_us[1]), 1e6},
    };
#undef PER_SECOND
    for (size_t i = 0; i < COUNT_OF(rows); i++) (as_metrics ? write_metric : write_plain)(&rows[i], out);
}
