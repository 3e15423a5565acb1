/* The list of frames in nerfstudio's transforms.json. */
#ifndef HOST_SCAN_TRANSFORMS_JSON_H
#define HOST_SCAN_TRANSFORMS_JSON_H

#include "host/scan/json.h"

typedef bool transforms_visitor(JsonObject *entry, const char *name, void *data, GError **error);

/* Visits the entries, of which there must be some, in the order of their images' names. Puts the
 * file and the entry's name before the visitor's error. */
bool transforms_visit(const char *path, JsonObject *root, transforms_visitor *visit, void *data,
                      GError **error);

/* NULL if the entry has no depth image. */
const char *transforms_depth_name(JsonObject *entry);

#endif
