/* Allocation that ends the process when memory runs out. The plugin, which lives inside Slurm's
 * processes, is not linked with it. */
#pragma once

#include <stddef.h>

#define NEVER_NULL __attribute__((returns_nonnull))

void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xrealloc(void *old, size_t count, size_t size) NEVER_NULL;
void *xcopy(const void *array, size_t count, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xprintf(const char *format, ...) __attribute__((format(printf, 1, 2))) NEVER_NULL;

/* Grows `array`, which began as NULL with `count` 0, by one zeroed element, and gives its address.
 * No capacity is stored: the array doubles whenever `count` is a power of two. */
#define APPEND(array, count)                                                                       \
    ((array) = array_grow(array, count, sizeof(__typeof__(*(array)))), &(array)[(count)++])
void *array_grow(void *array, size_t count, size_t size) NEVER_NULL;
