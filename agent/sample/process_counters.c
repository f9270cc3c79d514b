#include "agent/sample/process_counters.h"

#include <string.h>

#include "common/base/scope.h"
#include "common/os/procfs.h"
#include "common/spool/spool.h"

/* Processes of one job whose files stay open, so that no job uses up the agent's descriptors. */
enum { MAX_KEPT_OPEN = 512 };

enum proc_file { STAT, STATUS, IO };
static const char *const FILE_NAMES[PROC_FILES] = {"stat", "status", "io"};

struct counter {
    const char *metric; /* NULL for the children's part of the one before */
    enum proc_file file;
    int field;
    const char *key;
};

/* io includes reaped children, stat counts them apart, and status leaves them out. It also counts
 * only the main thread's switches, but reading every thread would cost too much. */
static const struct counter COUNTER_SOURCES[COUNTERS] = {
    {"cpu_user_seconds_total", STAT, .field = PROC_USER_TICKS},
    {NULL, STAT, .field = PROC_CHILD_USER_TICKS},
    {"cpu_system_seconds_total", STAT, .field = PROC_SYSTEM_TICKS},
    {NULL, STAT, .field = PROC_CHILD_SYSTEM_TICKS},
    {"minor_faults_total", STAT, .field = PROC_MINOR_FAULTS},
    {NULL, STAT, .field = PROC_CHILD_MINOR_FAULTS},
    {"major_faults_total", STAT, .field = PROC_MAJOR_FAULTS},
    {NULL, STAT, .field = PROC_CHILD_MAJOR_FAULTS},
    {"voluntary_switches_total", STATUS, .key = "voluntary_ctxt_switches"},
    {"involuntary_switches_total", STATUS, .key = "nonvoluntary_ctxt_switches"},
    {"read_bytes_total", IO, .key = "rchar"},
    {"write_bytes_total", IO, .key = "wchar"},
    {"read_calls_total", IO, .key = "syscr"},
    {"write_calls_total", IO, .key = "syscw"},
    {"disk_read_bytes_total", IO, .key = "read_bytes"},
    {"disk_write_bytes_total", IO, .key = "write_bytes"},
};

enum { GAUGE_ANONYMOUS = 2, GAUGE_SHARED };

/* Mapped files are left out: their size tells of the build, not of the behaviour. */
static const struct {
    const char *metric, *key; /* in status; a process counts 1 where there is none */
    uint64_t unit;
} GAUGE_SOURCES[GAUGES] = {
    {"processes", NULL, 1},
    {"threads", "Threads", 1},
    [GAUGE_ANONYMOUS] = {"memory_anonymous_bytes", "RssAnon", 1024},
    [GAUGE_SHARED] = {"memory_shared_bytes", "RssShmem", 1024},
    {"memory_reserved_bytes", "VmData", 1024},
};

void sampler_init(struct sampler *sampler, int entry, double interval)
{
    *sampler = (struct sampler){.entry = entry, .interval = interval, .file.name = SERIES_FILE};
    for (int i = 0; i < COUNTERS; i++)
        if (COUNTER_SOURCES[i].metric)
            series_file_name_metric(&sampler->file, COUNTER_SOURCES[i].metric);
    for (int i = 0; i < GAUGES; i++)
        series_file_name_metric(&sampler->file, GAUGE_SOURCES[i].metric);
}

void sampler_close(struct sampler *sampler)
{
    close_descriptor(&sampler->entry);
    series_file_free(&sampler->file);
}

static uint64_t gain_of(struct process_readings *readings, int counter, uint64_t value)
{
    uint64_t gain = value > readings->last[counter] ? value - readings->last[counter] : 0;
    uint64_t known = gain < readings->counted[counter] ? gain : readings->counted[counter];
    readings->last[counter] += gain;
    readings->counted[counter] -= known;
    return gain - known;
}

void readings_close(struct process_readings *readings)
{
    for (int file = 0; readings->opened && file < PROC_FILES; file++)
        close_descriptor(&readings->files[file]);
    readings->opened = false;
}

static void add_gain(struct sample_gains *gains, const struct counter *source, uint64_t gain)
{
    if (source->file == IO && source->metric && !strstr(source->metric, "_calls_"))
        gains->io_bytes += gain;
    else if (source->field == PROC_MAJOR_FAULTS || source->field == PROC_CHILD_MAJOR_FAULTS)
        gains->io_bytes += gain * (uint64_t)getpagesize();
    else if (source->field >= PROC_USER_TICKS && source->field <= PROC_CHILD_SYSTEM_TICKS)
        gains->cpu_seconds += (double)gain / (double)sysconf(_SC_CLK_TCK);
}

