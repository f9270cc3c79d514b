/* The one way to clean up: a variable declared AUTO(f) is passed to f when it leaves its scope. */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define AUTO(release) __attribute__((cleanup(release), unused))
#define AUTO_FREE AUTO(free_pointer)
#define AUTO_CLOSE AUTO(close_descriptor)
#define AUTO_FCLOSE AUTO(close_stream)

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline void free_pointer(void *pointer)
{
    free(*(void **)pointer);
}

/* Closes *fd unless it is negative, sets it to -1, and keeps errno. */
static inline void close_descriptor(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

static inline void close_stream(FILE **stream)
{
    if (*stream)
        fclose(*stream);
}

/* Moves a descriptor out of an AUTO_CLOSE variable. */
static inline int take_descriptor(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}
