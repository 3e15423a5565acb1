/* What a scan may hold, beside the limits on images and points in slabvox.h. */
#ifndef HOST_SCAN_SCAN_LIMITS_H
#define HOST_SCAN_SCAN_LIMITS_H

enum {
    MAX_FRAMES_IN_SCAN = 1000000,
    MAX_MATRIX_BYTES = 1 << 20,  /* a file with one pose or one calibration */
    MAX_TABLE_BYTES = 256 << 20, /* a trajectory, or a list of images */
    MAX_TABLE_LINES = 1000000,
    MAX_TABLE_COLUMNS = 64,
    MAX_JSON_BYTES = 128 << 20,
    MAX_JSON_VALUES = 4000000, /* json-glib takes about 100 bytes for each */
    MAX_JSON_DEPTH = 64,       /* json-glib recurses, and knows no limit of its own */
};

#endif
