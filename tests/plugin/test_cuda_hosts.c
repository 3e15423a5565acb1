/* Hosts that use CUDA themselves: their streams and contexts must be respected. */
#include "tests/plugin/casts.h"
#include "tests/plugin/hash_model.h"
#include "tests/plugin/outputs.h"
#include "tests/plugin/samples.h"
#include "tests/plugin/voxels.h"

#if SLABVOX_HAS_CUDA

#include <cuda.h>
#include <stdatomic.h>

/* Fetched at run time, since linking libcuda would keep this program from starting without it. */
#define DRIVER(name) ((__typeof__(name) *)driver_function(#name))

static void *driver_function(const char *name)
{
    void *function = NULL;
    assert_cuda(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, 0, NULL));
    assert_non_null(function);
    return function;
}

static cudaStream_t new_unordered_stream(void)
{
    cudaStream_t stream = NULL;
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

/* Each frame arrives late in one buffer that is wiped right after, all in the stream's order. If
 * the stream is foreign to the map, the two are ordered around each call. */
static void check_stream_order(svx_map *map, cudaStream_t stream, bool is_foreign)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 160, 120, 4);
    AUTO_MAP expected = NEW_MAP(.device = SVX_DEVICE_CPU);
    svx_image shape = frame_of(views->pdata[0]).depth;
    shape.memory = SVX_MEMORY_DEVICE;
    svx_image buffer = image_new(shape, NULL, 0);
    void *own = info_of(map).cuda_stream;
    size_t size = sizeof(float) * shape.width * shape.height;
    for (uint32_t i = 0; i < views->len; i++) {
        svx_frame frame = frame_of(views->pdata[i]);
        submit(expected, frame);
        svx_image source = image_new(shape, frame.depth.data, 0);
        assert_cuda(cudaStreamSynchronize(NULL));

        void *pixels = (void *)buffer.data;
        hold_up_stream(stream);
        assert_cuda(cudaMemcpyAsync(pixels, source.data, size, cudaMemcpyDeviceToDevice, stream));
        frame.depth = buffer;
        if (is_foreign) {
            assert_ok(api->follow_stream(map, stream, &last_error));
            hold_up_stream(own);
        }
        submit(map, frame);
        if (is_foreign) {
            assert_ok(api->precede_stream(map, stream, &last_error));
        }
        assert_cuda(cudaMemsetAsync(pixels, 0, size, stream));
        assert_cuda(cudaStreamSynchronize(stream));
        image_free(source);
    }
    assert_maps_equal(map, expected);
    image_free(buffer);
}

/* Fills the array with zeros, and has the stream bring its elements back after a while. Gives the
 * copy that they come from, for array_free. */
static svx_array make_late(svx_array array, cudaStream_t stream)
{
    g_autofree void *elements = array_read(array);
    const svx_array source = array_new(SVX_MEMORY_DEVICE, array.format, elements, array.count, 0);
    const size_t size = array.count * format_size(array.format);
    assert_cuda(cudaMemset(array.data, 0, size));
    assert_cuda(cudaStreamSynchronize(NULL));
    hold_up_stream(stream);
    assert_cuda(cudaMemcpyAsync(array.data, source.data, size, cudaMemcpyDeviceToDevice, stream));
    return source;
}

/* The map holds the sphere. Inputs arrive late, and outputs are read at once on another stream. */
static void check_queries_in_stream_order(svx_map *map, cudaStream_t stream)
{
    const vec3 top = {0, 0.25, 0};
    const placement on_device = {SVX_MEMORY_DEVICE, SVX_MEMORY_DEVICE, 0};
    g_auto(samples) expected = samples_of(map, &top, 1, 1, (placement){0});
    assert_true(sample_at(&expected, 0).known);
    g_auto(samples) taken = samples_new(&top, 1, on_device);
    const svx_array points = make_late(taken.points, stream);
    assert_ok(field_api->sample(map, &taken, &last_error));
    assert_samples_equal(&taken, &expected);
    array_free(points);

    const ray down = {{0, 1, 0}, {0, -1, 0}};
    g_auto(hits) expected_hits = CAST(map, &down, 1, 0);
    assert_int_equal(count_hits(&expected_hits), 1);
    g_auto(hits) found = hits_new(1, on_device);
    const svx_rays rays = {sizeof rays, .origins = vectors_new(SVX_MEMORY_HOST, &down.origin, 1, 0),
                           .directions = vectors_new(SVX_MEMORY_DEVICE, &down.direction, 1, 0)};
    const svx_array directions = make_late(rays.directions, stream);
    assert_ok(view_api->cast_rays(map, &rays, &found, &last_error));
    assert_hits_equal(&found, &expected_hits);
    array_free(directions);
    array_free(rays.origins);
    array_free(rays.directions);
}

