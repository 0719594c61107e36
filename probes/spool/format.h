/* The spool: how events get from watched processes to the collector. Private to one release.
 *
 *     CAPTURE.spool/job            one gb_job_page, made by the command
 *     CAPTURE.spool/NAME.stream    one gb_stream_page per process image that records
 *     CAPTURE.spool/NAME.0, .1 ... that process's segments, GB_SEGMENT_SIZE bytes each
 *
 * Every file is preallocated, zero-filled and shared through mmap, so what has been stored
 * survives any death of its writer. A segment is a sequence of records, each a multiple of 8 bytes:
 *
 *     header   64 bits: the record's size in the low half, its kind in the high half
 *     body     the struct of that kind
 *     tail     its strings, each with a NUL, or its array
 *
 * Invariants:
 *  - A writer stores the size, then the rest, and last the kind. A record is committed once it
 *    has a kind. In a dead process's segment, a zero header is 8 bytes that were claimed and
 *    never written, and a header with no kind is a record to step over.
 *  - A full segment ends in a GB_RECORD_SEAL, and the stream goes on in the next.
 *  - Sources, frames, sites, graphs, sessions and signatures are named by non-zero 64-bit keys. A
 *    key is defined earlier in its stream than any use. It may be defined again: the first stands.
 *  - A writer's mapping of its stream page holds a flock, which thus lasts until exit or exec with
 *    no descriptor open. The collector holds a flock on the folder.
 *  - A process counts itself in `joined` before it makes its stream, so that one which fails to,
 *    or whose files are deleted, is missed.
 *  - Segments are unlinked once stored, and never truncated.
 */
#ifndef GB_SPOOL_FORMAT_H
#define GB_SPOOL_FORMAT_H

#include <stdatomic.h>
#include <stdint.h>

#include "probes/spool/autograd.h"
#include "probes/spool/holders.h"
#include "probes/spool/profile.h"
#include "probes/spool/tensors.h"

#define GB_SPOOL_SUFFIX ".spool"
#define GB_STREAM_SUFFIX ".stream"
#define GB_JOB_FILE "job"

/* "gbspool" and the version of the format. */
#define GB_SPOOL_MAGIC UINT64_C(0x036c6f6f70736267)

enum {
    GB_SEGMENT_SIZE = 1 << 20,
    GB_MOST_UNSTORED_SEGMENTS = 4096, /* in one stream; then its writer drops events */
    GB_RECORD_ALIGNMENT = 8,
    GB_MAX_STACK_DEPTH = 256,
    GB_MAX_LISTED_RANKS = 448,
};

typedef enum gb_job_phase {
    GB_JOB_RUNNING,
    GB_JOB_ENDED,   /* the owner has stored `wait_status` */
    GB_JOB_SETTLED, /* the collector has stored all that there is, and the owner may leave */
} gb_job_phase;

/* The start time tells a process from a later one with its id. */
typedef struct gb_process_identity {
    uint64_t pid;
    uint64_t start_ticks;
} gb_process_identity;

typedef struct gb_job_page {
    uint64_t magic;
    uint64_t started_ns;        /* CLOCK_MONOTONIC, like every time in the spool */
    gb_process_identity owner;  /* reports the job's end: `graphbloat run`, or the first process */
    gb_process_identity worker; /* what `run` started, or the process that asked for a collector */
    _Atomic uint64_t ended_ns;  /* non-zero once `wait_status` holds */
    int32_t wait_status;
    _Atomic uint32_t phase; /* a gb_job_phase, and a futex */
    _Atomic uint32_t joined;
    _Atomic uint32_t closing; /* the collector is leaving: a newcomer must start another */
    uint64_t outer_rank;      /* the gb_rank that the owner started with */
    /* Each gb_rank that has started, to record or not. */
    _Atomic uint64_t ranks[GB_MAX_LISTED_RANKS];
    /* The job is a part of its owner's life, and ends while that goes on: see recorder/block.h. */
    uint32_t is_block;
    int64_t
        sources_read_at_ns; /* in a block, replaces each stream's `started_at_ns`; 0 for never */
} gb_job_page;

typedef struct gb_stream_page {
    _Atomic uint64_t magic; /* stored last */
    _Atomic uint64_t dropped;
    _Atomic uint32_t segments;
    _Atomic uint32_t finished; /* the writer is exiting, and only waits for the collector */
    int64_t started_at_ns;     /* CLOCK_REALTIME, to compare with the times of source files */
    uint32_t pid;
    uint32_t parent_pid;
    uint64_t rank; /* a gb_rank */
    char directory[1024];
    char command[3024]; /* for people: the arguments, joined by spaces */
} gb_stream_page;

