#include "host/files/status.h"

static GPrivate whole_message = G_PRIVATE_INIT(g_free);

svx_status set_status(svx_error *error, svx_status status, const char *message)
{
    g_private_replace(&whole_message, status == SVX_OK ? NULL : g_strdup(message));
    if (error) {
        error->status = status;
        (void)g_strlcpy(error->message, message, sizeof error->message);
    }
    return status;
}

svx_status file_status(svx_error *error, const GError *cause)
{
    return set_status(error, cause ? SVX_ERROR_FILE : SVX_OK, cause ? cause->message : "");
}

EXPORTED const char *svx_files_get_message(void)
{
    const char *message = g_private_get(&whole_message);
    return message ? message : "";
}
