#include "cli/software/selection.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/classify/job_labels.h"
#include "common/classify/process.h"
#include "common/classify/static_classify.h"

/* The stems of libraries over which Python's and MPI's own commands are thin. */
static const char *const RUNTIME_LIBRARIES[] = {"python", "open", "prrte", "pmix"};
enum { THIN_COMMAND = 64 << 10, FEWEST_TOKENS = 8 };

bool *choose_all(const struct survey *survey)
{
    bool *chosen = xcalloc(survey->count, sizeof *chosen);
    memset(chosen, true, survey->count);
    return chosen;
}

static const struct application *owner(const struct survey *survey, const struct specimen *specimen)
{
    return &survey->applications[specimen->application];
}

static bool is_named_after(const struct specimen *specimen, const struct application *application)
{
    return is_same_name(base_name(specimen->path), application->label);
}

static int compare_contents(const struct specimen *a, const struct specimen *b)
{
    return memcmp((const void *)a->fingerprint, b->fingerprint, sizeof *a->fingerprint);
}

static int by_content(const void *a, const void *b, void *specimens)
{
    size_t x = *(const size_t *)a, y = *(const size_t *)b;
    int order =
        compare_contents((struct specimen *)specimens + x, (struct specimen *)specimens + y);
    return order ? order : (x > y) - (x < y);
}

static void keep_one_copy(const struct survey *survey, const size_t *copies, size_t count,
                          bool *chosen)
{
    const struct specimen *first = &survey->specimens[copies[0]], *namesake = NULL;
    bool shared = false;
    for (size_t i = count; i-- > 0;) {
        const struct specimen *copy = &survey->specimens[copies[i]];
        shared |= copy->application != first->application;
        namesake = is_named_after(copy, owner(survey, copy)) ? copy : namesake;
        chosen[copies[i]] = false;
    }
    if (!shared || namesake)
        chosen[(shared ? namesake : first) - survey->specimens] = true;
}

void drop_copies(const struct survey *survey, bool *chosen)
{
    AUTO_FREE size_t *order = xcalloc(survey->count, sizeof *order);
    size_t count = 0;
    for (size_t i = 0; i < survey->count; i++)
        if (chosen[i])
            order[count++] = i;
    qsort_r(order, count, sizeof *order, by_content, survey->specimens);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_contents(&survey->specimens[order[start]],
                                               &survey->specimens[order[end]]) == 0)
            end++;
        keep_one_copy(survey, order + start, end - start, chosen);
    }
}

static bool is_runtime_command(const struct survey *survey, const struct specimen *specimen)
{
    size_t tokens = 0;
    for (int set = 0; set < TOKEN_SETS; set++)
        tokens += specimen->fingerprint->sketches[set].count;
    uint32_t own = library_stem(owner(survey, specimen)->label);
    if (specimen_needs(specimen, own))
        return false;
    /* Nothing is left of libc's own commands, such as ldconfig, once the toolchain's tokens are
     * out. */
    bool found = tokens < FEWEST_TOKENS;
    for (size_t i = 0; i < COUNT(RUNTIME_LIBRARIES); i++)
        found |= specimen->fingerprint->code_size < THIN_COMMAND &&
                 specimen_needs(specimen, library_stem(RUNTIME_LIBRARIES[i]));
    return found;
}

static bool serves_others(const struct verdict *verdict)
{
    return strcmp(verdict->category, INTERPRETER) == 0 ||
           is_bystander(&(struct listed_program){.verdict = *verdict});
}

static bool is_bundled(const struct survey *survey, const struct specimen *specimen)
{
    const struct application *host = owner(survey, specimen);
    if (specimen->fingerprint->is_library || is_named_after(specimen, host))
        return false;
    struct verdict known = survey->base.file.map
                               ? static_classify(&survey->base, specimen->fingerprint, NULL)
                               : verdict_unnamed(UNKNOWN);
    if (strcmp(known.label, host->label) == 0)
        return false;
    if (verdict_is_named(&known) &&
        (serves_others(&known) || is_same_name(base_name(specimen->path), known.label)))
        return true;
    for (size_t i = survey->base.application_count; i < survey->application_count; i++)
        if (is_named_after(specimen, &survey->applications[i]))
            return true;
    struct verdict of_host = verdict_about(host, 1, true);
    return !serves_others(&of_host) && is_runtime_command(survey, specimen);
}

struct search {
    const struct survey *survey;
    const bool *chosen;
    bool *bundled;
};

static void judge_one(void *context, size_t index)
{
    struct search *search = context;
    search->bundled[index] =
        search->chosen[index] && is_bundled(search->survey, &search->survey->specimens[index]);
}

