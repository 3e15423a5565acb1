/* The slots of the tracker table. */
#include "plugin/slots.h"

const svx_tracker_api tracker_table = {TABLE_HEAD(svx_tracker_api)};
