/* A block is a part of a running Python process's life that has a capture of its own: the body of
 * `with graphbloat.watch()`, a test, or the time that `graphbloat attach` watches. Blocks follow
 * one another, and do not nest. Processes that are started in a block record into it.
 *
 * A process that is in a job has its hooks already, and the job's capture gets a block's events
 * too. Any other has loaded the probe late: its hooks are installed for each block and removed
 * after it, so that nothing runs and nothing is seen in between. */
#ifndef GB_RECORDER_BLOCK_H
#define GB_RECORDER_BLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* How an adapter is told of blocks. Any of these may be NULL. They are called with the GIL held
 * and no lock, while other threads may be anywhere, in a hook too. */
typedef struct gb_block_listener {
    /* A block is about to begin. Record what is pending, which belongs to the job alone. */
    void (*prepare)(void);
    /* Events go to the new capture, in which no key is defined yet. */
    void (*begin)(void);
    /* Events still go there. Record what is pending and, unless gb_job_exists(), undo whatever
     * costs time and is no exported function, such as a callback that a runtime was given. */
    void (*end)(void);
    /* In a block of a probe that was loaded late, libraries have been loaded. */
    void (*loaded)(void);
} gb_block_listener;

/* Registers the file's listener, as in GB_BLOCK_LISTENER(.begin = reset, .end = flush). */
#define GB_BLOCK_LISTENER(...)                                                          \
    static const gb_block_listener block_listener = {__VA_ARGS__};                      \
    __attribute__((used, section("gb_block_listeners"))) static const gb_block_listener \
        *registered_block_listener = &block_listener

/* How many blocks this process has begun. */
uint64_t gb_block_number(void);

/* Changes after any time in which the hooks were removed. What an adapter learnt of a runtime's
 * objects under another number is stale, since they may have been freed unseen. */
uint64_t gb_hooks_generation(void);

/* Whether events go anywhere. */
bool gb_is_recording(void);

/* Installs the hooks in the libraries that have been loaded since the last call. Needs the GIL, and
 * is cheap if there are none. */
void gb_block_follow_loads(void);

/* The rest are exported for src/python and src/attach, which call them through ctypes. They need
 * the GIL. */

/* Begins a block that records into `capture`, an absolute path. With `makes_spool`, the block has
 * no collector, and the first command that reads the capture makes it. Returns NULL, or why it
 * cannot. */
const char *gb_block_begin(const char *capture, bool makes_spool);

/* `status` is as a process's exit status. Returns whether any process recorded an event. */
bool gb_block_end(int status);

bool gb_block_is_running(void);

#endif
