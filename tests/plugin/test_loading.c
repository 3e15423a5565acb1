/* Loading and unloading the plugin, its versions, and its choice of device. */
#include "tests/plugin/views.h"
#include "tests/support/programs.h"

#include <link.h>
#include <malloc.h>
#include <slabvox_loader.h>

static bool is_loaded(const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    return handle && dlclose(handle) == 0;
}

/* Comes first, before anything else in this program has had a reason to load the driver. */
TEST(loading_touches_no_gpu)
{
    bool had_driver = is_loaded("libcuda.so.1");
    svx_plugin plugin;
    assert_ok(svx_load(suite_plugin_path(), &plugin, &last_error));
    assert_int_equal(is_loaded("libcuda.so.1"), had_driver);
    svx_unload(&plugin);
}

/* Reads the ELF file itself, so that the suite needs no binutils where it runs. */
TEST(one_symbol_is_exported)
{
    g_autofree char *file = NULL;
    assert_true(g_file_get_contents(suite_plugin_path(), &file, NULL, NULL));
    const Elf64_Shdr *sections = (const void *)(file + ((const Elf64_Ehdr *)file)->e_shoff);
    const Elf64_Shdr *table = sections;
    while (table->sh_type != SHT_DYNSYM) {
        table++;
    }
    const Elf64_Sym *symbols = (const void *)(file + table->sh_offset);
    const char *names = file + sections[table->sh_link].sh_offset;
    g_autoptr(GString) exported = g_string_new(NULL);
    for (size_t i = table->sh_info; i < table->sh_size / sizeof *symbols; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_shndx != SHN_ABS) {
            g_string_append_printf(exported, "%s ", names + symbols[i].st_name);
        }
    }
    assert_string_equal(exported->str, "svx_get_api ");
}

/* Every table starts as the core one does. */
static void check_table(const char *name, const void *loaded, size_t size)
{
    const svx_edit_api *table = loaded;
    assert_ptr_equal(api->get_table(name, 1, 0), loaded);
    assert_int_equal(table->struct_size, size);
    assert_null(api->get_table(name, table->major + 1U, 0));
    assert_null(api->get_table(name, 1, table->minor + 1U));
}

TEST(only_known_versions_and_tables_are_handed_out)
{
    void *library = dlopen(suite_plugin_path(), RTLD_NOW);
    svx_get_api_fn get_api = (svx_get_api_fn)dlsym(library, "svx_get_api");
    assert_ptr_equal(get_api(1, 0), api);
    assert_null(get_api(0, 0));
    assert_null(get_api(SVX_VERSION_MAJOR + 1, 0));
    assert_null(get_api(SVX_VERSION_MAJOR, SVX_VERSION_MINOR + 1));
    assert_int_equal(api->struct_size, sizeof(svx_api));
    assert_int_equal(api->major, SVX_VERSION_MAJOR);
    assert_int_equal(api->minor, SVX_VERSION_MINOR);

    check_table(SVX_MESH_TABLE, mesh_api, sizeof *mesh_api);
    check_table(SVX_CHANGES_TABLE, changes_api, sizeof *changes_api);
    check_table(SVX_VIEW_TABLE, view_api, sizeof *view_api);
    check_table(SVX_FIELD_TABLE, field_api, sizeof *field_api);
    check_table(SVX_EDIT_TABLE, edit_api, sizeof *edit_api);
    check_table(SVX_SENSOR_TABLE, sensor_api, sizeof *sensor_api);
    check_table(SVX_STORE_TABLE, store_api, sizeof *store_api);
    check_table(SVX_TRACKER_TABLE, tracker_api, sizeof *tracker_api);
    check_table(SVX_DISTANCE_TABLE, distance_api, sizeof *distance_api);
    check_table(SVX_HASH_TABLE, hash_api, sizeof *hash_api);
    assert_null(api->get_table("no such table", 1, 0));
    assert_null(api->get_table(NULL, 1, 0));
    dlclose(library);
}

TEST(the_loader_names_the_file_and_the_cause)
{
    svx_plugin plugin;
    assert_fails(svx_load(suite_build_path("lib/absent.so"), &plugin, &last_error),
                 SVX_ERROR_NO_PLUGIN, "absent.so.*No such file");
    assert_fails(svx_load("libm.so.6", &plugin, &last_error), SVX_ERROR_NO_PLUGIN,
                 "libm.so.6.*svx_get_api");
    assert_fails(svx_load(suite_build_path("lib/libtableless_plugin.so"), &plugin, &last_error),
                 SVX_ERROR_NO_PLUGIN, "lacks a table");
    assert_null(plugin.library);
    svx_unload(&plugin);
}

static size_t count_threads(void)
{
    g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
    size_t count = 0;
    while (g_dir_read_name(tasks)) {
        count++;
    }
    return count;
}

/* AddressSanitizer maps memory as it likes, and looks for leaks itself. */
#ifdef __SANITIZE_ADDRESS__
#define SANITIZER_ALLOCATES true
#else
#define SANITIZER_ALLOCATES false
#endif

