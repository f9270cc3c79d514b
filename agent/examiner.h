/* The agent's side of the opener: one file at a time, and the jobs in turn. */
#pragma once

#include "agent/job.h"

/* Start from {.channel = -1}. */
struct examiner {
    pid_t opener;
    int channel; /* readable when an answer has come; -1 while no opener runs */
    bool busy;
    struct job *job; /* whose file is being examined, unless the job has gone meanwhile */
    struct file *file;
    double since; /* the last question or answer */
};

/* Takes an answer, asks the next question, and ends an opener that is idle or stuck. Gives the
 * time at which it next has something to do of itself, or INFINITY. */
double examiner_advance(struct examiner *examiner, struct node *node, struct job_list *jobs);

void examiner_forget(struct examiner *examiner, const struct job *job);
