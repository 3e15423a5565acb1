/* Vectors in double precision: the truth must be finer than the floats that it judges. */
#ifndef DATA_VEC3_H
#define DATA_VEC3_H

#include <math.h>

typedef struct vec3 {
    double x, y, z;
} vec3;

static inline vec3 vec3_add(vec3 a, vec3 b)
{
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 vec3_sub(vec3 a, vec3 b)
{
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 vec3_scale(vec3 a, double factor)
{
    return (vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline double vec3_dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

static inline vec3 vec3_unit(vec3 a)
{
    return vec3_scale(a, 1 / vec3_length(a));
}

/* A direction, or a point, from a sensor's frame into the world. `pose` is row-major. */
static inline vec3 vec3_turn(const double pose[16], vec3 a)
{
    return (vec3){pose[0] * a.x + pose[1] * a.y + pose[2] * a.z,
                  pose[4] * a.x + pose[5] * a.y + pose[6] * a.z,
                  pose[8] * a.x + pose[9] * a.y + pose[10] * a.z};
}

static inline vec3 vec3_move(const double pose[16], vec3 a)
{
    return vec3_add(vec3_turn(pose, a), (vec3){pose[3], pose[7], pose[11]});
}

/* x, y or z for 0, 1 or 2. */
static inline double vec3_at(vec3 a, int axis)
{
    return (const double[]){a.x, a.y, a.z}[axis];
}

#endif
