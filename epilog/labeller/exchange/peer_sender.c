#include "epilog/labeller/exchange/peer_sender.h"

#include <pthread.h>
#include <string.h>
#include <sys/queue.h>

#include "common/base/alloc.h"
#include "common/slurm/forward.h"
#include "common/spool/log.h"

enum { MAX_SENDERS = 32, MAX_QUEUED = 256, IDLE_SECONDS = 10 };

struct sending {
    const struct node *node;
    char *nodes, *message;
    struct path socket;
    bool logs_failure;
    STAILQ_ENTRY(sending) link;
};

/* A thread with a libslurm child. The messages in its queue all go to the same nodes, so a dead
 * node delays no message for another. The one that is being sent is still in the queue. */
struct sender {
    bool has_thread;
    pthread_cond_t wake_up;
    STAILQ_HEAD(, sending) queue;
    size_t queued;
};

static struct sender senders[MAX_SENDERS];
static pthread_mutex_t senders_lock = PTHREAD_MUTEX_INITIALIZER;

static void remove_first(struct sender *sender)
{
    struct sending *sending = STAILQ_FIRST(&sender->queue);
    STAILQ_REMOVE_HEAD(&sender->queue, link);
    sender->queued--;
    free(sending->nodes);
    free(sending->message);
    free(sending);
}

/* The caller holds the lock. */
static void send_queued(struct sender *sender, struct libslurm_child *child)
{
    while (sender->queued) {
        const struct sending *sending = STAILQ_FIRST(&sender->queue);
        pthread_mutex_unlock(&senders_lock);
        struct error err;
        int result =
            forward_to_nodes(child, sending->nodes, sending->socket.text, sending->message, &err);
        const struct node *node = sending->node;
        bool logs_failure = false;
        pthread_mutex_lock(&senders_lock);
        /* Each of the others would wait as long for a node that does not answer. */
        do {
            logs_failure |= STAILQ_FIRST(&sender->queue)->logs_failure;
            remove_first(sender);
        } while (result == -1 && sender->queued);
        if (result < 0 && logs_failure)
            log_problem(node, "%s", err.text);
    }
}

static void *send_until_idle(void *context)
{
    struct sender *sender = context;
    struct libslurm_child child = {0};
    pthread_mutex_lock(&senders_lock);
    while (sender->queued) {
        send_queued(sender, &child);
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec += IDLE_SECONDS;
        while (!sender->queued &&
               pthread_cond_timedwait(&sender->wake_up, &senders_lock, &deadline) == 0)
            continue;
    }
    pthread_cond_destroy(&sender->wake_up);
    sender->has_thread = false;
    pthread_mutex_unlock(&senders_lock);
    libslurm_child_stop(&child);
    return NULL;
}

static void start_thread(struct sender *sender)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&sender->wake_up, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_t thread;
    sender->has_thread = pthread_create(&thread, NULL, send_until_idle, sender) == 0;
    if (sender->has_thread) {
        pthread_detach(thread);
        return;
    }
    pthread_cond_destroy(&sender->wake_up);
    send_queued(sender, NULL);
}

/* Prefers the one that is sending to these nodes, and then an idle one that has a thread. */
static struct sender *sender_for(const char *nodes)
{
    struct sender *idle = NULL;
    for (struct sender *sender = senders; sender < senders + MAX_SENDERS; sender++) {
        if (sender->queued && strcmp(STAILQ_FIRST(&sender->queue)->nodes, nodes) == 0)
            return sender->queued < MAX_QUEUED ? sender : NULL;
        if (!sender->queued && (!idle || (sender->has_thread && !idle->has_thread)))
            idle = sender;
    }
    if (idle)
        STAILQ_INIT(&idle->queue);
    return idle;
}

void peer_send(const struct node *node, const char *nodes, const struct peer_message *message,
               bool logs_failure)
{
    pthread_mutex_lock(&senders_lock);
    struct sender *sender = sender_for(nodes);
    if (sender) {
        struct sending *sending = xcalloc(1, sizeof *sending);
        *sending = (struct sending){node, xstrdup(nodes), peer_message_to_text(message),
                                    path_of("%s/" PEERS_SOCKET, node->settings.state_dir.text),
                                    .logs_failure = logs_failure};
        STAILQ_INSERT_TAIL(&sender->queue, sending, link);
        sender->queued++;
        if (sender->has_thread)
            pthread_cond_signal(&sender->wake_up);
        else
            start_thread(sender);
    }
    pthread_mutex_unlock(&senders_lock);
}

bool peer_send_is_busy(void)
{
    pthread_mutex_lock(&senders_lock);
    size_t queued = 0;
    for (size_t i = 0; i < MAX_SENDERS; i++)
        queued += senders[i].queued;
    pthread_mutex_unlock(&senders_lock);
    return queued > 0;
}
