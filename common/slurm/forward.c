/* Each node gets the message straight from here. Given a list, libslurm would have some slurmds
 * relay it, and one that routes by topology ends itself if the list has a node that it doesn't
 * know.
 */
#include "common/slurm/forward.h"

#include <netdb.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"
#include "common/os/parallel.h"
#include "common/slurm/nodelist.h"
#include "common/slurm/releases.h"

/* A node that is down holds its thread for libslurm's time-out. */
enum { MAX_THREADS = 32, MAX_NAMED_NODES = 512 };

struct recipient {
    char *node;
    bool is_due;        /* the next round sends to it */
    bool was_looked_up; /* the controller has been asked for its address */
    int code;           /* of the last try */
};

struct forwarding {
    const char *socket, *message;
    struct recipient *recipients;
    size_t count;
    bool controller_is_down; /* each further question would cost its time-out */
};

/* To send to a node, libslurm before 25.05 loads the site's topology or route plugin. Those for
 * switches and blocks need symbols that only Slurm's own programs have, and fail or crash here.
 * They only choose which nodes relay a message, so the default serves every site. */
static void route_without_topology(void)
{
#ifdef ROUTING_PLUGIN
    slurm_xfree((void **)&ROUTING_PLUGIN);
    ROUTING_PLUGIN = slurm_xstrdup(DEFAULT_ROUTING_PLUGIN);
#endif
}

static bool find_address(const char *node, slurm_addr_t *address)
{
    *address = (slurm_addr_t){0};
    return slurm_conf_get_addr(node, address, 0) == SLURM_SUCCESS;
}

/* Puts the controller's address and port of the node into libslurm's table, and gives whether they
 * are new. No other thread may run. */
static bool look_up(struct forwarding *forwarding, struct recipient *recipient)
{
    recipient->was_looked_up = true;
    node_info_msg_t *answer = NULL;
    if (!forwarding->controller_is_down &&
        slurm_load_node_single(&answer, recipient->node, SHOW_ALL) != SLURM_SUCCESS)
        forwarding->controller_is_down = errno != ESLURM_INVALID_NODE_NAME;
    if (!answer)
        return false;
    slurm_addr_t before, after;
    bool was_known =
        recipient->code != SLURM_UNKNOWN_FORWARD_ADDR && find_address(recipient->node, &before);
    bool is_known = false;
    if (answer->record_count == 1 && answer->node_array[0].node_addr) {
        /* A new entry has no port, and takes SlurmdPort when it is first used. */
        uint32_t usual_port = slurm_conf.slurmd_port;
        slurm_conf.slurmd_port = answer->node_array[0].port ?: usual_port;
        slurm_conf_remove_node(recipient->node);
        slurm_reset_alias(recipient->node, answer->node_array[0].node_addr, recipient->node);
        is_known = find_address(recipient->node, &after);
        slurm_conf.slurmd_port = usual_port;
    }
    slurm_free_node_info_msg(answer);
    return is_known && (!was_known || memcmp(&before, &after, sizeof after) != 0);
}

/* Whether slurm.conf has the node, under an address that exists. libslurm itself may retry for ten
 * seconds before it says no. */
static bool resolves(const char *node)
{
    char *name = slurm_conf_get_address(node);
    struct addrinfo *found = NULL;
    bool exists = name && getaddrinfo(name, NULL, NULL, &found) == 0;
    if (exists)
        freeaddrinfo(found);
    slurm_xfree((void **)&name);
    return exists;
}

static void add_recipient(void *context, const char *node)
{
    struct forwarding *forwarding = context;
    struct recipient *recipient = APPEND(forwarding->recipients, forwarding->count);
    *recipient =
        (struct recipient){xstrdup(node), .is_due = true, .code = SLURM_UNKNOWN_FORWARD_ADDR};
    if (!LIBSLURM_FINDS_DYNAMIC_NODES && !resolves(node))
        look_up(forwarding, recipient);
}

