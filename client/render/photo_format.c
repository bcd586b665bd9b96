#include "render/photo_format.h"

#include "base/numbers.h"
#include "render/page_formats.h"

#include <math.h>

static bool find_photo(const terrane_client *client, page_key key, page_source *out) {
    return page_source_of_surface(terrane_find_photo(client, key.level, key.x, key.y), out);
}

/* The two pixels of the source that a pixel's middle lies between, along one axis. */
typedef struct between {
    int32_t pixels[2];
    float second_share;
} between;

static between locate(int32_t page, int32_t pixel, int levels_up) {
    int32_t scale = 1 << levels_up;
    double place = clamp(((page & (scale - 1)) * PAGE_SIDE + pixel + 0.5) / scale - 0.5, 0, PAGE_SIDE - 1);
    return (between){{(int32_t)place, MIN((int32_t)place + 1, PAGE_SIDE - 1)}, (float)(place - floor(place))};
}

static void magnify(const page_source *source, page_key key, uint8_t (*out)[4]) {
    between columns[PAGE_SIDE];
    for (int32_t x = 0; x < PAGE_SIDE; x++) columns[x] = locate(key.x, x, source->levels_up);
    for (int32_t y = 0; y < PAGE_SIDE; y++) {
        between rows = locate(key.y, y, source->levels_up);
        const terrane_color *south = (const terrane_color *)source->page + rows.pixels[0] * PAGE_SIDE,
                            *north = (const terrane_color *)source->page + rows.pixels[1] * PAGE_SIDE;
        float mixed[PAGE_SIDE][4];
        for (int32_t x = columns[0].pixels[0]; x <= columns[PAGE_SIDE - 1].pixels[1]; x++) {
            float low = (1 - rows.second_share) * (float)south[x].strength / 255,
                  high = rows.second_share * (float)north[x].strength / 255;
            mixed[x][0] = low * (float)south[x].red + high * (float)north[x].red;
            mixed[x][1] = low * (float)south[x].green + high * (float)north[x].green;
            mixed[x][2] = low * (float)south[x].blue + high * (float)north[x].blue;
            mixed[x][3] = (low + high) * 255;
        }
        for (const between *each = columns; each < columns + PAGE_SIDE; each++, out++) {
            const float *west = mixed[each->pixels[0]], *east = mixed[each->pixels[1]];
            for (int c = 0; c < 4; c++)
                (*out)[c] = (uint8_t)(west[c] + each->second_share * (east[c] - west[c]) + 0.5f);
        }
    }
}

static page_facts fill_photo(const page_source *source, page_key key, void *texels) {
    magnify(source, key, texels);
    return (page_facts){.is_remarkable = true};
}

const page_format photo_format = {{GL_TEXTURE_2D_ARRAY, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4, GL_LINEAR, GL_REPEAT},
                                  PAGE_PHOTO,
                                  find_photo,
                                  fill_photo,
                                  .fades = true};
