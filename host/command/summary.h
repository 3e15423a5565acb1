/* What `slabvox fuse` prints on success. */
#ifndef HOST_COMMAND_SUMMARY_H
#define HOST_COMMAND_SUMMARY_H

#include "host/cli/result.h"

void summary_print_json(const fusion *job, const fusion_result *result, double seconds);
void summary_print(const fusion *job, const fusion_result *result, double seconds);

#endif
