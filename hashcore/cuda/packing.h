/* Copies between a host's rows and pinned memory, in which they lie without padding. */
#ifndef HASHCORE_CUDA_PACKING_H
#define HASHCORE_CUDA_PACKING_H

#include "hashcore/transfer.h"

enum { HC_SLICE_BYTES = 32 << 10 }; /* what a worker copies at a time */

/* Moves the bytes from `first` up to `end` of the rows, counted without their padding: to `packed`
 * for HC_INPUT, and from it for HC_OUTPUT. `packed` is the place of byte `first`. */
void hc_move_packed(const hc_rows *rows, char *packed, size_t first, size_t end,
                    hc_direction direction);

#endif
