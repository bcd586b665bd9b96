#include "host.h"

#include "base/log.h"
#include "base/memory.h"
#include "simulator/simulation.h"
#include "startup/world_tools.h"

#include <assert.h>

enum { STEP_MS = 10, TEND_INTERVAL_MS = 250 };

struct host {
    simulation *run;
    const char *source; /* the server keeps a pointer to this */
};

host *host_start(const char *source, complaint *why) {
    log_set_level(getenv("TERRANE_MODEL_LOG") ? LOG_INFO : LOG_ERROR);
    host *self = memory_alloc(1, sizeof *self);
    self->source = source;
    world_file opened;
    fault failure;
    if (world_file_open(&(world_file_desc){.source = {&self->source, 1}}, &opened, &failure) != STATUS_OK) {
        complain(why, "the server does not start: %s", failure.text);
        world_file_close(&opened);
        free(self);
        return NULL;
    }
    server_desc settings = {.source = {opened.source ? source_watch_read : NULL, opened.source}};
    self->run = simulation_create(opened, settings, 1);
    self->run->step_ms = STEP_MS;
    return self;
}

void host_stop(host *self) {
    if (self) simulation_stop(self->run);
    free(self);
}

terrane_client *host_connect(host *self, int person, const char *name) {
    static identity keys[HOST_MAX_PEOPLE];
    static uint64_t connections;
    if (!connections) {
        status loaded = identity_load_person(NULL, &keys[0], &(fault){{0}});
        assert(loaded == STATUS_OK);
        for (int i = 1; i < HOST_MAX_PEOPLE; i++) keys[i] = identity_from_secret((uint8_t[KEY_BYTES]){7, (uint8_t)i});
    }
    uplink_desc desc = {.key = keys[person], .client_id = ++connections};
    snprintf(desc.name, sizeof desc.name, "%s", name);
    return simulation_add_client(self->run, link_simulator_add_link(self->run->network, (link_conditions){0}), &desc,
                                 0);
}

void host_step(host *self) {
    simulation_step(self->run);
    if (self->run->now_ms % TEND_INTERVAL_MS == 0) store_tend(self->run->file.file);
}

typedef status world_tool(const char *path, const char *copy_path, FILE *out, fault *why);

static bool run_tool(world_tool *tool, const char *world_path, const char *copy_path, complaint *why) {
    char printed[500] = "";
    FILE *out = fmemopen(printed, sizeof printed - 1, "w");
    fault failure;
    status result = tool(world_path, copy_path, out, &failure);
    fclose(out);
    return result == STATUS_OK || complain(why, "%s%s", printed, failure.text);
}

static status check(const char *path, const char *copy_path, FILE *out, fault *why) {
    (void)copy_path;
    return world_tools_check(path, out, why);
}

bool host_check(const char *world_path, complaint *why) {
    return run_tool(check, world_path, NULL, why);
}

bool host_back_up(const char *world_path, const char *copy_path, complaint *why) {
    return run_tool(world_tools_backup, world_path, copy_path, why);
}

bool host_restore(const char *world_path, const char *copy_path, complaint *why) {
    return run_tool(world_tools_restore, world_path, copy_path, why);
}
