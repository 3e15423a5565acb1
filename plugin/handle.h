/* What maps and hashes share: a device, a lock, owners, and how every call begins and ends. */
#ifndef PLUGIN_HANDLE_H
#define PLUGIN_HANDLE_H

#include "plugin/landing.h"
#include "plugin/turns.h"
#include "slabvox.h"

/* The first member of each struct that hosts hold by pointer. */
typedef struct handle {
    turns line;      /* guards all of that struct */
    uint32_t owners; /* the host until it destroys the handle, and each unreleased result */
    hc_device *device;
    landing results;
    hc_error fallback; /* why it is not on a GPU, if it was free to be */
    const struct handle_kind *kind;
    void *library; /* the plugin's hold on itself */
} handle;

typedef struct handle_kind {
    const char *name;
    size_t bytes; /* of the whole struct, which starts zeroed */
    bool (*create)(handle *base, const void *desc);
    void (*destroy)(handle *base); /* also after a failed create */
} handle_kind;

/* The fields that the descriptors of all kinds have. */
typedef struct device_choice {
    svx_device device;
    uint32_t cuda_index;
    void *cuda_stream;
    uint32_t threads;
    svx_simd max_simd;
    int priority; /* of its own stream; no descriptor has it */
} device_choice;

#define DEVICE_CHOICE_OF(desc)                                                                     \
    ((device_choice){(desc)->device, (desc)->cuda_index, (desc)->cuda_stream, (desc)->threads,     \
                     (desc)->max_simd, 0})

/* Returns NULL and fills in `error` on failure. */
handle *handle_open(const handle_kind *kind, device_choice choice, const void *desc,
                    hc_error *error);
void handle_destroy(handle *base, const handle_kind *kind); /* ignores what is not one */

/* Refuses NULL and a handle of another kind. */
bool handle_check(hc_error *error, const handle *base, const handle_kind *kind, const char *name);

/* Every handle_begin is followed by handle_end, whatever it returned; both take what
 * handle_check refuses. In between, the call owns the handle, and leaves the cause of a failure in
 * its device's error. */
bool handle_begin(handle *base, const handle_kind *kind);
svx_status handle_end(handle *base, const handle_kind *kind, bool succeeded, svx_error *error);

/* In between: lets other calls run until one uses turns_announce. Returns as handle_begin. */
bool handle_await_news(handle *base);

/* In place of handle_end, for a call that gives up one owner's share. */
void handle_end_and_disown(handle *base);

/* Within a call: the work of the follow_stream and precede_stream slots. */
bool handle_follow(handle *base, void *cuda_stream);
bool handle_precede(handle *base, void *cuda_stream);

/* Passes a failure on to the host; NULL stands for success. */
svx_status report_status(const hc_error *cause, svx_error *error);

/* The fields that the infos of all kinds have. */
typedef struct device_report {
    svx_device device;
    uint32_t cuda_index, threads;
    svx_simd simd;
    uint64_t device_bytes, host_bytes;
} device_report;

device_report handle_report(const handle *base);

#define FILL_IN_DEVICE(info, base)                                                                 \
    do {                                                                                           \
        const device_report found = handle_report(base);                                           \
        (info)->device = found.device;                                                             \
        (info)->cuda_index = found.cuda_index;                                                     \
        (info)->cuda_stream = (base)->device->cuda_stream;                                         \
        (info)->simd = found.simd;                                                                 \
        (info)->threads = found.threads;                                                           \
        (info)->device_bytes = found.device_bytes;                                                 \
        (info)->host_bytes = found.host_bytes;                                                     \
        (void)g_strlcpy((info)->device_name, (base)->device->name, sizeof(info)->device_name);     \
        (void)g_strlcpy((info)->device_note, (base)->fallback.message, sizeof(info)->device_note); \
    } while (0)

#endif
