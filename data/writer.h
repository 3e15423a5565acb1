/* The files of a generated scan. After a failure, further calls do nothing. */
#ifndef DATA_WRITER_H
#define DATA_WRITER_H

#include "data/scene.h"

#include <glib.h>

typedef struct scan_writer {
    const char *folder;
    const scene_tour *tour;
    uint32_t width, height; /* pixels, of depth */
    uint32_t frames;
    bool noise;
    double world[16];  /* from the scene, whose y is up, to the layout's world */
    GHashTable *texts; /* from names to the GStrings that writer_finish writes */
    GError *error;
} scan_writer;

/* A name within the folder, which lasts as long as the process. */
const char *named(const char *format, ...) G_GNUC_PRINTF(1, 2);

GString *writer_text(scan_writer *writer, const char *name);

/* Appends `count` numbers with `separator` between them, and `end` after each `columns` of them. */
void append_numbers(GString *text, const double *numbers, int count, int columns,
                    const char *separator, const char *end);

void writer_bytes(scan_writer *writer, const char *name, const void *bytes, size_t size);

/* A JPEG if the name ends in .jpg, else a PNG. `format` is U8, U16 or RGB8. */
void writer_image(scan_writer *writer, const char *name, const scene_camera *camera,
                  svx_format format, const void *pixels);

/* Writes the texts. */
void writer_finish(scan_writer *writer);

#endif