TEST(work_is_ordered_on_the_hosts_stream)
{
    cudaStream_t stream = new_unordered_stream();
    svx_map *map = NEW_MAP(.cuda_stream = stream);
    assert_ptr_equal(info_of(map).cuda_stream, stream);
    check_stream_order(map, stream, false);
    check_queries_in_stream_order(map, stream);
    AUTO_CHANGES changes = changes_since(map, 0, SVX_MEMORY_DEVICE);
    AUTO_PIECES pieces = PIECES_OF(map, .memory = SVX_MEMORY_DEVICE);
    AUTO_RAW raw = raw_view_of(map);
    AUTO_MESH mesh = mesh_with(map, 1, SVX_MEMORY_DEVICE);
    api->destroy_map(map);
    assert_cuda(cudaStreamSynchronize(stream)); /* still the host's */
    assert_cuda(cudaStreamDestroy(stream));     /* and the results are released after it has gone */
}

TEST(a_maps_own_stream_is_ordered_with_the_default_one)
{
    AUTO_MAP map = NEW_MAP();
    check_stream_order(map, NULL, false);
    check_queries_in_stream_order(map, NULL);
}

TEST(joining_orders_any_stream_with_the_maps)
{
    cudaStream_t own = new_unordered_stream();
    const cudaStream_t others[] = {new_unordered_stream(), NULL, cudaStreamLegacy,
                                   cudaStreamPerThread, own};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        AUTO_MAP map = NEW_MAP(.cuda_stream = own);
        check_stream_order(map, others[i], true);
    }
    assert_cuda(cudaStreamDestroy(others[0]));
    assert_cuda(cudaStreamDestroy(own));
}

TEST(a_stream_that_captures_a_graph_is_refused)
{
    AUTO_MAP map = NEW_MAP();
    cudaStream_t stream = new_unordered_stream();
    svx_map *on_stream = NEW_MAP(.cuda_stream = stream);
    cudaGraph_t graph = NULL;
    assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    assert_refused(api->flush(on_stream, &last_error), "capturing");
    assert_refused(api->follow_stream(map, stream, &last_error), "capturing");
    assert_refused(api->precede_stream(map, stream, &last_error), "capturing");
    assert_cuda(cudaStreamEndCapture(stream, &graph));
    assert_cuda(cudaGraphDestroy(graph));
    assert_ok(api->flush(on_stream, &last_error));
    api->destroy_map(on_stream);
    assert_cuda(cudaStreamDestroy(stream));
}

TEST(work_on_unknown_streams_is_followed_on_request_and_by_a_late_release)
{
    svx_hash *hash = NEW_HASH(.threads = 1);
    cudaStream_t own = hash_info_of(hash).cuda_stream;
    cudaStream_t stream = new_unordered_stream();
    const svx_buffer *buffer = NULL;
    assert_ok(hash_api->allocate(hash, SVX_MEMORY_DEVICE, 64, &buffer, &last_error));
    void *const followed[] = {stream, SVX_EVERY_STREAM};
    for (size_t i = 0; i < G_N_ELEMENTS(followed); i++) {
        hold_up_stream(stream);
        assert_ok(hash_api->follow_stream(hash, followed[i], &last_error));
        assert_cuda(cudaStreamSynchronize(own));
        assert_cuda(cudaStreamQuery(stream));
    }
    hold_up_stream(own);
    assert_ok(hash_api->precede_stream(hash, stream, &last_error));
    assert_cuda(cudaStreamSynchronize(stream));
    assert_cuda(cudaStreamQuery(own));
    hash_api->destroy(hash);
    hold_up_stream(stream);
    assert_cuda(cudaMemsetAsync(buffer->data, 0, buffer->bytes, stream));
    api->release(buffer);
    assert_cuda(cudaStreamQuery(stream));
    assert_cuda(cudaStreamDestroy(stream));
}

