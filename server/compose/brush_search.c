#include "compose/brush_search.h"

#include "base/shared.h"
#include "compose/layer_stack.h"

static bool search_page(const brushwork *strokes, uint64_t sheet, page_key key, area ground) {
    rect part = page_key_part_within(key, ground);
    brush_samples *values = NULL;
    int32_t any = 0;
    if (!rect_is_empty(part) && brushwork_get(strokes, sheet, key, &values, &(fault){{0}}) != STATUS_OK) return true;
    if (!values) return false;
    FOR_EACH_SAMPLE (i, part) any |= brush_sample(values, i);
    shared_release(values);
    return any;
}

bool brush_search_ground(const brushwork *strokes, uint64_t sheet, area ground) {
    SCOPED(buffer) places = {0};
    bool is_found = brushwork_list_pages(strokes, sheet, &places, &(fault){{0}}) != STATUS_OK;
    for (wire_reader in = wire_open(buffer_bytes(&places)); !is_found && wire_has_more(&in);)
        is_found = search_page(strokes, sheet, page_key_from_id(wire_read_word(&in)), ground);
    return is_found;
}

bool brush_search_plane(const brushwork *strokes, int32_t plane_index) {
    SCOPED(buffer) sheets = {0};
    map searched = {0};
    bool is_found = brushwork_list_sheets(strokes, &sheets, &(fault){{0}}) != STATUS_OK;
    for (wire_reader in = wire_open(buffer_bytes(&sheets)); !is_found && wire_has_more(&in);) {
        uint64_t sheet = wire_read_word(&in);
        if (plane_on_level(plane_of_sheet(sheet), 0) == plane_index && !map_put(&searched, sheet, &searched))
            is_found = brush_search_ground(strokes, sheet, EVERYWHERE);
    }
    map_free(&searched, NULL);
    return is_found;
}
