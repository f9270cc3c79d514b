/* The enforcer with a real job, spool and settings. The worker's verdicts are made up. The spool is
 * read as plain JSON, as another release would read it. */
#pragma once

#include "tests/unit/unit.h"

#include "agent/enforce/enforcer.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/spool/spool_file.h"

enum { JOB = 7, UID = 1000, NO_PROCESS = 5000000, STEPD = 99 };

extern struct node node;
extern struct processes processes;
extern struct job *job;
extern pid_t last_pid;
extern const struct verdict MINER, DOUBTFUL_MINER, CRACKER, SUSPECT, FILELESS, HONEST;

int set_up(void **state);
int tear_down(void **state);
#define with_job(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

void configure(const char *lines);
void start_again(const char *settings);
void open_job(void);
void close_job(void);

struct path sum_of(unsigned content);
void examine(struct job_file *file, unsigned content, struct verdict verdict);
struct process *start_process(pid_t pid, uint64_t device, uint64_t inode);
/* Each call makes another file. Files with the same `content` have the same SHA-256. */
struct process *run(unsigned content, struct verdict verdict);

size_t enforce_at(double now);
size_t enforce(void);

/* Returns the queue's entries as an array, and empties it. */
json_object *take(enum stage stage);
json_object *take_one(enum stage stage);
/* Empties both queues, and describes what was in them, as in "miner:stop cancel". */
struct path take_all(void);
