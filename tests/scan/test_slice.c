#include "host/scan/slice.h"
#include "tests/support/suite.h"

static void selects_what_python_does(void **state G_GNUC_UNUSED)
{
    /* Each result is "0123456789"[text] in Python. */
    static const struct {
        const char *text, *selected;
    } cases[] = {
        {":", "0123456789"},
        {"::", "0123456789"},
        {"3:", "3456789"},
        {":3", "012"},
        {"2:8:3", "25"},
        {"2:9:3", "258"},
        {"-3:", "789"},
        {":-8", "01"},
        {"-99:99", "0123456789"},
        {"5:5", ""},
        {"7:2", ""},
        {"10:", ""},
        {"::-1", "9876543210"},
        {"::-4", "951"},
        {"7:2:-2", "753"},
        {"3::-1", "3210"},
        {":6:-1", "987"},
        {"99:-99:-3", "9630"},
        {"-1:-3:-1", "98"},
        {"2:7:-1", ""},
        {"-11::-1", ""},
        {":0:-3", "963"},
        {" 1 : +3 ", "12"},
        {"::9223372036854775807", "0"},
        {"::-9223372036854775807", "9"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        slice selection;
        assert_true(slice_parse(cases[i].text, &selection, NULL));
        g_autoptr(GString) selected = g_string_new(NULL);
        for (size_t nth = 0; nth < slice_count(selection, 10); nth++) {
            g_string_append_printf(selected, "%zu", slice_index(selection, 10, nth));
        }
        assert_string_equal(selected->str, cases[i].selected);
        assert_int_equal(slice_count(selection, 0), 0);
    }
}

static void refuses_what_is_no_slice(void **state G_GNUC_UNUSED)
{
    static const char *const texts[] = {
        "", "5", "1-5", "1:2:3:4", "::0", "a:", ":1.5", "::x", "99999999999999999999:"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        slice selection;
        g_autoptr(GError) error = NULL;
        assert_false(slice_parse(texts[i], &selection, &error));
        assert_non_null(error);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selects_what_python_does),
        cmocka_unit_test(refuses_what_is_no_slice),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
