/* However a scan's files were saved and named, the plugin is given the same frames. */
#include "tests/scan/scans.h"

#include <locale.h>

typedef struct sample {
    const char *layout;
    const char *within;     /* the scan's folder within the generator's */
    const char *intrinsics; /* where the default is for larger images */
} sample;

static const sample samples[] = {
    {"3dmatch", "", NULL},
    {"redwood", "", NULL},
    {"tum", "", "26,26,16,12"},
    {"icl", "", "26,-26,16,12"},
    {"replica", "office0", NULL},
    {"scannet", "", NULL},
    {"3dscanner", "", NULL},
    {"stray", "", NULL},
    {"nerfstudio", "", NULL},
    {"kitti", "", NULL},
    {"ply", "", NULL},
};

typedef void file_change(const char *path);

/* Children come before their folder, which may then be renamed. */
static void change_tree(const char *folder, file_change *change)
{
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_ptr_array_add(paths, (char *)path_in(folder, name));
    }
    for (guint i = 0; i < paths->len; i++) {
        change_tree(paths->pdata[i], change);
        change(paths->pdata[i]);
    }
}

static void assert_harmless(const char *scratch, file_change *change)
{
    for (const sample *given = samples; given < samples + G_N_ELEMENTS(samples); given++) {
        const char *written = generate(
            path_in(path_in(scratch, "Mes donn\u00E9es [1]"), given->layout), given->layout, 32, 3);
        const scan_overrides overrides = {.intrinsics = given->intrinsics};
        const char *clean = scan_checksum(path_in(written, given->within), &overrides);
        change_tree(written, change);
        g_autofree char *upper = g_ascii_strup(given->within, -1);
        const bool renamed = !g_file_test(path_in(written, given->within), G_FILE_TEST_EXISTS);
        if (scan_checksum(path_in(written, renamed ? upper : given->within), &overrides) != clean) {
            fail_msg("%s is read differently", given->layout);
        }
    }
}

static bool is_table(const char *path)
{
    return g_regex_match_simple("\\.(txt|log|csv|freiburg)$", path, 0, 0);
}

static bool is_text(const char *path)
{
    return is_table(path) || g_str_has_suffix(path, ".json");
}

static void save_on_windows(const char *path)
{
    if (is_text(path)) {
        replace_in_file(path, "\\A", "\uFEFF");
        replace_in_file(path, "\n", "\r\n");
        replace_in_file(path, "\r\n\\z", "");
    }
    if (g_str_has_suffix(path, "depth.txt") && !strstr(path, "intrinsic")) {
        replace_in_file(path, "/", "\\\\");
    }
}

