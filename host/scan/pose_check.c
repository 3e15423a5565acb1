#include "host/scan/pose_check.h"

#include "host/scan/frame_pair.h"
#include "host/scan/median.h"

enum { MAX_PAIRS = 3 };

/* Shares of the rays cast. */
#define OVERLAP 0.15 /* that agree */
#define AMPLE_OVERLAP 0.3
#define SLIVER 0.02 /* too few to tell anything */

/* Shares of the agreeing and the piercing rays that pierce. */
#define SLIGHT_CONFLICT 0.05 /* good poses stay below this */
#define ROUGH_CONFLICT 0.25  /* rough but right ones, below this */
#define GROSS_CONFLICT 0.35

#define CLEARLY 3.0 /* times less conflict, or more overlap */

typedef struct evidence {
    const svx_plugin *plugin;
    const scan *source;
    pose_convention convention;
    frame_pair pairs[MAX_PAIRS];
    size_t pair_count;
    double median_range; /* metres */
    ray_tally given;     /* under the options as they are */
} evidence;

/* Another reading of the scan. */
typedef struct remedy {
    pose_reading reading;
    double depth_scale; /* that explains the reading's stretch; 0 if the poses' unit does */
    ray_tally tally;
} remedy;

static double overlap(ray_tally tally)
{
    return (double)tally.agreeing / MAX(tally.cast, 1);
}

static double conflict(ray_tally tally)
{
    return (double)tally.piercing / MAX(tally.agreeing + tally.piercing, 1);
}

static bool fit_well(ray_tally tally)
{
    return overlap(tally) >= AMPLE_OVERLAP && conflict(tally) <= SLIGHT_CONFLICT;
}

static ray_tally try_reading(const evidence *self, pose_reading reading)
{
    ray_tally tally = {0};
    for (size_t i = 0; i < self->pair_count; i++) {
        frame_pair_compare(&self->pairs[i], reading, &tally);
    }
    return tally;
}

/* Spreads the pairs evenly over the scan. The last is needed only if the others leave doubt. */
static void gather(evidence *self)
{
    size_t frames = self->source->frames->len;
    size_t anchors = CLAMP(frames - 1, 1, MAX_PAIRS);
    double ranges[MAX_PAIRS];
    size_t range_count = 0;
    const pose_reading given = {self->convention, 1};
    for (size_t i = 0; i < anchors && !(i == MAX_PAIRS - 1 && fit_well(self->given)); i++) {
        frame_pair *pair = &self->pairs[self->pair_count];
        bool opened =
            frame_pair_open(pair, self->plugin, self->source, (2 * i + 1) * frames / (2 * anchors));
        ranges[range_count] = pair->median_range;
        range_count += pair->median_range > 0;
        if (opened) {
            frame_pair_compare(pair, given, &self->given);
            self->pair_count++;
        } else {
            frame_pair_clear(pair);
        }
    }
    self->median_range = median_of(ranges, range_count);
}

static bool disagree_grossly(ray_tally tally)
{
    return conflict(tally) > GROSS_CONFLICT && tally.piercing > SLIVER * tally.cast;
}

static bool conflicts_clearly_less(const evidence *self, const remedy *other)
{
    return self->given.piercing > SLIVER * self->given.cast && overlap(other->tally) >= OVERLAP &&
           conflict(other->tally) < MIN(ROUGH_CONFLICT, conflict(self->given) / CLEARLY);
}

/* Frames that do not meet speak neither for nor against their poses, so this asks for more. */
static bool overlaps_clearly_more(const evidence *self, const remedy *other)
{
    if (!fit_well(other->tally) || overlap(other->tally) <= CLEARLY * overlap(self->given)) {
        return false;
    }
    /* Views of a bare wall fit the better the less they are moved, whatever the scale. */
    const pose_reading unmoved = {other->reading.convention, 0};
    return other->reading.stretch >= 1 ||
           overlap(other->tally) > overlap(try_reading(self, unmoved)) + SLIVER;
}

static double margin(ray_tally tally)
{
    return (double)tally.agreeing - tally.piercing;
}

static void consider(const evidence *self, remedy other, remedy *best)
{
    other.tally = try_reading(self, other.reading);
    if (margin(other.tally) > margin(best->tally) &&
        (conflicts_clearly_less(self, &other) || overlaps_clearly_more(self, &other))) {
        *best = other;
    }
}

