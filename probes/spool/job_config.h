/* A job's configuration, which its processes inherit in one environment variable.
 * Compiled into both the probe and the command. */
#ifndef GB_SPOOL_JOB_CONFIG_H
#define GB_SPOOL_JOB_CONFIG_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define GB_JOB_CONFIG_VARIABLE "GRAPHBLOAT_TICKET"
#define GB_BLOCK_VARIABLE "GRAPHBLOAT_BLOCK" /* the capture of the block that started a process */
#define GB_OUTPUT_VARIABLE "GRAPHBLOAT_OUTPUT"
#define GB_SELF_TEST_VARIABLE                                           \
    "GRAPHBLOAT_CANARY" /* marks a trial process that the probe started \
                         */
#define GB_DEFAULT_CAPTURE "graphbloat.db"
#define GB_DEFAULT_RANK_CAPTURE "graphbloat.%r.db"

typedef struct gb_job_config {
    int owner; /* the process that created it */
    uint64_t started_ns;
    uint64_t final_after_runs; /* --finalize, or 0 */
    uint64_t output_hash;      /* of GRAPHBLOAT_OUTPUT, as it was then */
    uint64_t outer_rank;       /* the gb_rank that the owner started with */
    bool profiles_ops;
    bool watches_gpu;
    bool is_block;          /* see recorder/block.h. No process inherits such a config. */
    char capture[PATH_MAX]; /* absolute, or empty if the name does not fit */
} gb_job_config;

typedef struct gb_job_config_entry {
    char text[PATH_MAX + 192]; /* NAME=VALUE */
} gb_job_config_entry;

/* Makes `name` absolute, and expands its %p, %h, %r and %%. Returns false if it does not fit. */
bool gb_expand_name(const char *name, int pid, char path[PATH_MAX]);

/* Starts a job that this process owns. `name` is expanded; NULL is the default. */
void gb_job_config_create(gb_job_config *config, const char *name);

/* Reads the config in the environment. Returns false if there is none, or if a new job is called
 * for: GRAPHBLOAT_OUTPUT has changed since it was created, or this is a rank on another host. */
bool gb_job_config_inherit(gb_job_config *config);

void gb_job_config_format(const gb_job_config *config, gb_job_config_entry *entry);

#endif
