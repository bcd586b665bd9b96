/* The same work as a turned, scaled and blended stamp, done by OpenCV on one thread. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Adds `weight` times the bicubic samples of `source` to `target`, in squares of `tile` a side. `to_source` is a 2 x 3
 * matrix from the target's columns and rows to the source's. */
void opencv_warp_and_add(const float *source, int source_side, const double to_source[6], double weight, int tile,
                         float *target, int target_side);

#ifdef __cplusplus
}
#endif
