/* Finds files whatever the case of their names, and lists each folder only once. Names that start
 * with a dot are litter. The paths returned last as long as the finder. A `folder` that is NULL or
 * absent holds nothing. */
#ifndef HOST_SCAN_FINDER_H
#define HOST_SCAN_FINDER_H

#include "host/scan/error.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct finder finder;

finder *finder_new(void);
void finder_free(finder *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(finder, finder_free)

/* NULL if there is no such file. `relative` may also be absolute, or have backslashes. */
const char *finder_find(finder *files, const char *folder, const char *relative);
const char *finder_find_any(finder *files, const char *folder, const char *const *relatives);

/* Every path that those two have returned. */
const GPtrArray *finder_found(const finder *files);

/* The paths whose whole name matches the regular expression, in the order of compare_names. */
GPtrArray *finder_match(finder *files, const char *folder, const char *pattern);

/* False if some folder given to finder_match was there but could not be listed. */
bool finder_check(const finder *files, GError **error);

/* Takes runs of digits for numbers, so that 9 comes before 10. */
int compare_names(const char *a, const char *b);

const char *path_name(const char *path);

/* The last number before a file's ending, such as a frame's or a time; NaN if there is none. */
double path_number(const char *path);

#endif
