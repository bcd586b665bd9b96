#include "commands/ground_fetch.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/height_page.h"

#include <math.h>

/* The rest is left to the walker, the bodies and colliders. */
enum { FETCH_MAX_PAGES = CLIENT_MAX_HELD_PAGES * 3 / 4 };
enum { SURFACE_COST = 4 }; /* heights, splat and colour take as much memory as that many pages of heights */

typedef struct queued_piece {
    ground_piece piece;
    terrane_hold *hold, *margin, *detail;
    size_t cost; /* in pages of heights, and at least 1 */
} queued_piece;

/* The server tells of damage ahead of a sync that began after the pages came. One sync at a time thus confirms all the
 * pieces that were here when it was sent. */
typedef struct ground_queue {
    queued_piece ring[FETCH_MAX_PAGES];
    size_t first, confirmed, syncing, end; /* each at least the one before */
    size_t cost;
    terrane_request sync;
    uint64_t reconnections; /* what is confirmed holds for one connection */
} ground_queue;

static ground_queue *queue_of(call *asked) {
    return asked->ground ? asked->ground : (asked->ground = memory_alloc(1, sizeof *asked->ground));
}

static queued_piece *piece_at(ground_queue *self, size_t number) {
    return &self->ring[number % FETCH_MAX_PAGES];
}

static area ground_around(const ground_piece *piece, double margin_m) {
    area wide = area_widen(piece->ground, margin_m);
    return (area){WITHIN_WORLD(wide.x0), WITHIN_WORLD(wide.y0), WITHIN_WORLD(wide.x1), WITHIN_WORLD(wide.y1)};
}

static size_t cost_of(const ground_piece *piece, int level, double margin_m) {
    rect samples = rect_widen(page_samples_spanning(level, ground_around(piece, margin_m)), piece->has_surface ? 2 : 0);
    return rect_count(page_range_holding(samples)) * (piece->has_surface || piece->has_water ? SURFACE_COST : 1);
}

static terrane_hold *hold(call *asked, const ground_piece *piece, int level, double margin_m) {
    area ground = ground_around(piece, margin_m);
    return (piece->has_surface ? terrane_hold_fine_surface
            : piece->has_water ? terrane_hold_water
                               : terrane_hold_fine_area)(asked->client, level, ground.x0, ground.y0, ground.x1,
                                                         ground.y1, &asked->error);
}

static bool is_full(call *asked) {
    return queue_of(asked)->cost >= MIN((size_t)FETCH_MAX_PAGES, asked->host->memory_bytes / 2 / sizeof(height_page));
}

static status push(call *asked, ground_piece piece) {
    ground_queue *self = queue_of(asked);
    queued_piece added = {piece, hold(asked, &piece, piece.level, 0), .cost = cost_of(&piece, piece.level, 0)};
    if (!added.hold) return FAIL(&asked->why, STATUS_LIMIT, "%s", asked->error.text);
    if (piece.margin_m > 0) {
        added.margin = hold(asked, &piece, piece.level, piece.margin_m);
        added.cost += cost_of(&piece, piece.level, piece.margin_m);
    }
    if (piece.detail_level < 0) added.cost += cost_of(&piece, piece.detail_level, 0);
    self->cost += added.cost;
    *piece_at(self, self->end++) = added;
    return STATUS_OK;
}

status ground_fetch_push(call *asked, ground_piece piece) {
    status result = is_full(asked) ? CALL_PENDING : push(asked, piece);
    return result != STATUS_OK && asked->ground->cost ? CALL_PENDING : result;
}

void ground_fetch_pop(call *asked) {
    ground_queue *self = asked->ground;
    queued_piece *oldest = piece_at(self, self->first++);
    terrane_release(asked->client, oldest->hold);
    terrane_release(asked->client, oldest->margin);
    terrane_release(asked->client, oldest->detail);
    self->cost -= oldest->cost;
}

