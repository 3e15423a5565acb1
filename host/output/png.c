#include "host/output/formats.h"

#include <png.h>

bool write_image_png(FILE *file, const void *content)
{
    const svx_image *picture = content;
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = picture->width,
                     .height = picture->height,
                     .format = PNG_FORMAT_RGB};
    return png_image_write_to_stdio(&png, file, 0, picture->data, (png_int_32)picture->row_stride,
                                    NULL) != 0;
}
