#include "agent/watch/perf_events.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "agent/watch/cpu_changes.h"
#include "common/base/alloc.h"
#include "common/base/clock.h"

/* For each CPU. A process with a dozen libraries leaves about 2 KiB. The rings are smaller if the
 * limit on locked memory demands it. */
enum { MAX_RING_BYTES = 256 << 10, MIN_RING_BYTES = 32 << 10 };

/* The events leave this many to the rest of the agent. */
enum { SPARE_DESCRIPTORS = 256 };

static const double RETRY_PAUSE = 1;

/* Each wake-up costs the process that caused it an interrupt. So each CPU has two ring buffers. The
 * main one wakes us only as it fills. The wake-up ring has one page, and wakes us at once. While we
 * do not wait for it, we keep it full, so that it is silent. */
struct ring {
    int cpu, fd;
    int clock; /* Only the main ring has one, and only once it is needed. Otherwise this is -1. */
    bool is_wakeup;
    struct perf_event_mmap_page *control;
    const char *data;
    size_t size;
};

struct perf {
    int epoll;
    struct ring *rings;
    size_t count;
    size_t ring_bytes;
    int cpu_limit;
    struct cpu_changes cpu_changes;
    double retry_at;    /* This is 0 unless a CPU's rings could not be opened. */
    double period;      /* of the clocks, or 0 while they stand still */
    double last_period; /* This stays, for the samples that are still in the rings. */
};

/* As perf_event_open(2) lays them out. Each is followed by its time. */
union record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint32_t pid, parent, thread, parent_thread;
    } task;
    struct {
        struct perf_event_header header;
        uint32_t pid, thread;
        uint64_t start, length, offset;
        uint32_t major, minor;
        uint64_t inode, generation;
        uint32_t protection, flags;
        char path[];
    } map;
    struct {
        struct perf_event_header header;
        uint64_t address;
        uint32_t pid, thread;
    } sample;
    char bytes[UINT16_MAX + 1];
};

static int open_event(struct perf_event_attr *attributes, int cpu)
{
    int fd = (int)syscall(SYS_perf_event_open, attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0 || fd + SPARE_DESCRIPTORS < getdtablesize())
        return fd;
    close(fd);
    errno = EMFILE;
    return -1;
}

static int open_ring(struct perf *perf, int cpu, bool is_wakeup)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE),
           size = perf->ring_bytes > page && !is_wakeup ? perf->ring_bytes : page;
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TIME,
        .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
        .sample_id_all = 1,
        .disabled = 1,
        .exclude_kernel = 1,
        .task = 1,
        .comm = 1,
        .comm_exec = 1,
        .mmap = 1,
        .mmap2 = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .watermark = 1,
        .wakeup_watermark = is_wakeup ? 1 : (uint32_t)size / 8,
    };
    AUTO_CLOSE int fd = open_event(&attributes, cpu);
    if (fd < 0)
        return errno == ENODEV ? 0 : -1; /* the CPU is offline, or there is none */
    struct epoll_event wake = {.events = EPOLLIN};
    if (epoll_ctl(perf->epoll, EPOLL_CTL_ADD, fd, &wake) < 0)
        return -1;
    char *map = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (map == MAP_FAILED) {
        errno = errno == EPERM ? ENOMEM : errno; /* the limit on locked memory */
        return -1;
    }
    *APPEND(perf->rings, perf->count) =
        (struct ring){cpu, take_descriptor(&fd), -1, is_wakeup, (void *)map, map + page, size};
    return 0;
}

static void close_ring(const struct perf *perf, struct ring *ring)
{
    close_descriptor(&ring->clock);
    epoll_ctl(perf->epoll, EPOLL_CTL_DEL, ring->fd, NULL);
    munmap(ring->control, (size_t)(ring->data - (const char *)ring->control) + ring->size);
    close(ring->fd);
}

static void close_rings_from(struct perf *perf, size_t first)
{
    int cause = errno;
    while (perf->count > first)
        close_ring(perf, &perf->rings[--perf->count]);
    errno = cause;
}

/* A CPU gets both of its rings or none, and its main ring stands first. */
static int open_missing_rings(struct perf *perf)
{
    AUTO_FREE bool *is_open = xcalloc((size_t)perf->cpu_limit, sizeof *is_open);
    for (size_t i = 0; i < perf->count; i++)
        is_open[perf->rings[i].cpu] = true;
    for (int cpu = 0; cpu < perf->cpu_limit; cpu++) {
        size_t before = perf->count;
        int result = is_open[cpu] ? 0 : open_ring(perf, cpu, false);
        if (perf->count > before)
            result = open_ring(perf, cpu, true);
        if (perf->count == before + 1)
            close_rings_from(perf, before);
        if (result < 0)
            return -1;
    }
    return 0;
}