static size_t count_mappings(void)
{
    g_autofree char *maps = NULL;
    assert_true(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
    return g_strv_length(lines);
}

static void load_fuse_and_unload(int rounds)
{
    g_autoptr(view) seen = view_of_wall(tiny_camera(), WALL_DEPTH);
    for (int round = 0; round < rounds; round++) {
        rig_load(NULL);
        svx_map *map = NEW_MAP(.threads = 3);
        submit(map, frame_of(seen));
        api->release(mesh_of(map));
        api->destroy_map(map);
        rig_unload(NULL);
        assert_false(is_loaded(suite_plugin_path()));
    }
}

TEST(rounds_of_loading_leave_nothing_behind)
{
    const int rounds = suite_uses_cuda() ? 5 : 100;   /* each sets a GPU up anew */
    load_fuse_and_unload(suite_uses_cuda() ? 1 : 20); /* libc and CUDA keep some things for good */
    size_t threads = count_threads();
    size_t mappings = count_mappings();
    size_t heap = mallinfo2().uordblks;
    load_fuse_and_unload(rounds);

    /* A thread stays in the list for a moment after it is joined. */
    for (int wait = 0; wait < 1000 && count_threads() > threads; wait++) {
        g_usleep(5000);
    }
    assert_in_range(count_threads(), 1, threads);
    if (!suite_uses_cuda() && !SANITIZER_ALLOCATES) {
        assert_in_range(count_mappings(), 0, mappings + (size_t)rounds / 2);
        assert_in_range(mallinfo2().uordblks, 0, heap + (size_t)rounds * 256);
    }
}

static svx_plugin loaded_plugin(void)
{
    svx_plugin plugin;
    assert_ok(svx_load(suite_plugin_path(), &plugin, &last_error));
    g_assert(plugin.api); /* the linter does not know that a failed assertion ends a test */
    return plugin;
}

TEST(a_forgotten_map_keeps_the_plugin_loaded)
{
    const svx_map_desc desc = {.struct_size = sizeof desc, .device = SVX_DEVICE_CPU, .threads = 2};
    svx_plugin plugin = loaded_plugin();
    svx_map *map = NULL;
    assert_ok(plugin.api->create_map(&desc, &map, &last_error));
    svx_unload(&plugin);
    assert_true(is_loaded(suite_plugin_path()));

    plugin = loaded_plugin();
    plugin.api->destroy_map(map);
    svx_unload(&plugin);
    assert_false(is_loaded(suite_plugin_path()));
}

static void assert_no_gpu_at(uint32_t index)
{
    svx_map_desc desc = {
        .struct_size = sizeof desc, .device = SVX_DEVICE_CUDA, .cuda_index = index};
    svx_map *map = NULL;
    assert_fails(api->create_map(&desc, &map, &last_error), SVX_ERROR_NO_DEVICE, "CUDA|GPU");
    assert_null(map);
}

TEST(auto_takes_the_gpu_or_says_why_not)
{
    bool has_gpu = suite_has_gpu();
    print_message("%s\n", has_gpu ? "with a GPU" : "without a GPU");
    AUTO_MAP map = NULL;
    assert_ok(api->create_map(NULL, &map, &last_error));
    svx_map_info info = info_of(map);
    assert_int_equal(info.device, has_gpu ? SVX_DEVICE_CUDA : SVX_DEVICE_CPU);
    assert_int_equal(info.device_note[0] == '\0', has_gpu);
    assert_no_gpu_at(has_gpu ? 1000 : 0);

    g_autoptr(view) seen = view_of_wall(tiny_camera(), WALL_DEPTH);
    assert_int_equal(fuse(map, frame_of(seen)).pixels.used, seen->pixels);
}

static void assert_prints(const char *const *argv, const char *text)
{
    program_result result = program_run(argv);
    if (result.status != 0) {
        fail_msg("status %d from:\n%s%s", result.status, result.out, result.err);
    }
    assert_contains(result.out, text);
    program_result_free(&result);
}

/* CUDA reads the variable once, so this takes a process of its own. */
TEST(hidden_gpus_count_as_none)
{
    const char *self = suite_build_path("bin/test_loading");
    assert_prints((const char *[]){"env", "CUDA_VISIBLE_DEVICES=", self, "cpu", "auto_*", NULL},
                  "without a GPU");
}

TEST(the_example_runs_as_c99_and_as_cxx)
{
    const char *hosts[] = {suite_build_path("bin/example-c99"),
                           suite_build_path("bin/example-cxx")};
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
        /* Its wall fills 121 x 91 columns of voxels. */
        assert_prints((const char *[]){hosts[i], suite_plugin_path(), NULL},
                      "21600 triangles, 1.003 m away");
    }
}

#define WHILE_LOADED(test) cmocka_unit_test_setup_teardown(test, rig_load, rig_unload)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_touches_no_gpu),
        cmocka_unit_test(one_symbol_is_exported),
        WHILE_LOADED(only_known_versions_and_tables_are_handed_out),
        cmocka_unit_test(the_loader_names_the_file_and_the_cause),
        cmocka_unit_test(rounds_of_loading_leave_nothing_behind),
        cmocka_unit_test(a_forgotten_map_keeps_the_plugin_loaded),
        WHILE_LOADED(auto_takes_the_gpu_or_says_why_not),
        cmocka_unit_test(hidden_gpus_count_as_none),
        cmocka_unit_test(the_example_runs_as_c99_and_as_cxx),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
