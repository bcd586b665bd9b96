/* How much of a link the paced transfer fills, how it shares one, and how long an edit takes beside a download. */
#include "bench.h"
#include "stock_enet.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "net/udp_transport.h"
#include "simulator/downloads.h"
#include "simulator/edit_trial.h"
#include "simulator/percentile.h"
#include "simulator/sharing_trial.h"
#include "terrain/any_page.h"

#include <stdio.h>

enum { SEEDS = 5, FULL_BYTES = 60000000, PATIENCE_MS = 1000000, SHARED_MS = 20000, EDITS = 600 };
enum { HEAD_START_MS = 5000, SEED_DELAY_MS = 370, TCP_SEEDS = 3, BESIDE_TCP_MS = 60000 };
#define STOCK_QUEUE_BYTES (256 * KIB) /* four times ENet's window, so that it never runs dry */

typedef struct trial {
    const char *name;
    link_conditions link;
    uint64_t bytes; /* 0 for FULL_BYTES */
} trial;

/* The delay each way, then the rate. */
static const trial trials[] = {
    {"reference: 50 Mbit/s, 80 ms, 1 % loss", .link = {40, 50, .loss = 0.01}},
    {"5 % loss", .link = {40, 50, .loss = 0.05}},
    {"200 ms", .link = {100, 50, .loss = 0.01}},
    {"5 Mbit/s", .link = {40, 5, .loss = 0.01}},
    {"512 kbit/s, 3 MB", {40, 0.512, .loss = 0.01}, 3000000},
    {"64 kbit/s, 0.5 MB", {40, 0.064, .loss = 0.01}, 500000},
    {"5 % reordered by up to 30 ms", .link = {40, 50, .loss = 0.01, .reordering = 0.05, .reorder_ms = 30}},
    {"2 % loss in bursts of 10 ms", .link = {40, 50, .burst_loss = 0.02, .burst_ms = 10}},
    {"5 % duplicated", .link = {40, 50, .loss = 0.01, .duplication = 0.05}},
    {"20 ms of jitter", .link = {40, 50, .loss = 0.01, .jitter_ms = 20}},
    {"a queue of 3 ms", .link = {40, 50, .loss = 0.01, .queue_ms = 3}},
    {"a queue of 1 s", .link = {40, 50, .loss = 0.01, .queue_ms = 1000}},
    {"300 Mbit/s, 10 ms, no loss", .link = {.delay_ms = 5, .mbit_per_s = 300}},
};

static status pack_a_page(buffer *out, fault *why) {
    world_file land = {0};
    status result = bench_make_world("land", EDIT_TRIAL_OBJECTS, &land, why);
    if (result == STATUS_OK) {
        static height_page page;
        composer *tool = composer_create(kernels_fastest());
        grid_codec *codec = grid_codec_create();
        bench_compose(land.content, tool, (page_key){PAGE_HEIGHT, 0, 0, 0}, &page);
        any_page_encode(PAGE_HEIGHT, codec, &page, out);
        grid_codec_destroy(codec);
        composer_destroy(tool);
    }
    world_file_close(&land);
    return result;
}

static status measure_goodput(const trial *chosen, bytes page, fault *why) {
    uint64_t wanted = chosen->bytes ? chosen->bytes : FULL_BYTES;
    double shares[SEEDS], queued_ms = 0, datagrams = 0, overflowed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        downloads *all = downloads_simulate(page, seed);
        simulated_link *way = link_simulator_add_link(all->network, chosen->link);
        download *only = downloads_add(all, way, wanted);
        bool is_complete = downloads_finish(all, PATIENCE_MS);
        shares[seed] = 100 * download_mbit_per_s(only) / chosen->link.mbit_per_s;
        queued_ms += way->to_clients.queued_ms;
        datagrams += (double)way->to_clients.datagrams;
        overflowed += (double)way->to_clients.overflowed;
        downloads_destroy(all);
        if (!is_complete) return FAIL(why, STATUS_NETWORK, "%s: the download broke off", chosen->name);
    }
    stock_outcome stock = stock_enet_download(chosen->link, page, wanted, STOCK_QUEUE_BYTES, 0);
    double median = percentile(shares, SEEDS, 50);
    printf("  %-38s %4.1f %% (worst %4.1f), queue %5.1f ms, overflow %3.1f %%; stock ENet %4.1f %%%s\n", chosen->name,
           median, shares[0], queued_ms / (datagrams - overflowed), 100 * overflowed / datagrams,
           100 * stock.mbit_per_s / chosen->link.mbit_per_s, stock.was_disconnected ? ", disconnected" : "");
    return STATUS_OK;
}

/* Links without loss are the same for every seed, so the head start varies with it. */
static void measure_sharing(const trial *chosen, bytes page, uint64_t head_start_ms) {
    double smaller[SEEDS], together[SEEDS];
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sharing_trial pair = {chosen->link, FLOW_TERRANE, FLOW_TERRANE, head_start_ms, SHARED_MS, seed};
        if (chosen->link.loss == 0 && chosen->link.burst_loss == 0) pair.head_start_ms += seed * SEED_DELAY_MS;
        link_shares found = sharing_trial_run(&pair, page);
        smaller[seed] = MIN(found.first, found.second);
        together[seed] = found.first + found.second;
    }
    double median = percentile(smaller, SEEDS, 50);
    printf("  %-38s second %.0f s later: the slower %4.1f %% (worst %4.1f), both %4.1f %%\n", chosen->name,
           (double)head_start_ms / 1000, median, smaller[0], percentile(together, SEEDS, 50));
}

