/* A page's size and speed beside those of the same samples as PNG (libspng's defaults) and under plain zstd 3. */
#pragma once

#include "terrain/any_page.h"

enum { SCORE_OURS, SCORE_PNG, SCORE_ZSTD, SCORE_CODERS };

/* Sums over pages, or means. Starts as {0}. */
typedef struct page_scores {
    double pages, bits[SCORE_CODERS], encode_us[SCORE_CODERS], decode_us[SCORE_CODERS];
} page_scores;

/* Fails if a coder does not give the page back. Heights must span less than 65,536 steps. */
status page_scores_add(page_scores *self, grid_codec *codec, page_kind kind, const void *page, fault *why);

/* Counts the mean of `group` as one page. */
void page_scores_add_mean(page_scores *self, const page_scores *group);

void page_scores_print_heading(void);
void page_scores_print(const page_scores *self, const char *name);
