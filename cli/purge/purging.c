#include "cli/purge/purging.h"

#include "common/base/text.h"

void purge_count(struct purge *purge, enum trace trace, const char *path, size_t count)
{
    static const char *const NAMES[TRACES] = {"records", "alerts", "evidence", "corrections"};
    purge->counts[trace] += count;
    AUTO_JSON json_object *row = json_object_new_object();
    json_set_text(row, "kind", NAMES[trace]);
    json_set_text(row, "path", path);
    json_set_integer(row, "count", (int64_t)count);
    json_object_object_add(row, "dry_run", json_object_new_boolean(purge->dry_run));
    AUTO_FREE char *name = text_as_line(path);
    if (purge->call->json)
        puts(json_line(row));
    else
        printf("%-11s %7zu  %s\n", NAMES[trace], count, name);
}

void purge_complain(void *purge, const struct error *err)
{
    ((struct purge *)purge)->status = failure(err);
}

static int try_line(void *context, const char *line, struct error *err)
{
    const struct line_filter *filter = context;
    filter->change(filter->context, line);
    return 0;
}

void purge_lines(struct purge *purge, enum trace trace, const char *path,
                 const struct line_filter *filter, size_t *changed)
{
    struct error err;
    int result = lines_read(path, try_line, (void *)filter, &err);
    if (result == 0 && *changed && !purge->dry_run) {
        *changed = 0;
        result = lines_rewrite(path, filter, &err);
    }
    if (result < 0)
        purge_complain(purge, &err);
    else if (*changed)
        purge_count(purge, trace, path, *changed);
}
