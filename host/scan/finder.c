#include "host/scan/finder.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

typedef struct listing {
    GPtrArray *paths;    /* sorted */
    int failure;         /* errno, if the folder could not be opened */
    GHashTable *by_name; /* from folded names to paths; made on first use */
} listing;

struct finder {
    GHashTable *listings; /* by folder */
    GStringChunk *paths;
    GPtrArray *found;
    GError *failure; /* the first */
};

/* ---- Names ---- */

int compare_names(const char *a, const char *b)
{
    const int tie_break = strcmp(a, b);
    while (*a || *b) {
        size_t length = 1;
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, DIGITS);
            if (length != strspn(b, DIGITS)) {
                return length < strspn(b, DIGITS) ? -1 : 1;
            }
        }
        const int order = g_ascii_strncasecmp(a, b, length);
        if (order != 0) {
            return order;
        }
        a += length;
        b += length;
    }
    return tie_break;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *start_of_digits(const char *name, const char *end)
{
    while (end > name && g_ascii_isdigit(end[-1])) {
        end--;
    }
    return end;
}

double path_number(const char *path)
{
    const char *name = path_name(path);
    const char *end = strrchr(name, '.') ? strrchr(name, '.') : name + strlen(name);
    while (end > name && !g_ascii_isdigit(end[-1])) {
        end--;
    }
    const char *start = start_of_digits(name, end);
    if (start > name + 1 && start[-1] == '.' && g_ascii_isdigit(start[-2])) {
        start = start_of_digits(name, start - 1);
    }
    g_autofree char *digits = g_strndup(start, (size_t)(end - start));
    return start < end ? g_ascii_strtod(digits, NULL) : NAN;
}

/* macOS stores an accent apart from its letter, where the lists in text files do not. */
static char *fold(const char *name)
{
    if (g_str_is_ascii(name) || !g_utf8_validate(name, -1, NULL)) {
        return g_ascii_strdown(name, -1);
    }
    g_autofree char *lower = g_utf8_casefold(name, -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_DEFAULT);
}

/* ---- Folders ---- */

static void free_listing(void *data)
{
    listing *entries = data;
    g_ptr_array_unref(entries->paths);
    g_clear_pointer(&entries->by_name, g_hash_table_unref);
    g_free(entries);
}

finder *finder_new(void)
{
    finder *files = g_new0(finder, 1);
    files->listings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_listing);
    files->paths = g_string_chunk_new(4096);
    files->found = g_ptr_array_new();
    return files;
}

void finder_free(finder *files)
{
    g_hash_table_unref(files->listings);
    g_string_chunk_free(files->paths);
    g_ptr_array_unref(files->found);
    g_clear_error(&files->failure);
    g_free(files);
}

bool finder_check(const finder *files, GError **error)
{
    return !files->failure || HOST_FAIL(error, "%s", files->failure->message);
}

static char *join(finder *files, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_string_chunk_insert(files->paths, path);
}

static int compare_paths(const void *a, const void *b)
{
    return compare_names(path_name(*(char *const *)a), path_name(*(char *const *)b));
}

static listing *list(finder *files, const char *folder)
{
    listing *entries = g_hash_table_lookup(files->listings, folder);
    if (entries) {
        return entries;
    }
    entries = g_new0(listing, 1);
    entries->paths = g_ptr_array_new();
    g_hash_table_insert(files->listings, g_strdup(folder), entries);
    DIR *directory = opendir(folder);
    if (!directory) {
        entries->failure = errno;
        return entries;
    }
    for (const struct dirent *entry = readdir(directory); entry; entry = readdir(directory)) {
        if (entry->d_name[0] != '.') {
            g_ptr_array_add(entries->paths, join(files, folder, entry->d_name));
        }
    }
    closedir(directory);
    g_ptr_array_sort(entries->paths, compare_paths);
    return entries;
}

static const char *find_entry(finder *files, const char *folder, const char *name)
{
    g_autofree char *exact = g_build_filename(folder, name, NULL);
    if (g_file_test(exact, G_FILE_TEST_EXISTS)) {
        return g_string_chunk_insert_const(files->paths, exact);
    }
    listing *entries = list(files, folder);
    if (!entries->by_name) {
        entries->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < entries->paths->len; i++) {
            char *path = entries->paths->pdata[i];
            g_hash_table_insert(entries->by_name, fold(path_name(path)), path);
        }
    }
    g_autofree char *folded = fold(name);
    return g_hash_table_lookup(entries->by_name, folded);
}

const char *finder_find(finder *files, const char *folder, const char *relative)
{
    if (!folder || strlen(relative) >= PATH_MAX) {
        return NULL;
    }
    g_auto(GStrv) names = g_strsplit_set(relative, "/\\", -1);
    const char *path = *relative == '/' ? "/" : folder;
    for (char **name = names; path && *name; name++) {
        if (**name && !g_str_equal(*name, ".")) {
            path = find_entry(files, path, *name);
        }
    }
    if (path) {
        g_ptr_array_add(files->found, g_string_chunk_insert_const(files->paths, path));
    }
    return path;
}

const char *finder_find_any(finder *files, const char *folder, const char *const *relatives)
{
    const char *path = NULL;
    for (; !path && *relatives; relatives++) {
        path = finder_find(files, folder, *relatives);
    }
    return path;
}

const GPtrArray *finder_found(const finder *files)
{
    return files->found;
}

GPtrArray *finder_match(finder *files, const char *folder, const char *pattern)
{
    GPtrArray *matches = g_ptr_array_new();
    if (!folder) {
        return matches;
    }
    g_autofree char *whole = g_strdup_printf("^(?:%s)$", pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    const listing *entries = list(files, folder);
    const int failure = entries->failure;
    if (failure && failure != ENOENT && failure != ENOTDIR && !files->failure) {
        files->failure = g_error_new(HOST_ERROR, 0, "%s: %s", folder, g_strerror(failure));
    }
    const GPtrArray *paths = entries->paths;
    for (guint i = 0; i < paths->len; i++) {
        if (g_regex_match(regex, path_name(paths->pdata[i]), 0, NULL)) {
            g_ptr_array_add(matches, paths->pdata[i]);
        }
    }
    return matches;
}
