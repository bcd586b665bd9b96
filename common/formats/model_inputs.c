#include "formats/model_inputs.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/wire.h"

void model_inputs_note(buffer *inputs, const char *path) {
    SCOPED_MEMORY char *absolute = path_absolute(path);
    SCOPED(buffer) state = {0};
    file_append_size_and_time(absolute, &state);
    wire_write_blob(inputs, bytes_of_text(absolute));
    wire_write_blob(inputs, buffer_bytes(&state));
}

void model_inputs_list(bytes inputs, path_list *out) {
    for (wire_reader in = wire_open(inputs); wire_has_more(&in); wire_read_blob(&in, inputs.size)) {
        bytes path = wire_read_blob(&in, inputs.size);
        buffer copy = {0};
        buffer_append(&copy, path.data, path.size);
        ARRAY_PUSH(out, buffer_text(&copy));
    }
}

bool model_inputs_are_current(bytes inputs, const char *path) {
    SCOPED(path_list) paths = {0};
    SCOPED(buffer) present = {0};
    model_inputs_list(inputs, &paths);
    model_inputs_note(&present, path);
    for (size_t i = 1; i < paths.count; i++) model_inputs_note(&present, paths.items[i]);
    return bytes_equal(inputs, buffer_bytes(&present));
}
