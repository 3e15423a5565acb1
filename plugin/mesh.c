/* The slots of the mesh table. */
#include "plugin/arguments.h"
#include "plugin/channel.h"
#include "plugin/map.h"
#include "plugin/result.h"
#include "plugin/slots.h"

#include <inttypes.h>

#define DEFAULT_SCRATCH_BYTES ((uint64_t)64 << 20)

static_assert((int)VG_MESH_ARRAYS <= (int)RESULT_ARRAYS, "a result holds a mesh");
static_assert(sizeof(vg_piece) == sizeof(svx_piece) &&
                  offsetof(vg_piece, first_triangle) == offsetof(svx_piece, first_triangle),
              "kernels write the host's pieces");

static void show_channels(const svx_map *map, const result *made, svx_array views[SVX_MAX_CHANNELS])
{
    const vg_channel_set *set = &map->grid.desc.channels;
    for (uint32_t i = 0; i < set->count; i++) {
        const size_t bytes = vg_channel_output_bytes(&set->items[i]);
        views[i] =
            result_view(made, VG_VERTEX_CHANNELS + (int)i, channel_output_format(&set->items[i]));
        views[i].count /= set->items[i].size;
        views[i].stride = bytes;
    }
}

/* ---- In one piece ---- */

static bool make_mesh(svx_map *map, const svx_mesh_desc *given, vg_mesh_form form,
                      const svx_mesh **mesh)
{
    hc_error *error = map_error(map);
    if (!CHECK_POINTER(error, mesh, form == VG_AS_POINTS ? "points" : "mesh") ||
        (given && !CHECK_INPUT_STRUCT(error, given, "desc"))) {
        return false;
    }
    const svx_mesh_desc desc = given ? *given : (svx_mesh_desc){0};
    vg_mesh_request request = {.form = form, .channel_mask = desc.channel_mask};
    hc_buffer arrays[RESULT_ARRAYS] = {0};
    bool filled = map_check_weight(map, desc.min_weight, &request.min_weight) &&
                  check_channel_bits(map, desc.channel_mask) &&
                  check_memory(map->base.device, desc.memory, "the mesh") && map_settle(map) &&
                  vg_extract_mesh(&map->mesher, &request, arrays);
    result *made = result_make(&map->base, filled, arrays, desc.memory);
    if (!made) {
        return false;
    }
    made->mesh = (svx_mesh){.struct_size = sizeof made->mesh,
                            .positions = result_view(made, VG_POSITIONS, SVX_FORMAT_F32X3),
                            .normals = result_view(made, VG_NORMALS, SVX_FORMAT_F32X3),
                            .colors = result_view(made, VG_COLORS, SVX_FORMAT_RGB8),
                            .triangles = result_view(made, VG_TRIANGLES, SVX_FORMAT_U32X3),
                            .origin = VG_ORIGIN_OF(&map->grid.desc)};
    show_channels(map, made, made->mesh.channels);
    *mesh = &made->mesh;
    return true;
}

static svx_status extract(svx_map *map, const svx_mesh_desc *desc, const svx_mesh **mesh,
                          svx_error *error)
{
    SET_OUTPUT(mesh, NULL);
    return map_end(map, map_begin(map) && make_mesh(map, desc, VG_AS_ONE_MESH, mesh), error);
}

static svx_status extract_points(svx_map *map, const svx_mesh_desc *desc, const svx_mesh **points,
                                 svx_error *error)
{
    SET_OUTPUT(points, NULL);
    return map_end(map, map_begin(map) && make_mesh(map, desc, VG_AS_POINTS, points), error);
}

/* ---- In pieces ---- */

static bool check_pieces_desc(svx_map *map, const svx_pieces_desc *given, svx_pieces_desc *desc)
{
    hc_error *error = map_error(map);
    if (given && !CHECK_INPUT_STRUCT(error, given, "desc")) {
        return false;
    }
    *desc = given ? *given : (svx_pieces_desc){0};
    return map_check_weight(map, desc->min_weight, &desc->min_weight) &&
           check_channel_bits(map, desc->channel_mask) &&
           check_memory(map->base.device, desc->memory, "the mesh");
}

