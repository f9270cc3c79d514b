#include "cli/lib/archives.h"

struct archive_relay {
    record_handler *take;
    struct archive_search options; /* as the caller gave them */
    void *context;
    int status;
};

static void pass_on(void *context, struct job_record *record)
{
    const struct archive_relay *relay = context;
    relay->take(relay->context, record);
}

static bool pass_on_needs_whole(void *context, const struct job_record *abridged)
{
    const struct archive_relay *relay = context;
    return relay->options.needs_whole(relay->context, abridged);
}

static void pass_on_unread_head(void *context, const struct record_head *head)
{
    const struct archive_relay *relay = context;
    relay->options.note_unread_head(relay->context, head);
}

static void complain(void *context, const struct error *err)
{
    ((struct archive_relay *)context)->status = failure(err);
}

char *const *archive_paths(const struct call *call, glob_t *matches)
{
    if (call->archives.count)
        return call->archives.items;
    glob(for_node(&call->settings.archive_dir, "*").text, GLOB_NOCHECK, NULL, matches);
    return matches->gl_pathv;
}

int archives_search_with(const struct call *call, struct archive_search *search,
                         record_handler *take, void *context)
{
    AUTO(globfree) glob_t matches = {0};
    AUTO(archive_index_close) struct archive_index *index = archive_index_open(&call->settings);
    struct archive_relay relay = {take, *search, context, EXIT_OK};
    search->needs_whole = search->needs_whole ? pass_on_needs_whole : NULL;
    search->note_unread_head = search->note_unread_head ? pass_on_unread_head : NULL;
    archive_index_search(index, archive_paths(call, &matches),
                         &(struct record_reader){pass_on, complain, &relay}, search);
    search->needs_whole = relay.options.needs_whole;
    search->note_unread_head = relay.options.note_unread_head;
    if (archive_index_trouble(index) && !search->is_quiet)
        print_stderr("%s", archive_index_trouble(index));
    return relay.status;
}

void archives_add_operands(struct call *call)
{
    for (size_t i = 0; i < call->operands.count; i++)
        words_add(&call->archives, call->operands.items[i]);
}
