/* Three nodes in one process, for tests of delivery and of the writer.
 *
 * Each node has a real spool, and the steps on it are the product's own. Slurm, the log and the
 * clock are stand-ins, so that a test can lose a message or let an hour pass at once.
 */
#pragma once

#include "tests/unit/unit.h"

#include "common/record/summary_head_json.h"
#include "epilog/labeller/write/pending_runs.h"

enum { N1, N2, N3, NODE_COUNT, MAX_ROWS = 64 };

struct fake_node {
    struct node node; /* Its name is n1, n2 or n3. */
    bool is_down;     /* Messages to it are lost. */
    size_t received;  /* The number of messages that were sent to it, also while it was down. */
    struct pending_runs pending;
    struct slurmdbd_pacing slurmdbd;
    double rechecks_paused_until;
};

struct fake_row {
    struct job_row row; /* Its comments are those below. */
    char admin_comment[1024], system_comment[1024];
};

struct fake_cluster {
    struct path directory;
    struct fake_node nodes[NODE_COUNT];
    char *last_message, *last_recipients;

    struct fake_row rows[MAX_ROWS];
    size_t row_count;
    bool slurmdbd_is_down, refuses_writes;
    uint32_t refused_job;
    size_t queries, largest_query, writes, recent_writes, batches;

    char log[1 << 16];
    time_t skipped; /* The clocks have been put forward by so many seconds. */
};
extern struct fake_cluster cluster;

int fake_cluster_set_up(void **state);
int fake_cluster_tear_down(void **state);
#define CLUSTER_TEST(test)                                                                         \
    cmocka_unit_test_setup_teardown(test, fake_cluster_set_up, fake_cluster_tear_down)

struct node *node_at(size_t index);

/* Adds the final row of a job that has just ended on `nodes`, after 100 seconds. */
struct fake_row *add_row(uint32_t job, char *nodes);

/* Returns the summary of a job that has just ended on a node, where it ran bwa. */
struct summary_head summary_on(size_t node, uint32_t job, const char *job_nodes);

/* Has the node give such a summary to its outbox. */
void end_job(size_t node, uint32_t job, const char *job_nodes);

/* Puts a message into the node's inbox, as its agent would. */
void receive(size_t node, const char *message);

/* In each of these seconds, each node that is not down works through its inbox and its outbox. */
void exchange_for(int seconds);

/* The same, but the nodes also write labels and check them again. */
void run_for(int seconds);

size_t files_in(size_t node, enum stage stage, const char *directory);
size_t archived_records(size_t node);
