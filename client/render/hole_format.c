#include "render/hole_format.h"

#include "render/hole_field.h"
#include "render/patch_shapes.h"

#include <string.h>

enum { MAX_CELLS = HOLE_FIELD_MAX_SIDE + 2 * HOLE_FIELD_MARGIN };

/* The outline on a page depends on the eight around it, and on nothing but their holes. */
static bool find_holes(const terrane_client *client, page_key key, page_source *out) {
    (void)client;
    const patch_shapes *shapes = out->context;
    const page_slot *own = patch_shapes_find(shapes, key) ? page_texture_slot(shapes->heights, key) : NULL;
    if (!own || own->source.levels_late) return false;
    out->levels_up = own->source.levels_up;
    page_key source = page_source_key(out, key);
    FOR_EACH_PAGE (each, key.kind, source.level, ((rect){source.x - 1, source.y - 1, source.x + 2, source.y + 2})) {
        const page_shape *page = patch_shapes_find(shapes, each);
        out->revision = out->revision * 31 + (page ? page->holes_digest : 0);
        if (page && page->holes_digest) out->page = page;
    }
    return true;
}

static void read_cells(const terrane_client *client, int level, rect cells, uint8_t *out) {
    memset(out, 0, rect_count(cells));
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(cells)) {
        const terrane_page *page = terrane_find_fine_page(client, level, key.x, key.y);
        rect part = page ? page_key_part(key, cells) : (rect){0};
        FOR_EACH_SAMPLE (i, part) {
            out[rect_index(cells, key.x * PAGE_SIDE + i % PAGE_SIDE, key.y * PAGE_SIDE + i / PAGE_SIDE)] =
                page->holes[i / 8] >> i % 8 & 1;
        }
    }
}

static page_facts fill_holes(const page_source *source, page_key key, void *texels) {
    int up = source->levels_up, rim = up > 0, side = MAX(PAGE_SIDE >> up, 1) + 2 * rim;
    double scale = 1.0 / (1 << up), west = key.x * PAGE_SIDE * scale, south = key.y * PAGE_SIDE * scale;
    int32_t x0 = (int32_t)floor(west) - rim, y0 = (int32_t)floor(south) - rim;
    uint8_t cells[MAX_CELLS * MAX_CELLS], *out = texels;
    float field[PAGE_SAMPLES];
    read_cells(source->seen->client, key.level + up,
               rect_widen((rect){x0, y0, x0 + side, y0 + side}, HOLE_FIELD_MARGIN), cells);
    hole_field_make(cells, side, field);
    page_facts facts = {0};
    for (int i = 0; i < PAGE_SAMPLES; i++) {
        int column = i % PAGE_SIDE, row = i / PAGE_SIDE;
        double x = west - x0 + (column + 0.5) * scale - 0.5, y = south - y0 + (row + 0.5) * scale - 0.5;
        const float *low = field + (int)y * side + (int)x, *high = low + rim * side;
        double u = x - (int)x, v = y - (int)y;
        double value = (1 - v) * ((1 - u) * low[0] + u * low[rim]) + v * ((1 - u) * high[0] + u * high[rim]);
        out[i] = (uint8_t)(255 * value + 0.5);
        facts.is_remarkable |= value > 0.5;
    }
    return facts;
}

const page_format hole_format = {{GL_TEXTURE_2D_ARRAY, GL_R8, GL_RED, GL_UNSIGNED_BYTE, 1, GL_LINEAR, GL_REPEAT},
                                 PAGE_HEIGHT,
                                 find_holes,
                                 fill_holes,
                                 .fades = true};
