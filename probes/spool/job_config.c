#include "probes/spool/job_config.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probes/spool/environment.h"
#include "probes/spool/hash.h"
#include "probes/spool/phase.h"
#include "probes/spool/rank.h"

/* Writes what %`letter` stands for. Returns false if it stands for itself. */
static bool expand_letter(char letter, int pid, char *value, size_t size)
{
    switch (letter) {
    case 'p':
        return snprintf(value, size, "%d", pid) > 0;
    case 'h':
        return gethostname(value, size - 1) == 0;
    case 'r':
        return snprintf(value, size, "%u", (unsigned)gb_own_rank().number) > 0;
    case '%':
        return snprintf(value, size, "%%") > 0;
    default:
        return false;
    }
}

static bool append(char path[PATH_MAX], const char *text)
{
    size_t used = strlen(path);
    size_t size = strlen(text) + 1;
    return size <= PATH_MAX - used && stpcpy(path + used, text) != NULL;
}

bool gb_expand_name(const char *name, int pid, char path[PATH_MAX])
{
    path[0] = '\0';
    if (name[0] != '/' && !(getcwd(path, PATH_MAX) != NULL && append(path, "/")))
        return false;
    for (; *name != '\0'; name++) {
        char value[HOST_NAME_MAX + 2] = {*name};
        if (*name == '%' && expand_letter(name[1], pid, value, sizeof value))
            name++;
        if (!append(path, value))
            return false;
    }
    return true;
}

static uint64_t output_hash(void)
{
    return gb_hash_text(0, gb_variable(GB_OUTPUT_VARIABLE));
}

void gb_job_config_create(gb_job_config *config, const char *name)
{
    if (name == NULL || name[0] == '\0')
        name = gb_variable(GB_OUTPUT_VARIABLE);
    if (name[0] == '\0')
        name = gb_own_rank().word != 0 ? GB_DEFAULT_RANK_CAPTURE : GB_DEFAULT_CAPTURE;
    *config = (gb_job_config){.owner = getpid(),
                              .started_ns = gb_now_ns(),
                              .output_hash = output_hash(),
                              .outer_rank = gb_own_rank().word};
    if (!gb_expand_name(name, config->owner, config->capture))
        config->capture[0] = '\0';
}

static uint64_t host_hash(void)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    return gb_hash_text(0, name);
}

/* Reads "NUMBER:" and moves past it. */
static bool take_number(const char **cursor, uint64_t *number)
{
    const char *end = *cursor;
    for (*number = 0; *end >= '0' && *end <= '9'; end++)
        *number = 10 * *number + (uint64_t)(*end - '0');
    if (end == *cursor || *end != ':')
        return false;
    *cursor = end + 1;
    return true;
}

bool gb_job_config_inherit(gb_job_config *config)
{
    const char *text = gb_variable(GB_JOB_CONFIG_VARIABLE);
    uint64_t owner, profiles_ops, watches_gpu, output, host;
    if (!take_number(&text, &owner) || !take_number(&text, &config->started_ns) ||
        !take_number(&text, &config->final_after_runs) || !take_number(&text, &profiles_ops) ||
        !take_number(&text, &watches_gpu) || !take_number(&text, &output) ||
        !take_number(&text, &host) || !take_number(&text, &config->outer_rank) ||
        output != output_hash())
        return false;
    /* srun takes the environment to other hosts, which cannot share the spool's memory. */
    if (gb_own_rank().word != 0 && host != host_hash())
        return false;
    config->owner = (int)owner;
    config->output_hash = output;
    config->profiles_ops = profiles_ops != 0;
    config->watches_gpu = watches_gpu != 0;
    config->capture[0] = '\0';
    return append(config->capture, text);
}

void gb_job_config_format(const gb_job_config *config, gb_job_config_entry *entry)
{
    snprintf(entry->text, sizeof entry->text,
             GB_JOB_CONFIG_VARIABLE "=%d:%" PRIu64 ":%" PRIu64 ":%d:%d:%" PRIu64 ":%" PRIu64
                                    ":%" PRIu64 ":%s",
             config->owner, config->started_ns, config->final_after_runs, config->profiles_ops,
             config->watches_gpu, config->output_hash, host_hash(), config->outer_rank,
             config->capture);
}
