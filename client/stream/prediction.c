#include "stream/prediction.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "stream/change_feed.h"
#include "terrain/splat_mix.h"

#include <string.h>

enum { FADE_MS = 300, SYNC_AFTER_MS = 1200 /* by when the coarsest pages have been flushed anyway */ };

typedef struct pending_dab {
    list_node node;
    terrane_request request, sync; /* the sync that will end it */
    brush_dab dab;
    int32_t finest_level;
    enum { DAB_SENT, DAB_CONFIRMED, DAB_REFUSED } state;
    uint64_t answered_ms;
    bool is_in_doubt; /* it is older than this connection, whose pages may include it without saying so */
    uint8_t shape[];
} pending_dab;

static void drop(prediction *self, pending_dab *dropped) {
    list_remove(&dropped->node);
    free(dropped);
    self->must_restart = true;
}

void prediction_free(prediction *self) {
    while (self->dabs.count) drop(self, list_first(&self->dabs));
    map_free(&self->pages, free);
}

void prediction_add(prediction *self, terrane_request request, const brush_dab *dab, int32_t finest_level) {
    if (dab->tool == BRUSH_ERODE || dab->tool == BRUSH_ERASE || self->dabs.count == PREDICTION_MAX_DABS) return;
    size_t shape_bytes = (size_t)dab->shape_side * (size_t)dab->shape_side;
    pending_dab *added = memory_alloc(1, sizeof *added + shape_bytes);
    added->request = request;
    added->dab = *dab;
    added->finest_level = finest_level;
    if (shape_bytes) added->dab.shape = memcpy(added->shape, dab->shape, shape_bytes);
    list_append(&self->dabs, &added->node, added);
    prediction_advance(self, self->now_ms);
}

void prediction_note_sync(prediction *self, terrane_request request) {
    LIST_FOR_EACH (node, &self->dabs) {
        pending_dab *each = node->item;
        if (each->state == DAB_CONFIRMED && !each->sync) each->sync = request;
    }
}

void prediction_note_reconnection(prediction *self) {
    LIST_FOR_EACH (node, &self->dabs) ((pending_dab *)node->item)->is_in_doubt = true;
}

void prediction_take_answer(prediction *self, const message *answer) {
    if (answer->request == self->own_sync) self->own_sync = 0;
    LIST_FOR_EACH (node, &self->dabs) {
        pending_dab *each = node->item;
        if (each->request == answer->request) {
            each->state = message_outcome(answer).code == STATUS_OK ? DAB_CONFIRMED : DAB_REFUSED;
            each->answered_ms = self->now_ms;
        } else if (each->sync == answer->request && answer->type == MESSAGE_SYNCED) {
            drop(self, each);
        } else if (each->sync == answer->request) {
            each->sync = 0;
        }
    }
}

static page_kind kind_of(const brush_dab *dab) {
    return plane_group_page_kind(brush_plane_group(dab->tool));
}

static bool is_current(const prediction *self, const predicted_page *page, const page_entry *base) {
    return page->round == self->round || (!self->must_restart && page->base_revision == (base ? base->revision : 0));
}

/* The heights around a dab, from before it touched any page. NULL if one of them is not here. */
static int32_t *gather_ground(const prediction *self, int32_t level, rect samples) {
    int32_t *mm = memory_alloc(rect_count(samples), sizeof *mm);
    rect pages = page_range_holding(samples);
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, pages) {
        const page_entry *base = page_table_find(self->base, key);
        if (!base || !base->heights) return free(mm), NULL;
        const predicted_page *ahead = prediction_find(self, key);
        const int32_t *from = ahead && is_current(self, ahead, base) ? ahead->samples.heights.mm : base->heights->mm;
        page_key_copy_part(key, from, samples, mm);
    }
    return mm;
}

/* `around` is gathered for the first page that needs it, and serves the others of its level. */
static void apply_to_heights(const prediction *self, const brush_dab *dab, page_key key, rect part,
                             brush_ground *around, height_page *page) {
    int32_t differences[PAGE_SAMPLES], *next = differences;
    rect whole = page_key_samples(key);
    if (brush_margin(dab, key.level, around->finest_level) && !around->mm)
        around->mm = gather_ground(self, key.level, around->samples);
    brush_height_differences(
        dab, around->mm ? around : &(brush_ground){key.level, whole, page->mm, .finest_level = around->finest_level},
        (rect){whole.x0 + part.x0, whole.y0 + part.y0, whole.x0 + part.x1, whole.y0 + part.y1}, differences);
    FOR_EACH_SAMPLE (i, part)
        page->mm[i] = (int32_t)clamp_integer((int64_t)page->mm[i] + *next++, -HEIGHT_MAX_MM, HEIGHT_MAX_MM);
}

