/* From host code's GError to the ABI's status. */
#ifndef HOST_FILES_STATUS_H
#define HOST_FILES_STATUS_H

#include "slabvox_files.h"

#include <glib.h>

#define EXPORTED __attribute__((visibility("default")))

svx_status set_status(svx_error *error, svx_status status, const char *message);

/* Success if `cause` is NULL. */
svx_status file_status(svx_error *error, const GError *cause);

#endif