void perf_close(struct perf *perf)
{
    close_rings_from(perf, 0);
    cpu_changes_close(&perf->cpu_changes);
    close_descriptor(&perf->epoll);
    free(perf->rings);
    free(perf);
}

struct perf *perf_open(struct error *err)
{
    struct perf *perf = xcalloc(1, sizeof *perf);
    perf->epoll = epoll_create1(EPOLL_CLOEXEC);
    perf->cpu_limit = cpu_number_limit();
    cpu_changes_open(&perf->cpu_changes);
    for (perf->ring_bytes = MAX_RING_BYTES;; perf->ring_bytes /= 2) {
        if (open_missing_rings(perf) == 0 && perf->count)
            return perf;
        if (errno != ENOMEM || perf->ring_bytes == MIN_RING_BYTES)
            break;
        close_rings_from(perf, 0);
    }
    if (errno == ENOMEM)
        error_set(err, "perf events are not available: their buffers need more locked memory than "
                       "kernel.perf_event_mlock_kb and RLIMIT_MEMLOCK allow");
    else if (errno == EMFILE)
        error_set(err,
                  "perf events are not available: RLIMIT_NOFILE is too low for this many CPUs");
    else
        error_set(err, "perf events are not available: %m");
    perf_close(perf);
    return NULL;
}

/* An event does not come back with a CPU that has been offline. Its clock stands still. */
static bool is_running(const struct ring *ring)
{
    struct {
        uint64_t count, time_running;
    } first, second;
    return read(ring->fd, &first, sizeof first) == sizeof first &&
           read(ring->fd, &second, sizeof second) == sizeof second &&
           second.time_running > first.time_running;
}

static int open_clock(struct ring *ring, uint64_t nanoseconds)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = nanoseconds,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .disabled = 1,
        .exclude_idle = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    AUTO_CLOSE int fd = open_event(&attributes, ring->cpu);
    if (fd < 0)
        return errno == ENODEV ? 0 : -1;
    if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 ||
        ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
        return -1;
    ring->clock = take_descriptor(&fd);
    return 0;
}

static int set_clock(struct ring *ring, double period)
{
    uint64_t nanoseconds = (uint64_t)(period * 1e9);
    if (ring->is_wakeup || period == 0) {
        close_descriptor(&ring->clock);
        return 0;
    }
    return ring->clock < 0 ? open_clock(ring, nanoseconds)
                           : ioctl(ring->clock, PERF_EVENT_IOC_PERIOD, &nanoseconds);
}

int perf_set_clock(struct perf *perf, double period, struct error *err)
{
    int result = 0;
    for (size_t i = 0; i < perf->count && result == 0; i++)
        if (set_clock(&perf->rings[i], period) < 0)
            result = fail(err, "perf's cpu-clock is not available: %m");
    for (size_t i = 0; i < perf->count && result < 0; i++)
        set_clock(&perf->rings[i], 0);
    perf->period = result == 0 ? period : 0;
    perf->last_period = period > 0 ? period : perf->last_period;
    return result;
}

int perf_cpus(const struct perf *perf)
{
    return perf->count < 2 ? 1 : (int)(perf->count / 2);
}

static bool open_and_enable_missing_rings(struct perf *perf)
{
    size_t before = perf->count;
    perf->retry_at = open_missing_rings(perf) < 0 ? monotonic_now() + RETRY_PAUSE : 0;
    for (size_t i = before; i < perf->count; i++) {
        ioctl(perf->rings[i].fd, PERF_EVENT_IOC_ENABLE, 0);
        set_clock(&perf->rings[i], perf->period);
    }
    return perf->count > before || perf->retry_at > 0;
}

bool perf_follow_cpus(struct perf *perf)
{
    if (!cpu_changes_poll(&perf->cpu_changes))
        return perf->retry_at > 0 && monotonic_now() >= perf->retry_at &&
               open_and_enable_missing_rings(perf);
    size_t kept = 0;
    bool runs = true;
    for (size_t i = 0; i < perf->count; i++) {
        runs = perf->rings[i].is_wakeup ? runs : is_running(&perf->rings[i]);
        if (runs)
            perf->rings[kept++] = perf->rings[i];
        else
            close_ring(perf, &perf->rings[i]);
    }
    perf->count = kept;
    return open_and_enable_missing_rings(perf);
}