static void apply_to_sample(const brush_dab *dab, int32_t finest_level, page_key key, int32_t i, any_page *page) {
    rect whole = page_key_samples(key);
    int32_t column = whole.x0 + i % PAGE_SIDE, row = whole.y0 + i / PAGE_SIDE;
    double spacing = page_spacing_m(key.level), x = column * spacing, y = row * spacing;
    if (key.kind == PAGE_HEIGHT) {
        double half = page_spacing_m(finest_level) / 2;
        int taken = 0; /* of the finest cells in its corners */
        for (int corner = 0; corner < 4; corner++)
            taken += brush_takes_cell(dab, x + (corner & 1 ? spacing - half : half),
                                      y + (corner & 2 ? spacing - half : half));
        if (dab->tool == BRUSH_HOLE && taken == 4) page->heights.holes[i / 8] |= (uint8_t)(1 << (i % 8));
        if (dab->tool == BRUSH_FILL && taken > 0) page->heights.holes[i / 8] &= (uint8_t) ~(1 << (i % 8));
        return;
    }
    float weight = (float)brush_weight(dab, x, y);
    if (key.kind == PAGE_SCATTER)
        scatter_sample_brush(&page->scatter.samples[i], (uint16_t)dab->scatter,
                             dab->tool == BRUSH_PLANT ? weight : -weight);
    if (weight > 0 && key.kind == PAGE_COLOR)
        color_lay_over((float[]){(float)dab->rgb[0] / 255, (float)dab->rgb[1] / 255, (float)dab->rgb[2] / 255, weight},
                       1, page->colors.rgba[i]);
    if (weight <= 0 || key.kind != PAGE_SPLAT) return;
    splat_mix own;
    splat_mix_clear(&own);
    splat_mix_add(&own, dab->material, 1);
    page->splat.samples[i] = splat_mix_over(&own, weight, page->splat.samples[i]);
}

static void tell_feeds(const prediction *self, page_key key, rect part) {
    const page_entry *base = page_table_find(self->base, key);
    if ((base && base->samples) || key.kind == PAGE_SCATTER)
        change_feed_note_page(self->base->feeds, TERRANE_PAGE_CHANGED, key, part);
}

/* Starts from the server's page again if that has changed. A surface that the world does not have yet is all default.
 */
static predicted_page *open_page(prediction *self, page_key key, const page_entry *base) {
    predicted_page *page = map_get(&self->pages, page_key_id(key));
    bool is_new = !page;
    if (is_new) map_put(&self->pages, page_key_id(key), page = memory_alloc(1, sizeof *page));
    if (is_new || !is_current(self, page, base)) {
        tell_feeds(self, key, page->touched);
        page->touched = (rect){0};
        page->key = key;
        page->base_revision = base ? base->revision : 0;
        page->applied_request = 0;
        if (base)
            memcpy(&page->samples, base->samples, any_page_size(key.kind));
        else
            any_page_decode(key.kind, NULL, (bytes){0}, &page->samples);
    }
    page->round = self->round;
    return page;
}

static void apply_to_page(prediction *self, const pending_dab *pending, const brush_dab *dab, page_key key, rect part,
                          brush_ground *around) {
    const page_entry *base = page_table_find(self->base, key);
    if (base && !base->samples) base = NULL;
    const page_entry *ground = page_table_find(self->base, (page_key){PAGE_HEIGHT, key.level, key.x, key.y});
    if (!base && !(ground && ground->heights)) return;
    if (base && base->last_request >= pending->request && pending->state != DAB_REFUSED) return;
    /* Laying a dab in doubt over a new page could show it twice, and leaving it out could take it away for a moment. So
     * the page that shows it stays as it is, until the server's names the dab or a sync has ended it. */
    if (pending->is_in_doubt) {
        predicted_page *kept = map_get(&self->pages, page_key_id(key));
        if (kept && kept->applied_request >= pending->request) kept->round = self->round;
        return;
    }
    predicted_page *page = open_page(self, key, base);
    if (page->applied_request >= pending->request) return;
    page->applied_request = pending->request;
    page->surface.revision = 0;
    page->touched = rect_union(page->touched, part);
    tell_feeds(self, key, part);
    if (dab->tool < BRUSH_ERASE) {
        apply_to_heights(self, dab, key, part, around, &page->samples.heights);
        return;
    }
    FOR_EACH_SAMPLE (i, part) apply_to_sample(dab, pending->finest_level, key, i, &page->samples);
}

