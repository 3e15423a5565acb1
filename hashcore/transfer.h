/* Getting data to and from kernels: mirrored buffers, and stand-ins for arrays out of reach. */
#ifndef HASHCORE_TRANSFER_H
#define HASHCORE_TRANSFER_H

#include "hashcore/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A buffer with a copy on each side; both start as zeros. */
typedef struct hc_mirror {
    hc_buffer on_host; /* pinned */
    hc_buffer on_device;
} hc_mirror;

/* Destroy the mirror even if creating it fails. */
bool hc_mirror_create(hc_device *device, hc_mirror *mirror, size_t bytes);
void hc_mirror_destroy(hc_device *device, hc_mirror *mirror);

/* Is queued: leave the host's copy alone until the device has got this far. */
bool hc_mirror_upload(hc_device *device, const hc_mirror *mirror);
bool hc_mirror_download(hc_device *device, const hc_mirror *mirror); /* waits */

enum { HC_MAX_STAND_INS = 12 };

typedef enum hc_direction { HC_INPUT, HC_OUTPUT } hc_direction;

/* Starts zeroed. */
typedef struct hc_stand_ins {
    int count;
    hc_buffer buffers[HC_MAX_STAND_INS];
    hc_rows outputs[HC_MAX_STAND_INS]; /* where each goes back to; empty for an input */
} hc_stand_ins;

/* If kernels cannot reach `rows`, replaces it by a stand-in on the device, filled if it is input.
 */
bool hc_reach(hc_device *device, hc_stand_ins *stand_ins, hc_rows *rows, hc_direction direction);

/* The same for copies in `reached` of `count` arrays, of which the first `inputs` are input. */
bool hc_reach_all(hc_device *device, hc_stand_ins *stand_ins, const hc_rows *given,
                  hc_rows *reached, int count, int inputs);

/* Copies the outputs back if `copy_back`, and releases every stand-in. */
bool hc_stand_ins_close(hc_device *device, hc_stand_ins *stand_ins, bool copy_back);

/* Closes the stand-ins and, if the work was `launched`, completes its outputs. */
bool hc_stand_ins_finish(hc_device *device, hc_stand_ins *stand_ins, bool launched);

static inline hc_rows hc_packed_rows(const hc_buffer *buffer, size_t piece_bytes)
{
    const hc_rows rows = {buffer->data, buffer->bytes / piece_bytes, piece_bytes, piece_bytes,
                          buffer->space};
    return rows;
}

#ifdef __cplusplus
}
#endif

#endif