TEST(memory_that_the_host_has_registered_counts_as_pinned)
{
    g_autoptr(view) seen = view_of_wall(vga_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    svx_frame frame = frame_of(seen);
    frame.depth.memory = SVX_MEMORY_PINNED;
    assert_cuda(cudaHostRegister(seen->depth, seen->pixels, cudaHostRegisterDefault));
    assert_refused(api->integrate(map, &frame, NULL, &last_error), "not all of it");
    frame.depth.height = frame.color.height = frame.depth.height / sizeof(float);
    assert_int_equal(fuse(map, frame).pixels.used, seen->pixels / sizeof(float));
    assert_cuda(cudaHostUnregister(seen->depth));
}

/* The keys arrive late and are wiped right after, all in the stream's order. */
static void check_hash_stream_order(model *self, cudaStream_t stream)
{
    for (operation op = INSERT; op <= ERASE; op++) {
        g_autoptr(call) source = call_new(self, FIND, ids_from(op * 100, 1000, 2));
        g_autoptr(call) late = call_new(self, op, ids_from(op * 100, 1000, 2));
        void *keys = late->keys.view.data;
        const size_t size = late->keys.view.count * late->keys.element_bytes;
        assert_cuda(cudaMemset(keys, 0, size));
        assert_cuda(cudaStreamSynchronize(NULL));

        hold_up_stream(stream);
        assert_cuda(
            cudaMemcpyAsync(keys, source->keys.view.data, size, cudaMemcpyDeviceToDevice, stream));
        call_start(late);
        assert_cuda(cudaMemsetAsync(keys, 0, size, stream));
        assert_cuda(cudaStreamSynchronize(stream));
        call_check(late);
    }
}

TEST(a_hash_works_in_the_order_of_the_hosts_stream)
{
    cudaStream_t stream = new_unordered_stream();
    model *self =
        NEW_MODEL(scattered_key, .value_bytes = {12}, .capacity = 10000, .cuda_stream = stream);
    check_hash_stream_order(self, stream);
    AUTO_U32_LIST rows = list_of(self->hash, hash_api->list_rows, SVX_MEMORY_DEVICE);
    model_free(self);
    assert_cuda(cudaStreamDestroy(stream));
}

TEST(a_hashs_own_stream_is_ordered_with_the_default_one)
{
    g_autoptr(model) self = NEW_MODEL(scattered_key, .value_bytes = {12}, .capacity = 10000);
    check_hash_stream_order(self, NULL);
}

static atomic_bool gate_is_open;

/* Opens the gate itself in the end, so that a call that waits fails its test and does not hang. */
static void wait_at_gate(void *unused G_GNUC_UNUSED)
{
    for (int turn = 0; turn < 5000 && !atomic_load(&gate_is_open); turn++) {
        g_usleep(1000);
    }
    atomic_store(&gate_is_open, true);
}

TEST(hash_calls_with_only_device_arrays_do_not_wait)
{
    if (g_getenv("NV_SANITIZER_INJECTION_PORT_BASE")) {
        skip(); /* compute-sanitizer itself waits for each launch */
    }
    g_autoptr(model) self = NEW_MODEL(scattered_key, .value_bytes = {12}, .capacity = 100000);
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_free);
    for (operation op = INSERT; op <= ERASE; op++) {
        model_do(self, op, ids_from(0, 100, 1)); /* CUDA may wait when it first loads a kernel */
        g_ptr_array_add(calls, call_new(self, op, ids_from(op * 10, 100, 1)));
    }
    model_check(self);
    assert_cuda(cudaLaunchHostFunc(NULL, wait_at_gate, NULL));
    calls_start(calls);
    assert_ok(hash_api->follow_stream(self->hash, NULL, &last_error));
    assert_ok(hash_api->precede_stream(self->hash, NULL, &last_error));
    assert_ok(hash_api->follow_stream(self->hash, SVX_EVERY_STREAM, &last_error));
    assert_false(atomic_exchange(&gate_is_open, true));
    calls_check(calls);
}