typedef enum gb_record_kind {
    GB_RECORD_UNCOMMITTED,
    GB_RECORD_SEAL,
    GB_RECORD_SOURCE,
    GB_RECORD_PYTHON_FRAME,
    GB_RECORD_NATIVE_FRAME,
    GB_RECORD_SITE,
    GB_RECORD_GRAPH,
    GB_RECORD_GRAPH_TRACED,
    GB_RECORD_GRAPH_CLOSED,
    GB_RECORD_SESSION,
    GB_RECORD_SESSION_CLOSED,
    GB_RECORD_BIRTH,
    GB_RECORD_SIGNATURE,
    GB_RECORD_RUN,
    GB_RECORD_LOOP_WAIT,
    GB_RECORD_OP_TIME,
    GB_RECORD_STOP,
    GB_RECORD_INCONCLUSIVE,
    GB_RECORD_USE,
    GB_RECORD_BUILD,
    GB_RECORD_FATE,
    GB_RECORD_GPU_WORK,
    GB_RECORD_GPU_HEALTH,
    GB_RECORD_STEPS,
    GB_RECORD_STEP_SPAN,
    GB_RECORD_MODULE,
    GB_RECORD_MODULE_BYTES,
    GB_RECORD_COST,
    GB_RECORD_OP_COST,
    GB_RECORD_NODE_SCOPE,
    GB_RECORD_GRADIENT,
    GB_RECORD_SITE_STATS,
    GB_RECORD_OP_COUNT,
    GB_RECORD_PERIOD,
    GB_RECORD_TENSOR_BYTES,
    GB_RECORD_SITE_BYTES,
    GB_RECORD_BYTE_PERIOD,
    GB_RECORD_FAILED_ALLOCATION,
    GB_RECORD_HOLDER,
    GB_RECORD_HOLDING,
    GB_RECORD_STORE,
    GB_RECORD_BIRTH_WITH_CAUSE,
    GB_RECORD_FALLBACK,
    GB_RECORD_CELL_FRAME,
    GB_RECORD_KINDS
} gb_record_kind;

/* Python source that is in no file. Tail: the text. */
typedef struct gb_source_record {
    uint64_t key;
} gb_source_record;

/* Tail: file, function. In a GB_RECORD_CELL_FRAME: the cell's name, function, its code's file. */
typedef struct gb_python_frame_record {
    uint64_t key;
    uint64_t source; /* 0 if the source is in the file, or nowhere */
    uint64_t line;
} gb_python_frame_record;

/* Tail: the module's path, its build id in hexadecimal. */
typedef struct gb_native_frame_record {
    uint64_t key;
    uint64_t address; /* a return address, as the module's file counts them */
    uint64_t in_runtime;
} gb_native_frame_record;

/* Tail: `depth` frame keys, innermost first. Site 0 is the unknown site. */
typedef struct gb_site_record {
    uint64_t key;
    uint64_t depth;
} gb_site_record;

/* Tail: runtime, unit. */
typedef struct gb_graph_record {
    uint64_t key;
    uint64_t site;
    uint64_t time_ns;
} gb_graph_record;

typedef struct gb_session_record {
    uint64_t key;
    uint64_t graph;
    uint64_t site;
    uint64_t time_ns;
} gb_session_record;

/* A graph became a function's body, or a graph or session was closed. */
typedef struct gb_change_record {
    uint64_t key;
    uint64_t time_ns;
} gb_change_record;

/* Tail: op, and for GB_RECORD_BIRTH_WITH_CAUSE the five texts of gb_cause in recorder.h. */
typedef struct gb_birth_record {
    uint64_t graph;
    uint64_t site;
    uint64_t time_ns;
    uint64_t position;
    uint64_t target;
    uint64_t bytes;
    uint32_t count;
    uint32_t thread;
} gb_birth_record;

/* Tail: label. */
typedef struct gb_signature_record {
    uint64_t key;
    uint64_t graph;
    uint64_t site;
    uint64_t newest;
    uint64_t nodes;
    uint64_t bytes;
} gb_signature_record;

typedef struct gb_run_record {
    uint64_t session;
    uint64_t signature;
    uint64_t begin_ns;
    uint64_t prepare_ns;
    uint64_t execute_ns;
    uint64_t gap_ns; /* since the thread's last run ended, or 0 */
    uint64_t graph_size;
    uint32_t thread;
    uint32_t follows_birth; /* the thread has added a unit since its last run */
} gb_run_record;

