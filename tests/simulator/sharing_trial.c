#include "simulator/sharing_trial.h"

#include <assert.h>

/* Returns where its count of bytes stands. */
static const uint64_t *start_flow(downloads *all, simulated_link *way, flow_kind kind) {
    static const uint64_t nothing;
    if (kind == FLOW_NONE) return &nothing;
    if (kind == FLOW_TERRANE) return &downloads_add(all, way, UINT64_MAX)->arrived_bytes;
    assert(!all->rival);
    all->rival = tcp_flow_create(all->network, way, kind == FLOW_CUBIC ? TCP_CUBIC : TCP_RENO);
    return &all->rival_bytes;
}

link_shares sharing_trial_run(const sharing_trial *trial, bytes page) {
    downloads *all = downloads_simulate(page, trial->seed);
    simulated_link *way = link_simulator_add_link(all->network, trial->link);
    const uint64_t *first_bytes = start_flow(all, way, trial->first);
    downloads_run(all, trial->head_start_ms);
    const uint64_t *second_bytes = start_flow(all, way, trial->second);
    uint64_t head_start_bytes = *first_bytes;
    downloads_run(all, trial->shared_ms);
    double percent_bytes = trial->link.mbit_per_s * 125 * (double)trial->shared_ms / 100;
    link_shares found = {(double)(*first_bytes - head_start_bytes) / percent_bytes,
                         (double)*second_bytes / percent_bytes};
    downloads_destroy(all);
    return found;
}
