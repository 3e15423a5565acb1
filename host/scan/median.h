#ifndef HOST_SCAN_MEDIAN_H
#define HOST_SCAN_MEDIAN_H

#include <stdlib.h>

static inline int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts the values. The lower of two in the middle; 0 if there are none. */
static inline double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return count > 0 ? values[(count - 1) / 2] : 0;
}

#endif
