/* The label and category that a correction gives. */
#pragma once

#include "cli/command.h"
#include "common/record/corrections.h"

/* An application that the static model or an earlier correction knows keeps its spelling, and
 * without --category its category. Says why it fails, and gives the exit status. */
int name_application(const struct call *call, const struct corrections *corrections,
                     const char *name, struct application *application);
