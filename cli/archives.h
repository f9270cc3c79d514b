#pragma once

#include "cli/command.h"

/* Passes on each run in the archives that the call names, with --archive or as operands, or else in
 * archive_dir. Reports what it can't read, and gives the exit status. */
int read_archives(struct call *call, void (*take)(void *context, json_object *record),
                  void *context);
