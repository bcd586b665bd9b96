/* Height queries run on a thread of their own. */
#include "serve/server_state.h"

#include "base/memory.h"
#include "serve/height_query.h"
#include "world/damage_report.h"

enum { MAX_QUERIES = 4 }; /* each holds the brushwork of its pages; further ones wait their turn */

typedef struct query_job {
    job base;
    uint64_t asker_id, request;
    height_query query;
} query_job;

static void run(job *work, void *tool) {
    height_query_answer(&((query_job *)work)->query, tool);
}

static void *create_composer(void) {
    return composer_create(kernels_fastest());
}

static void destroy_composer(void *tool) {
    composer_destroy(tool);
}

static void discard(query_job *done) {
    height_query_free(&done->query);
    free(done);
}

void sampling_start(server *host) {
    host->sampler = workers_create(
        &(workers_desc){host->desc.thread_count > 0, host->desc.wake, run, create_composer, destroy_composer});
}

void sampling_stop(server *host) {
    for (job *done; (done = workers_await(host->sampler));) discard((query_job *)done);
    workers_destroy(host->sampler);
}

bool sampling_has_room(const server *host) {
    return host->query_count < MAX_QUERIES;
}

void sampling_take(connection *asker, const message *asked) {
    server *host = asker->host;
    query_job *begun = memory_alloc(1, sizeof *begun);
    *begun = (query_job){.asker_id = asker->id, asked->request};
    fault why;
    status result = height_query_plan(&begun->query, &host->committed, &asked->sample, &why);
    if (result != STATUS_OK) {
        connection_answer(asker, asked->request, result, 0, why.text);
        discard(begun);
        return;
    }
    host->query_count++;
    workers_submit(host->sampler, &begun->base);
}

void sampling_tick(server *host) {
    for (query_job *done; (done = (query_job *)workers_collect(host->sampler)); host->query_count--) {
        connection *asker = map_get(&host->by_id, done->asker_id);
        fault why;
        if (asker && damage_report_refuse(&host->committed, done->query.lack, &why) != STATUS_OK)
            connection_answer(asker, done->request, STATUS_DAMAGED, 0, why.text);
        else if (asker)
            connection_answer_with_data(asker, done->request, buffer_bytes(&done->query.answer));
        if (asker) list_append(&host->connections, &asker->node, asker); /* others who wait come first */
        discard(done);
    }
}