void ground_fetch_end(call *asked) {
    ground_queue *self = asked->ground;
    while (self && self->first < self->end) ground_fetch_pop(asked);
    if (self && self->sync) terrane_forget(asked->client, self->sync);
    free(self);
}

static bool has_detail(const terrane_client *client, const ground_piece *piece, int32_t x, int32_t y) {
    unsigned kinds = TERRANE_FEED_HEIGHTS | (piece->has_surface ? TERRANE_FEED_SPLATS | TERRANE_FEED_COLORS : 0);
    return piece->detail_level < 0 && terrane_page_detail(client, 0, x, y) & kinds;
}

int ground_fetch_level_at(const terrane_client *client, const ground_piece *piece, double x, double y) {
    if (piece->detail_level == 0) return piece->level;
    return has_detail(client, piece, (int32_t)floor(x / PAGE_SIDE), (int32_t)floor(y / PAGE_SIDE)) ? piece->detail_level
                                                                                                   : piece->level;
}

static bool lacks_detail(const call *asked, const queued_piece *each) {
    if (each->detail || each->piece.detail_level == 0) return false;
    FOR_EACH_PAGE (key, PAGE_HEIGHT, 0, page_range_holding(page_samples_spanning(0, each->piece.ground))) {
        if (has_detail(asked->client, &each->piece, key.x, key.y)) return true;
    }
    return false;
}

/* Level 0 tells where there is detail, so that is asked for once it has come. Its room was set aside before. */
static status ask_for_detail(call *asked, size_t awaited) {
    for (size_t number = asked->ground->first; number < asked->ground->end; number++) {
        queued_piece *each = piece_at(asked->ground, number);
        if (!lacks_detail(asked, each)) continue;
        each->detail = hold(asked, &each->piece, each->piece.detail_level, 0);
        if (!each->detail && number == awaited) return FAIL(&asked->why, STATUS_LIMIT, "%s", asked->error.text);
        asked->ground->confirmed = MIN(asked->ground->confirmed, number);
        asked->ground->syncing = MIN(asked->ground->syncing, number);
    }
    return STATUS_OK;
}

static const char *damage_of(const call *asked, const queued_piece *each) {
    const char *damage = terrane_hold_damage(asked->client, each->hold);
    return damage ? damage : terrane_hold_damage(asked->client, each->detail);
}

/* A reconnection may drop pages, and the world's first painted stamp brings pages that did not exist. */
static bool is_here(const call *asked, size_t number) {
    const queued_piece *each = piece_at(asked->ground, number);
    return terrane_hold_is_ready(asked->client, each->hold) &&
           (each->detail ? terrane_hold_is_ready(asked->client, each->detail) : !lacks_detail(asked, each));
}

static status take_sync(call *asked) {
    ground_queue *self = asked->ground;
    const terrane_result *result = terrane_take_result(asked->client, self->sync);
    if (!result) return STATUS_OK;
    self->sync = 0;
    if (!result->ok) return FAIL(&asked->why, STATUS_DENIED, "%s", result->error.text);
    for (; self->confirmed < self->syncing && is_here(asked, self->confirmed); self->confirmed++) {
        const queued_piece *each = piece_at(self, self->confirmed);
        const char *damage = damage_of(asked, each);
        if (damage && !each->piece.survives_damage) return FAIL(&asked->why, STATUS_DAMAGED, "%s", damage);
        if (damage) call_note(asked, "%s", damage);
    }
    return STATUS_OK;
}

/* After a break the server sends the pages anew, and an edit makes it compose them again. Either may meet damage. */
static void withdraw_confirmations(call *asked, size_t number) {
    ground_queue *self = asked->ground;
    const queued_piece *wanted = piece_at(self, number);
    bool is_spoilt = !wanted->piece.survives_damage && damage_of(asked, wanted);
    if (number < self->confirmed && (is_spoilt || !is_here(asked, number))) self->confirmed = self->syncing = number;
    uint64_t reconnections = terrane_get_info(asked->client)->reconnections;
    if (self->reconnections != reconnections) self->confirmed = self->syncing = self->first;
    self->reconnections = reconnections;
}

