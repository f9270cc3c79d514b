#include "common/base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs("jobident: out of memory\n", stderr);
        _exit(1);
    }
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *xrealloc(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, count ? count : 1, size));
}

void *xcopy(const void *array, size_t count, size_t size)
{
    void *copy = xcalloc(count, size);
    return count ? memcpy(copy, array, count * size) : copy;
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xprintf(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

void *array_grow(void *array, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        array = xrealloc(array, count ? 2 * count : 1, size);
    memset((char *)array + count * size, 0, size);
    return array;
}
