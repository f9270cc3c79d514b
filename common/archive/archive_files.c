#include <fnmatch.h>
#include <fts.h>
#include <string.h>

#include "common/archive/archive.h"

static void complain_of_errno(void (*complain)(void *context, const struct error *err),
                              void *context, const char *path, int cause)
{
    struct error err;
    error_set(&err, "%s: %s", path, strerror(cause));
    complain(context, &err);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

void archive_visit_files(char *const paths[], void (*visit)(void *context, const char *path),
                         void (*complain)(void *context, const struct error *err), void *context)
{
    FTS *tree = fts_open(paths, FTS_LOGICAL, by_name);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        bool wanted =
            entry->fts_level == FTS_ROOTLEVEL || fnmatch("*.jsonl", entry->fts_name, 0) == 0;
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && wanted)
            visit(context, entry->fts_path);
        else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR ||
                 entry->fts_info == FTS_ERR)
            complain_of_errno(complain, context, entry->fts_path, entry->fts_errno);
        /* A link to a file system that is not mounted. */
        else if (entry->fts_info == FTS_SLNONE && wanted)
            complain_of_errno(complain, context, entry->fts_path, ENOENT);
    }
    /* fts_read() sets errno to 0 at the end. */
    if (paths[0] && errno)
        complain_of_errno(complain, context, paths[0], errno);
    if (tree)
        fts_close(tree);
}
