/* The two sources of labelled runs. Each reports what it can't use, reads the rest, and gives the
 * exit status. */
#pragma once

#include "cli/command.h"
#include "common/classify/dynamic_train.h"

/* An index has the columns file and label, and may have input and job. */
int examples_from_index(struct examples *examples, const char *path, double trim);

/* A job is an example of the one confidently recognised program that had nearly all its CPU time.
 */
int examples_from_archive(struct examples *examples, struct call *call);
