#include "host/scan/text.h"

#include "host/scan/file.h"

#include <string.h>

static bool decode(const char *path, char **text, size_t size, GError **error)
{
    if (g_str_has_prefix(*text, "\xFF\xFE") || g_str_has_prefix(*text, "\xFE\xFF")) {
        g_autofree char *wide = *text;
        *text = g_convert(wide, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
    }
    return (*text && strlen(*text) == size) ||
           HOST_FAIL(error, "%s: not plain text; save it as UTF-8", path);
}

static void tidy(char *text)
{
    const char *from = text;
    if (g_str_has_prefix(text, BYTE_ORDER_MARK)) {
        from += strlen(BYTE_ORDER_MARK);
    }
    for (; *from; from++) {
        if (*from != '\r') {
            *text++ = *from;
        } else if (from[1] != '\n') {
            *text++ = '\n';
        }
    }
    *text = '\0';
}

char *text_read(const char *path, size_t max_bytes, GError **error)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!file_read(path, max_bytes, &text, &size, error) || !decode(path, &text, size, error)) {
        return NULL;
    }
    tidy(text);
    return g_steal_pointer(&text);
}

size_t text_line_of(const char *text, const char *at)
{
    size_t line = 1;
    for (; text < at; text++) {
        line += *text == '\n';
    }
    return line;
}
