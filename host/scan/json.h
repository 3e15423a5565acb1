/* JSON files through json-glib. Only json_read's messages name the file. */
#ifndef HOST_SCAN_JSON_H
#define HOST_SCAN_JSON_H

#include "host/scan/error.h"

#include <json-glib/json-glib.h>

/* The file must hold one object. */
JsonObject *json_read(const char *path, GError **error);

/* NULL if the member is absent or null. */
JsonNode *json_member(JsonObject *object, const char *name);

/* NULL if the member is absent or of another type. */
const char *json_text(JsonObject *object, const char *name);
JsonObject *json_child(JsonObject *object, const char *name);

/* Leaves `value` as it is if the member is absent. */
bool json_optional_number(JsonObject *object, const char *name, double *value, GError **error);

/* A list of `count` numbers, or of rows that hold as many. */
bool json_numbers(JsonObject *object, const char *name, unsigned count, double *values,
                  GError **error);

/* A 4x4 matrix, or its top three rows. */
bool json_pose(JsonObject *object, const char *name, double pose[16], GError **error);

#endif
