#include "common/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *err, const char *format, ...)
{
    int cause = errno;
    struct error fresh;
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, args);
    va_end(args);
    *err = fresh;
    errno = cause;
}
