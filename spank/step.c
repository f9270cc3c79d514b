#include "spank/step.h"

#include <stdlib.h>

#include "common/node/channel.h"
#include "common/node/spool.h"
#include "common/node/timely.h"

enum { STEP_WAIT = 2 };

static struct enquiry {
    uint32_t job;
    int count;
    char **arguments;
    struct step answer;
} enquiry;

static void look_at_node(void *unused)
{
    static struct node node;
    struct error ignored;
    if (node_take_name(&node, getenv("SLURMD_NODENAME"), &ignored) < 0 ||
        node_find_state(&node, enquiry.count, enquiry.arguments, &ignored) < 0 ||
        !spool_has_job(&node, enquiry.job))
        return;
    const struct settings *settings = &node.settings;
    enquiry.answer =
        (struct step){true, channel_address(node_path(&node, TASKS_SOCKET).text),
                      stops_jobs(settings) && !is_turned_off(settings) ? settings->stop_wait : 0};
}

void step_prepare(uint32_t job, int count, char **arguments)
{
    enquiry = (struct enquiry){.job = job, .count = count, .arguments = arguments};
    do_in_time(look_at_node, &enquiry, sizeof enquiry, STEP_WAIT);
}

const struct step *this_step(void)
{
    return &enquiry.answer;
}
