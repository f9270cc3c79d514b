/* Finding the libraries of an executable that is not running, without running anything. */
#pragma once

#include "common/fingerprint/elf_file.h"

/* Opens the library `name` that the executable at `path` needs, and gives its descriptor, or -1.
 * It looks in RUNPATH or RPATH, in a lib/ or lib64/ beside or above the file, and then in the
 * system's directories. */
int library_open(const struct elf_file *executable, const char *path, const char *name);
