/* A map's channels as vertex properties of a PLY file. */
#ifndef HOST_OUTPUT_PLY_CHANNELS_H
#define HOST_OUTPUT_PLY_CHANNELS_H

#include "slabvox.h"

#include <stddef.h>

/* The header's lines: a ushort NAME for a label, a float NAME for a single number, and floats
 * NAME_0 and up for more. A name that is taken gets "channel_" before it. */
char *ply_channel_properties(const svx_map_info *map);

static inline size_t ply_channel_bytes(const svx_channel *channel)
{
    return channel->kind == SVX_CHANNEL_LABEL ? sizeof(uint16_t) : channel->size * sizeof(float);
}

#endif
