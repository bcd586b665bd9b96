/* The 9/7 wavelet of Cohen, Daubechies and Feauveau (1992), on one channel of a page. It is scaled so that an error in
 * a coefficient gives about the same squared error in the samples. */
#pragma once

#include "terrain/page_key.h"

enum { WAVELET_COARSEST_SIDE = 4 };

/* Each round replaces a square in the first corner by four of half its side: the coarser picture in that corner, and
 * three bands of detail. */
void photo_wavelet_split(float values[PAGE_SAMPLES]);
void photo_wavelet_join(float values[PAGE_SAMPLES]);
