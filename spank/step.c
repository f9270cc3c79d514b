#include "spank/step.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "common/base/scope.h"
#include "common/node/channel.h"
#include "common/node/spool.h"

enum { WAIT_MS = 1000, STACK_SIZE = 2 << 20 };

static struct step step;

/* Static, since the thread may outlast its caller. */
static struct enquiry {
    uint32_t job;
    int count;
    char **arguments;
    struct node node;
    struct step answer;
    int done;
} enquiry;

static void *look_at_node(void *unused)
{
    struct node *node = &enquiry.node;
    struct error ignored;
    if (node_find_state(node, enquiry.count, enquiry.arguments, &ignored) == 0 &&
        spool_has_job(node, enquiry.job)) {
        const struct settings *settings = &node->settings;
        bool stops = settings->on_miner == POLICY_STOP || settings->on_cracker == POLICY_STOP;
        enquiry.answer = (struct step){true, channel_address(node_path(node, TASKS_SOCKET).text),
                                       stops && !is_turned_off(settings) ? settings->stop_wait : 0};
    }
    eventfd_write(enquiry.done, 1);
    return NULL;
}

/* slurmstepd's signals are none of the thread's business. */
static bool start_thread(pthread_t *thread)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(thread, &attributes, look_at_node, NULL) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void step_prepare(uint32_t job, int count, char **arguments)
{
    struct error ignored;
    if (enquiry.job || node_take_name(&enquiry.node, getenv("SLURMD_NODENAME"), &ignored) < 0)
        return;
    enquiry.job = job;
    enquiry.count = count;
    enquiry.arguments = arguments;
    enquiry.done = eventfd(0, EFD_CLOEXEC);
    pthread_t thread;
    if (enquiry.done >= 0 && start_thread(&thread)) {
        if (poll(&(struct pollfd){.fd = enquiry.done, .events = POLLIN}, 1, WAIT_MS) != 1)
            return;
        pthread_join(thread, NULL);
        step = enquiry.answer;
    }
    close_descriptor(&enquiry.done);
}

const struct step *this_step(void)
{
    return &step;
}
