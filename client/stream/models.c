/* The part of terrane.h that gives the models of objects, and the generated ones. */
#include "stream/client.h"

#include "models/model.h"
#include "plants/generated_models.h"

static const asset_hash *find_asset(const terrane_client *client, terrane_id id, terrane_error *error) {
    const object *holder = client->mirror.objects ? mission_get(client->mirror.objects, id) : NULL;
    const field_spec *file = holder ? schema_find_field(holder->kind, "file") : NULL;
    const asset_hash *asset = file && file->content == PATH_OF_MODEL ? object_asset(holder, "file") : NULL;
    if (!asset) error_set(error, TERRANE_ERROR_NOT_FOUND, "there is no such object, or it has no file of a model");
    return asset;
}

/* The next poll asks for it, so a caller that waits must be woken. */
static terrane_model_state wake_for_new(terrane_client *client, size_t awaited_before, terrane_model_state state) {
    if (client->models.awaited.count != awaited_before) waker_ring(client->post.caller_wake);
    return state;
}

terrane_model_state terrane_want_model(terrane_client *client, terrane_id id, const terrane_model **out,
                                       terrane_error *error) {
    const asset_hash *asset = find_asset(client, id, error);
    size_t awaited = client->models.awaited.count;
    *out = NULL;
    if (!asset) return TERRANE_MODEL_FAILED;
    return wake_for_new(client, awaited, model_cache_want(&client->models, asset, client->report.now_ms, out, error));
}

terrane_model_state terrane_want_model_box(terrane_client *client, terrane_id id, float low[3], float high[3],
                                           terrane_error *error) {
    const asset_hash *asset = find_asset(client, id, error);
    size_t awaited = client->models.awaited.count;
    if (!asset) return TERRANE_MODEL_FAILED;
    return wake_for_new(client, awaited,
                        model_cache_want_box(&client->models, asset, client->report.now_ms, low, high, error));
}

const terrane_model *terrane_find_model(const terrane_client *client, terrane_id id) {
    const asset_hash *asset = find_asset(client, id, NULL);
    return asset ? model_cache_find(&client->models, asset) : NULL;
}

bool terrane_picture_pixels(const terrane_picture *picture, uint8_t *rgba) {
    return model_read_pixels(picture, rgba);
}

const terrane_model *terrane_generated_model(terrane_scatter_kind kind, uint32_t variant) {
    return generated_model(kind, variant);
}