void drop_bundled(const struct survey *survey, bool *chosen)
{
    AUTO_FREE bool *bundled = xcalloc(survey->count, sizeof *bundled);
    parallel_for(survey->count, 0, judge_one, &(struct search){survey, chosen, bundled});
    /* An application that has nothing else is not their host: it is them, under the site's name. */
    AUTO_FREE bool *is_host = xcalloc(survey->application_count, sizeof *is_host);
    for (size_t i = 0; i < survey->count; i++)
        is_host[survey->specimens[i].application] |= chosen[i] && !bundled[i];
    for (size_t i = 0; i < survey->count; i++)
        chosen[i] &= !(bundled[i] && is_host[survey->specimens[i].application]);
}

void require_versions(const struct survey *survey, size_t least, bool *chosen)
{
    AUTO_JSON json_object *versions = json_object_new_object();
    for (size_t i = 0; i < survey->count; i++) {
        const char *label = owner(survey, &survey->specimens[i])->label;
        json_object *own = json_member(versions, label);
        own = own ? own : json_add_object(versions, label);
        if (chosen[i] && !survey->specimens[i].fingerprint->is_library)
            json_add_object(own, survey->specimens[i].version);
    }
    for (size_t i = 0; i < survey->count; i++) {
        json_object *own = json_member(versions, owner(survey, &survey->specimens[i])->label);
        chosen[i] &= (size_t)json_object_object_length(own) >= least;
    }
}

/* A library is the application if one of its executables is thin over it, and no other's needs it.
 * But many embed an interpreter, and that is what a thin one of them then runs. */
static bool names_processes(const struct survey *survey, const bool *chosen,
                            const struct specimen *library)
{
    const char *category = owner(survey, library)->category;
    if (strcmp(category, MODULE) == 0 || strcmp(category, INTERPRETER) == 0)
        return true;
    bool carries = false;
    for (size_t i = 0; i < survey->count; i++) {
        const struct specimen *user = &survey->specimens[i];
        if (!specimen_needs(user, library->fingerprint->stem))
            continue;
        if (user->application == library->application)
            carries |= is_thin_over(user->fingerprint->code_size, library->fingerprint->code_size);
        else if (chosen[i])
            return false;
    }
    return carries;
}

static struct static_sample *add_sample(struct static_training *training,
                                        const struct application *application,
                                        const struct fingerprint *fingerprint)
{
    struct static_sample *sample = APPEND(training->samples, training->sample_count);
    sample->application = applications_intern(&training->applications, &training->application_count,
                                              application->label);
    training->applications[sample->application] = *application;
    sample->fingerprint = *fingerprint;
    return sample;
}

/* The site's own samples come first, so that a file which both have gets the site's label. */
static void add_base_samples(struct static_training *training, const struct survey *survey)
{
    size_t own = training->sample_count;
    for (const struct static_sample *old = survey->base.samples;
         old < survey->base.samples + survey->base.sample_count; old++) {
        bool replaced = training->method == METHOD_PAPER && old->fingerprint.is_library;
        for (size_t i = 0; i < own && !replaced; i++)
            replaced = old->fingerprint.digests.sha256[0] &&
                       strcmp(training->samples[i].fingerprint.digests.sha256,
                              old->fingerprint.digests.sha256) == 0;
        if (replaced)
            continue;
        struct static_sample *sample =
            add_sample(training, &survey->applications[old->application], &old->fingerprint);
        SET_TEXT(sample->version, old->version);
        SET_TEXT(sample->name, old->name);
        for (int set = 0; set < TOKEN_SETS; set++)
            sketch_remove(&sample->fingerprint.sketches[set], survey->toolchain);
    }
}

struct static_training training_of(const struct survey *survey, const bool *chosen,
                                   const struct call *call)
{
    const struct static_model *base = &survey->base;
    struct static_training training = {
        .method = call->paper ? METHOD_PAPER : METHOD_DEFAULT,
        .toolchain = survey->toolchain,
        .spare_judge =
            base->file.map && base->rules.method == METHOD_DEFAULT ? &base->forest : NULL,
        .seed = call->seed,
    };
    for (size_t i = 0; i < survey->count; i++) {
        const struct specimen *specimen = &survey->specimens[i];
        if (!chosen[i] || (specimen->fingerprint->is_library &&
                           (call->paper || !names_processes(survey, chosen, specimen))))
            continue;
        struct static_sample *sample =
            add_sample(&training, owner(survey, specimen), specimen->fingerprint);
        SET_TEXT(sample->version, specimen->version);
        SET_TEXT(sample->name, base_name(specimen->path));
    }
    if (call->extend && (training.sample_count || !call->operands.count))
        add_base_samples(&training, survey);
    return training;
}

void training_free(struct static_training *training)
{
    free(training->applications);
    free(training->samples);
}
