#include "plugin/voxelgrid/distance/sheets.h"

static size_t words_bytes(const vg_sheets *sheets)
{
    return vg_word_index(sheets, sheets->words_size[0], 0, 0) * sizeof(vg_site_word);
}

/* Of so many voxels along y, at the target's every x and z. */
static size_t lines_bytes(const vg_sheets *sheets, int length)
{
    return (size_t)sheets->size[0] * VG_TILE_EDGE * (size_t)sheets->words_size[2] * (size_t)length *
           sizeof(uint32_t);
}

size_t vg_sheets_bytes(const vg_sheets *sheets)
{
    return words_bytes(sheets) + lines_bytes(sheets, sheets->words_size[1] + sheets->size[1]);
}

bool vg_sheets_allocate(hc_device *device, vg_sheets *sheets, vg_sheet_memory *memory)
{
    *memory = (vg_sheet_memory){0};
    const bool allocated =
        hc_allocate_zeroed(device, &memory->words, words_bytes(sheets)) &&
        hc_allocate(device, &memory->stacks, HC_DEVICE,
                    lines_bytes(sheets, sheets->words_size[1])) &&
        hc_allocate(device, &memory->costs, HC_DEVICE, lines_bytes(sheets, sheets->size[1]));
    sheets->words = memory->words.data;
    sheets->stacks = memory->stacks.data;
    sheets->costs = memory->costs.data;
    sheets->extent =
        (hc_extent)HC_EXTENT((uint32_t)vg_word_index(sheets, 1, 0, 0), (uint32_t)sheets->size[0]);
    return allocated;
}

void vg_sheets_release(hc_device *device, vg_sheet_memory *memory)
{
    hc_release(device, &memory->words);
    hc_release(device, &memory->stacks);
    hc_release(device, &memory->costs);
}

bool vg_sheets_sweep(hc_device *device, const vg_sheets *sheets)
{
    const uint32_t lines = (uint32_t)(sheets->size[0] * sheets->words_size[2]);
    return HC_LAUNCH_EACH(device, vg_link_words, sheets) &&
           HC_LAUNCH(device, vg_sweep_along_y, sheets, hc_divide_up(lines, VG_LINES_PER_GROUP));
}