static status await_piece(call *asked, size_t number) {
    ground_queue *self = asked->ground;
    TRY(ask_for_detail(asked, number));
    withdraw_confirmations(asked, number);
    if (self->sync) TRY(take_sync(asked));
    if (!self->sync) {
        for (self->syncing = self->confirmed; self->syncing < self->end && is_here(asked, self->syncing);)
            self->syncing++;
        if (self->syncing > self->confirmed && !(self->sync = terrane_sync(asked->client, &asked->error)))
            return FAIL(&asked->why, STATUS_INVALID, "%s", asked->error.text);
    }
    return number < self->confirmed ? STATUS_OK : CALL_PENDING;
}

static bool is_same(const ground_piece *a, const ground_piece *b) {
    return a->ground.x0 == b->ground.x0 && a->ground.y0 == b->ground.y0 && a->ground.x1 == b->ground.x1 &&
           a->ground.y1 == b->ground.y1 && a->level == b->level && a->detail_level == b->detail_level;
}

status ground_fetch(call *asked, ground_piece piece) {
    ground_queue *self = queue_of(asked);
    size_t number = self->first;
    while (number < self->end && !is_same(&piece_at(self, number)->piece, &piece)) number++;
    if (number == self->end) TRY(push(asked, piece));
    return await_piece(asked, number);
}

ground_piece ground_fetch_finest(const terrane_client *client, area ground) {
    return (ground_piece){ground, .detail_level = terrane_finest_level(client)};
}

status ground_fetch_height(call *asked, double x, double y, double *height) {
    ground_piece piece = ground_fetch_finest(asked->client, area_at(x, y));
    piece.survives_damage = true;
    TRY(ground_fetch(asked, piece));
    terrane_fine_height(asked->client, ground_fetch_level_at(asked->client, &piece, x, y), x, y, height);
    return STATUS_OK;
}

static size_t pieces_along(const ground_scan *self, int32_t samples) {
    return (size_t)((samples + self->piece_side - 1) / self->piece_side);
}

size_t ground_scan_count(const ground_scan *self) {
    return pieces_along(self, self->width) * pieces_along(self, self->height);
}

rect ground_scan_piece(const ground_scan *self, size_t index) {
    size_t across = pieces_along(self, self->width);
    int32_t side = self->piece_side, x = (int32_t)(index % across) * side, y = (int32_t)(index / across) * side;
    return (rect){x, y, MIN(x + side, self->width), MIN(y + side, self->height)};
}

status ground_scan_advance(ground_scan *self, call *asked) {
    for (size_t count = ground_scan_count(self); self->pieces_read < count; self->pieces_read++) {
        size_t until = self->most_ahead ? MIN(count, self->pieces_read + self->most_ahead) : count;
        for (; self->pieces_asked < until; self->pieces_asked++) {
            status result = ground_fetch_push(asked, self->locate(self, ground_scan_piece(self, self->pieces_asked)));
            if (result == CALL_PENDING) break;
            TRY(result);
        }
        rect piece = ground_scan_piece(self, self->pieces_read);
        double done = (double)self->pieces_read + (double)self->rows_read / (piece.y1 - piece.y0);
        call_show_progress(asked, "exporting", asked->arguments[0], done / (double)count);
        TRY(await_piece(asked, asked->ground->first));
        for (int32_t row = piece.y0 + self->rows_read; row < piece.y1; row++, self->rows_read++) {
            TRY(call_yield(asked));
            TRY(self->read_run(self, asked, (rect){piece.x0, row, piece.x1, row + 1}));
        }
        self->rows_read = 0;
        ground_fetch_pop(asked);
    }
    return STATUS_OK;
}
