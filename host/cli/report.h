/* The parts of a report that all subcommands share. */
#ifndef HOST_CLI_REPORT_H
#define HOST_CLI_REPORT_H

#include "slabvox.h"

#include <json-glib/json-glib.h>

typedef struct device_report {
    svx_device device;
    uint32_t cuda_index;
    uint32_t threads;
    const char *name;
    const char *note; /* why no GPU is used, or empty */
} device_report;

/* Of an svx_map_info or an svx_hash_info, into which the report points. */
#define DEVICE_REPORT(info)                                                                        \
    ((device_report){(info)->device, (info)->cuda_index, (info)->threads, (info)->device_name,     \
                     (info)->device_note})

void device_report_print(device_report used);
void device_report_add(device_report used, JsonObject *object);

JsonArray *triple_to_json(const double xyz[3]);

JsonArray *texts_to_json(const GPtrArray *texts);

void print_json(JsonObject *object);

/* "s", or nothing for a count of one. */
const char *plural(uint64_t count);

/* Prints `warning` and adds it to `printed`, which takes it over. Takes NULL. */
void report_warning(GPtrArray *printed, char *warning);

/* Says on standard error that a file which was replaced lives on as `earlier`. */
void report_kept(const char *path, const char *earlier);

double seconds_since(gint64 monotonic_time);

#endif
