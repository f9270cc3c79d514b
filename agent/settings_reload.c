#include "agent/settings_reload.h"

#include <pthread.h>
#include <time.h>

#include "common/spool/log.h"

enum { WAIT_SECONDS = 1 };

/* There is one at a time, and it may outlive the call that began it. */
static struct reading {
    pthread_t thread;
    bool is_under_way;
    struct node node;
    struct settings_status status;
    struct error err;
} reading;

static void *read_settings(void *unused)
{
    const struct settings *settings = &reading.node.settings;
    reading.status.are_good = node_reload(&reading.node, &reading.err) == 0;
    reading.status.is_turned_off = is_turned_off(settings);
    return NULL;
}

static void take_result(struct node *node)
{
    reading.is_under_way = false;
    *node = reading.node;
    if (!reading.status.are_good)
        log_problem(node, "%s", reading.err.text);
}

struct settings_status settings_reload_in_time(struct node *node)
{
    static const struct settings_status UNKNOWN_STATUS = {.are_good = false, .is_turned_off = true};
    if (reading.is_under_way) {
        if (pthread_tryjoin_np(reading.thread, NULL) != 0)
            return UNKNOWN_STATUS;
        take_result(node);
    }
    reading.node = *node;
    if (pthread_create(&reading.thread, NULL, read_settings, NULL) != 0)
        return UNKNOWN_STATUS;
    reading.is_under_way = true;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += WAIT_SECONDS;
    if (pthread_timedjoin_np(reading.thread, NULL, &deadline) != 0) {
        log_problem(node,
                    "jobident.conf or off_file did not answer within %d s, so the agent keeps its "
                    "last settings and stops no job",
                    WAIT_SECONDS);
        return UNKNOWN_STATUS;
    }
    take_result(node);
    return reading.status;
}
