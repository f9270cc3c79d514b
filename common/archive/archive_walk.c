#include "common/archive/archive_walk.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"

static void add_complaint(struct archive_walk *walk, const char *path, int cause)
{
    APPEND(walk->steps, walk->count)->complaint = xprintf("%s: %s", path, strerror(cause));
}

static void add_file(struct archive_walk *walk, const FTSENT *entry)
{
    APPEND(walk->steps, walk->count)->path = xstrdup(entry->fts_path);
    walk->bytes += (uint64_t)entry->fts_statp->st_size;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

struct archive_walk archive_walk_create(char *const paths[])
{
    struct archive_walk walk = {0};
    FTS *tree = fts_open(paths, FTS_LOGICAL, by_name);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        bool wanted =
            entry->fts_level == FTS_ROOTLEVEL || fnmatch("*.jsonl", entry->fts_name, 0) == 0;
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && wanted)
            add_file(&walk, entry);
        else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR ||
                 entry->fts_info == FTS_ERR)
            add_complaint(&walk, entry->fts_path, entry->fts_errno);
        /* A link to a file system that is not mounted. */
        else if (entry->fts_info == FTS_SLNONE && wanted)
            add_complaint(&walk, entry->fts_path, ENOENT);
    }
    /* fts_read() sets errno to 0 at the end. */
    if (paths[0] && errno)
        add_complaint(&walk, paths[0], errno);
    if (tree)
        fts_close(tree);
    return walk;
}

void archive_walk_free(struct archive_walk *walk)
{
    for (size_t i = 0; i < walk->count; i++) {
        free(walk->steps[i].path);
        free(walk->steps[i].complaint);
    }
    free(walk->steps);
}
