#include "cli/train/dynamic/from_archive.h"

#include <string.h>

#include "cli/train/dynamic/archive_sample.h"
#include "common/archive/archive.h"
#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/profile/code_profile_json.h"
#include "common/record/record_code.h"
#include "common/series/features_json.h"

/* One user's runs of one application. A user's strangers are kept as the runs of UNKNOWN. */
struct user_runs {
    struct application application;
    struct archived_run {
        struct labelled_run run;
        double end;
        struct features features;
        struct run_code code;
    } * examples;
    size_t count;
};

struct archive_scan {
    struct training_set *set;
    struct relabeller relabeller;
    struct user_runs *groups;
    size_t count;
    struct text_map index_by_key; /* Its values are of the type size_t. */
    struct archive_sample sample;
    size_t surplus;
};

static void archive_scan_free(struct archive_scan *scan)
{
    for (struct user_runs *group = scan->groups; group < scan->groups + scan->count; group++) {
        for (size_t i = 0; i < group->count; i++)
            features_free(&group->examples[i].features);
        free(group->examples);
    }
    free(scan->groups);
    archive_sample_free(&scan->sample);
    relabeller_close(&scan->relabeller);
    text_map_free(&scan->index_by_key);
}

static struct user_runs *user_runs_for(struct archive_scan *scan, const struct job_example *example)
{
    AUTO_FREE char *key = xprintf("%s %u", example->application.label, example->run.input);
    const size_t *known = text_map_find(&scan->index_by_key, key);
    if (known)
        return &scan->groups[*known];
    *TEXT_MAP_PUT(&scan->index_by_key, key, size_t) = scan->count;
    struct user_runs *group = APPEND(scan->groups, scan->count);
    group->application = example->application;
    return group;
}

static bool are_strangers(const struct user_runs *group)
{
    return strcmp(group->application.label, UNKNOWN) == 0;
}

/* Takes over the example's features. */
static void put_in(struct user_runs *group, struct archived_run example)
{
    if (group->count < RUNS_PER_USER) {
        *APPEND(group->examples, group->count) = example;
        return;
    }
    struct archived_run *oldest = &example;
    for (size_t i = 0; i < group->count; i++)
        if (group->examples[i].end < oldest->end)
            oldest = &group->examples[i];
    features_free(&oldest->features);
    *oldest = example;
}

static void take_nodes(struct archive_scan *scan, const struct job_record *record,
                       const struct job_example *example, size_t wanted)
{
    for (size_t i = 0; wanted && i < example->node_count; i++) {
        const struct behaviour *node = example->nodes[i];
        if (strcmp(node->source, scan->set->source) != 0)
            continue;
        struct features features = features_from_json(node->features);
        if (!features.count)
            continue;
        struct user_runs *group = user_runs_for(scan, example);
        scan->surplus += group->count == RUNS_PER_USER;
        struct code_profile profile = code_profile_from_json(record_code_of_node(record, node));
        put_in(group, (struct archived_run){example->run, (double)record->head.end, features,
                                            run_code_of(&profile)});
        wanted--;
    }
}

static void take_stranger(struct archive_scan *scan, const struct job_record *record,
                          const struct job_example *example)
{
    struct code_profile profile = record_code_profile(record);
    struct archived_run stranger = {example->run, (double)record->head.end,
                                    .code = run_code_of(&profile)};
    if (run_code_is_telling(&stranger.code))
        put_in(user_runs_for(scan, example), stranger);
}

static int take_job(struct archive_scan *scan, const struct sampled_job *job, struct error *err)
{
    const char *file = scan->sample.files[job->file];
    AUTO(record_free) struct job_record record = {0};
    /* A file that has expired meanwhile is no loss. */
    if (archive_read_record_at(file, job->offset, &record, err) < 0)
        return file_is_missing(file) ? 0 : -1;
    struct job_example example = example_of_record(&scan->relabeller, &record);
    if (example.run.job != job->job)
        return fail(err, "%s: was rewritten while it was being read; try again", file);
    if (example.kind == EXAMPLE_LABELLED)
        take_nodes(scan, &record, &example, job->count);
    else if (example.kind == EXAMPLE_STRANGER)
        take_stranger(scan, &record, &example);
    return 0;
}

static int take_jobs(struct archive_scan *scan)
{
    const struct archive_sample *sample = &scan->sample;
    struct progress progress = progress_begin("reading the chosen jobs", "jobs", sample->count);
    uint32_t reported_file = UINT32_MAX;
    for (size_t i = 0; i < sample->count; i++, progress_add(&progress, 1)) {
        struct error err;
        if (take_job(scan, &sample->jobs[i], &err) < 0 && reported_file != sample->jobs[i].file) {
            reported_file = sample->jobs[i].file;
            failure(&err);
        }
    }
    return reported_file == UINT32_MAX ? EXIT_OK : EXIT_FAILED;
}

/* The users take turns, so that each has a say however many there are. */
static void add_strangers(struct labelled_runs *runs, const struct archive_scan *scan)
{
    for (size_t turn = 0; turn < RUNS_PER_USER; turn++)
        for (const struct user_runs *group = scan->groups; group < scan->groups + scan->count;
             group++)
            if (are_strangers(group) && turn < group->count && runs->stranger_count < MAX_STRANGERS)
                *APPEND(runs->strangers, runs->stranger_count) =
                    (struct stranger){group->examples[turn].run.input, group->examples[turn].code};
}

static void print_left_out(const struct archive_scan *scan)
{
    const struct archive_sample *sample = &scan->sample;
    print_stderr(
        "%zu jobs in the archive; left out %zu without one clear static label and %zu too short",
        sample->records, sample->unlabelled, sample->unmeasured);
    if (sample->idle)
        print_stderr("left out %zu idle jobs", sample->idle);
    if (scan->surplus)
        print_stderr("left out %zu older runs, since a user gives at most %d of an application",
                     scan->surplus, RUNS_PER_USER);
    if (sample->chosen_runs < sample->runs)
        print_stderr("left out %zu of %zu runs, since --max-runs is %zu and a user gives at most "
                     "%d of an application; applications and users took turns",
                     sample->runs - sample->chosen_runs, sample->runs, scan->set->max_runs,
                     RUNS_PER_USER);
    if (sample->runs_of_other_sources)
        print_stderr("left out %zu runs whose metrics are not from the latest source, %s",
                     sample->runs_of_other_sources, scan->set->source);
}

int training_set_from_archive(struct training_set *set, struct call *call)
{
    AUTO(archive_scan_free)
    struct archive_scan scan = {.set = set};
    struct error err;
    if (relabeller_open(&scan.relabeller, &call->settings, &err) < 0)
        return failure(&err);
    set->max_runs = set->max_runs ?: DEFAULT_MAX_RUNS;
    int status = archive_sample_choose(&scan.sample, set, &scan.relabeller, call);
    status = take_jobs(&scan) ?: status;
    for (const struct user_runs *group = scan.groups; group < scan.groups + scan.count; group++)
        for (size_t i = 0; !are_strangers(group) && i < group->count; i++)
            runs_add(&set->runs, &group->application, group->examples[i].run,
                     &group->examples[i].features, &group->examples[i].code);
    add_strangers(&set->runs, &scan);
    if (scan.sample.records || status == EXIT_OK)
        print_left_out(&scan);
    return status;
}
