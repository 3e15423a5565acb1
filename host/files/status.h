/* From host code's GError to the ABI's status. */
#ifndef HOST_FILES_STATUS_H
#define HOST_FILES_STATUS_H

#include "slabvox_files.h"

#include <glib.h>

#define EXPORTED __attribute__((visibility("default")))

static inline svx_status set_status(svx_error *error, svx_status status, const char *message)
{
    if (error) {
        error->status = status;
        (void)g_strlcpy(error->message, message, sizeof error->message);
    }
    return status;
}

/* Success if `cause` is NULL. */
static inline svx_status file_status(svx_error *error, const GError *cause)
{
    return set_status(error, cause ? SVX_ERROR_FILE : SVX_OK, cause ? cause->message : "");
}

#endif
