#include "epilog/labeller/disk_work.h"

#include "common/os/parallel.h"

/* For a few jobs, a thread would cost more CPU time than their wait is worth. */
enum { JOBS_PER_THREAD = 6, MAX_THREADS = 8 };

void disk_work_for(size_t count, void (*work)(void *context, size_t index), void *context)
{
    size_t threads = 1 + count / JOBS_PER_THREAD;
    parallel_for(count, threads < MAX_THREADS ? (unsigned)threads : MAX_THREADS, work, context);
}
