/* Takes labelled runs and strangers from a site's own jobs.
 *
 * job_example.h says what a job can teach, and archive_sample.h chooses the jobs. Only those are
 * then read whole. Each user gives only their latest runs of an application, and their latest
 * strangers.
 */
#pragma once

#include "cli/train/dynamic/training_set.h"

/* Reports what it cannot use, and returns the exit status. It evaluates no model. */
int training_set_from_archive(struct training_set *set, struct call *call);