static CUcontext current_context(void)
{
    CUcontext context = NULL;
    assert_cuda(DRIVER(cuCtxGetCurrent)(&context));
    return context;
}

#define assert_keeps(context, call)                                                                \
    do {                                                                                           \
        call;                                                                                      \
        assert_ptr_equal(current_context(), context);                                              \
    } while (0)

static void check_context_is_kept(CUcontext context)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 160, 120, 2);
    AUTO_MAP expected = NEW_MAP(.device = SVX_DEVICE_CPU);
    submit_all(expected, views);

    svx_map *map = NULL;
    const svx_mesh *mesh = NULL;
    const svx_block_list *list = NULL;
    const svx_raw_view *raw = NULL;
    assert_keeps(context, map = NEW_MAP(.initial_blocks = 16));
    assert_keeps(context, submit_all(map, views));
    assert_keeps(context, report_of(map, 1));
    assert_keeps(context, assert_maps_equal(map, expected));
    assert_keeps(context, assert_outputs_equal(&(followed_map){.map = map},
                                               &(followed_map){.map = expected}, 0));
    assert_keeps(context, erase_block(map, (coord){0, 3, 0}));
    assert_keeps(context, raw = raw_view_of(map));
    assert_keeps(context, mesh = mesh_with(map, 1, SVX_MEMORY_DEVICE));
    assert_keeps(context, list = blocks_of(map, NULL, SVX_MEMORY_DEVICE));
    assert_keeps(context, api->destroy_map(map));
    assert_keeps(context, api->release(mesh));
    assert_keeps(context, api->release(list));
    assert_keeps(context, api->release(raw));

    model *self = NULL;
    assert_keeps(context, self = NEW_MODEL(scattered_key, .value_bytes = {4}, .capacity = 1));
    self->memory = SVX_MEMORY_HOST;
    assert_keeps(context, model_do(self, INSERT, ids_from(0, 100, 1)));
    assert_keeps(context, model_check(self));
    assert_keeps(context, model_free(self));
}

TEST(the_hosts_own_context_stays_current)
{
    CUdevice device = 0;
    CUcontext context = NULL;
    assert_cuda(DRIVER(cuDeviceGet)(&device, 0));
    assert_cuda(DRIVER(cuCtxCreate)(&context, NULL, 0, device));
    check_context_is_kept(context);
    assert_cuda(DRIVER(cuCtxDestroy)(context));
}

TEST(a_thread_without_a_context_stays_without)
{
    assert_cuda(DRIVER(cuCtxSetCurrent)(NULL));
    check_context_is_kept(NULL);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_is_ordered_on_the_hosts_stream),
        cmocka_unit_test(a_maps_own_stream_is_ordered_with_the_default_one),
        cmocka_unit_test(joining_orders_any_stream_with_the_maps),
        cmocka_unit_test(a_stream_that_captures_a_graph_is_refused),
        cmocka_unit_test(work_on_unknown_streams_is_followed_on_request_and_by_a_late_release),
        cmocka_unit_test(memory_that_the_host_has_registered_counts_as_pinned),
        cmocka_unit_test(a_hash_works_in_the_order_of_the_hosts_stream),
        cmocka_unit_test(a_hashs_own_stream_is_ordered_with_the_default_one),
        cmocka_unit_test(hash_calls_with_only_device_arrays_do_not_wait),
        cmocka_unit_test(the_hosts_own_context_stays_current),
        cmocka_unit_test(a_thread_without_a_context_stays_without),
    };
    suite_start_on_gpu(argc, argv);
    return cmocka_run_group_tests(tests, rig_load, rig_unload) != 0;
}

#else

int main(int argc, char **argv)
{
    suite_start_on_gpu(argc, argv); /* skips, or fails if CUDA is required */
}

#endif
