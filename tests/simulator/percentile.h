#pragma once

#include <stddef.h>

/* The lowest value that more than `percent` of them do not exceed; 0 if there are none. Sorts `values`. */
double percentile(double *values, size_t count, double percent);
