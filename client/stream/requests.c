/* The part of terrane.h that asks the server for something and keeps the answer. */
#include "stream/client.h"

terrane_request terrane_sync(terrane_client *client, terrane_error *error) {
    terrane_request request = client_send(client, (message){.type = MESSAGE_SYNC}, error);
    prediction_note_sync(&client->prediction, request);
    return request;
}

terrane_request terrane_server_status(terrane_client *client, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_STATUS}, error);
}

terrane_request terrane_reload(terrane_client *client, bool force, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_RELOAD, .reload.force = force}, error);
}

terrane_request terrane_reload_upgrade(terrane_client *client, bool force, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_RELOAD, .reload = {force, true}}, error);
}

terrane_request terrane_snapshot(terrane_client *client, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_EXPORT}, error);
}

terrane_request terrane_fetch(terrane_client *client, const terrane_asset *asset, uint64_t part, terrane_error *error) {
    if (!asset) return error_set(error, TERRANE_ERROR_INVALID, "there is no asset to fetch");
    if (part > INT64_MAX) return error_set(error, TERRANE_ERROR_INVALID, "no asset has that many parts");
    return client_send(
        client, (message){.type = MESSAGE_FETCH, .fetch = {part, .asset = {asset->bytes, sizeof asset->bytes}}}, error);
}

terrane_request terrane_sample_heights(terrane_client *client, int level, const double *places, size_t count,
                                       terrane_error *error) {
    _Static_assert(TERRANE_MAX_SAMPLES - SAMPLE_MAX_PLACES == 0, "terrane.h repeats this");
    if (!arguments_check_range("level", level, PAGE_FINEST_LEVEL, PAGE_LEVELS - 1, error) ||
        !arguments_check_range("count", (double)count, 1, SAMPLE_MAX_PLACES, error))
        return 0;
    SCOPED(buffer) encoded = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        if (!arguments_check_range(i % 2 ? "Y" : "X", places[i], -WORLD_EXTENT_M, WORLD_EXTENT_M, error)) return 0;
        wire_write_double(&encoded, places[i]);
    }
    message asked = {.type = MESSAGE_SAMPLE,
                     .sample = {level < 0 ? SAMPLE_FINEST : (uint32_t)level, buffer_bytes(&encoded)}};
    return client_send(client, asked, error);
}

terrane_request terrane_verify(terrane_client *client, terrane_error *error) {
    return client_send(client, (message){.type = MAILBOX_VERIFY}, error);
}

const terrane_result *terrane_take_result(terrane_client *client, terrane_request request) {
    return request_table_take(&client->requests, request);
}

void terrane_forget(terrane_client *client, terrane_request request) {
    request_table_forget(&client->requests, request);
}
