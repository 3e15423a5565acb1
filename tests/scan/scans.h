/* Generating scans, opening them, and the points that their frames hold. */
#ifndef TESTS_SCAN_SCANS_H
#define TESTS_SCAN_SCANS_H

#include "data/scene.h"
#include "host/scan/scan.h"
#include "tests/host/command.h"

/* Runs the generator, and returns `folder`. A width of 0 is the layout's own; the shape is 4:3. */
const char *generate(const char *folder, const char *layout, unsigned width, unsigned frames);

/* Both take all frames. `overrides` may be NULL. */
scan *open_scan(const char *folder, const scan_overrides *overrides);
void assert_scan_refused(const char *folder, const scan_overrides *overrides,
                         const char *const *parts);

void assert_assumes(const scan *source, const char *part);
void assert_skipped(const scan *source, size_t absent, size_t lost, size_t without_pose);
void assert_same_pose(const double pose[16], const double expected[16]);

/* A checksum of all that the plugin would be given. */
const char *scan_checksum(const char *folder, const scan_overrides *overrides);

/* Of vec3: a sample of the usable points of a frame, in the world. */
GArray *frame_points(const scan *source, const observation *seen);

char *read_text(const char *path);

/* Applies a regular expression to a whole file, which it must change. */
void replace_in_file(const char *path, const char *pattern, const char *replacement);

/* Both within `folder`. */
void move_file(const char *folder, const char *from, const char *to);
void remove_file(const char *folder, const char *name);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(frame_images, frame_images_clear)

#endif