/* VmHWM would show a peak between two samples, but it includes mapped files. */
void sampler_repeat(struct sampler *sampler, const struct process_readings *readings, bool works)
{
    if (!readings->is_read)
        return;
    struct sample_gains *gains = &sampler->gains;
    gains->lacks_io |= readings->lacks_io;
    gains->anonymous_bytes += readings->gauges[GAUGE_ANONYMOUS];
    if (readings->gauges[GAUGE_SHARED] > gains->shared_bytes)
        gains->shared_bytes = readings->gauges[GAUGE_SHARED];
    for (int i = 0; works && i < GAUGES; i++)
        sampler->gauges[i] += readings->gauges[i];
}

static void add_readings(struct sampler *sampler, struct process_readings *readings)
{
    uint64_t fields[PROC_FIELDS];
    struct proc_text status, io;
    readings->is_read = proc_read_stat(readings->files[STAT], fields);
    if (!readings->is_read)
        return;
    proc_read(readings->files[STATUS], &status);
    bool has_io = proc_read(readings->files[IO], &io);
    readings->lacks_io = !has_io && fields[PROC_VIRTUAL_SIZE];
    readings->state = (char)fields[PROC_STATE];

    for (int i = 0; i < COUNTERS; i++) {
        const struct counter *source = &COUNTER_SOURCES[i];
        uint64_t value = source->file == STAT
                             ? fields[source->field]
                             : proc_value(source->file == IO ? &io : &status, source->key);
        uint64_t gain = gain_of(readings, i, value);
        sampler->totals[source->metric ? i : i - 1] += gain;
        add_gain(&sampler->gains, source, gain);
    }
    for (int i = 0; i < GAUGES; i++) {
        const char *key = GAUGE_SOURCES[i].key;
        readings->gauges[i] = key ? proc_value(&status, key) * GAUGE_SOURCES[i].unit : 1;
    }
}

void sampler_read(struct sampler *sampler, pid_t pid, struct process_readings *readings, bool works)
{
    bool is_new = !readings->opened;
    for (int file = 0; is_new && file < PROC_FILES; file++)
        readings->files[file] = proc_open(pid, FILE_NAMES[file]);
    readings->opened = true;
    add_readings(sampler, readings);
    sampler_repeat(sampler, readings, works);
    /* A new descriptor has the lowest free number, so half of them stay free for other work. */
    if (++sampler->read > MAX_KEPT_OPEN || readings->files[STAT] < 0 ||
        (is_new && readings->files[STAT] >= getdtablesize() / 2))
        readings_close(readings);
}

void readings_end(struct process_readings *readings, struct process_readings *parent)
{
    for (int i = 0; parent && i < COUNTERS; i++) {
        const struct counter *source = &COUNTER_SOURCES[i];
        int arrives_in = source->file == STAT && source->metric ? i + 1 : i;
        if (source->file != STATUS)
            parent->counted[arrives_in] += readings->last[i] + readings->counted[i];
    }
    readings_close(readings);
}

static void end_sample(struct sampler *sampler, double now)
{
    memcpy(sampler->row_totals, sampler->totals, sizeof sampler->totals);
    memset(sampler->gauges, 0, sizeof sampler->gauges);
    sampler->gains = (struct sample_gains){0};
    sampler->read = 0;
    sampler->taken++;
    sampler->row_at = now;
    sampler->next = next_sample_time(sampler->next, sampler->interval, now);
}

void sampler_skip(struct sampler *sampler, double now)
{
    sampler->is_resumed = sampler->was_suspended = false;
    end_sample(sampler, now);
}

int sampler_write(struct sampler *sampler, double now, struct error *err)
{
    if (sampler->was_suspended) {
        sampler->was_suspended = false;
        memcpy(sampler->totals, sampler->row_totals, sizeof sampler->totals);
        sampler->left_out += sampler->row_at > 0 ? now - sampler->row_at : 0;
        end_sample(sampler, now);
        return 0;
    }
    /* A reader takes that for a reset, where the processes' whole past would be a spike. */
    if (sampler->is_resumed)
        memset(sampler->totals, 0, sizeof sampler->totals);
    sampler->is_resumed = false;
    double values[COUNTERS + GAUGES], *value = values;
    for (int i = 0; i < COUNTERS; i++) {
        const struct counter *source = &COUNTER_SOURCES[i];
        bool in_ticks = source->field == PROC_USER_TICKS || source->field == PROC_SYSTEM_TICKS;
        if (source->metric)
            *value++ = (double)sampler->totals[i] / (in_ticks ? (double)sysconf(_SC_CLK_TCK) : 1);
    }
    for (int i = 0; i < GAUGES; i++)
        *value++ = (double)sampler->gauges[i];
    end_sample(sampler, now);
    return series_file_add(&sampler->file, sampler->entry, now - sampler->left_out, values, err);
}