/* Tail: op. */
typedef struct gb_loop_wait_record {
    uint64_t graph;
    uint64_t site;
    uint64_t position;
} gb_loop_wait_record;

typedef struct gb_op_time_record {
    uint64_t graph;
    uint64_t position;
    uint64_t calls;
    uint64_t time_ns;
} gb_op_time_record;

/* --finalize ends the job, because of an addition at this site. */
typedef struct gb_stop_record {
    uint64_t site;
} gb_stop_record;

/* An adapter could not see something. Tail: the reason's code, a sentence. */
typedef struct gb_inconclusive_record {
    uint64_t time_ns;
} gb_inconclusive_record;

/* A watched runtime did work, whether or not it built anything. Tail: runtime. */
typedef struct gb_use_record {
    uint64_t time_ns;
} gb_use_record;

typedef enum gb_build_role {
    GB_ROLE_FUNCTION, /* one that the program, or a library for it, asked to have built */
    GB_ROLE_OP,       /* one of the runtime's own operations, called eagerly */
    GB_ROLE_INTERNAL, /* the runtime's housekeeping, or a part of a session's graph */
    GB_BUILD_ROLES
} gb_build_role;

/* What kept the last build of the same code from serving. */
typedef enum gb_build_change {
    GB_CHANGE_NONE, /* there was none */
    GB_CHANGE_VALUE,
    GB_CHANGE_SHAPE,
    GB_CHANGE_DTYPE,
    GB_CHANGE_IDENTITY,
    GB_CHANGE_FUNCTION, /* the function object is new */
    GB_CHANGE_OTHER,
    GB_BUILD_CHANGES
} gb_build_change;

/* The unit at `position` is a trace or a compile. recorder/builds.h explains the fields. */
typedef struct gb_build_record {
    uint64_t graph;
    uint64_t position;
    uint64_t code;
    uint64_t cache;
    uint64_t occasion;
    uint64_t held;
    uint64_t time_ns;
    uint32_t role;
    uint32_t change;
} gb_build_record;

typedef enum gb_build_fate {
    GB_FATE_DROPPED,      /* it has been freed */
    GB_FATE_LAST_ALLOWED, /* its function needs yet another, and the runtime refuses */
} gb_build_fate;

typedef struct gb_fate_record {
    uint64_t graph;
    uint64_t position;
    uint64_t time_ns;
    uint64_t fate;
} gb_fate_record;

/* Why a compiler left code to run uncompiled. */
typedef enum gb_fallback_kind {
    GB_FALLBACK_BREAK, /* it cannot trace a line, and compiles what comes before and after */
    GB_FALLBACK_SKIP,  /* the same, but it gives up the whole function */
    GB_FALLBACK_LIMIT, /* the function has had as many builds as it may */
    GB_FALLBACK_KINDS
} gb_fallback_kind;

/* Tail: the five texts of gb_cause in recorder.h. */
typedef struct gb_fallback_record {
    uint64_t graph;
    uint64_t site;
    uint64_t position; /* for a limit, of the last build that was allowed; else 0 */
    uint64_t kind;
} gb_fallback_record;

typedef enum gb_gpu_work_kind {
    GB_GPU_KERNEL,
    GB_GPU_COPY,
    GB_GPU_MEMSET,
    GB_GPU_WORK_KINDS
} gb_gpu_work_kind;

/* Something that a GPU did. These come late, and in no order. Tail: a kernel's name, perhaps
 * mangled, or a copy's direction, as in "host to device", or "memset". */
typedef struct gb_gpu_work_record {
    uint64_t launch_ns; /* when the host asked for it, or 0 if that is unknown */
    uint64_t begin_ns;
    uint64_t end_ns;
    uint64_t bytes;
    uint64_t graph; /* these two name the node that it was launched for, or are 0 */
    uint64_t position;
    uint32_t kind;   /* a gb_gpu_work_kind */
    uint32_t thread; /* that asked for it, or 0 if that is unknown */
    uint32_t device;
    uint32_t stream;
} gb_gpu_work_record;

/* The process watches its GPUs, or cannot. Tail: why it cannot, as a sentence, or nothing. */
typedef struct gb_gpu_health_record {
    uint64_t dropped; /* records lost since the last such event */
} gb_gpu_health_record;

#endif
