/* A plugin with the core table alone, for the loader to refuse. */
#include <slabvox.h>
#include <stddef.h>

static const void *get_table(const char *name, uint32_t major, uint32_t minor)
{
    (void)name;
    (void)major;
    (void)minor;
    return NULL;
}

__attribute__((visibility("default"))) const svx_api *svx_get_api(uint32_t major, uint32_t minor)
{
    static const svx_api core = {sizeof core, .get_table = get_table};
    return major == SVX_VERSION_MAJOR && minor <= SVX_VERSION_MINOR ? &core : NULL;
}
