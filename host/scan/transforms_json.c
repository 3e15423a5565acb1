#include "host/scan/transforms_json.h"

#include "host/scan/finder.h"

typedef struct named_entry {
    JsonObject *entry;
    const char *name;
} named_entry;

const char *transforms_depth_name(JsonObject *entry)
{
    const char *name = json_text(entry, "depth_file_path");
    return name ? name : json_text(entry, "depth_path"); /* Instant-NGP */
}

static const char *name_of(JsonObject *entry)
{
    const char *name = json_text(entry, "file_path");
    return name ? name : transforms_depth_name(entry);
}

static int compare_entries(const void *a, const void *b)
{
    return compare_names(((const named_entry *)a)->name, ((const named_entry *)b)->name);
}

bool transforms_visit(const char *path, JsonObject *root, transforms_visitor *visit, void *data,
                      GError **error)
{
    JsonNode *list = json_member(root, "frames");
    JsonArray *frames = list && JSON_NODE_HOLDS_ARRAY(list) ? json_node_get_array(list) : NULL;
    if (!frames || json_array_get_length(frames) == 0) {
        return HOST_FAIL(error, "%s: expected a list 'frames', as nerfstudio writes", path);
    }
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(named_entry));
    for (guint i = 0; i < json_array_get_length(frames); i++) {
        JsonNode *node = json_array_get_element(frames, i);
        JsonObject *entry = JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
        named_entry named = {entry, entry ? name_of(entry) : NULL};
        if (!named.name) {
            return HOST_FAIL(error, "%s: frames[%u] has no 'file_path'", path, i);
        }
        g_array_append_val(entries, named);
    }
    g_array_sort(entries, compare_entries);
    for (guint i = 0; i < entries->len; i++) {
        const named_entry *named = &g_array_index(entries, named_entry, i);
        if (!visit(named->entry, named->name, data, error)) {
            g_prefix_error(error, "%s: the entry of %.200s: ", path, named->name);
            return false;
        }
    }
    return true;
}
