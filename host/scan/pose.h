/* Rigid transforms as row-major 4x4 matrices. In doubles, which cglm lacks, for the sake of survey
 * coordinates. A result may be written over an argument. */
#ifndef HOST_SCAN_POSE_H
#define HOST_SCAN_POSE_H

#include <stdbool.h>

/* How stored poses differ from the plugin's. */
typedef struct pose_convention {
    bool inverted;    /* they are world-to-camera */
    bool opengl_axes; /* the camera has y up and looks along -z */
} pose_convention;

extern const double pose_identity[16];

void pose_copy(const double pose[16], double result[16]);
bool pose_is_identity(const double pose[16]);
bool pose_is_finite(const double pose[16]);

/* Trackers that lose their way write NaN, infinity or zero for the whole rotation. */
bool pose_is_lost(const double pose[16]);

void pose_multiply(const double left[16], const double right[16], double result[16]);
void pose_invert(const double pose[16], double result[16]);

/* To camera-to-world, with y down and z forward. */
void pose_convert(const double stored[16], pose_convention convention, double result[16]);

/* `quaternion` is x, y, z, w, of any length. Zero gives a pose that is lost. */
void pose_from_quaternion(const double position[3], const double quaternion[4], double result[16]);

/* The rotation as x, y, z, w, of unit length. */
void pose_to_quaternion(const double m[16], double quaternion[4]);

/* Moves in a straight line and turns at an even rate. `fraction` is 0 at `from` and 1 at `to`. */
void pose_interpolate(const double from[16], const double to[16], double fraction,
                      double result[16]);

#endif
