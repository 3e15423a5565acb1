/* The slots of the distance table. */
#include "plugin/slots.h"

const svx_distance_api distance_table = {TABLE_HEAD(svx_distance_api)};
