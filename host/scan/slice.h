/* Python's slices: START:STOP or START:STOP:STEP, any part negative or left out. */
#ifndef HOST_SCAN_SLICE_H
#define HOST_SCAN_SLICE_H

#include "host/scan/error.h"

#include <stdint.h>

/* A part that was left out holds a value beyond the end that it stands for. */
typedef struct slice {
    int64_t start, stop, step;
} slice;

#define SLICE_ALL ((slice){-INT64_MAX, INT64_MAX, 1})

bool slice_parse(const char *text, slice *result, GError **error);

/* How many of `length` items the slice selects. */
size_t slice_count(slice selection, size_t length);

/* The index of the nth selected item, for n below slice_count. */
size_t slice_index(slice selection, size_t length, size_t nth);

/* The text of a slice that selects the nth item, as above, and those after it. */
char *slice_format_rest(slice selection, size_t length, size_t nth);

#endif
