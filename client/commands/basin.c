/* The flood is Barnes, Lehman and Mulla's "Priority-Flood" (2014): always on from the lowest sample of the rim, so the
 * highest one that it crosses is the lowest pass. */
#include "commands/basin.h"

#include "base/numbers.h"

basin basin_create(basin shape) {
    size_t count = (size_t)shape.side * (size_t)shape.side;
    shape.heights_mm = memory_alloc(count, sizeof *shape.heights_mm);
    shape.marks = memory_alloc(count, sizeof *shape.marks);
    return shape;
}

void basin_free(basin *self) {
    free(self->heights_mm);
    free(self->marks);
    free(self->rim.items);
    free(self->below_pass.items);
    *self = (basin){0};
}

static void push_rim(basin *self, int32_t sample) {
    size_t at = self->rim.count;
    ARRAY_PUSH(&self->rim, sample);
    for (; at && self->heights_mm[self->rim.items[(at - 1) / 2]] > self->heights_mm[sample]; at = (at - 1) / 2)
        self->rim.items[at] = self->rim.items[(at - 1) / 2];
    self->rim.items[at] = sample;
}

static int32_t pop_rim(basin *self) {
    int32_t *heap = self->rim.items, lowest = heap[0], last = heap[--self->rim.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < self->rim.count; at = child) {
        child += child + 1 < self->rim.count && self->heights_mm[heap[child + 1]] < self->heights_mm[heap[child]];
        if (self->heights_mm[heap[child]] >= self->heights_mm[last]) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return lowest;
}

void basin_pour(basin *self, int32_t source) {
    self->pass = source;
    self->exit = -1;
    self->marks[source] = BASIN_QUEUED;
    push_rim(self, source);
}

/* Leaves room for a dry shore, and for an outline around that. */
static bool is_near_border(const basin *self, int32_t sample) {
    int32_t x = sample % self->side, y = sample / self->side;
    return MIN(x, y) < 3 || MAX(x, y) >= self->side - 3;
}

bool basin_flood(basin *self, size_t count) {
    for (; count && self->exit < 0 && self->below_pass.count + self->rim.count; count--) {
        int32_t sample = self->below_pass.count ? self->below_pass.items[--self->below_pass.count] : pop_rim(self);
        if (self->heights_mm[sample] > self->heights_mm[self->pass]) self->pass = sample;
        self->marks[sample] |= BASIN_WET;
        self->wet_count++;
        if (is_near_border(self, sample)) self->exit = sample;
        for (int direction = 0; direction < 6 && self->exit < 0; direction++) {
            int32_t next = basin_neighbour(self, sample, direction);
            if (self->marks[next] || self->heights_mm[next] >= self->level_mm) continue;
            self->marks[next] = BASIN_QUEUED;
            if (self->heights_mm[next] <= self->heights_mm[self->pass])
                ARRAY_PUSH(&self->below_pass, next);
            else
                push_rim(self, next);
        }
    }
    return count > 0;
}

int32_t basin_find_corner(const basin *self, double x, double y) {
    int32_t first = (int32_t)clamp((y - self->south_m) / self->spacing_m, 0, self->side - 2) * self->side +
                    (int32_t)clamp((x - self->west_m) / self->spacing_m, 0, self->side - 2);
    int32_t lowest = first;
    for (int direction = 0; direction < 3; direction++) {
        int32_t corner = basin_neighbour(self, first, direction);
        if (self->heights_mm[corner] < self->heights_mm[lowest]) lowest = corner;
    }
    return lowest;
}

int32_t basin_find_bottom(const basin *self, int32_t sample) {
    for (int32_t from = -1; from != sample && !is_near_border(self, sample);) {
        from = sample;
        for (int direction = 0; direction < 6; direction++) {
            int32_t next = basin_neighbour(self, from, direction);
            if (self->heights_mm[next] < self->heights_mm[sample]) sample = next;
        }
    }
    return sample;
}

void basin_locate(const basin *self, int32_t sample, double *x, double *y) {
    int32_t row = sample / self->side;
    *x = self->west_m + sample % self->side * self->spacing_m;
    *y = self->south_m + row * self->spacing_m;
}
