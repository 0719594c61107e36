/* Numbers and hostile text on their way out. */
#include "report/base/figures.h"
#include "report/base/unicode.h"
#include "tests/unit/unit.h"

#define BAD "\xef\xbf\xbd"

static const char *const texts[][3] = {
    /* given, as valid UTF-8, on a terminal */
    {"caf\xc3\xa9 \xf0\x9f\x8e\x88\t", "caf\xc3\xa9 \xf0\x9f\x8e\x88\t",
     "caf\xc3\xa9 \xf0\x9f\x8e\x88\t"},
    {"\033[2J\n", "\033[2J\n", "\\x1b[2J\\x0a"},
    {"\xc2\x9b", "\xc2\x9b", "\\xc2\\x9b"},
    {"caf\xe9", "caf" BAD, "caf\\xe9"},
    {"\xc0\xaf", BAD BAD, "\\xc0\\xaf"},
    {"\xed\xa0\x80", BAD BAD BAD, "\\xed\\xa0\\x80"},
    {"\xe2\x82", BAD BAD, "\\xe2\\x82"},
};

TEST_EACH(any_bytes_become_harmless_text, texts)
{
    char *valid = valid_utf8(texts[_i][0]), *printed;
    size_t size;
    FILE *stream = open_memstream(&printed, &size);
    write_printable(stream, texts[_i][0]);
    fclose(stream);
    ck_assert_str_eq(valid, texts[_i][1]);
    ck_assert_str_eq(printed, texts[_i][2]);
    free(valid);
    free(printed);
}

#define EXPECT_FIGURE(call, expected)            \
    do {                                         \
        figure actual = call;                    \
        ck_assert_str_eq(actual.text, expected); \
    } while (0)

TEST(figures_read_well)
{
    EXPECT_FIGURE(figure_count(999), "999");
    EXPECT_FIGURE(figure_count(1234567), "1,234,567");
    EXPECT_FIGURE(figure_amount(1, "nodes"), "1 node");
    EXPECT_FIGURE(figure_amount(2.5, "nodes"), "2.5 nodes");
    EXPECT_FIGURE(figure_duration(4100000), "4.1 ms");
    EXPECT_FIGURE(figure_duration(999900), "1.0 ms");
    EXPECT_FIGURE(figure_duration(INT64_C(780000000000)), "13 min");
    EXPECT_FIGURE(figure_bytes(131072), "131 kB");
}
