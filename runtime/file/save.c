/* Writes a file beside its destination, and renames it once it is safely on the disk. */
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/graph.h"
#include "runtime/core/state.h"
#include "runtime/file/format.h"

typedef struct writer {
    FILE *file;
    uint64_t checksum;
} writer;

static void put(writer *out, const void *bytes, size_t size)
{
    out->checksum = mf_checksum(out->checksum, bytes, size);
    fwrite(bytes, 1, size, out->file);
}

static void put_number(writer *out, size_t number)
{
    put(out, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
}

static void put_string(writer *out, const char *string)
{
    put_number(out, strlen(string) + 1);
    put(out, string, strlen(string) + 1);
}

/* Writes a variable a piece at a time, since the host cannot read every device's memory
 * directly. */
static bool put_variable(writer *out, const mf_value *value, mf_device *device)
{
    char piece[32 * 1024];
    size_t bytes = value->count * MF_ELEMENT_SIZE;
    for (size_t done = 0, size; done < bytes; done += size) {
        size = bytes - done < sizeof piece ? bytes - done : sizeof piece;
        if (!device->download(device, piece, (const char *)value->data + done, size))
            return false;
        put(out, piece, size);
    }
    return true;
}

static bool put_node(writer *out, const mf_node *node, const mf_states *states)
{
    put_string(out, node->op->name);
    put_string(out, node->name != NULL ? node->name : "");
    put_number(out, node->scope != NULL ? node->scope->index + 1 : 0);
    put(out, &node->attributes, sizeof node->attributes);
    put_number(out, (size_t)node->input_count);
    for (int i = 0; i < node->input_count; i++)
        put_number(out, node->inputs[i]->index + 1);
    const mf_value *value =
        node->op == &mf_constant_op ? &node->value : mf_assigned_value(states, node);
    put_number(out, value != NULL);
    if (node->op != &mf_constant_op)
        return value == NULL || put_variable(out, value, states->device);
    put(out, node->value.data, node->value.count * MF_ELEMENT_SIZE);
    return true;
}

static bool cannot_save(const char *path, const char *cause)
{
    return mf_fail("mf_save: cannot write %.300s: %s", path, cause);
}

static bool write_session(FILE *file, const mf_session *session, const char *path)
{
    const mf_graph *graph = mf_graph_of(session);
    writer out = {file, MF_CHECKSUM_START};
    put(&out, MF_FILE_MAGIC, MF_FILE_MAGIC_SIZE);
    put_number(&out, MF_FILE_VERSION);
    put_number(&out, graph->size);
    for (size_t i = 0; i < graph->size; i++)
        if (!put_node(&out, graph->nodes[i], mf_session_states(session)))
            return mf_blame("mf_save");
    fwrite(&out.checksum, sizeof out.checksum, 1, file);
    return (fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0) ||
           cannot_save(path, strerror(errno));
}

/* Leaves the cause of a failure in errno. */
static FILE *create_beside(const char *path, char draft[PATH_MAX])
{
    static atomic_uint drafts;
    FILE *file = NULL;
    do {
        if (snprintf(draft, PATH_MAX, "%s.%d-%u.tmp", path, getpid(), drafts++) >= PATH_MAX)
            errno = ENAMETOOLONG;
        else
            file = fopen(draft, "wxe");
    } while (file == NULL && errno == EEXIST);
    return file;
}

bool mf_save(const mf_session *session, const char *path)
{
    if (session == NULL)
        return false;
    if (path == NULL)
        return mf_fail("mf_save: there is no path");
    if (!mf_is_at_hand(mf_session_states(session)->device))
        return mf_blame("mf_save");
    struct stat old;
    bool replaces = stat(path, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode))
        return cannot_save(path, "it is not a regular file");

    char target[PATH_MAX], draft[PATH_MAX];
    if (replaces && realpath(path, target) != NULL)
        path = target; /* so that a symbolic link stays one */
    FILE *file = create_beside(path, draft);
    if (file == NULL)
        return cannot_save(path, strerror(errno));
    if (replaces)
        fchmod(fileno(file), old.st_mode & ACCESSPERMS);
    bool ok = write_session(file, session, path);
    bool is_closed = fclose(file) == 0;
    ok = ok && ((is_closed && rename(draft, path) == 0) || cannot_save(path, strerror(errno)));
    if (!ok)
        unlink(draft);
    return ok;
}
