#include "common/hooks/agent_request.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "common/base/scope.h"
#include "common/os/channel.h"
#include "common/os/install_paths.h"

/* The agent needs less than a millisecond. Each hook waits this long for one that is stopped. */
enum { REPLY_WAIT_MILLISECONDS = 50 };

enum { HEAD_SIZE = offsetof(struct agent_request, nodes) };

/* Returns the socket for the reply, or -1. */
static int send_request(const struct node *node, const struct agent_request *request)
{
    struct sockaddr_un address =
        channel_address(path_of("%s/" HOOKS_SOCKET, node->notes_dir.text).text);
    AUTO_CLOSE int agent = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int ends[2];
    if (connect(agent, (const struct sockaddr *)&address, sizeof address) < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    return channel_send(agent, request, HEAD_SIZE + strlen(request->nodes) + 1, theirs) < 0
               ? -1
               : take_descriptor(&ours);
}

enum request_outcome agent_request_send(const struct node *node, const struct hook_call *call,
                                        const char *nodes, struct step_info *step)
{
    const char *plugin = loaded_library();
    if (!plugin || strlen(plugin) >= MAX_PLUGIN_PATH || strlen(nodes) >= MAX_HOST_LIST)
        return REQUEST_DECLINED;
    struct agent_request request = {.version = AGENT_REQUEST_VERSION, .call = *call};
    memcpy(request.plugin, plugin, strlen(plugin) + 1);
    memcpy(request.nodes, nodes, strlen(nodes) + 1);
    AUTO_CLOSE int answer = send_request(node, &request);
    if (answer < 0)
        return REQUEST_DECLINED;
    poll(&(struct pollfd){.fd = answer, .events = POLLIN}, 1, REPLY_WAIT_MILLISECONDS);
    struct agent_reply reply;
    ssize_t size = channel_receive(answer, &reply, sizeof reply, NULL);
    if (size != sizeof reply || reply.outcome != REQUEST_DONE)
        return size == sizeof reply && reply.outcome == REQUEST_DECLINED ? REQUEST_DECLINED
                                                                         : REQUEST_UNFINISHED;
    if (step)
        *step = reply.step;
    return REQUEST_DONE;
}

bool agent_request_is_sound(const struct agent_request *request, ssize_t size)
{
    return size > HEAD_SIZE && request->version == AGENT_REQUEST_VERSION &&
           request->call.event <= STEP_STARTS && request->call.job &&
           memchr(request->plugin, 0, sizeof request->plugin) &&
           memchr(request->nodes, 0, (size_t)size - HEAD_SIZE);
}
