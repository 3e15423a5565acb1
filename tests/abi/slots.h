/* A call to every slot, with the arguments of arguments.h. */
#ifndef TESTS_ABI_SLOTS_H
#define TESTS_ABI_SLOTS_H

#include "tests/abi/arguments.h"

typedef struct slot {
    const char *name;
    size_t table_at, slot_at;             /* within svx_plugin, and within that table */
    svx_status (*call)(svx_error *error); /* NULL for the few that return no status */
} slot;

extern const slot slots[]; /* up to a zeroed one */

/* How the latest call took each argument. */
typedef enum use { UNUSED, REQUIRED, OPTIONAL } use;
extern use uses[ARGUMENTS];

svx_status slot_call(const slot *which, svx_error *error);

/* After a call that has succeeded: destroys or releases what it made. */
void slot_drop_products(void);

#endif
