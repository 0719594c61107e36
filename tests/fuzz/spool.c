/* Writes a spool from a script, collects it, and reports on the capture. Whatever a spool holds,
 * its capture must be completed. A script is a sequence of these:
 *
 *     KIND SHAPE NUMBER... TEXT...   a record: SHAPE has the count of numbers in its low four bits,
 *                                    and that of texts in the next two
 *     0xf0 COUNT BACK                the last 1 + BACK % 8 records, COUNT times more
 *     0xf1 NUMBER                    a word where a header belongs
 *     0xf2                           the next segment
 *     0xf3                           the next process, a child of this one */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "probes/spool/phase.h"
#include "src/collect/leftovers.h"
#include "src/launch/claim.h"
#include "tests/fuzz/targets.h"

enum {
    REPEAT = 0xf0,
    WORD,
    NEXT_SEGMENT,
    NEXT_PROCESS,
    MOST_FILES = 8,
    MOST_BYTES = 64 * 1024, /* of a segment, to keep each case quick */
    HISTORY = 8,
};

typedef struct writer {
    const spool *home;
    int files;
    gb_stream_page *page;
    char *segment;
    size_t used;
    size_t starts[HISTORY]; /* of the last records, the latest first */
} writer;

static void *create_file(writer *to, const char *suffix, size_t size)
{
    char name[64];
    snprintf(name, sizeof name, "1-%u%s", to->home->job->joined, suffix);
    int descriptor = openat(to->home->folder, name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (ftruncate(descriptor, (off_t)size) != 0)
        abort();
    close(descriptor);
    to->files++;
    return checked(spool_map(to->home, name, size, true));
}

static void store_header(writer *to, size_t start, uint64_t kind, size_t size)
{
    memcpy(to->segment + start, &(uint64_t){kind << 32 | size}, sizeof(uint64_t));
}

static void end_segment(writer *to)
{
    if (to->segment == NULL)
        return;
    store_header(to, to->used, GB_RECORD_SEAL, GB_SEGMENT_SIZE - to->used);
    munmap(to->segment, GB_SEGMENT_SIZE);
}

static void begin_segment(writer *to)
{
    char suffix[16];
    snprintf(suffix, sizeof suffix, ".%u", to->page->segments++);
    end_segment(to);
    *to = (writer){.home = to->home, .files = to->files, .page = to->page};
    to->segment = create_file(to, suffix, GB_SEGMENT_SIZE);
}

static void begin_process(writer *to)
{
    if (to->page != NULL)
        munmap(to->page, sizeof *to->page);
    uint32_t parent = to->home->job->joined++;
    to->page = create_file(to, GB_STREAM_SUFFIX, sizeof *to->page);
    *to->page = (gb_stream_page){.magic = GB_SPOOL_MAGIC, .pid = parent + 1, .parent_pid = parent};
    begin_segment(to);
}

static void write_number(writer *to, input *script)
{
    memcpy(to->segment + to->used, &(uint64_t){take_number(script)}, sizeof(uint64_t));
    to->used += sizeof(uint64_t);
}

static void write_record(writer *to, uint8_t kind, input *script)
{
    size_t start = to->used;
    memmove(to->starts + 1, to->starts, sizeof to->starts - sizeof *to->starts);
    to->starts[0] = start;
    to->used += sizeof(uint64_t);
    uint8_t shape = take_byte(script);
    for (int i = 0; i < (shape & 15); i++)
        write_number(to, script);
    for (int i = 0; i < (shape >> 4 & 3); i++)
        to->used = (size_t)(stpcpy(to->segment + to->used, take_text(script)) + 1 - to->segment);
    to->used = (to->used + GB_RECORD_ALIGNMENT - 1) & -(size_t)GB_RECORD_ALIGNMENT;
    store_header(to, start, kind % (GB_RECORD_KINDS + 1), to->used - start);
}

static void repeat_records(writer *to, input *script)
{
    int count = take_byte(script);
    size_t start = to->starts[take_byte(script) % HISTORY], size = to->used - start;
    for (; count > 0 && to->used < MOST_BYTES; count--, to->used += size)
        memcpy(to->segment + to->used, to->segment + start, size);
}

static void write_spool(const spool *home, input script)
{
    writer to = {.home = home};
    begin_process(&to);
    while (script.at < script.end && to.used < MOST_BYTES && to.files < MOST_FILES) {
        uint8_t code = take_byte(&script);
        if (code == REPEAT)
            repeat_records(&to, &script);
        else if (code == WORD)
            write_number(&to, &script);
        else if (code == NEXT_SEGMENT)
            begin_segment(&to);
        else if (code == NEXT_PROCESS)
            begin_process(&to);
        else
            write_record(&to, code, &script);
    }
    end_segment(&to);
    munmap(to.page, sizeof *to.page);
}

int fuzz_spool(const uint8_t *data, size_t size)
{
    problem trouble = {""};
    gb_job_config config;
    claim taken;
    gb_job_config_create(&config, scratch_capture().text);
    config.started_ns = 1;
    unlink(config.capture);
    bool ok = claim_capture(&taken, &config, (char *[]){"job", NULL}, "/", getpid(), &trouble) ==
                  CLAIM_GRANTED &&
              claim_publish(&taken, &trouble);
    if (ok) {
        write_spool(&taken.events, (input){data, data + size});
        gb_phase_end_job(taken.events.job, 0);
        ok = collect_spool(&taken.events, config.capture, &trouble) == COLLECT_COMPLETE;
    }
    spool_close(&taken.events);
    if (!ok) {
        fprintf(stderr, "the capture was not completed: %s\n", trouble.text);
        abort();
    }
    judge_and_render(config.capture);
    return 0;
}
