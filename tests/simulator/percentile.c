#include "simulator/percentile.h"

#include "base/numbers.h"

#include <stdlib.h>

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double percentile(double *values, size_t count, double percent) {
    if (!count) return 0;
    qsort(values, count, sizeof *values, compare_doubles);
    return values[MIN(count - 1, (size_t)((double)count * percent / 100))];
}
