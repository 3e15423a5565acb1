/* Where a floor plan lies: its axes, its floor, its band and its edges. */
#include "host/cli/floor_plan.h"

#include "host/cli/result.h"
#include "host/scan/median.h"

#include <math.h>

enum { RIGHT, TOP, UP }; /* the plan's axes */
enum { MAX_SAMPLES = 50000, LEAST_PIXELS = 800 /* along the longer side */ };

/* Each default is a length that suits a robot indoors, or more if the voxels need that. */
#define CLEARANCE(cell) fmax(0.1, 3 * (cell)) /* from floor and ceiling */
#define BAND_TOP(cell) fmin(fmax(1.0, 15 * (cell)), SVX_MAX_IMAGE_SIDE *(cell))
#define RANGE(cell) fmin(fmax(1.0, 30 * (cell)), 250 * (cell))
#define FLOOR_THICKNESS(cell) fmax(0.04, 2 * (cell))

#define FACES_UP 0.94    /* the cosine of 20 degrees */
#define LEAST_FLOOR 0.01 /* of the whole surface, and... */
#define FLOOR_SHARE 0.15 /* of the largest level one, which may be a table's top */
#define OUTLIERS 0.002   /* of the surface, at its top and at its bottom */

static double dot(const double axis[3], const float *xyz)
{
    return axis[0] * xyz[0] + axis[1] * xyz[1] + axis[2] * xyz[2];
}

static const float *triple_at(const svx_array *array, uint64_t index)
{
    return (const float *)array->data + 3 * index;
}

static bool normalize(double vector[3])
{
    const double length = hypot(hypot(vector[0], vector[1]), vector[2]);
    for (int i = 0; length > 0 && i < 3; i++) {
        vector[i] /= length;
    }
    return length > 0;
}

/* Right is as near to the world's x as can be or, if that points up or down, to its y. */
static void choose_axes(const fusion *job, const svx_mesh *mesh, const double given_up[3],
                        double axes[3][3])
{
    double *up = memcpy(axes[UP], given_up, sizeof axes[UP]);
    if (!normalize(up)) {
        const stance level = stance_level(fusion_stance(job, mesh), mesh);
        for (int i = 0; i < 3; i++) {
            up[i] = level.up[i];
        }
        normalize(up);
    }
    const int nearest = fabs(up[0]) > 0.9;
    for (int i = 0; i < 3; i++) {
        axes[RIGHT][i] = (i == nearest) - up[nearest] * up[i];
    }
    normalize(axes[RIGHT]);
    for (int i = 0; i < 3; i++) {
        axes[TOP][i] =
            up[(i + 1) % 3] * axes[RIGHT][(i + 2) % 3] - up[(i + 2) % 3] * axes[RIGHT][(i + 1) % 3];
    }
}

/* Of double, ascending: the heights of those sampled vertices that face up at least so much. */
static GArray *sample_heights(const svx_mesh *mesh, const double up[3], double least_facing)
{
    const uint64_t count = MIN(mesh->positions.count, MAX_SAMPLES);
    GArray *heights = g_array_new(FALSE, FALSE, sizeof(double));
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t vertex = i * mesh->positions.count / count;
        const double height = dot(up, triple_at(&mesh->positions, vertex));
        if (dot(up, triple_at(&mesh->normals, vertex)) >= least_facing) {
            g_array_append_val(heights, height);
        }
    }
    g_array_sort(heights, compare_doubles);
    return heights;
}

/* The lowest level surface of some size. `samples` is the number of all, level or not. */
static bool find_floor(const GArray *level, guint samples, double thickness, double *floor)
{
    const double *heights = (const void *)level->data;
    g_autofree guint *layer = g_new(guint, level->len); /* how many lie just above each */
    guint largest = 0;
    for (guint i = 0, end = 0; i < level->len; i++) {
        while (end < level->len && heights[end] <= heights[i] + thickness) {
            end++;
        }
        layer[i] = end - i;
        largest = MAX(largest, layer[i]);
    }
    for (guint i = 0; i < level->len; i++) {
        if (layer[i] >= fmax(LEAST_FLOOR * samples, FLOOR_SHARE * largest)) {
            guint fullest = i; /* that layer may hold just the floor's underside */
            for (guint other = i; other < i + layer[i]; other++) {
                fullest = layer[other] > layer[fullest] ? other : fullest;
            }
            *floor = heights[fullest + layer[fullest] / 2];
            return true;
        }
    }
    return false;
}

