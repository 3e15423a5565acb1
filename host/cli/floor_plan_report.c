#include "host/cli/floor_plan.h"

#include <math.h>
#include <stdio.h>

/* The picture in the world. */
typedef struct placement {
    double top_left[3]; /* that corner of pixel (0, 0), on the floor */
    double right[3], down[3], up[3];
} placement;

static placement place(const floor_plan *plan)
{
    placement where;
    for (int i = 0; i < 3; i++) {
        const double *row = &plan->slice.pose[4 * i];
        where.right[i] = row[0] + 0.0; /* never minus zero */
        where.down[i] = 0.0 - row[1];
        where.up[i] = row[2] + 0.0;
        where.top_left[i] =
            row[3] + plan->cell * ((plan->slice.height - 0.5) * row[1] - 0.5 * row[0]);
    }
    return where;
}

JsonObject *floor_plan_to_json(const floor_plan *plan)
{
    const placement where = place(plan);
    JsonObject *object = json_object_new();
    json_object_set_double_member(object, "low", plan->slice.low);
    json_object_set_double_member(object, "high", plan->slice.high);
    json_object_set_double_member(object, "range", plan->range);
    json_object_set_boolean_member(object, "floor_found", plan->has_floor);
    json_object_set_boolean_member(object, "cropped", plan->is_cropped);
    json_object_set_int_member(object, "width", plan->slice.width * plan->zoom);
    json_object_set_int_member(object, "height", plan->slice.height * plan->zoom);
    json_object_set_double_member(object, "pixel", plan->cell / plan->zoom);
    json_object_set_array_member(object, "top_left", triple_to_json(where.top_left));
    json_object_set_array_member(object, "right", triple_to_json(where.right));
    json_object_set_array_member(object, "down", triple_to_json(where.down));
    json_object_set_array_member(object, "up", triple_to_json(where.up));
    json_object_set_int_member(object, "occupied", (gint64)plan->cells[SVX_STATE_OCCUPIED]);
    json_object_set_int_member(object, "free", (gint64)plan->cells[SVX_STATE_FREE]);
    json_object_set_int_member(object, "unknown", (gint64)plan->cells[SVX_STATE_UNKNOWN]);
    return object;
}

static void print_triple(const char *before, const double xyz[3])
{
    printf("%s(", before);
    for (int i = 0; i < 3; i++) {
        printf("%.12g%s", round(xyz[i] * 1e4) / 1e4 + 0.0, i < 2 ? ", " : ")");
    }
}

void floor_plan_print(const floor_plan *plan)
{
    const placement where = place(plan);
    const double area = plan->cell * plan->cell;
    printf("Slice   %.3g to %.3g m above %s, with distances up to %g m\n", plan->slice.low,
           plan->slice.high,
           plan->has_floor ? "the floor" : "the lowest surface (no floor is seen)", plan->range);
    printf("        %.2f square metres are occupied and %.2f free%s\n",
           (double)plan->cells[SVX_STATE_OCCUPIED] * area,
           (double)plan->cells[SVX_STATE_FREE] * area,
           plan->knows_air ? "" : "; fuse with --free-space to know open air as free");
    printf("        the plan is %ux%u pixels of %.4g m", plan->slice.width * plan->zoom,
           plan->slice.height * plan->zoom, plan->cell / plan->zoom);
    print_triple(", and its top left corner is at ", where.top_left);
    print_triple("\n        its right is ", where.right);
    print_triple(" and its down ", where.down);
    print_triple(", seen from ", where.up);
    puts(plan->is_cropped ? "\n        it shows only the middle of the map, which is too wide"
                          : "");
}
