#include "formats/part_reader.h"

#include <string.h>

status part_reader_next(part_reader *self, bytes *out, fault *why) {
    const raster_info *info = &self->source->raster.info;
    int32_t channel, rows_needed = asset_raster_part(info, self->parts_done++, &channel).y1;
    if (self->source->next_part) {
        self->rows_done = rows_needed;
        return self->source->next_part(self->source, out, why);
    }
    if (!self->band.samples) raster_band_open(&self->band, info);
    for (const float *row = NULL; self->rows_done < rows_needed; self->rows_done++) {
        TRY(self->source->next_row(self->source, &row, why));
        memcpy(raster_band_row(&self->band, self->rows_done), row,
               (size_t)info->width * (size_t)raster_channel_count(info->layout) * sizeof *row);
    }
    self->part.size = 0;
    raster_band_get(&self->band, self->parts_done - 1, &self->part);
    *out = buffer_bytes(&self->part);
    return STATUS_OK;
}

void part_reader_free(part_reader *self) {
    raster_band_close(&self->band);
    buffer_free(&self->part);
}
