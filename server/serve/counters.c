/* The server's counters: one table, told as the answer to STATUS and in Prometheus's text format. */
#include "serve/server_state.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "store/capacity.h"
#include "store/damage.h"

#include <inttypes.h>
#include <string.h>

/* Rates and tick times cover the period that is under way and the one before. */
enum { PERIOD_MS = 5000 };

typedef struct counter {
    const char *name, *metric, *help; /* a metric that ends in _total only grows */
    uint64_t value;
    double units_per_metric;
} counter;

/* What the connections hold, summed. */
typedef struct census {
    uint64_t clients, requests, uploads, owed_pages, backlog_bytes;
} census;

static census take_census(const server *host) {
    census all = {0};
    LIST_FOR_EACH (node, &host->connections) {
        const connection *each = node->item;
        if (!each->who) continue;
        all.clients++;
        all.requests += each->edits.count + each->questions.count;
        all.uploads += (uint64_t)each->parts_submitted;
        all.owed_pages += watcher_owed_count(each->pages);
        for (lane_id lane = 0; lane < LANE_COUNT; lane++) all.backlog_bytes += session_backlog_bytes(each->talk, lane);
    }
    return all;
}

static running_totals read_totals(const server *host) {
    running_totals now = host->tally.totals;
    now.now_ms = host->now_ms;
    now.edits = host->committed.last_edit;
    now.pages_sent = host->watching.pages_sent;
    LIST_FOR_EACH (node, &host->connections) {
        session_counters each = session_get_counters(((const connection *)node->item)->talk);
        now.bytes_sent += each.bytes_sent;
        now.bytes_received += each.bytes_received;
    }
    return now;
}

void counters_start(server *host) {
    host->tally.periods[0] = host->tally.periods[1] = read_totals(host);
}

void counters_note_tick(server *host, uint64_t busy_us) {
    tally *self = &host->tally;
    self->totals.ticks++;
    self->totals.tick_us += busy_us;
    self->longest_tick_us[1] = MAX(self->longest_tick_us[1], busy_us);
    if (host->now_ms - self->periods[1].now_ms < PERIOD_MS) return;
    self->periods[0] = self->periods[1];
    self->periods[1] = read_totals(host);
    self->longest_tick_us[0] = self->longest_tick_us[1];
    self->longest_tick_us[1] = 0;
}

static void write_counters(const server *host, void (*write)(const counter *, buffer *), buffer *out) {
    store *file = host->committed.file;
    const tally *kept = &host->tally;
    const watcher_counters *watching = &host->watching;
    page_cache_counters cache = page_cache_get_counters(host->cache);
    census held = take_census(host);
    running_totals now = read_totals(host), then = kept->periods[0];
    uint64_t span_ms = MAX(1, now.now_ms - then.now_ms);
#define PER_SECOND(member) (((now.member - then.member) * 1000 + span_ms / 2) / span_ms)
    const counter counters[] = {
        {"uptime_s", "uptime_seconds", "Time since the start.", (host->now_ms - host->started_ms) / 1000, 1},
        {"clients", "clients", "Clients that have joined.", held.clients, 1},
        {"handshakes", "handshakes", "Connections that have yet to join.", host->connections.count - held.clients, 1},
        {"connections_refused", "connections_refused_total", "Connections that were turned away, or failed to join.",
         kept->connections_refused, 1},
        {"requests_refused", "requests_refused_total", "Requests refused for lack of rights, or past a limit.",
         kept->requests_refused, 1},
        {"objects", "objects", "Objects of the mission.", host->committed.objects->by_id.count, 1},
        {"edits", "edits_total", "Edits confirmed since the world was made.", now.edits, 1},
        {"edits_per_s", "edits_per_second", "Edits confirmed lately.", PER_SECOND(edits), 1},
        {"world_bytes", "world_bytes", "What the world file holds.", store_used_bytes(file), 1},
        {"damaged_records", "damaged_records", "Stored records found damaged since the start.",
         store_damage_count(file), 1},
        {"cannot_save", "cannot_save", "1 while edits fail to reach the disk.",
         authority_get_counters(host->edits).cannot_save, 1},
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
        {"queued_edits", "queued_edits", "Edits that wait for the disk.",
         authority_get_counters(host->edits).committing_count, 1},
        {"queued_uploads", "queued_uploads", "Parts of uploads that wait to be stored.", held.uploads, 1},
        {"queued_jobs", "queued_jobs", "Pages that are with the workers.", cache.running_jobs, 1},
        {"queued_pages", "queued_pages", "Pages that clients wait for.", held.owed_pages, 1},
        {"queued_bytes", "queued_bytes", "Bytes that clients have yet to acknowledge.", held.backlog_bytes, 1},
        {"ticks", "ticks_total", "Ticks of the thread that serves everyone.", now.ticks, 1},
        {"tick_total_us", "tick_seconds_total", "Time spent in them.", now.tick_us, 1e6},
        {"tick_mean_us", "tick_mean_seconds", "The mean tick lately.",
         (now.tick_us - then.tick_us) / MAX(1, now.ticks - then.ticks), 1e6},
        {"tick_max_us", "tick_max_seconds", "The longest tick lately.",
         MAX(kept->longest_tick_us[0], kept->longest_tick_us[1]), 1e6},
    };
#undef PER_SECOND
    for (size_t i = 0; i < COUNT_OF(counters); i++) write(&counters[i], out);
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

void counters_answer(connection *asker, const message *asked) {
    buffer text = {0};
    write_counters(asker->host, write_plain, &text);
    connection_answer(asker, asked->request, STATUS_OK, 0, buffer_text(&text));
    buffer_free(&text);
}

void server_write_metrics(const server *self, buffer *out) {
    write_counters(self, write_metric, out);
}
