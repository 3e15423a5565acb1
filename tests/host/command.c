#include "tests/host/command.h"

static void add_words(GPtrArray *argv, const char *const *words)
{
    for (; words && *words; words++) {
        g_ptr_array_add(argv, (char *)*words);
    }
}

static program_result run_with(const char *const *launcher, const char *program,
                               const char *subcommand, const char *const *arguments,
                               const char *last)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    add_words(argv, launcher);
    add_words(argv, WORDS(suite_build_path(program), subcommand, "--device", suite_backend()));
    add_words(argv, arguments);
    add_words(argv, WORDS(last));
    g_ptr_array_add(argv, NULL);
    return program_run((const char *const *)argv->pdata);
}

program_result run_fuse(const char *const *launcher, const char *const *arguments)
{
    return run_with(launcher, "bin/slabvox", "fuse", arguments, NULL);
}

program_result run_json(const char *program, const char *subcommand, const char *const *arguments)
{
    return run_with(NULL, program, subcommand, arguments, "--json");
}

JsonObject *parse_report(const program_result *result)
{
    assert_string_equal(result->err, "");
    assert_int_equal(result->status, 0);
    return parse_output(result);
}

JsonObject *parse_output(const program_result *result)
{
    g_autoptr(JsonNode) root = json_from_string(result->out, NULL);
    assert_true(root && JSON_NODE_HOLDS_OBJECT(root));
    return json_node_dup_object(root);
}

size_t count_of(JsonObject *report, const char *name)
{
    return (size_t)json_object_get_int_member(report, name);
}

double number_of(JsonObject *report, const char *name)
{
    return json_object_get_double_member_with_default(report, name, NAN);
}

vec3 triple_of(JsonObject *parent, const char *name)
{
    JsonArray *array = json_object_get_array_member(parent, name);
    return (vec3){json_array_get_double_element(array, 0), json_array_get_double_element(array, 1),
                  json_array_get_double_element(array, 2)};
}

JsonObject *command_report(const char *subcommand, const char *const *arguments)
{
    g_auto(program_result) result = run_json("bin/slabvox", subcommand, arguments);
    return parse_report(&result);
}

const char *command_digest(const char *subcommand, const char *const *arguments)
{
    g_autoptr(JsonObject) report = command_report(subcommand, arguments);
    return g_intern_string(json_object_get_string_member(report, "digest"));
}

JsonObject *fuse_report(const char *const *arguments)
{
    return command_report("fuse", arguments);
}

const char *fuse_digest(const char *const *arguments)
{
    return command_digest("fuse", arguments);
}

void assert_failed(const program_result *result, int status, const char *const *parts)
{
    for (; *parts; parts++) {
        assert_contains(result->err, *parts);
    }
    assert_int_equal(result->status, status);
    assert_string_equal(result->out, "");
}

void assert_command_fails(const char *subcommand, const char *const *arguments, int status,
                          const char *const *parts)
{
    g_auto(program_result) result = run_json("bin/slabvox", subcommand, arguments);
    assert_failed(&result, status, parts);
}

void assert_fuse_fails(const char *const *arguments, int status, const char *const *parts)
{
    assert_command_fails("fuse", arguments, status, parts);
}

void copy_sphere_frame(unsigned frame, const char *folder, const char *stem)
{
    for (const char *const *end = WORDS("depth.png", "color.png", "pose.txt"); *end; end++) {
        g_autofree char *from = g_strdup_printf("sphere/frame-%06u.%s", frame, *end);
        g_autofree char *to = g_strdup_printf("%s/%s.%s", folder, stem, *end);
        copy_file(suite_data_path(from), to);
    }
}

void copy_sphere_intrinsics(const char *folder)
{
    copy_file(suite_data_path("sphere/camera-intrinsics.txt"),
              path_in(folder, "camera-intrinsics.txt"));
}

const char *copy_sphere(const char *folder, unsigned frames)
{
    copy_sphere_intrinsics(folder);
    for (unsigned frame = 0; frame < frames; frame++) {
        g_autofree char *stem = g_strdup_printf("frame-%u", frame);
        copy_sphere_frame(frame, folder, stem);
    }
    return folder;
}
