/* The sending threads are real. Slurm is a stand-in, in which the node "dead" does not answer until
 * the test lets it fail. */
#include "tests/unit/unit.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#include "common/slurm/forward.h"
#include "common/spool/log.h"
#include "epilog/labeller/exchange/peer_sender.h"
#include "tests/unit/labeller/io_faults.h"

static sem_t delivered, timed_out;
static atomic_int children, tries_of_dead, problems;
static const struct node NODE = {.name = "n1"};

STAND_IN(forward_to_nodes);
int stand_in_forward_to_nodes(struct libslurm_child *child, const char *list, const char *socket,
                              const char *message, struct error *err)
{
    children += child->started == 0;
    child->started = 1;
    if (strcmp(list, "dead") != 0)
        return sem_post(&delivered);
    tries_of_dead++;
    sem_wait(&timed_out);
    return fail(err, "no answer");
}

STAND_IN(log_problem);
void stand_in_log_problem(const struct node *node, const char *format, ...)
{
    problems++;
}

/* As with the tries of a summary, a failure of the first is not worth logging. */
static void send_many(const char *nodes, int count)
{
    for (int i = 0; i < count; i++)
        peer_send(&NODE, nodes, &(struct peer_message){.type = PEER_ACKNOWLEDGEMENT}, i > 0);
}

static void await_delivery(int count)
{
    for (int i = 0; i < count; i++)
        assert_int_equal(sem_timedwait(&delivered, &(struct timespec){time(NULL) + 60, 0}), 0);
}

static void await_senders(void)
{
    while (peer_send_is_busy())
        usleep(1000);
}

static void a_stream_of_messages_shares_one_child(void **state)
{
    static const char *const NODES[] = {"n2", "n3", "n[2-3]"};
    for (size_t i = 0; i < COUNT(NODES); i++) {
        send_many(NODES[i], 100);
        await_delivery(100);
        await_senders();
    }
    assert_int_equal(children, 1);
}

static void a_dead_node_holds_up_no_other_and_costs_one_time_out(void **state)
{
    send_many("dead", 1000);
    send_many("n2", 10);
    await_delivery(10);
    assert_true(peer_send_is_busy());
    sem_post(&timed_out);
    await_senders();
    assert_int_equal(tries_of_dead, 1);
    assert_int_equal(problems, 1);
}

int main(void)
{
    sem_init(&delivered, 0, 0);
    sem_init(&timed_out, 0, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_of_messages_shares_one_child),
        cmocka_unit_test(a_dead_node_holds_up_no_other_and_costs_one_time_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