static svx_pieces *make_pieces(svx_map *map, bool filled, hc_buffer arrays[RESULT_ARRAYS],
                               svx_memory memory, svx_revision revision)
{
    result *made = result_make(&map->base, filled, arrays, memory);
    if (!made) {
        return NULL;
    }
    made->pieces = (svx_pieces){.struct_size = sizeof made->pieces,
                                .revision = revision,
                                .removed = result_view(made, VG_VANISHED, SVX_FORMAT_I32X3),
                                .pieces = result_view(made, VG_PIECES, SVX_FORMAT_PIECE),
                                .positions = result_view(made, VG_POSITIONS, SVX_FORMAT_F32X3),
                                .normals = result_view(made, VG_NORMALS, SVX_FORMAT_F32X3),
                                .colors = result_view(made, VG_COLORS, SVX_FORMAT_RGB8),
                                .triangles = result_view(made, VG_TRIANGLES, SVX_FORMAT_U32X3),
                                .origin = VG_ORIGIN_OF(&map->grid.desc)};
    show_channels(map, made, made->pieces.channels);
    return &made->pieces;
}

static bool remake_pieces(svx_map *map, const svx_pieces_desc *given, const svx_pieces **pieces)
{
    svx_pieces_desc desc;
    bool reset = false;
    if (!CHECK_POINTER(map_error(map), pieces, "pieces") || !check_pieces_desc(map, given, &desc) ||
        !map_check_since(map, &desc.since, &reset)) {
        return false;
    }
    const vg_mesh_request request = {VG_AS_PIECES, desc.min_weight, desc.since, desc.channel_mask};
    hc_buffer arrays[RESULT_ARRAYS] = {0};
    const bool filled = vg_extract_mesh(&map->mesher, &request, arrays);
    svx_pieces *made = make_pieces(map, filled, arrays, desc.memory, map->grid.revision);
    if (made) {
        made->reset = reset;
    }
    *pieces = made;
    return made != NULL;
}

static svx_status extract_pieces(svx_map *map, const svx_pieces_desc *desc,
                                 const svx_pieces **pieces, svx_error *error)
{
    SET_OUTPUT(pieces, NULL);
    return map_end(map, map_begin(map) && remake_pieces(map, desc, pieces), error);
}

/* ---- As a stream ---- */

static bool check_stream(svx_map *map, const svx_pieces_desc *given, svx_pieces_fn take,
                         svx_pieces_desc *desc)
{
    hc_error *error = map_error(map);
    if (!check_pieces_desc(map, given, desc)) {
        return false;
    }
    desc->scratch_bytes = desc->scratch_bytes ? desc->scratch_bytes : DEFAULT_SCRATCH_BYTES;
    return (take || hc_fail(error, HC_BAD_ARGUMENT, "take is NULL")) &&
           (desc->since == 0 ||
            hc_fail(error, HC_BAD_ARGUMENT, "since is set, but a stream gives the whole mesh")) &&
           (desc->scratch_bytes >= SVX_MIN_SCRATCH_BYTES ||
            hc_fail(error, HC_BAD_ARGUMENT, "scratch_bytes is %" PRIu64 ", but must be at least %d",
                    desc->scratch_bytes, SVX_MIN_SCRATCH_BYTES));
}

/* The host's function runs between two turns on the map. */
static bool hand_over_part(svx_map *map, vg_mesh_stream *parts, svx_memory memory,
                           svx_pieces_fn take, void *context)
{
    hc_buffer arrays[RESULT_ARRAYS] = {0};
    const bool filled = map_settle(map) && vg_stream_next(&map->grid, parts, arrays);
    const svx_pieces *part = make_pieces(map, filled, arrays, memory, parts->revision);
    if (!part) {
        return false;
    }
    const double progress = parts->count ? (double)parts->done / parts->count : 1;
    (void)map_end(map, true, NULL);
    const bool stop = take(context, part, progress) != 0;
    return map_begin(map) && (!stop || hc_fail(map_error(map), HC_CANCELLED,
                                               "the stream was cancelled by its callback"));
}

static svx_status stream(svx_map *map, const svx_pieces_desc *given, svx_pieces_fn take,
                         void *context, svx_error *error)
{
    svx_pieces_desc desc;
    if (!map_begin(map) || !check_stream(map, given, take, &desc) || !map_settle(map)) {
        return map_end(map, false, error);
    }
    vg_mesh_stream parts;
    const vg_mesh_request request = {VG_AS_PIECES, desc.min_weight, 0, desc.channel_mask};
    bool running = vg_stream_start(&map->grid, &request, desc.scratch_bytes, &parts);
    do {
        running = running && hand_over_part(map, &parts, desc.memory, take, context);
    } while (running && parts.done < parts.count);
    hc_release(map->base.device, &parts.keys);
    return map_end(map, running, error);
}

const svx_mesh_api mesh_table = {
    TABLE_HEAD(svx_mesh_api),         .extract = extract, .extract_points = extract_points,
    .extract_pieces = extract_pieces, .stream = stream,
};