static status measure_loopback(bytes page, fault *why) {
    udp_address address;
    transport *listener, *client;
    TRY(udp_address_parse("127.0.0.1:0", &address, why));
    TRY(udp_transport_listen(&address, &listener, why));
    status result = udp_transport_connect(&address, &client, why);
    if (result != STATUS_OK) {
        listener->destroy(listener);
        return result;
    }
    downloads *all = downloads_over(page, listener, client, FULL_BYTES);
    if (downloads_finish(all, PATIENCE_MS))
        printf("real UDP on loopback, both ends on one thread: %.0f Mbit/s\n", download_mbit_per_s(all->items));
    else
        result = FAIL(why, STATUS_NETWORK, "the download over loopback broke off");
    downloads_destroy(all);
    return result;
}

BENCHMARK(transfer) {
    (void)context;
    buffer packed = {0};
    status result = pack_a_page(&packed, why);
    bytes page = buffer_bytes(&packed);
    printf("goodput as a share of the link: 60 MB in pages of %zu bytes, the median of %d seeds\n", page.size, SEEDS);
    for (size_t i = 0; i < COUNT_OF(trials) && result == STATUS_OK; i++)
        result = measure_goodput(&trials[i], page, why);
    if (result == STATUS_OK) {
        printf("two clients on one bottleneck, over %d s\n", SHARED_MS / 1000);
        measure_sharing(trials, page, 0);
        for (size_t i = 0; i < COUNT_OF(trials); i++) measure_sharing(&trials[i], page, HEAD_START_MS);
        result = measure_loopback(page, why);
    }
    buffer_free(&packed);
    return result;
}

static link_shares median_shares(link_conditions link, flow_kind first, flow_kind second) {
    static const uint8_t page[DOWNLOAD_TRIAL_PAGE_BYTES];
    double firsts[TCP_SEEDS], seconds[TCP_SEEDS];
    for (uint64_t seed = 0; seed < TCP_SEEDS; seed++) {
        sharing_trial pair = {link, first, second, HEAD_START_MS + seed * SEED_DELAY_MS, BESIDE_TCP_MS, seed};
        link_shares found = sharing_trial_run(&pair, (bytes){page, sizeof page});
        firsts[seed] = found.first;
        seconds[seed] = found.second;
    }
    return (link_shares){percentile(firsts, TCP_SEEDS, 50), percentile(seconds, TCP_SEEDS, 50)};
}

static void measure_beside_tcp(link_conditions link) {
    printf("  %2.0f Mbit/s, %3.0f ms, queue %4.0f ms, %.0f %% loss", link.mbit_per_s, 2 * link.delay_ms, link.queue_ms,
           100 * link.loss);
    for (flow_kind tcp = FLOW_CUBIC; tcp <= FLOW_RENO; tcp++) {
        link_shares early = median_shares(link, FLOW_TERRANE, tcp), late = median_shares(link, tcp, FLOW_TERRANE);
        printf(" | %s alone %4.1f; %4.1f : %4.1f; %4.1f : %4.1f", tcp == FLOW_CUBIC ? "CUBIC" : "Reno",
               median_shares(link, tcp, FLOW_NONE).first, early.first, early.second, late.second, late.first);
    }
    printf("\n");
}

BENCHMARK(tcp) {
    (void)context, (void)why;
    printf("percent of the link over %d s, the median of %d starts: TCP alone; Terrane : TCP with Terrane %d s ahead; "
           "the same with TCP ahead\n",
           BESIDE_TCP_MS / 1000, TCP_SEEDS, HEAD_START_MS / 1000);
    const double rates[] = {5, 50}, delays_ms[] = {10, 40, 100}, queues_ms[] = {10, 50, 250, 1000};
    for (size_t rate = 0; rate < COUNT_OF(rates); rate++) {
        for (size_t delay = 0; delay < COUNT_OF(delays_ms); delay++) {
            for (size_t queue = 0; queue < COUNT_OF(queues_ms); queue++)
                measure_beside_tcp((link_conditions){delays_ms[delay], rates[rate], .queue_ms = queues_ms[queue]});
        }
    }
    measure_beside_tcp((link_conditions){40, 50, .queue_ms = 50, .loss = 0.01});
    return STATUS_OK;
}

BENCHMARK(latency) {
    (void)context;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        world_file land = {0};
        status result = bench_make_world("land", EDIT_TRIAL_OBJECTS, &land, why);
        if (result != STATUS_OK) {
            world_file_close(&land);
            return result;
        }
        simulation *sim = simulation_create(land, (server_desc){0}, seed);
        edit_trial found;
        bool is_complete = edit_trial_run(sim, REFERENCE_LINK, EDITS, &found);
        simulation_stop(sim);
        if (!is_complete) return FAIL(why, STATUS_NETWORK, "an edit never arrived");
        printf(
            "  %d edits, client to client on reference links, beside %.1f Mbit/s of pages: p50 %.0f ms, p95 %.0f ms\n",
            EDITS, found.download_mbit_per_s, found.median_ms, found.p95_ms);
    }
    static const uint8_t page[DOWNLOAD_TRIAL_PAGE_BYTES];
    const uint64_t queues[] = {48 * KIB, STOCK_QUEUE_BYTES};
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        stock_outcome stock = stock_enet_download(REFERENCE_LINK, (bytes){page, sizeof page}, FULL_BYTES, queues[i], 0);
        printf("  stock ENet with %d KiB queued, server to client only, beside %.1f Mbit/s: p50 %.0f ms, p95 %.0f ms\n",
               (int)(queues[i] / KIB), stock.mbit_per_s, stock.median_ms, stock.p95_ms);
    }
    return STATUS_OK;
}
