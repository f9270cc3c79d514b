#include "cli/archives.h"

#include <glob.h>

#include "common/record/archive.h"

struct relay {
    void (*take)(void *context, json_object *record);
    void *context;
    int status;
};

static void pass_on(void *context, json_object *record)
{
    const struct relay *relay = context;
    relay->take(relay->context, record);
}

static void complain(void *context, const struct error *err)
{
    ((struct relay *)context)->status = failure(err);
}

int read_archives(struct call *call, void (*take)(void *context, json_object *record),
                  void *context)
{
    for (size_t i = 0; i < call->operands.count; i++)
        words_add(&call->archives, call->operands.items[i]);
    AUTO(globfree) glob_t usual = {0};
    if (!call->archives.count)
        glob(for_node(&call->settings.archive_dir, "*").text, GLOB_NOCHECK, NULL, &usual);
    struct relay relay = {take, context, EXIT_OK};
    archive_read(call->archives.count ? call->archives.items : usual.gl_pathv,
                 &(struct archive_reader){pass_on, complain, &relay});
    return relay.status;
}
