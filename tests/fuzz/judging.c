/* Takes a capture through all that the command does with one. */
#include <cjson/cJSON.h>
#include <unistd.h>

#include "report/analysis/analysis.h"
#include "report/render/render.h"
#include "tests/fuzz/targets.h"

static path_name folder;

static void remove_folder(void)
{
    unlink(scratch_capture().text);
    rmdir(folder.text);
}

path_name scratch_capture(void)
{
    if (folder.text[0] == '\0') {
        folder = with_suffix(getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp",
                             "/graphbloat-fuzz-XXXXXX");
        if (mkdtemp(folder.text) == NULL)
            abort();
        atexit(remove_folder);
    }
    return with_suffix(folder.text, "/job.db");
}

static void render_in_every_format(const report *result)
{
    static const struct {
        renderer *render;
        bool is_json;
    } formats[] = {
        {render_text, false}, {render_html, false}, {render_markdown, false}, {render_junit, false},
        {render_json, true},  {render_sarif, true}, {render_baseline, true},  {render_trace, true},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        char *text;
        size_t size;
        FILE *stream = checked(open_memstream(&text, &size));
        formats[i].render(result, &(render_target){stream, false});
        fclose(stream);
        cJSON *tree = formats[i].is_json ? cJSON_Parse(text) : cJSON_CreateNull();
        if (tree == NULL)
            abort();
        cJSON_Delete(tree);
        free(text);
    }
}

void judge_and_render(const char *path)
{
    problem trouble;
    report result;
    store *capture = store_open(path, &trouble);
    bool ok = capture != NULL &&
              analyse(capture, &(analysis_options){.depth = DEPTH_RUNS}, &result, &trouble);
    store_close(capture);
    if (!ok)
        return;
    render_in_every_format(&result);
    report_free(&result);
}
