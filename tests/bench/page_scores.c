#include "page_scores.h"

#include "base/memory.h"

#include <math.h>
#include <spng.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <zstd.h>

enum { ROUNDS = 3 }; /* the fastest counts */

typedef struct trial {
    grid_codec *codec;
    page_kind kind;
    const void *page;
    bytes plain; /* what the baselines get */
    buffer packed;
    any_page decoded;
} trial;

static double cpu_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void encode_ours(trial *self) {
    any_page_encode(self->kind, self->codec, self->page, &self->packed);
}

static void decode_ours(trial *self) {
    any_page_decode(self->kind, self->codec, buffer_bytes(&self->packed), &self->decoded);
}

/* A splat page is two pictures, of ids and of weights, side by side. */
static void encode_png(trial *self) {
    bool is_grey = self->kind == PAGE_HEIGHT;
    struct spng_ihdr shape = {.width = (uint32_t)(self->plain.size / PAGE_SIDE / (is_grey ? 2 : 4)),
                              .height = PAGE_SIDE,
                              .bit_depth = is_grey ? 16 : 8,
                              .color_type = is_grey ? SPNG_COLOR_TYPE_GRAYSCALE : SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_ihdr(png, &shape);
    spng_encode_image(png, self->plain.data, self->plain.size, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    size_t size = 0;
    int error = 0;
    void *file = spng_get_png_buffer(png, &size, &error);
    if (file) buffer_append(&self->packed, file, size);
    free(file);
    spng_ctx_free(png);
}

static void decode_png(trial *self) {
    spng_ctx *png = spng_ctx_new(0);
    spng_set_png_buffer(png, self->packed.data, self->packed.size);
    spng_decode_image(png, &self->decoded, self->plain.size, SPNG_FMT_PNG, 0);
    spng_ctx_free(png);
}

static void encode_zstd(trial *self) {
    size_t room = ZSTD_compressBound(self->plain.size);
    self->packed.size = ZSTD_compress(buffer_extend(&self->packed, room), room, self->plain.data, self->plain.size, 3);
}

static void decode_zstd(trial *self) {
    ZSTD_decompress(&self->decoded, self->plain.size, self->packed.data, self->packed.size);
}

static bytes make_plain(page_kind kind, const any_page *page, uint8_t *out) {
    if (kind == PAGE_HEIGHT) {
        int32_t lowest = INT32_MAX;
        for (size_t i = 0; i < PAGE_SAMPLES; i++) lowest = MIN(lowest, page->heights.mm[i]);
        for (size_t i = 0; i < PAGE_SAMPLES; i++)
            memcpy(out + 2 * i, &(uint16_t){(uint16_t)((page->heights.mm[i] - lowest) / page->heights.step_mm)}, 2);
        return (bytes){out, 2 * PAGE_SAMPLES};
    }
    if (kind != PAGE_SPLAT) return (bytes){(const uint8_t *)page, sizeof page->colors};
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        uint8_t *pixel = out + 4 * (i + i / PAGE_SIDE * PAGE_SIDE);
        memcpy(pixel, page->splat.samples[i].ids, 4);
        memcpy(pixel + 4 * PAGE_SIDE, page->splat.samples[i].weights, 4);
    }
    return (bytes){out, sizeof page->splat};
}

status page_scores_add(page_scores *self, grid_codec *codec, page_kind kind, const void *page, fault *why) {
    static void (*const coders[SCORE_CODERS][2])(trial *) = {
        {encode_ours, decode_ours}, {encode_png, decode_png}, {encode_zstd, decode_zstd}};
    static uint8_t plain[sizeof(any_page)];
    trial run = {codec, kind, page, make_plain(kind, page, plain), .packed = {0}};
    bool came_back = true;
    for (int coder = 0; coder < SCORE_CODERS; coder++) {
        double encode_us = INFINITY, decode_us = INFINITY;
        memset(&run.decoded, 0xee, sizeof run.decoded);
        for (int round = 0; round < ROUNDS; round++) {
            run.packed.size = 0;
            double start_us = cpu_us();
            coders[coder][0](&run);
            double middle_us = cpu_us();
            coders[coder][1](&run);
            decode_us = fmin(decode_us, cpu_us() - middle_us);
            encode_us = fmin(encode_us, middle_us - start_us);
        }
        bytes expected = coder == SCORE_OURS ? (bytes){page, any_page_size(kind)} : run.plain;
        came_back &= memcmp(&run.decoded, expected.data, expected.size) == 0;
        self->bits[coder] += 8.0 * (double)run.packed.size / PAGE_SAMPLES;
        self->encode_us[coder] += encode_us;
        self->decode_us[coder] += decode_us;
    }
    self->pages++;
    buffer_free(&run.packed);
    return came_back ? STATUS_OK : FAIL(why, STATUS_DAMAGED, "a page did not come back as it was");
}

void page_scores_add_mean(page_scores *self, const page_scores *group) {
    for (int coder = 0; coder < SCORE_CODERS; coder++) {
        self->bits[coder] += group->bits[coder] / group->pages;
        self->encode_us[coder] += group->encode_us[coder] / group->pages;
        self->decode_us[coder] += group->decode_us[coder] / group->pages;
    }
    self->pages++;
}

void page_scores_print_heading(void) {
    printf("  %-28s %-23s %-25s %s\n", "", "  bits a sample", "   us to encode a page", "   us to decode");
    printf("  %-28s %7s %7s %7s %7s %7s %9s %7s %7s %9s\n", "", "ours", "PNG", "zstd 3", "ours", "PNG", "speed-up",
           "ours", "PNG", "speed-up");
}

void page_scores_print(const page_scores *self, const char *name) {
    printf("  %-28s", name);
    for (int coder = 0; coder < SCORE_CODERS; coder++) printf(" %7.3f", self->bits[coder] / self->pages);
    for (int way = 0; way < 2; way++) {
        const double *us = way ? self->decode_us : self->encode_us;
        printf(" %7.0f %7.0f %8.1fx", us[SCORE_OURS] / self->pages, us[SCORE_PNG] / self->pages,
               us[SCORE_PNG] / us[SCORE_OURS]);
    }
    printf("\n");
}
