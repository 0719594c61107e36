/* Budgets' arithmetic, ignore patterns, and the baseline's reader. */
#include "report/base/strings.h"
#include "report/gate/gate.h"
#include "tests/unit/unit.h"

static const int64_t allowances[][3] = {
    /* size, millionths of a percent, allowed */
    {1000, 0, 1000},      {1000, 700000, 1007}, {1000, 699999, 1006},
    {100, 29000000, 129}, {0, 50000000, 0},     {INT64_MAX / 2, INT64_MAX, INT64_MAX},
};

TEST_EACH(an_allowance_is_exact, allowances)
{
    ck_assert_int_eq(gate_allowance(allowances[_i][1], allowances[_i][0]), allowances[_i][2]);
}

static const struct {
    const char *pattern;
    bool matches;
} patterns[] = {
    {"3f9a1c0e", true},
    {"3F9A1C0E", true},
    {"3f9a1c0", false},
    {"step", true},
    {"st*", true},
    {"ste", false},
    {"train.py", true},
    {"rain.py", false},
    {"models/train.py", true},
    {"./models/*.py", true},
    {"/home/me/models/train.py", true},
    {"/models/train.py", true},
    {"/train.py", false},
    {"home/", false},
    {"me*.py", false},
    {"mod*/", true},
    {"*/train.py", true},
    {"me/models/train.py", true},
    {"models/", true},
    {"model/", false},
    {"train.py:22", true},
    {"train.py:2", false},
    {"train.py:step", true},
    {"other.py:step", false},
};

TEST_EACH(a_pattern_names_an_id_a_function_or_a_file, patterns)
{
    frame location = {.file = "/home/me/models/train.py",
                      .short_file = "models/train.py",
                      .line = 22,
                      .function = "step"};
    finding found = {.id = "3f9a1c0e", .location = &location};
    ck_assert_int_eq(ignore_matches(patterns[_i].pattern, &found), patterns[_i].matches);
}

static const char valid[] =
    "{\"graphbloat_baseline\": 1, \"later\": [[], {}, \"[,\\\"\"],\n"
    "\"largest\": {\"nodes\": {\"size\": 7, \"lines\": [\n"
    "{\"file\": \"a.py\", \"function\": null, \"source\": \"f(a, b)\", \"count\": 7}]}}}\n";

static bool read_text(const char *text, problem *trouble)
{
    path_name path = scratch_path("baseline.json");
    FILE *file = fopen(path.text, "w");
    fputs(text, file);
    fclose(file);
    baseline budgets = {0};
    bool ok = baseline_read(&budgets, path.text, trouble);
    baseline_free(&budgets);
    return ok;
}

static const char *const faults[][3] = {
    {"\"size\": 7", "\"size\": -1", ": \"largest.nodes.size\" must be a whole number"},
    {"\"size\": 7", "\"size\": 7.5", ": \"largest.nodes.size\" must be a whole number"},
    {"\"size\": 7", "\"size\": 1e99", ": \"largest.nodes.size\" must be a whole number"},
    {"\"size\": 7", "\"size\": 7,\n\"size\": 9", ": \"largest.nodes.size\" is given twice"},
    {"\"count\": 7", "\"count\": \"7\"",
     ": \"largest.nodes.lines[0].count\" must be a whole number"},
    {"\"file\": \"a.py\", ", "", ": \"largest.nodes.lines[0].file\" is missing"},
    {"\"nodes\"", "\"Nodes\"", ": \"largest\" must be an object that has \"nodes\""},
    {"\"count\": 7", "\"count\": 7,", ":3: the baseline is not valid JSON"},
    {"]}}}\n", "]}", ":3: the baseline is cut short"},
    {": 1,", ": 2,", "newer version"},
    {"graphbloat_baseline", "schema", "not a graphbloat baseline"},
};

TEST_EACH(a_malformed_baseline_gets_its_line_or_key_and_the_cause, faults)
{
    problem trouble;
    char text[sizeof valid + 100];
    const char *position = strstr(valid, faults[_i][0]);
    snprintf(text, sizeof text, "%.*s%s%s", (int)(position - valid), valid, faults[_i][1],
             position + strlen(faults[_i][0]));
    ck_assert(read_text(valid, &trouble));
    ck_assert(!read_text(text, &trouble));
    ck_assert_msg(contains(trouble.text, faults[_i][2]), "%s", trouble.text);
}

TEST(a_baseline_with_bytes_changed_is_read_or_refused_by_name)
{
    unsigned seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        problem trouble;
        char text[sizeof valid];
        memcpy(text, valid, sizeof valid);
        text[(size_t)rand_r(&seed) % (sizeof valid - 1)] = "{}[]\",:\\ 0\n"[rand_r(&seed) % 11];
        ck_assert(read_text(text, &trouble) || contains(trouble.text, "baseline.json"));
    }
}