static void save_as_utf16(const char *path)
{
    if (is_text(path)) {
        g_autofree char *text = read_text(path);
        gsize size = 0;
        g_autofree char *wide = g_convert(text, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
        write_bytes(path, wide, (gssize)size);
    }
}

static void separate_with(const char *path, const char *separator)
{
    if (is_table(path) && !g_str_has_suffix(path, "times.txt")) {
        replace_in_file(path, ",?[ \t]+", separator);
    }
}

static void save_with_commas(const char *path)
{
    separate_with(path, ",");
}

static void use_decimal_commas(const char *path)
{
    g_autofree char *text = is_table(path) ? read_text(path) : NULL;
    if (text && g_regex_match_simple("[0-9]\\.[0-9]", text, 0, 0)) {
        replace_in_file(path, "(?<![/0-9])([0-9]+)\\.([0-9])", "\\1,\\2");
    }
}

static void save_in_a_german_spreadsheet(const char *path)
{
    separate_with(path, ";");
    use_decimal_commas(path);
}

static void print_under_a_french_locale(const char *path)
{
    separate_with(path, " \t");
    use_decimal_commas(path);
}

static void annotate(const char *path)
{
    if (is_table(path)) {
        replace_in_file(path, "\n", "  # 1, 2; 3\n\n \t\n# note\n");
        replace_in_file(path, "\\A", "Exported by hand\n# version 2\n");
    }
}

static void rename_to(const char *path, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(path);
    move_file(folder, strrchr(path, '/') + 1, name);
}

static void name_in_upper_case(const char *path)
{
    g_autofree char *name = g_ascii_strup(strrchr(path, '/') + 1, -1);
    rename_to(path, name);
}

/* TUM and nerfstudio list their files by name. */
static void drop_padding(const char *path)
{
    g_autoptr(GRegex) padding = g_regex_new("(?<![0-9])00+(?=[0-9])", 0, 0, NULL);
    g_autofree char *name = g_regex_replace(padding, strrchr(path, '/') + 1, -1, 0, "", 0, NULL);
    if (!strstr(path, "/tum/") && !strstr(path, "/nerfstudio/")) {
        rename_to(path, name);
    }
}

static void drop_litter(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *fork = g_strconcat("._", strrchr(path, '/') + 1, NULL);
    g_autofree char *backup = g_strconcat(strrchr(path, '/') + 1, "~", NULL);
    for (const char *const *name = WORDS(fork, backup, ".DS_Store", "Thumbs.db"); *name; name++) {
        if (!g_file_test(path_in(folder, *name), G_FILE_TEST_EXISTS)) {
            write_text(path_in(folder, *name), "litter");
        }
    }
}

/* Builds a locale with decimal commas, since few machines have one installed. */
static void enter_a_comma_locale(const char *scratch)
{
    g_autofree char *localedef = g_find_program_in_path("localedef");
    const char *source = write_text(
        path_in(scratch, "comma.def"),
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    if (localedef) {
        g_auto(program_result) result =
            program_run(WORDS(localedef, "-c", "-i", source, path_in(scratch, "comma")));
    }
    g_setenv("LOCPATH", scratch, TRUE);
    const bool entered = setlocale(LC_NUMERIC, "comma");
    g_unsetenv("LOCPATH");
    if (!entered) {
        skip();
    }
    assert_string_equal(localeconv()->decimal_point, ",");
}

static void running_under_a_decimal_comma_locale(void **state)
{
    for (const sample *given = samples; given < samples + G_N_ELEMENTS(samples); given++) {
        const char *written = generate(path_in(*state, given->layout), given->layout, 32, 2);
        const scan_overrides overrides = {.intrinsics = given->intrinsics};
        const char *plain = scan_checksum(path_in(written, given->within), &overrides);
        enter_a_comma_locale(*state);
        const char *localised = scan_checksum(path_in(written, given->within), &overrides);
        assert_non_null(setlocale(LC_NUMERIC, "C"));
        assert_string_equal(localised, plain);
    }
}

static void listed_names_may_have_spaces_and_accents(void **state)
{
    const scan_overrides overrides = {.intrinsics = "26,26,16,12"};
    const char *folder = generate(*state, "tum", 32, 2);
    const char *clean = scan_checksum(folder, &overrides);
    move_file(folder, "depth", "Profondeur mesure\u0301e"); /* as macOS stores the accent */
    replace_in_file(path_in(folder, "depth.txt"), "depth/", "./profondeur mesur\u00E9e/");
    assert_string_equal(scan_checksum(folder, &overrides), clean);
}

#define HABIT(change)                                                                              \
    static void change##_is_harmless(void **state)                                                 \
    {                                                                                              \
        assert_harmless(*state, change);                                                           \
    }

HABIT(save_on_windows)
HABIT(save_as_utf16)
HABIT(save_with_commas)
HABIT(save_in_a_german_spreadsheet)
HABIT(print_under_a_french_locale)
HABIT(annotate)
HABIT(name_in_upper_case)
HABIT(drop_padding)
HABIT(drop_litter)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(save_on_windows_is_harmless),
        SCRATCH_TEST(save_as_utf16_is_harmless),
        SCRATCH_TEST(save_with_commas_is_harmless),
        SCRATCH_TEST(save_in_a_german_spreadsheet_is_harmless),
        SCRATCH_TEST(print_under_a_french_locale_is_harmless),
        SCRATCH_TEST(annotate_is_harmless),
        SCRATCH_TEST(name_in_upper_case_is_harmless),
        SCRATCH_TEST(drop_padding_is_harmless),
        SCRATCH_TEST(drop_litter_is_harmless),
        SCRATCH_TEST(running_under_a_decimal_comma_locale),
        SCRATCH_TEST(listed_names_may_have_spaces_and_accents),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
