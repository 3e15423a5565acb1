/* The slots of the channel table. */
#include "plugin/slots.h"

const svx_channel_api channel_table = {TABLE_HEAD(svx_channel_api)};