static void apply_everywhere(prediction *self, const pending_dab *pending) {
    brush_dab dab = pending->dab;
    if (pending->state == DAB_REFUSED)
        dab.weakness +=
            (int32_t)((uint64_t)(BRUSH_FULL - dab.weakness) * (self->now_ms - pending->answered_ms) / FADE_MS);
    int32_t finest = pending->finest_level;
    bool is_for_plants = brush_is_for_plants(dab.tool);
    double widest_mm = MAX(dab.radius_mm, is_for_plants * 1000 * page_spacing_m(SCATTER_LEVELS - 1));
    for (int32_t level = is_for_plants ? 0 : finest; level < PAGE_LEVELS && page_spacing_m(level) * 1000 <= widest_mm;
         level++) {
        rect samples = level < 0 ? brush_dab_samples_on(&dab, level)
                                 : page_samples_spanning(level, area_of_rect(brush_dab_samples(&dab)));
        brush_ground around = {level, rect_widen(samples, brush_margin(&dab, level, finest)), .finest_level = finest};
        FOR_EACH_PAGE (key, kind_of(&dab), level, page_range_holding(samples))
            apply_to_page(self, pending, &dab, key, page_key_part(key, samples), &around);
        free((void *)around.mm);
    }
}

static void publish(prediction *self, predicted_page *page) {
    page->surface = (terrane_surface_page){&page->samples, ++self->base->revision};
    if (page->key.kind != PAGE_HEIGHT) return;
    const height_page *heights = &page->samples.heights;
    page->shown = (terrane_page){heights->mm, heights->holes,
                                 .packed_bytes = page_table_find(self->base, page->key)->shown.packed_bytes,
                                 .revision = page->surface.revision};
    height_page_measure(heights, &page->shown.min_mm, &page->shown.max_mm);
}

static void retire_dabs(prediction *self) {
    bool needs_sync = false;
    LIST_FOR_EACH (node, &self->dabs) {
        pending_dab *each = node->item;
        uint64_t age_ms = self->now_ms - each->answered_ms;
        self->must_restart |= each->state == DAB_REFUSED;
        needs_sync |= each->state == DAB_CONFIRMED && !each->sync && age_ms >= SYNC_AFTER_MS;
        if (each->state == DAB_REFUSED && age_ms >= FADE_MS) drop(self, each);
    }
    if (!needs_sync || self->own_sync) return;
    self->own_sync = request_table_send(self->requests, (message){.type = MESSAGE_SYNC}, NULL);
    prediction_note_sync(self, self->own_sync);
    request_table_forget(self->requests, self->own_sync);
}

void prediction_advance(prediction *self, uint64_t now_ms) {
    self->now_ms = now_ms;
    retire_dabs(self);
    if (!self->dabs.count && !self->pages.count) return;
    self->round++;
    LIST_FOR_EACH (node, &self->dabs) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see that list_remove unlinks a dropped dab */
        apply_everywhere(self, node->item);
    }
    self->must_restart = false;
    map kept = {0};
    size_t cursor = 0;
    for (predicted_page *page; (page = map_next(&self->pages, &cursor));) {
        if (page->round != self->round) {
            tell_feeds(self, page->key, page->touched);
            free(page);
            self->base->revision++;
            continue;
        }
        if (!page->surface.revision) publish(self, page);
        map_put(&kept, page_key_id(page->key), page);
    }
    map_free(&self->pages, NULL);
    self->pages = kept;
}

const predicted_page *prediction_find(const prediction *self, page_key key) {
    return self->pages.count && page_key_is_valid(key) ? map_get(&self->pages, page_key_id(key)) : NULL;
}
