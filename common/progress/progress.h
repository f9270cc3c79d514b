/* Shows on stderr how far long work has come:
 *
 *     struct progress progress = progress_begin("indexing the archive", "files", count);
 *     for (size_t i = 0; i < count; i++, progress_add(&progress, 1))
 *         …
 *     jobident: indexing the archive: 120 of 365 files, about 40 s left
 *
 * Work that takes under 5 s prints nothing, and the lines come more and more rarely. They are whole
 * lines, which suit a terminal and a journal alike. There is nothing to end or to free.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct progress {
    const char *work, *unit; /* borrowed */
    uint64_t total;          /* 0 if it is not known */
    double began;            /* by monotonic_now() */
    _Atomic uint64_t done;
    _Atomic double next_line; /* in seconds since `began` */
};

/* `unit` is a plural. If it is NULL, the lines give a percentage of `total`, which suits bytes. */
struct progress progress_begin(const char *work, const char *unit, uint64_t total);

/* Counts work as done, and prints a line if one is due. It costs one look at the clock, and any
 * thread may call it. `progress` may be NULL. */
void progress_add(struct progress *progress, uint64_t amount);