static void send_if_due(void *context, size_t index)
{
    const struct forwarding *forwarding = context;
    struct recipient *recipient = &forwarding->recipients[index];
    if (!recipient->is_due)
        return;
    /* libslurm may replace the list. */
    char *list = slurm_xstrdup(recipient->node);
    recipient->code =
        slurm_forward_data(&list, (char *)forwarding->socket, (uint32_t)strlen(forwarding->message),
                           forwarding->message);
    slurm_xfree((void **)&list);
}

/* libslurm gives this code whenever no answer came. Any other is from the node's slurmd. */
static bool may_have_moved(const struct recipient *recipient)
{
    return !recipient->was_looked_up && recipient->code == SLURM_COMMUNICATIONS_CONNECTION_ERROR;
}

/* The reply has the nodes that were not reached, and the cause for the last of them. */
static void pack_failures(const struct forwarding *forwarding, struct buffer *reply)
{
    AUTO(release_hosts) slurm_hosts unreached = slurm_hostlist_create("");
    int code = SLURM_SUCCESS;
    for (size_t i = 0; i < forwarding->count; i++) {
        if (forwarding->recipients[i].code == SLURM_SUCCESS)
            continue;
        code = forwarding->recipients[i].code;
        slurm_hostlist_push_host(unreached, forwarding->recipients[i].node);
    }
    char nodes[MAX_NAMED_NODES] = "";
    slurm_hostlist_ranged_string(unreached, sizeof nodes - 1, nodes);
    buffer_pack_text(reply, nodes);
    buffer_pack_text(reply, slurm_strerror(code));
}

static int forward(struct buffer *request, struct buffer *reply, struct error *err)
{
    AUTO_FREE char *list = buffer_unpack_text(request);
    AUTO_FREE char *socket = buffer_unpack_text(request);
    AUTO_FREE char *message = buffer_unpack_text(request);
    struct forwarding forwarding = {.socket = socket, .message = message};
    route_without_topology();
    nodelist_visit(list, add_recipient, &forwarding);
    if (!forwarding.count)
        return fail(err, "that is no list of nodes");
    unsigned threads = forwarding.count < MAX_THREADS ? (unsigned)forwarding.count : MAX_THREADS;
    parallel_for(forwarding.count, threads, send_if_due, &forwarding);

    /* `scontrol update NodeAddr=` and cloud_reg_addrs change an address that slurm.conf gives. */
    for (struct recipient *recipient = forwarding.recipients;
         recipient < forwarding.recipients + forwarding.count; recipient++)
        recipient->is_due = may_have_moved(recipient) && look_up(&forwarding, recipient);
    parallel_for(forwarding.count, threads, send_if_due, &forwarding);
    pack_failures(&forwarding, reply);
    for (size_t i = 0; i < forwarding.count; i++)
        free(forwarding.recipients[i].node);
    free(forwarding.recipients);
    return 0;
}

int forward_to_nodes(struct libslurm_child *child, const char *list, const char *socket,
                     const char *message, struct error *err)
{
    AUTO(libslurm_child_stop) struct libslurm_child own = {0};
    child = child ?: &own;
    if (libslurm_child_is_old(child))
        libslurm_child_stop(child);
    AUTO(buffer_free) struct buffer request = {0};
    AUTO(buffer_free) struct buffer reply = {0};
    buffer_pack_text(&request, list);
    buffer_pack_text(&request, socket);
    buffer_pack_text(&request, message);
    int result = libslurm_child_call(child, forward, &request, &reply, err);
    AUTO_FREE char *unreached = buffer_unpack_text(&reply);
    AUTO_FREE char *cause = buffer_unpack_text(&reply);
    if (result == 0 && !unreached[0])
        return 0;
    /* slurm.conf may have changed. */
    libslurm_child_stop(child);
    error_set(err, "cannot reach the agent on %.*s through slurmd: %s", MAX_NAMED_NODES,
              result < 0 ? list : unreached, result < 0 ? err->text : cause);
    return result < 0 ? result : -1;
}
