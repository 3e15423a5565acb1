/* The position, normal and colour of the vertices on a block's edges, one for each lane. */
#ifndef VOXELGRID_MESH_VERTICES_H
#define VOXELGRID_MESH_VERTICES_H

#include "hashcore/lanes.h"
#include "plugin/voxelgrid/surface_cells.h"

/* The voxels read around each end of an edge: itself, then back and ahead along each axis. */
enum { VG_STENCIL = 7 };

typedef struct vg_vertex_arrays {
    float *positions, *normals;
    uint8_t *colors; /* NULL for none */
} vg_vertex_arrays;

/* Starts zeroed. */
typedef struct vg_edges {
    int code[HC_LANES]; /* line << 5 | VG_SPAN * axis + x */
    int32_t sums[2][VG_STENCIL][HC_LANES], weights[2][VG_STENCIL][HC_LANES];
    uint64_t colors[2][HC_LANES];
} vg_edges;

HC_FN int vg_edge_axis(int code)
{
    return (code & 31) / VG_SPAN;
}

HC_FN vg_point vg_edge_end(int code, int end)
{
    const vg_point start = {(code & 31) % VG_SPAN, (code >> 5) % VG_SPAN, (code >> 5) / VG_SPAN};
    return vg_step(start, vg_edge_axis(code), end);
}

HC_FN void vg_load_edges(const vg_field *field, uint32_t lanes, int end, vg_edges *edges)
{
    int neighbours[VG_STENCIL][HC_LANES];
    int voxels[VG_STENCIL][HC_LANES];
    HC_FOR_LANES (lane) {
        const vg_point centre = vg_edge_end(edges->code[lane], end);
        HC_UNROLL
        for (int i = 0; i < VG_STENCIL; i++) {
            const vg_point point = i == 0 ? centre : vg_step(centre, (i - 1) / 2, i % 2 ? -1 : 1);
            neighbours[i][lane] = vg_neighbour_at(point);
            voxels[i][lane] = vg_voxel_at(point);
        }
    }
    HC_FOR_LANES_IN (lane, lanes) {
        HC_UNROLL
        for (int i = 0; i < VG_STENCIL; i++) {
            const vg_address at = vg_locate_in(field, neighbours[i][lane], voxels[i][lane]);
            edges->sums[end][i][lane] = *vg_sums_at(field, at);
            edges->weights[end][i][lane] = *vg_weights_at(field, at) & at.weight_mask;
            if (i == 0 && field->blocks->color) {
                edges->colors[end][lane] = field->blocks->color[at.row].voxels[at.voxel];
            }
        }
    }
}

/* The distance at one end of each edge, and its slopes there. */
typedef struct vg_ends {
    float distance[HC_LANES], slopes[3][HC_LANES];
} vg_ends;

/* A side that is unseen, or lies across a depth edge, is left out if the other is better. */
HC_FN float vg_slope(float back, float ahead)
{
    const float gentler = fabsf(back) < fabsf(ahead) ? back : ahead;
    const float one_sided = fabsf(gentler) < 0.5F * VG_UNSEEN ? gentler : 0.0F;
    return hc_max(fabsf(back), fabsf(ahead)) < (float)VG_TRUNCATION_UNITS ? 0.5F * (back + ahead)
                                                                          : one_sided;
}

HC_FN void vg_measure_ends(const vg_field *field, const vg_edges *edges, int end, vg_ends *ends)
{
    float distances[VG_STENCIL][HC_LANES];
    HC_UNROLL
    for (int i = 0; i < VG_STENCIL; i++) {
        HC_FOR_LANES (lane) {
            distances[i][lane] =
                vg_seen_distance(field, edges->sums[end][i][lane], edges->weights[end][i][lane]);
        }
    }
    HC_FOR_LANES (lane) {
        const float here = distances[0][lane];
        ends->distance[lane] = here;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            ends->slopes[axis][lane] = vg_slope(here - distances[2 * axis + 1][lane],
                                                distances[2 * axis + 2][lane] - here);
        }
    }
}

