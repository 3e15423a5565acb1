#include "host/cli/spare_name.h"

#include "host/cli/options.h"
#include "host/scan/file.h"

#include <string.h>

char *spare_name(const char *path, const char *kind, const char *extension)
{
    const size_t ending = path_has_extension(path, extension) ? strlen(extension) + 1 : 0;
    const int stem = (int)(strlen(path) - ending);
    char *name = g_strdup_printf("%.*s.%s.%s", stem, path, kind, extension);
    for (unsigned number = 2; g_file_test(name, G_FILE_TEST_EXISTS); number++) {
        g_free(name);
        name = g_strdup_printf("%.*s.%s-%u.%s", stem, path, kind, number, extension);
    }
    return name;
}
