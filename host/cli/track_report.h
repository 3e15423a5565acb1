/* What is said of tracking: in the summary, as a warning, or as the reason why a run failed. */
#ifndef HOST_CLI_TRACK_REPORT_H
#define HOST_CLI_TRACK_REPORT_H

#include "host/cli/fusion.h"
#include "host/cli/report.h"

/* All three are for a job that tracks. */
JsonObject *track_report_to_json(const fusion *job);
void track_report_print(const fusion *job);
char *track_report_losses(const fusion *job); /* with what may mend them; NULL if there are none */

/* NULL unless many frames could have slid along what they saw. */
char *track_report_sliding(const fusion *job);

/* Fails if tracking has lost half of the frames or more. For when all files have been written. */
bool track_report_verdict(const fusion *job, GError **error);

#endif
