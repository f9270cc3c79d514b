#include "cli/families/family_usage.h"

#include <string.h>
#include <xxhash.h>

#include "common/base/alloc.h"

/* One unknown program of one record. There may be millions, so it is small. */
struct build_use {
    const char *user, *path, *claims;
    uint64_t run; /* a hash of the run's name */
    double cpu_seconds;
    uint32_t build, order;
};

/* A family's uses stand together once they are sorted. */
struct family_span {
    struct build_use *uses;
    size_t count, founder;
    double cpu_seconds;
};

static uint64_t hash_of_run(const struct record_head *head)
{
    AUTO_FREE char *name = record_run_name(head);
    return XXH3_64bits(name, strlen(name));
}

static const char *kept_once(struct family_usage *usage, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(text_map_put(&usage->texts, text, size), text, size);
}

void family_usage_add_record(struct family_usage *usage, const struct job_record *record)
{
    for (size_t i = 0; i < record->program_count; i++) {
        const struct program *program = &record->programs[i];
        long build = unknown_builds_add(&usage->builds, program);
        if (build < 0)
            continue;
        struct build_use use = {.user = kept_once(usage, record->head.user),
                                .path = kept_once(usage, program->path),
                                .claims = kept_once(usage, program->verdict.claims),
                                .run = hash_of_run(&record->head),
                                .cpu_seconds = program->cpu_seconds,
                                .build = (uint32_t)build,
                                .order = (uint32_t)usage->use_count};
        *APPEND(usage->uses, usage->use_count) = use;
    }
}

static int by_family_and_build(const void *a, const void *b, void *context)
{
    const struct build_use *p = a, *q = b;
    const size_t *founders = context;
    if (founders[p->build] != founders[q->build])
        return founders[p->build] < founders[q->build] ? -1 : 1;
    if (p->build != q->build)
        return p->build < q->build ? -1 : 1;
    return (p->order > q->order) - (p->order < q->order);
}

static int by_run(const void *a, const void *b)
{
    const struct build_use *p = a, *q = b;
    return (p->run > q->run) - (p->run < q->run);
}

static int busiest_first(const void *a, const void *b)
{
    const struct family_span *p = a, *q = b;
    return (p->cpu_seconds < q->cpu_seconds) - (p->cpu_seconds > q->cpu_seconds)
               ?: (p->founder > q->founder) - (p->founder < q->founder);
}

/* This changes the order of the uses. */
static size_t count_runs(const struct family_span *span)
{
    qsort(span->uses, span->count, sizeof *span->uses, by_run);
    size_t count = 1;
    for (size_t i = 1; i < span->count; i++)
        count += span->uses[i].run != span->uses[i - 1].run;
    return count;
}

static struct used_family family_of(const struct unknown_builds *builds,
                                    const struct family_span *span)
{
    struct used_family family = {.name = family_name(&builds->ids[span->founder]),
                                 .cpu_seconds = span->cpu_seconds};
    for (const struct build_use *use = span->uses; use < span->uses + span->count; use++) {
        text_map_add(&family.users, use->user);
        text_map_add(&family.paths, use->path);
        text_map_add(&family.builds, builds->ids[use->build].text);
        if (use->claims[0])
            text_map_add(&family.claims, use->claims);
    }
    family.jobs = count_runs(span);
    return family;
}

static void family_free(struct used_family *family)
{
    text_map_free(&family->users);
    text_map_free(&family->paths);
    text_map_free(&family->builds);
    text_map_free(&family->claims);
}

void family_usage_visit(struct family_usage *usage, void (*visit)(const struct used_family *family))
{
    const struct unknown_builds *builds = &usage->builds;
    if (!usage->use_count)
        return;
    AUTO_FREE size_t *founders = xcalloc(builds->count, sizeof *founders);
    find_families_by_tokens(builds->tokens, builds->count, founders);
    qsort_r(usage->uses, usage->use_count, sizeof *usage->uses, by_family_and_build, founders);

    AUTO_FREE struct family_span *spans = NULL;
    size_t count = 0;
    for (struct build_use *use = usage->uses; use < usage->uses + usage->use_count; use++) {
        if (!count || spans[count - 1].founder != founders[use->build])
            *APPEND(spans, count) = (struct family_span){use, .founder = founders[use->build]};
        struct family_span *span = &spans[count - 1];
        span->count++;
        span->cpu_seconds = json_rounded(span->cpu_seconds + use->cpu_seconds, 4);
    }
    if (spans)
        qsort(spans, count, sizeof *spans, busiest_first);
    for (size_t i = 0; i < count; i++) {
        AUTO(family_free) struct used_family family = family_of(builds, &spans[i]);
        visit(&family);
    }
}

void family_usage_free(struct family_usage *usage)
{
    unknown_builds_free(&usage->builds);
    text_map_free(&usage->texts);
    free(usage->uses);
}