/* Returns the floor's height. A ceiling is the top of the surface, so the band ends below that. */
static double choose_band(const svx_mesh *mesh, const double up[3],
                          const floor_plan_options *options, floor_plan *plan)
{
    g_autoptr(GArray) all = sample_heights(mesh, up, -INFINITY);
    g_autoptr(GArray) level = sample_heights(mesh, up, FACES_UP);
    const guint outliers = (guint)(OUTLIERS * all->len);
    double floor = 0;
    /* With most of the surface below it, it is the top of something. */
    plan->has_floor = find_floor(level, all->len, FLOOR_THICKNESS(plan->cell), &floor) &&
                      floor < g_array_index(all, double, all->len / 2) + CLEARANCE(plan->cell);
    floor = plan->has_floor ? floor : g_array_index(all, double, outliers);
    const double height = g_array_index(all, double, all->len - 1 - outliers) - floor;
    /* A bare floor has no ceiling to keep clear of. */
    const bool is_flat = plan->has_floor && height < FLOOR_THICKNESS(plan->cell);
    const double room = is_flat ? INFINITY : height;
    const double clearance = fmin(CLEARANCE(plan->cell), room / 2);
    plan->slice.low = options->has_band ? options->low : clearance;
    plan->slice.high =
        options->has_band ? options->high : fmin(BAND_TOP(plan->cell), room - clearance);
    return floor;
}

/* Returns where the first cell lies along the axis. Cells keep to the voxels' lattice. */
static double choose_extent(const svx_mesh *mesh, const double axis[3], floor_plan *plan,
                            uint32_t *count)
{
    double least = INFINITY;
    double most = -INFINITY;
    for (uint64_t i = 0; i < mesh->positions.count; i++) {
        const double along = dot(axis, triple_at(&mesh->positions, i)) / plan->cell;
        least = fmin(least, along);
        most = fmax(most, along);
    }
    const double margin = plan->range / plan->cell / 2;
    const double first = floor(least - margin);
    const double cells = ceil(most + margin) - first + 1;
    g_autoptr(GArray) sorted = sample_heights(mesh, axis, -INFINITY);
    const double middle = g_array_index(sorted, double, sorted->len / 2) / plan->cell;
    const double around_middle = round(middle - SVX_MAX_IMAGE_SIDE / 2.0);
    *count = (uint32_t)fmin(cells, SVX_MAX_IMAGE_SIDE);
    plan->is_cropped |= cells > *count;
    return fmax(first, fmin(around_middle, first + cells - *count)) * plan->cell;
}

void floor_plan_lay_out(const fusion *job, const svx_mesh *mesh, const floor_plan_options *options,
                        floor_plan *plan)
{
    const double cell = job->map_desc.voxel_size;
    *plan = (floor_plan){.slice = {.struct_size = sizeof(svx_slice), .pose[15] = 1},
                         .cell = cell,
                         .range = options->range > 0 ? options->range : RANGE(cell),
                         .knows_air = (job->map_desc.flags & SVX_MAP_FREE_SPACE) != 0};
    svx_slice *cut = &plan->slice;
    double axes[3][3];
    choose_axes(job, mesh, options->up, axes);
    double corner[3]; /* along the axes, from the map's origin */
    corner[RIGHT] = choose_extent(mesh, axes[RIGHT], plan, &cut->width);
    corner[TOP] = choose_extent(mesh, axes[TOP], plan, &cut->height);
    corner[UP] = choose_band(mesh, axes[UP], options, plan);
    for (int row = 0; row < 3; row++) {
        cut->pose[4 * row + 3] = mesh->origin[row];
        for (int axis = RIGHT; axis <= UP; axis++) {
            cut->pose[4 * row + axis] = axes[axis][row];
            cut->pose[4 * row + 3] += corner[axis] * axes[axis][row];
        }
    }
    plan->zoom = (LEAST_PIXELS - 1) / MAX(cut->width, cut->height) + 1;
}
