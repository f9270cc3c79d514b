#include "common/privsep/frames.h"

#include <limits.h>
#include <string.h>
#include <sys/socket.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"
#include "common/os/channel.h"

enum { MAX_MESSAGE_SIZE = 1 << 30 };

struct frame_header {
    int kind, number;
    size_t size;
};

void privsep_message_free(struct privsep_message *message)
{
    free(message->data);
}

int frame_send(int channel, enum frame_kind kind, const struct privsep_message *message, int passed)
{
    /* A short frame goes in one piece, so that it wakes its reader only once. */
    struct {
        struct frame_header header;
        char data[PATH_MAX];
    } first;
    size_t done = message->size < sizeof first.data ? message->size : sizeof first.data;
    first.header = (struct frame_header){kind, message->number, message->size};
    if (done)
        memcpy(first.data, message->data, done);
    if (TEMP_FAILURE_RETRY(channel_send(channel, &first, sizeof first.header + done, passed)) < 0)
        return -1;
    while (done < message->size) {
        ssize_t sent = TEMP_FAILURE_RETRY(
            send(channel, message->data + done, message->size - done, MSG_NOSIGNAL));
        if (sent < 0)
            return -1;
        done += (size_t)sent;
    }
    return 0;
}

int frame_send_text(int channel, enum frame_kind kind, int number, const char *text, int passed)
{
    struct privsep_message message = {number, (char *)text, strlen(text)};
    return frame_send(channel, kind, &message, passed);
}

int frame_receive(int channel, struct privsep_message *message, int *passed)
{
    struct frame_header header;
    *message = (struct privsep_message){0};
    if (channel_receive(channel, &header, sizeof header, passed) != sizeof header ||
        header.size > MAX_MESSAGE_SIZE)
        return -1;
    *message = (struct privsep_message){header.number, xcalloc(header.size + 1, 1), header.size};
    for (size_t done = 0; done < header.size;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(channel, message->data + done, header.size - done));
        if (got <= 0)
            return -1;
        done += (size_t)got;
    }
    return header.kind;
}
