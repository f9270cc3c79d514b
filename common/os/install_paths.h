/* Finding the installed files. Their paths are derived from the path of the running program or
 * plugin. So an installation works under any prefix, and so does the build directory. */
#pragma once

#include "common/base/files.h"

/* Returns PREFIX/libexec/jobident/NAME. */
struct path installed_program(const char *name);

/* Returns PREFIX/share/jobident/NAME. */
struct path installed_data(const char *name);

/* Returns the path of jobident.conf. It is in the sysconfdir that was given to make. Without one it
 * is in PREFIX/etc, or in /etc if the prefix is /usr. */
struct path installed_configuration(void);

/* In a plugin, returns the path by which it was loaded, and in a program NULL. It reads no file. */
const char *loaded_library(void);
