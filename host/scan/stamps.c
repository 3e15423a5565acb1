#include "host/scan/stamps.h"

#include <math.h>
#include <stdlib.h>

#define TIME_ROUNDING 1e-5 /* seconds: a spreadsheet keeps 15 digits of a Unix time */

GPtrArray *draft_stamped_frames(const scan_draft *draft)
{
    GPtrArray *stamped = g_ptr_array_new();
    for (guint i = 0; i < draft->frames->len; i++) {
        if (draft_at(draft, i)->frame.depth_path) {
            g_ptr_array_add(stamped, draft_at(draft, i));
        }
    }
    return stamped;
}

/* False unless the times rise from frame to frame. */
static bool stamp_with_times(const GPtrArray *stamped)
{
    bool named_by_time = false; /* then a whole number is a time too */
    for (guint i = 0; i < stamped->len; i++) {
        const draft_frame *entry = stamped->pdata[i];
        named_by_time |= entry->time == entry->number && entry->time != floor(entry->time);
    }
    double last = -INFINITY;
    for (guint i = 0; i < stamped->len; i++) {
        draft_frame *entry = stamped->pdata[i];
        entry->frame.stamp = isnan(entry->time) && named_by_time ? entry->number : entry->time;
        if (!isfinite(entry->frame.stamp) || entry->frame.stamp <= last + 2 * TIME_ROUNDING) {
            return false;
        }
        last = entry->frame.stamp;
    }
    return true;
}

void draft_stamp_frames(scan_draft *draft)
{
    g_autoptr(GPtrArray) stamped = draft_stamped_frames(draft);
    draft->result->is_timed = stamp_with_times(stamped);
    for (guint i = 0; !draft->result->is_timed && i < stamped->len; i++) {
        ((draft_frame *)stamped->pdata[i])->frame.stamp = i;
    }
}

static int compare_with_stamp(const void *time, const void *element)
{
    const double lead = *(const double *)time - (*(draft_frame *const *)element)->frame.stamp;
    return (lead > TIME_ROUNDING) - (lead < -TIME_ROUNDING);
}

draft_frame *stamped_at_time(const GPtrArray *stamped, double time)
{
    draft_frame **found = stamped->len == 0 ? NULL
                                            : bsearch(&time, stamped->pdata, stamped->len,
                                                      sizeof(gpointer), compare_with_stamp);
    return found ? *found : NULL;
}

draft_frame *stamped_at_index(const GPtrArray *stamped, double index)
{
    return index >= 0 && index < stamped->len && index == floor(index)
               ? stamped->pdata[(guint)index]
               : NULL;
}
