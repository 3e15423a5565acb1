/* Intrinsics in each of the forms that layouts and users have. */
#ifndef HOST_SCAN_CALIBRATION_H
#define HOST_SCAN_CALIBRATION_H

#include "host/scan/intrinsics.h"
#include "host/scan/json.h"

/* A matrix as text; or the JSON of Open3D, Replica, 3d Scanner App or nerfstudio. */
bool calibration_read(const char *path, intrinsics *camera, GError **error);

/* "fx,fy,cx,cy", or the path of such a file. */
bool calibration_parse(const char *text, intrinsics *camera, GError **error);

/* From any of those JSON forms. What `object` lacks is taken from `defaults`, which may be NULL.
 * The camera is all zero if neither has a focal length. */
bool calibration_from_json(JsonObject *object, JsonObject *defaults, intrinsics *camera,
                           GError **error);

#endif
