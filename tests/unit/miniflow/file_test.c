/* Saving and loading. */
#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/graph.h"
#include "runtime/file/format.h"
#include "tests/unit/miniflow/checks.h"

static mf_node *is_unfinished(mf_node *const *values, void *graph)
{
    return mf_less(values[0], mf_integer(graph, 3));
}

static void train(mf_node **values, void *graph)
{
    mf_node *weights = mf_find(graph, "weights");
    mf_node *logits = mf_concat((mf_node *[]){weights, mf_slice(weights, 1, 0, 1)}, 2, 1);
    mf_node *loss = mf_softmax_cross_entropy(logits, INTEGERS(graph, MF_SHAPE(2), 1, 2));
    mf_node *step = mf_adam(loss, mf_scalar(graph, 0.1F), 0.9F, 0.99F, 1e-8F);
    values[0] = mf_after(mf_add(values[0], mf_integer(graph, 1)), step);
}

static mf_session *trained_session(void)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_name(mf_variable(mf_random_normal(graph, MF_SHAPE(2, 2), 0, 1, 1)), "weights");
    mf_node *steps = mf_integer(graph, 0);
    ck_assert(mf_while_loop(&steps, 1, is_unfinished, train, graph));
    ck_assert(runs(session, mf_initializer(graph)) && runs(session, mf_name(steps, "steps")));
    mf_name(mf_variable(mf_scalar(graph, 1)), "unset");
    return session;
}

static mf_node *named(const mf_session *session, const char *name)
{
    return mf_find(mf_graph_of(session), name);
}

typedef struct contents {
    unsigned char bytes[1 << 14];
    size_t size;
} contents;

static contents read_back(const char *path)
{
    contents all;
    FILE *file = fopen(path, "r");
    all.size = fread(all.bytes, 1, sizeof all.bytes, file);
    ck_assert(feof(file));
    fclose(file);
    return all;
}

static contents saved_contents(void)
{
    path_name path = scratch_path("model");
    mf_session *session = trained_session();
    ck_assert(mf_save(session, path.text));
    mf_session_free(session);
    return read_back(path.text);
}

static mf_session *load_contents(const contents *all)
{
    path_name path = scratch_path("copy");
    unlink(path.text); /* truncating would make some file systems flush */
    FILE *file = fopen(path.text, "w");
    fwrite(all->bytes, 1, all->size, file);
    fclose(file);
    return mf_load(path.text);
}

TEST(a_loaded_session_trains_on_as_the_saved_one_does)
{
    contents saved = saved_contents();
    mf_session *original = trained_session(), *loaded = load_contents(&saved);
    ck_assert_msg(loaded != NULL, "%s", mf_error());
    path_name path = scratch_path("again");
    ck_assert(mf_save(loaded, path.text));
    ck_assert_mem_eq(read_back(path.text).bytes, saved.bytes, saved.size);

    ck_assert(runs(original, named(original, "steps")) && runs(loaded, named(loaded, "steps")));
    ck_assert_mem_eq(value_of(original, named(original, "weights")).data,
                     value_of(loaded, named(loaded, "weights")).data, sizeof(float[2][2]));
    EXPECT_ERROR(runs(loaded, named(loaded, "unset")), "uninitialised");
    ck_assert(runs(loaded, mf_initializer(mf_graph_of(loaded))));
    EXPECT_VALUE(loaded, named(loaded, "unset"), 1);
    mf_session_free(original);
    mf_session_free(loaded);
}

TEST(damage_anywhere_is_an_error)
{
    const contents whole = saved_contents();
    for (size_t at = 0; at < whole.size; at += at < 32 ? 1 : 7) {
        const char *cause = at < MF_FILE_MAGIC_SIZE ? "not a file that mf_save wrote" : "damaged";
        contents harmed = whole;
        harmed.size = at;
        EXPECT_ERROR(load_contents(&harmed), cause);
        harmed.size = whole.size;
        harmed.bytes[at] ^= 4;
        bool is_version = at >= MF_FILE_MAGIC_SIZE && at < MF_FILE_MAGIC_SIZE + sizeof(uint32_t);
        EXPECT_ERROR(load_contents(&harmed), is_version ? "reads version 1" : cause);
    }
    EXPECT_ERROR(mf_load(scratch_path("absent").text), "absent: No such file");
    EXPECT_ERROR(mf_load("."), "mf_load: .: it is not a file that mf_save wrote");
}

/* The sanitizers judge the runs. Loops are left out, since a changed one need not end. */
static void run_all_but_loops(mf_session *session)
{
    const mf_graph *graph = mf_graph_of(session);
    for (size_t i = 0; i < graph->size && !(graph->nodes[i]->op->traits & MF_ENDS_LOOP); i++)
        runs(session, graph->nodes[i]);
}

TEST(damage_under_a_right_checksum_is_refused_or_harmless)
{
    const contents whole = saved_contents();
    size_t end = whole.size - sizeof(uint64_t), refused = 0, accepted = 0;
    for (size_t at = 0; at < end; at++) {
        contents harmed = whole;
        harmed.bytes[at] ^= at % 2 ? 1 : 3;
        uint64_t checksum = mf_checksum(MF_CHECKSUM_START, harmed.bytes, end);
        memcpy(harmed.bytes + end, &checksum, sizeof checksum);
        mf_session *session = load_contents(&harmed);
        if (session != NULL && mf_shape_of(named(session, "weights")).sizes[0] == 2)
            run_all_but_loops(session);
        ++*(session != NULL ? &accepted : &refused);
        mf_session_free(session);
    }
    ck_assert_uint_gt(refused, 0);
    ck_assert_uint_gt(accepted, 0);
}

TEST(saving_again_keeps_a_link_and_the_permissions)
{
    path_name path = scratch_path("model"), link = scratch_path("latest");
    mf_session *session = trained_session();
    ck_assert(mf_save(session, path.text));
    ck_assert(chmod(path.text, 0600) == 0 && symlink(path.text, link.text) == 0);
    mf_name(mf_scalar(mf_graph_of(session), 1), "newer");
    ck_assert(mf_save(session, link.text));
    struct stat file;
    ck_assert(stat(path.text, &file) == 0 && (file.st_mode & ACCESSPERMS) == 0600);
    mf_session *loaded = mf_load(path.text);
    ck_assert_ptr_nonnull(named(loaded, "newer"));
    mf_session_free(loaded);
    mf_session_free(session);
}

TEST(a_failed_save_leaves_the_old_file_and_no_other)
{
    const contents old = saved_contents();
    path_name path = scratch_path("model");
    mf_session *session = trained_session();
    ck_assert(runs(session, named(session, "steps")));

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){old.size / 2, usual.rlim_max});
    bool is_saved = mf_save(session, path.text);
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_ERROR(is_saved, "model: File too large");
    ck_assert_mem_eq(read_back(path.text).bytes, old.bytes, old.size);
    glob_t drafts;
    ck_assert_int_eq(glob(scratch_path("model?*").text, 0, NULL, &drafts), GLOB_NOMATCH);

    EXPECT_ERROR(mf_save(session, scratch_path("absent/model").text), "No such file");
    ck_assert_int_eq(mkfifo(scratch_path("pipe").text, 0600), 0);
    EXPECT_ERROR(mf_save(session, scratch_path("pipe").text), "not a regular file");
    mf_session_free(session);
}
