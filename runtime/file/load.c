/* Reads a saved file into a new graph and session. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/graph.h"
#include "runtime/core/state.h"
#include "runtime/file/format.h"

typedef struct reader {
    const char *next, *end;
    mf_session *session;
    mf_node **inputs; /* of the node at hand */
    size_t input_capacity;
} reader;

static const void *take(reader *in, size_t size)
{
    if (size > (size_t)(in->end - in->next)) {
        mf_fail("the file is damaged: it ends too soon");
        return NULL;
    }
    in->next += size;
    return in->next - size;
}

static bool take_into(reader *in, void *to, size_t size)
{
    const void *bytes = take(in, size);
    if (bytes != NULL)
        memcpy(to, bytes, size);
    return bytes != NULL;
}

static bool take_number(reader *in, uint32_t *number)
{
    return take_into(in, number, sizeof *number);
}

static bool take_string(reader *in, const char **string)
{
    uint32_t size = 0;
    return take_number(in, &size) && (*string = take(in, size)) != NULL &&
           (strnlen(*string, size) + 1 == size || mf_fail("the file is damaged: a bad string"));
}

static bool take_op(reader *in, const mf_op **op)
{
    const char *name = NULL;
    if (!take_string(in, &name))
        return false;
    for (const mf_op *const *entry = mf_ops; entry != mf_ops_end; entry++)
        if (strcmp((*op = *entry)->name, name) == 0)
            return true;
    return mf_fail("it has an op \"%s\", which this miniflow lacks", name);
}

/* Gives NULL for position 0. */
static bool take_reference(reader *in, mf_node **node)
{
    const mf_graph *graph = mf_graph_of(in->session);
    uint32_t position = 0;
    if (!take_number(in, &position))
        return false;
    if (position > graph->size)
        return mf_fail("the file is damaged: a node refers to a later one");
    *node = position > 0 ? graph->nodes[position - 1] : NULL;
    return true;
}

static bool take_inputs(reader *in, mf_recipe *recipe)
{
    uint32_t count = 0;
    if (!take_number(in, &count))
        return false;
    if (count > INT32_MAX || count > (size_t)(in->end - in->next) / sizeof count)
        return mf_fail("the file is damaged: a node has too many inputs");
    mf_node **inputs = mf_reserve(in->inputs, &in->input_capacity, count, sizeof *inputs);
    if (inputs == NULL)
        return false;
    recipe->inputs = in->inputs = inputs;
    recipe->input_count = (int)count;
    for (uint32_t i = 0; i < count; i++)
        if (!take_reference(in, &inputs[i]) ||
            (inputs[i] == NULL && !mf_fail("the file is damaged: an input is missing")))
            return false;
    return true;
}

static bool take_data(reader *in, mf_recipe *recipe)
{
    const mf_attributes *form = &recipe->attributes;
    uint32_t has_data = 0;
    if (!take_number(in, &has_data))
        return false;
    return !has_data ||
           (mf_check_tensor(form->type, &form->shape, false) &&
            (recipe->data = take(in, mf_element_count(&form->shape) * MF_ELEMENT_SIZE)) != NULL);
}

static bool restore_variable(const reader *in, const mf_node *variable, const void *data)
{
    mf_state *state = mf_state_of(mf_session_states(in->session), variable);
    if (state == NULL)
        return false;
    memcpy(state->value.data, data, state->value.count * MF_ELEMENT_SIZE);
    state->is_set = true;
    return true;
}

static bool take_node(reader *in)
{
    mf_graph *graph = mf_graph_of(in->session);
    mf_recipe recipe = {0};
    const char *name = NULL;
    mf_node *scope = NULL;
    if (!take_op(in, &recipe.op) || !take_string(in, &name) || !take_reference(in, &scope) ||
        !take_into(in, &recipe.attributes, sizeof recipe.attributes) || !take_inputs(in, &recipe) ||
        !take_data(in, &recipe))
        return false;
    if (scope != NULL && scope->op != &mf_scope_op)
        return mf_fail("the file is damaged: a node is in a scope that is none");
    graph->scope = scope;
    mf_node *node = mf_graph_add(graph, &recipe);
    graph->scope = NULL;
    if (node == NULL || (name[0] != '\0' && mf_name(node, name) == NULL))
        return false;
    return node->op != &mf_variable_op || recipe.data == NULL ||
           restore_variable(in, node, recipe.data);
}

/* Checks the version and the checksum, and leaves the reader with what lies between them. */
static bool open_contents(reader *in)
{
    const char *start = in->next;
    uint32_t version = 0;
    uint64_t checksum = 0;
    if (take(in, MF_FILE_MAGIC_SIZE) == NULL || !take_number(in, &version))
        return false;
    if (version != MF_FILE_VERSION)
        return mf_fail("its format is version %u, and this miniflow reads version %d", version,
                       MF_FILE_VERSION);
    if ((size_t)(in->end - in->next) < sizeof checksum)
        return mf_fail("the file is damaged: it ends too soon");
    in->end -= sizeof checksum;
    memcpy(&checksum, in->end, sizeof checksum);
    return checksum == mf_checksum(MF_CHECKSUM_START, start, (size_t)(in->end - start)) ||
           mf_fail("the file is damaged: its checksum is wrong");
}

static mf_session *parse(const char *contents, size_t size)
{
    reader in = {.next = contents, .end = contents + size};
    uint32_t count = 0;
    if (!open_contents(&in) || !take_number(&in, &count))
        return NULL;
    mf_graph *graph = mf_graph_new();
    in.session = mf_session_new(graph);
    mf_graph_free(graph);
    bool ok = in.session != NULL;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = take_node(&in);
    free(in.inputs);
    if (ok && (in.next == in.end || mf_fail("the file is damaged: it goes on after its last node")))
        return in.session;
    mf_session_free(in.session);
    return NULL;
}

/* Looks at the magic first, so as not to read all of some large file of another kind. */
static char *read_contents(int file, size_t *size)
{
    char magic[MF_FILE_MAGIC_SIZE];
    struct stat status;
    if (fstat(file, &status) != 0 || pread(file, magic, sizeof magic, 0) != sizeof magic ||
        memcmp(magic, MF_FILE_MAGIC, sizeof magic) != 0) {
        mf_fail("it is not a file that mf_save wrote");
        return NULL;
    }
    char *contents = mf_allocate(1, (size_t)status.st_size);
    for (ssize_t got = 1; contents != NULL && got > 0; *size += (size_t)got) {
        got = TEMP_FAILURE_RETRY(read(file, contents + *size, (size_t)status.st_size - *size));
        if (got < 0) {
            mf_fail("%s", strerror(errno));
            free(contents);
            return NULL;
        }
    }
    return contents;
}

mf_session *mf_load(const char *path)
{
    if (path == NULL) {
        mf_fail("mf_load: there is no path");
        return NULL;
    }
    size_t size = 0;
    char *contents = NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        mf_fail("%s", strerror(errno));
    } else {
        contents = read_contents(file, &size);
        close(file);
    }
    mf_session *session = contents != NULL ? parse(contents, size) : NULL;
    free(contents);
    if (session == NULL) {
        mf_blame(path);
        mf_blame("mf_load");
    }
    return session;
}
