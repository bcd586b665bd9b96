/* The part of terrane.h that sends a map's objects as one edit. */
#include "stream/client.h"

#include "mission/mis_reader.h"
#include "mission/mission_codec.h"

terrane_request terrane_import_map(terrane_client *client, const char *mission_text, terrane_error *error) {
    if (!arguments_check_text("a map", mission_text, MISSION_MAX_BYTES, error)) return 0;
    mission *drawn = NULL;
    fault why;
    if (mis_read(&(mis_source){"map", .saved = bytes_of_text(arguments_text(mission_text))}, &drawn, &why) != STATUS_OK)
        return error_set(error, TERRANE_ERROR_INVALID, "%s", why.text);
    SCOPED(buffer) packed = {0};
    mission_pack(drawn, &packed);
    mission_destroy(drawn);
    if (packed.size > MAP_MAX_PACKED_BYTES)
        return error_set(error, TERRANE_ERROR_LIMIT, "one edit takes a map that packs to %zu MiB; import it in parts",
                         MAP_MAX_PACKED_BYTES / MIB);
    client->requests.stroke = 0; /* it is a step of its own */
    return client_send(client, (message){.type = MESSAGE_IMPORT, .import.packed = buffer_bytes(&packed)}, error);
}