void perf_enable(struct perf *perf, bool enabled)
{
    for (size_t i = 0; i < perf->count; i++)
        ioctl(perf->rings[i].fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    if (enabled && perf->cpu_changes.counter < 0)
        open_and_enable_missing_rings(perf);
    else if (enabled)
        perf_follow_cpus(perf);
}

int perf_descriptor(const struct perf *perf)
{
    return perf->epoll;
}

void perf_set_wakeup(struct perf *perf, bool is_set)
{
    for (struct ring *ring = perf->rings; ring < perf->rings + perf->count; ring++) {
        if (!ring->is_wakeup)
            continue;
        /* A tail just ahead of the head leaves no room for a record. */
        uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
        __atomic_store_n(&ring->control->data_tail, head + !is_set, __ATOMIC_RELEASE);
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

bool perf_has_events(const struct perf *perf)
{
    for (const struct ring *ring = perf->rings; ring < perf->rings + perf->count; ring++)
        if (!ring->is_wakeup && __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) !=
                                    ring->control->data_tail)
            return true;
    return false;
}

static void copy_out(const struct ring *ring, uint64_t position, void *to, size_t size)
{
    size_t start = position % ring->size,
           first = size < ring->size - start ? size : ring->size - start;
    memcpy(to, ring->data + start, first);
    memcpy((char *)to + first, ring->data, size - first);
}

/* Gives false for records that say nothing of processes and their code: threads, renaming. */
static bool decode(const union record *record, struct process_event *event)
{
    event->pid = (pid_t)record->task.pid;
    switch (record->header.type) {
    case PERF_RECORD_FORK:
        event->kind = EVENT_FORK;
        event->parent = (pid_t)record->task.parent;
        return record->task.pid == record->task.thread;
    case PERF_RECORD_EXIT:
        event->kind = EVENT_EXIT;
        return record->task.pid == record->task.thread;
    case PERF_RECORD_COMM:
        event->kind = EVENT_EXEC;
        return record->header.misc & PERF_RECORD_MISC_COMM_EXEC;
    case PERF_RECORD_MMAP2:
        event->kind = EVENT_MAP;
        event->start = record->map.start;
        event->end = record->map.start + record->map.length;
        event->seen.id = (struct file_id){makedev(record->map.major, record->map.minor),
                                          record->map.inode, record->map.generation};
        event->seen.path =
            record->map.inode || record->map.path[0] == '[' ? xstrdup(record->map.path) : NULL;
        return true;
    case PERF_RECORD_SAMPLE:
        event->kind = EVENT_SAMPLE;
        event->pid = (pid_t)record->sample.pid;
        event->thread = (pid_t)record->sample.thread;
        event->start = record->sample.address;
        event->is_in_kernel =
            (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
        return true;
    default:
        return false;
    }
}

struct event_batch {
    struct process_event *events;
    size_t count;
    bool complete;
};

static void drain_ring(struct ring *ring, double until, struct event_batch *batch)
{
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->control->data_tail;
    for (union record record; tail < head; tail += record.header.size) {
        copy_out(ring, tail, &record, sizeof record.header);
        copy_out(ring, tail, &record, record.header.size);
        uint64_t nanoseconds;
        memcpy(&nanoseconds, record.bytes + record.header.size - sizeof nanoseconds,
               sizeof nanoseconds);
        struct process_event event = {.seen.time = (double)nanoseconds / 1e9};
        if (event.seen.time > until)
            break;
        batch->complete &= record.header.type != PERF_RECORD_LOST;
        /* The processes of another pid namespace all have the pid 0. */
        pid_t pid =
            (pid_t)(record.header.type == PERF_RECORD_SAMPLE ? record.sample.pid : record.task.pid);
        if (pid && decode(&record, &event))
            *APPEND(batch->events, batch->count) = event;
    }
    if (tail != ring->control->data_tail)
        __atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
}

static int by_time(const void *a, const void *b)
{
    const struct process_event *p = a, *q = b;
    if (p->seen.time != q->seen.time)
        return p->seen.time < q->seen.time ? -1 : 1;
    return (int)p->kind - (int)q->kind;
}

bool perf_drain(struct perf *perf, double until,
                void (*take)(void *context, const struct process_event *event), void *context)
{
    struct epoll_event woken[64];
    epoll_wait(perf->epoll, woken, COUNT(woken), 0);
    struct event_batch batch = {.complete = true};
    for (size_t i = 0; i < perf->count; i++)
        if (!perf->rings[i].is_wakeup)
            drain_ring(&perf->rings[i], until, &batch);
    if (batch.count)
        qsort(batch.events, batch.count, sizeof *batch.events, by_time);
    for (size_t i = 0; i < batch.count; i++) {
        batch.events[i].seconds = perf->last_period;
        take(context, &batch.events[i]);
        free((char *)batch.events[i].seen.path);
    }
    free(batch.events);
    return batch.complete;
}