typedef struct vg_vertices {
    float share[HC_LANES]; /* of the way along the edge */
    float position[3][HC_LANES], normal[3][HC_LANES];
    int rgb[3][HC_LANES];
} vg_vertices;

/* How far a vertex lies from voxel `index` towards the next. It keeps clear of both, by more than
 * float can blur there, so that no triangle collapses. */
HC_FN float vg_place_on_edge(int index, float share)
{
    const float margin = hc_max(1.0F / 512, fabsf((float)index) * (1.0F / (1 << 22)));
    return hc_min(hc_max(share, margin), 1.0F - margin);
}

HC_FN void vg_shape_vertices(const vg_field *field, hc_key key, const vg_edges *edges,
                             const vg_ends ends[2], vg_vertices *vertices)
{
    HC_FOR_LANES (lane) {
        const int axis = vg_edge_axis(edges->code[lane]);
        const vg_point from = vg_edge_end(edges->code[lane], 0);
        const int voxel[3] = {key.x * VG_EDGE + from.x, key.y * VG_EDGE + from.y,
                              key.z * VG_EDGE + from.z};
        const float fall = ends[0].distance[lane] - ends[1].distance[lane];
        const float share = ends[0].distance[lane] / fall;
        float slopes[3];
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            const float slope = vg_mix(ends[0].slopes[i][lane], ends[1].slopes[i][lane], share);
            /* Where noise or a thin wall makes them disagree, the sign change itself decides. */
            slopes[i] = (i == axis) & (slope * fall >= 0.0F) ? -fall : slope;
        }
        const float scale = 1.0F / sqrtf(vg_squared_length(slopes));
        vertices->share[lane] = share;
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            const float along = vg_place_on_edge(voxel[i], share) * (float)(i == axis);
            vertices->position[i][lane] = ((float)voxel[i] + along) * field->blocks->voxel_size;
            vertices->normal[i][lane] = slopes[i] * scale;
        }
    }
}

HC_FN void vg_color_vertices(const vg_edges *edges, vg_vertices *vertices)
{
    HC_FOR_LANES (lane) {
        const uint64_t first = edges->colors[0][lane];
        const uint64_t second = edges->colors[1][lane];
        const bool has_first = vg_color_count(first) > 0;
        const bool has_second = vg_color_count(second) > 0;
        /* An end without colour must not darken the other. */
        const float share = !has_second ? 0.0F : has_first ? vertices->share[lane] : 1.0F;
        const int grey = has_first | has_second ? 0 : (int)VG_NO_COLOR_GREY;
        HC_UNROLL
        for (int channel = 0; channel < 3; channel++) {
            const float mixed =
                vg_mix(vg_color_mean(first, channel), vg_color_mean(second, channel), share);
            vertices->rgb[channel][lane] = (int)vg_round(mixed) + grey;
        }
    }
}

/* Writes the vertices with these codes, from index `first` on. */
HC_FN void vg_write_vertices(const vg_field *field, hc_key key, const uint16_t *codes,
                             uint32_t lanes, const vg_vertex_arrays *arrays, uint64_t first)
{
    vg_edges edges = HC_ZEROED;
    vg_ends ends[2];
    vg_vertices vertices;
    HC_FOR_LANES_IN (lane, lanes) {
        edges.code[lane] = codes[lane];
    }
    HC_UNROLL
    for (int end = 0; end < 2; end++) {
        vg_load_edges(field, lanes, end, &edges);
        vg_measure_ends(field, &edges, end, &ends[end]);
    }
    vg_shape_vertices(field, key, &edges, ends, &vertices);
    vg_color_vertices(&edges, &vertices);
    HC_FOR_LANES_IN (lane, lanes) {
        const uint64_t start = 3 * (first + (uint64_t)lane);
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            arrays->positions[start + (uint64_t)i] = vertices.position[i][lane];
            arrays->normals[start + (uint64_t)i] = vertices.normal[i][lane];
            if (arrays->colors) {
                arrays->colors[start + (uint64_t)i] = (uint8_t)vertices.rgb[i][lane];
            }
        }
    }
}

#endif
