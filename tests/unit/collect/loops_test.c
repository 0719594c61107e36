/* The source scanners. In each case, X marks the line in question. */
#include "src/source/excerpt.h"
#include "tests/unit/unit.h"

typedef struct example {
    const char *text;
    int loop;
    bool is_comprehension;
} example;

static const example python_cases[] = {
    {"for i in r:\n    X\n", 1, false},
    {"for i in r:\n    a\nX\n", 0, false},
    {"while a:\n  for i in r:\n    if b:\n      X\n", 2, false},
    {"while a:\n  for i in r:\n    b\n  X\n", 1, false},
    {"for i in r:\n  def f():\n    X\n", 0, false},
    {"for i in r:\n  def f():\n    a\n  X\n", 1, false},
    {"for i in r:\n  a\nelse:\n  X\n", 0, false},
    {"for i in r: X\n", 1, false},
    {"while a:\n  for i in X:\n    b\n", 1, false},
    {"while X:\n  a\n", 1, false},
    {"async def f():\n  async for i in r:\n    X\n", 2, false},
    {"for i in (1,\n2):  # note\n\n# margin\n  f(a,\nX)\n", 1, false},
    {"for i in r:\n  s = '''\nnot code:\n'''\n  X\n", 1, false},
    {"s = \"\"\"\nfor i in r:\n\"\"\"\nif s:\n  X\n", 0, false},
    {"for i in r:\n  s = 'a\\'(' + \"#(\"\nX\n", 0, false},
    {"for i in r:\n  a = 1 + \\\n2\n  X\n", 1, false},
    {"\xef\xbb\xbf"
     "for i in r:\r\n\ta = \\\r\n1\r\n\r\n\tX\r\n",
     1, false},
    {"format = 1\nif forth:\n  X\n", 0, false},
    {"a = [X\n  for i in r]\n", 2, true},
    {"while a:\n  f([X for i in r])\n", 1, false},
};

static const example c_cases[] = {
    {"for (;;) {\n X;\n}", 1, false},
    {"for (i = 0; i < n; i++)\n X;", 1, false},
    {"for (;;)\n a;\nX;", 0, false},
    {"for (;;) {\n}\nX;", 0, false},
    {"while (a) {\n for (;;)\n  if (b)\n   c;\n  else\n   X;\n}", 2, false},
    {"while (a) {\n for (;;)\n  if (b) { c; }\n X;\n}", 1, false},
    {"do {\n X;\n} while (a);", 1, false},
    {"do {\n a;\n} while (X);", 1, false},
    {"do\n a;\nwhile (b);\nX;", 0, false},
    {"for (;;) X;", 1, false},
    {"for (;;)\n f((T){1, 2},\n   X);", 1, false},
    {"/* for (;;) { */\n// while (a) {\nX;", 0, false},
    {"#define EACH \\\n for (;;) {\nX;", 0, false},
    {"for (;;) {\n a(\"}\\\"\", '}', '\\'');\n X;\n}", 1, false},
    {"for (auto i : r) {\n n = 1'000; f('}');\n g([&] {\n  X;\n });\n}", 1, false},
    {"for (;;)\n switch (a) {\n case 1:\n  X;\n }", 1, false},
    {"void f(void) {\n for (;;) {}\n}\nvoid g(void) {\n X;\n}", 0, false},
};

static excerpt excerpt_from(const char *text, int line, language written_in)
{
    indexed_source source = index_source(strdup(text), written_in);
    excerpt found = excerpt_of(&source, line);
    indexed_source_free(&source);
    return found;
}

static void check_example(const example *given, language written_in)
{
    int line = 1;
    for (const char *letter = given->text; *letter != 'X'; letter++)
        line += *letter == '\n';
    excerpt found = excerpt_from(given->text, line, written_in);
    ck_assert_int_eq(found.loop.line, given->loop);
    ck_assert_int_eq(found.loop.is_comprehension, given->is_comprehension);
    ck_assert_ptr_nonnull(strchr(found.source, 'X'));
    ck_assert_ptr_null(strpbrk(found.source, "\r\n"));
}

TEST_EACH(finds_the_python_loop, python_cases)
{
    check_example(&python_cases[_i], LANGUAGE_PYTHON);
}

TEST_EACH(finds_the_c_loop, c_cases)
{
    check_example(&c_cases[_i], LANGUAGE_C);
}

TEST(any_text_gives_a_line_of_that_text_or_none)
{
    static const char *const pieces[] = {"for ", "while ", "do", "if", "else", "def ", ":",    "\n",
                                         "\n ",  "(",      ")",  "{",  "}",    ";",    "'",    "\"",
                                         "'''",  "\\",     "#",  "/*", "*/",   "\r",   "\xff", "1"};
    unsigned seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        char text[2048], *end = text;
        int lines = 1;
        for (int i = rand_r(&seed) % 200; i >= 0; i--) {
            const char *piece = pieces[(size_t)rand_r(&seed) % COUNT_OF(pieces)];
            lines += piece[0] == '\n';
            end = stpcpy(end, piece);
        }
        int line = 1 + rand_r(&seed) % (lines + 2);
        ck_assert_int_le(excerpt_from(text, line, LANGUAGE_PYTHON).loop.line, lines);
        ck_assert_int_le(excerpt_from(text, line, LANGUAGE_C).loop.line, line);
    }
}

TEST(a_long_line_is_cut_between_characters)
{
    char text[1001], *end = text;
    for (int i = 0; i < 500; i++)
        end = stpcpy(end, "\xc3\xa9");
    excerpt found = excerpt_from(text, 1, LANGUAGE_OTHER);
    ck_assert_uint_eq(strlen(found.source), MAX_SOURCE_LINE - 2);
}