/* Its tally is zero if there is none. */
static remedy find_remedy(const evidence *self)
{
    const scan *source = self->source;
    const pose_convention given = self->convention;
    remedy best = {0};
    for (unsigned changes = 1; changes < 4; changes++) {
        const pose_convention other = {.inverted = given.inverted != (changes & 1),
                                       .opengl_axes = given.opengl_axes != (changes >> 1)};
        consider(self, (remedy){.reading = {other, 1}}, &best);
    }
    static const double usual_scales[] = {USUAL_DEPTH_SCALES};
    for (size_t i = 0; source->kind == SCAN_DEPTH_IMAGES && i < G_N_ELEMENTS(usual_scales); i++) {
        double stretch = usual_scales[i] / source->depth_scale;
        if (stretch != 1) {
            consider(self, (remedy){{given, stretch}, .depth_scale = usual_scales[i]}, &best);
        }
    }
    /* Positions in millimetres put the frames out of each other's sight. */
    if (self->given.agreeing + self->given.piercing < SLIVER * self->given.cast) {
        consider(self, (remedy){.reading = {given, 0.001}}, &best);
    }
    return best;
}

static char *describe_convention(pose_convention given, pose_convention right)
{
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    g_autoptr(GPtrArray) actions = g_ptr_array_new();
    if (right.inverted != given.inverted) {
        g_ptr_array_add(causes, right.inverted ? "world-to-camera" : "camera-to-world");
        g_ptr_array_add(actions, right.inverted ? "add --invert-poses" : "drop --invert-poses");
    }
    if (right.opengl_axes != given.opengl_axes) {
        g_ptr_array_add(causes, right.opengl_axes ? "in OpenGL axes" : "in OpenCV axes");
        g_ptr_array_add(actions, right.opengl_axes ? "add --opengl-axes" : "drop --opengl-axes");
    }
    g_ptr_array_add(causes, NULL);
    g_ptr_array_add(actions, NULL);
    g_autofree char *cause = g_strjoinv(" and ", (char **)causes->pdata);
    g_autofree char *action = g_strjoinv(" and ", (char **)actions->pdata);
    return g_strdup_printf("The poses seem to be %s: %s", cause, action);
}

static char *describe(const evidence *self, const remedy *found)
{
    if (found->depth_scale > 0) {
        return g_strdup_printf("The depth scale seems to be %g units a metre, not %g: use "
                               "--depth-scale %g",
                               found->depth_scale, self->source->depth_scale, found->depth_scale);
    }
    if (found->reading.stretch != 1) {
        return g_strdup("The poses seem to be in millimetres: give them in metres with --poses");
    }
    return describe_convention(self->convention, found->reading.convention);
}

static pose_verdict judge(const evidence *self)
{
    pose_verdict verdict = {.median_range = self->median_range};
    if (self->pair_count == 0 || fit_well(self->given)) {
        return verdict;
    }
    const remedy found = find_remedy(self);
    if (found.tally.cast > 0) {
        verdict.blames = found.depth_scale > 0 ? BLAMES_DEPTH_SCALE : BLAMES_POSES;
        g_autofree char *advice = describe(self, &found);
        verdict.warning = g_strdup_printf(
            "the frames disagree. %s. With that, %.0f%% of the depth in a sample of frames matches "
            "a neighbour's, in place of %.0f%%",
            advice, 100 * overlap(found.tally), 100 * overlap(self->given));
    } else if (disagree_grossly(self->given)) {
        verdict.warning = g_strdup_printf(
            "the frames disagree: in a sample of neighbours, %.0f%% of what they both see is in "
            "conflict. Neither --invert-poses nor --opengl-axes clearly mends that; check that the "
            "poses belong to these frames%s",
            100 * conflict(self->given),
            self->source->kind == SCAN_POINT_CLOUDS ? "" : ", and --intrinsics and --depth-scale");
    }
    return verdict;
}

pose_verdict pose_check(const svx_plugin *plugin, const scan *source, pose_convention convention)
{
    evidence self = {.plugin = plugin, .source = source, .convention = convention};
    gather(&self);
    pose_verdict verdict = judge(&self);
    for (size_t i = 0; i < self.pair_count; i++) {
        frame_pair_clear(&self.pairs[i]);
    }
    return verdict;
}
