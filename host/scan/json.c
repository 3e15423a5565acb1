#include "host/scan/json.h"

#include "host/scan/pose.h"
#include "host/scan/scan_limits.h"
#include "host/scan/text.h"

#include <math.h>
#include <string.h>

/* Moves from a string's opening quote to its closing one. */
static const char *pass_string(const char **at)
{
    for ((*at)++; **at != '"'; (*at)++) {
        *at += **at == '\\';
        if (!**at) {
            return "a string has no closing quote";
        }
    }
    return NULL;
}

/* Says what would exhaust json-glib's stack or the memory, and stops `at` there. json-glib's
 * comments and single quotes are not JSON, and could hide brackets from this count. */
static const char *find_excess(const char **at)
{
    int depth = 0;
    size_t values = 0;
    for (; **at; (*at)++) {
        const char c = **at;
        const char *fault = c == '"' ? pass_string(at) : NULL;
        if (fault) {
            return fault;
        }
        if (strchr("'/#", c)) {
            return "JSON has neither comments nor single quotes";
        }
        if (depth == 0 && !g_ascii_isspace(c) && (values > 0 || c != '{')) {
            return "expected a JSON object, and nothing else"; /* json-glib would take the last */
        }
        depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        values += c == ',' || c == '[' || c == '{';
        if (depth > MAX_JSON_DEPTH) {
            return "nested too deeply";
        }
        if (values > MAX_JSON_VALUES) {
            return "too many values";
        }
    }
    return NULL;
}

JsonObject *json_read(const char *path, GError **error)
{
    g_autofree char *text = text_read(path, MAX_JSON_BYTES, error);
    if (!text) {
        return NULL;
    }
    const char *at = text;
    const char *fault = find_excess(&at);
    if (!fault && !g_utf8_validate(text, -1, &at)) {
        fault = "not UTF-8";
    }
    if (fault) {
        g_set_error(error, HOST_ERROR, 0, "%s:%zu: %s", path, text_line_of(text, at), fault);
        return NULL;
    }
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(GError) cause = NULL;
    if (!json_parser_load_from_data(parser, text, -1, &cause)) {
        const char *line = strchr(cause->message, ':'); /* of "<data>:LINE:COLUMN: ..." */
        g_set_error(error, HOST_ERROR, 0, "%s:%s", path, line ? line + 1 : cause->message);
        return NULL;
    }
    JsonNode *root = json_parser_get_root(parser);
    if (!root || !JSON_NODE_HOLDS_OBJECT(root)) {
        g_set_error(error, HOST_ERROR, 0, "%s: expected a JSON object", path);
        return NULL;
    }
    return json_node_dup_object(root);
}

JsonNode *json_member(JsonObject *object, const char *name)
{
    JsonNode *node = json_object_get_member(object, name);
    return node && !JSON_NODE_HOLDS_NULL(node) ? node : NULL;
}

const char *json_text(JsonObject *object, const char *name)
{
    JsonNode *node = json_member(object, name);
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node)
                                                                   : NULL;
}

JsonObject *json_child(JsonObject *object, const char *name)
{
    JsonNode *node = json_member(object, name);
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

static bool get_number(JsonNode *node, double *value)
{
    const GType type = json_node_get_value_type(node);
    *value = type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double(node) : NAN;
    return isfinite(*value);
}

bool json_optional_number(JsonObject *object, const char *name, double *value, GError **error)
{
    JsonNode *node = json_member(object, name);
    return !node || get_number(node, value) || HOST_FAIL(error, "'%s' is not a number", name);
}

/* Appends the numbers in a node. False if it holds anything else, or more than fit. */
static bool flatten(JsonNode *node, double *values, unsigned capacity, unsigned *count)
{
    if (!JSON_NODE_HOLDS_ARRAY(node)) {
        return *count < capacity && get_number(node, &values[(*count)++]);
    }
    JsonArray *items = json_node_get_array(node);
    for (guint i = 0; i < json_array_get_length(items); i++) {
        if (!flatten(json_array_get_element(items, i), values, capacity, count)) {
            return false;
        }
    }
    return true;
}

bool json_numbers(JsonObject *object, const char *name, unsigned count, double *values,
                  GError **error)
{
    JsonNode *node = json_member(object, name);
    unsigned found = 0;
    return (node && flatten(node, values, count, &found) && found == count) ||
           HOST_FAIL(error, "'%s' must hold %u numbers", name, count);
}

bool json_pose(JsonObject *object, const char *name, double pose[16], GError **error)
{
    pose_copy(pose_identity, pose);
    return json_numbers(object, name, 12, pose, NULL) ||
           json_numbers(object, name, 16, pose, error);
}
