#ifndef HOST_CLI_SPARE_NAME_H
#define HOST_CLI_SPARE_NAME_H

/* A name beside `path` that no file has: STEM.KIND.EXTENSION, or else STEM.KIND-2.EXTENSION and so
 * on. The stem is `path` without that extension. */
char *spare_name(const char *path, const char *kind, const char *extension);

#endif
