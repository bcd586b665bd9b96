/* Commands that report on the connection. */
#include "commands/command.h"

status command_status(call *self) {
    const terrane_result *result = self->result;
    for (size_t i = 0; i < result->counter_count; i++) {
        call_reply_count(self, result->counters[i].name, result->counters[i].value);
    }
    return STATUS_OK;
}

static status judge_pages(call *self) {
    command_status(self);
    json_int_t mismatches = json_integer_value(json_object_get(self->reply, "mismatches"));
    if (!mismatches) return STATUS_OK;
    return FAIL(&self->why, STATUS_DAMAGED, "%lld of %lld pages differ from the server's", mismatches,
                json_integer_value(json_object_get(self->reply, "pages")));
}

status command_verify(call *self) {
    TRY(command_wait(self));
    return call_ask(self, terrane_verify(self->client, &self->error), judge_pages);
}

status command_stats(call *self) {
    const terrane_info *info = terrane_get_info(self->client);
    call_reply_count(self, "bytes_received", info->bytes_received);
    call_reply_count(self, "bytes_sent", info->bytes_sent);
    call_reply_count(self, "pages", info->pages);
    call_reply_count(self, "pages_pending", info->pages_pending);
    call_reply_count(self, "pages_from_disk", info->pages_from_disk);
    call_reply_count(self, "memory_bytes", info->memory_bytes);
    call_reply_count(self, "finest_level_in_budget", (uint64_t)terrane_get_view(self->client)->finest_level_in_budget);
    call_reply_count(self, "reconnections", info->reconnections);
    if (*info->disk_cache_trouble) call_note(self, "the disk cache does not work: %s", info->disk_cache_trouble);
    const console_screen *screen = self->host->screen;
    if (!screen) return STATUS_OK;
    picture_counters drawn = screen->count(screen->context);
    call_reply_count(self, "triangles", drawn.triangles);
    call_reply_count(self, "ground_triangles", drawn.ground_triangles);
    call_reply_count(self, "instances", drawn.instances);
    call_reply_count(self, "draw_calls", drawn.draw_calls);
    call_reply_count(self, "bytes_uploaded", drawn.bytes_uploaded);
    call_reply_count(self, "rings", drawn.rings);
    call_reply_count(self, "texture_bytes", drawn.texture_bytes);
    const terrane_pose *eye = &self->host->viewpoint;
    call_reply_metres(self, "x", eye->x);
    call_reply_metres(self, "y", eye->y);
    call_reply_metres(self, "z", eye->z);
    return STATUS_OK;
}
