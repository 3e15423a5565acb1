#include "host/cli/report.h"

#include <stdio.h>

static char *device_label(device_report used)
{
    return used.device == SVX_DEVICE_CUDA ? g_strdup_printf("cuda:%u", used.cuda_index)
                                          : g_strdup("cpu");
}

void device_report_print(device_report used)
{
    g_autofree char *label = device_label(used);
    printf("Device  %s, %s\n", label, used.name);
    if (used.note[0]) {
        printf("        no GPU is used: %s\n", used.note);
    }
}

void device_report_add(device_report used, JsonObject *object)
{
    g_autofree char *label = device_label(used);
    json_object_set_string_member(object, "device", label);
    json_object_set_string_member(object, "device_name", used.name);
    json_object_set_string_member(object, "device_note", used.note);
    json_object_set_int_member(object, "threads", used.threads);
}

JsonArray *triple_to_json(const double xyz[3])
{
    JsonArray *array = json_array_new();
    for (int axis = 0; axis < 3; axis++) {
        json_array_add_double_element(array, xyz[axis]);
    }
    return array;
}

JsonArray *texts_to_json(const GPtrArray *texts)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(texts->pdata[i], -1); /* paths are any bytes */
        json_array_add_string_element(array, valid);
    }
    return array;
}

void print_json(JsonObject *object)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *text = json_to_string(root, FALSE);
    puts(text);
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void report_warning(GPtrArray *printed, char *warning)
{
    if (warning) {
        (void)fprintf(stderr, "slabvox: warning: %s\n", warning);
        g_ptr_array_add(printed, warning);
    }
}

void report_kept(const char *path, const char *earlier)
{
    (void)fprintf(stderr, "%s: what %s held before is kept as %s\n", g_get_prgname(), path,
                  earlier);
}

double seconds_since(gint64 monotonic_time)
{
    return (double)(g_get_monotonic_time() - monotonic_time) / G_USEC_PER_SEC;
}
