#include "opencv_baseline.h"

#include <opencv2/imgproc.hpp>

void opencv_warp_and_add(const float *source, int source_side, const double to_source[6], double weight, int tile,
                         float *target,
                         int target_side) { // NOLINT(readability-non-const-parameter): written through `sum`
    static cv::Mat warped;
    cv::setNumThreads(1);
    const cv::Mat from(source_side, source_side, CV_32F, const_cast<float *>(source));
    cv::Mat sum(target_side, target_side, CV_32F, target);
    const double *m = to_source;
    for (int y = 0; y < target_side; y += tile) {
        for (int x = 0; x < target_side; x += tile) {
            cv::Matx23d shifted(m[0], m[1], m[2] + m[0] * x + m[1] * y, m[3], m[4], m[5] + m[3] * x + m[4] * y);
            cv::warpAffine(from, warped, shifted, cv::Size(tile, tile), cv::INTER_CUBIC | cv::WARP_INVERSE_MAP);
            cv::Mat part = sum(cv::Rect(x, y, tile, tile));
            cv::scaleAdd(warped, weight, part, part);
        }
    }
}
