#include "common/corrections/relabel.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/classify/dynamic/behaviour.h"
#include "common/classify/static/static_classify.h"
#include "common/corrections/recatalogue.h"
#include "common/record/record_code.h"
#include "common/series/features_json.h"
#include "common/verdict/process_verdict.h"

int relabeller_open(struct relabeller *relabeller, const struct settings *settings,
                    struct error *err)
{
    *relabeller = (struct relabeller){.min_confidence = settings->min_confidence};
    return corrections_load(&relabeller->corrections, settings->corrections_file.text, err);
}

void relabeller_close(struct relabeller *relabeller)
{
    corrections_free(&relabeller->corrections);
    text_map_free(&relabeller->verdicts);
    text_map_free(&relabeller->largest_code);
}

bool program_fingerprint_for_model(const struct program *program, struct token_list toolchain,
                                   struct fingerprint *fingerprint)
{
    bool is_whole = program_fingerprint(program, fingerprint);
    for (int set = 0; set < TOKEN_SETS; set++)
        sketch_remove(&fingerprint->sketches[set], toolchain);
    return is_whole;
}

static bool are_alike(const struct verdict *a, const struct verdict *b)
{
    return strcmp(a->label, b->label) == 0 && strcmp(a->category, b->category) == 0 &&
           strcmp(a->claims, b->claims) == 0 && verdict_flags(a) == verdict_flags(b);
}

static struct verdict verdict_by_correction(const struct relabeller *relabeller,
                                            const struct correction *correction)
{
    struct application application = correction_application(&relabeller->corrections, correction);
    return strcmp(application.label, UNKNOWN) == 0 ? verdict_unnamed(UNKNOWN)
                                                   : verdict_from_nearest(&application, 1, true);
}

/* NONE_NO_DATA where the archive has no sketches. */
static struct verdict verdict_on_file(struct relabeller *relabeller, const struct program *program)
{
    if (!program->sketches)
        return verdict_unnamed(NONE_NO_DATA);
    struct program_id id = program_id_of(program);
    const struct verdict *known = text_map_find(&relabeller->verdicts, id.text);
    if (known)
        return *known;
    struct fingerprint fingerprint;
    if (!program_fingerprint_for_model(program, relabeller->static_model->toolchain, &fingerprint))
        return verdict_unnamed(NONE_NO_DATA);
    struct verdict verdict = relabeller->classify_program
                                 ? relabeller->classify_program(relabeller->context, &fingerprint)
                                 : static_classify(relabeller->static_model, &fingerprint, NULL);
    if (id.text[0])
        *TEXT_MAP_PUT(&relabeller->verdicts, id.text, struct verdict) = verdict;
    return verdict;
}

static void find_largest_code(struct relabeller *relabeller)
{
    const struct static_model *model = relabeller->static_model;
    for (const struct known_file *known_file = model->known_files;
         known_file < model->known_files + model->known_file_count; known_file++) {
        uint64_t *largest =
            TEXT_MAP_PUT(&relabeller->largest_code,
                         model->applications[known_file->application].label, uint64_t);
        if (known_file->fingerprint.code_size > *largest)
            *largest = known_file->fingerprint.code_size;
    }
}

/* The archive has no fingerprints of libraries, so a label that may be a library's must stay. */
static bool may_be_thin_wrapper(struct relabeller *relabeller, const char *label,
                                const struct program *program)
{
    if (!text_map_count(&relabeller->largest_code))
        find_largest_code(relabeller);
    const uint64_t *largest = text_map_find(&relabeller->largest_code, label);
    return largest && is_thin_wrapper((uint64_t)program->code_size.value, *largest);
}

static bool had_this_model(const struct static_model *model, const struct job_record *record)
{
    bool any = false;
    for (size_t i = 0; i < record->node_count; i++) {
        const char *id = record->nodes[i].static_model;
        if (id[0] && strcmp(id, model->file.id) != 0)
            return false;
        any |= id[0] != '\0';
    }
    return any;
}

/* Returns the verdict that the node gave. */
static struct verdict first_verdict(const struct program *program)
{
    return verdict_checked(program->was.label[0] ? &program->was : &program->verdict);
}

static bool is_left_to_node(const struct static_model *model, const struct job_record *record,
                            const struct program *program, const struct verdict *first)
{
    return program->flagged_libraries ||
           (verdict_is_examined(first) && had_this_model(model, record));
}

static struct verdict verdict_by_model(struct relabeller *relabeller,
                                       const struct job_record *record,
                                       const struct program *program, const struct verdict *first)
{
    if (is_left_to_node(relabeller->static_model, record, program, first))
        return *first;
    struct classified_file file = {.verdict = verdict_on_file(relabeller, program)};
    struct verdict verdict = process_verdict(&file, NULL, 0, relabeller->min_confidence);
    bool rests_on_more =
        strchr(first->label, '+') || (verdict_is_named(first) && !verdict_rests_on_content(first));
    bool stays = rests_on_more ? !category_is_unwanted(verdict.category)
                               : !verdict_is_named(&verdict) &&
                                     may_be_thin_wrapper(relabeller, first->label, program);
    if (stays || !verdict_is_examined(&verdict))
        return *first;
    if (verdict_is_named(&verdict))
        SET_TEXT(verdict.basis, BASIS_CONTENT);
    verdict_set_claims(&verdict, first->claims);
    return verdict;
}

static struct verdict verdict_afresh(struct relabeller *relabeller, const struct job_record *record,
                                     struct program *program, const struct verdict *first)
{
    struct verdict verdict = verdict_by_model(relabeller, record, program, first);
    if (!relabeller->catalogue)
        return verdict;
    /* The packages are those of several processes, so they need not give the node's label again. */
    if (program_rename_packages(program, relabeller->catalogue) || program->was.label[0])
        verdict = verdict_by_packages(verdict, program);
    return verdict_by_catalogue(verdict, program, relabeller->catalogue);
}

/* Only a name for its content clears a program of suspicion, or an admin's word on the program. */
static bool clears_suspicion(const struct verdict *verdict, const struct verdict *first,
                             const struct correction *correction)
{
    if (correction)
        return verdict_is_named(verdict) && !verdict_rests_on_content(first) &&
               scope_named(correction->scope) <= SCOPE_JOB;
    return verdict_rests_on_content(verdict) && !verdict_is_named(first);
}

struct new_verdict {
    struct verdict verdict;
    uint32_t correction; /* its id, or 0 */
    bool differs;        /* from the program's present one */
};

/* Of the program, this changes only the packages. */
static struct new_verdict new_verdict_on(struct relabeller *relabeller,
                                         const struct job_record *record, struct program *program)
{
    const struct correction *correction =
        corrections_find_for_program(&relabeller->corrections, &record->head, program);
    uint32_t id = correction ? correction->id : 0;
    struct verdict old = verdict_checked(&program->verdict);
    struct verdict first = first_verdict(program);
    struct verdict verdict = relabeller->static_model
                                 ? verdict_afresh(relabeller, record, program, &first)
                             : program->verdict.correction ? first
                                                           : old;
    /* No script or package hides a miner that the model has come to know since. */
    if (correction && scope_named(correction->scope) > SCOPE_JOB &&
        category_is_unwanted(verdict.category)) {
        correction = NULL;
        id = 0;
    }
    if (correction)
        verdict = verdict_by_correction(relabeller, correction);
    verdict.traits = first.traits &
                     ~(clears_suspicion(&verdict, &first, correction) ? FLAG_BIT(FLAG_SUSPECT) : 0);
    return (struct new_verdict){verdict, id,
                                !are_alike(&verdict, &old) || program->verdict.correction != id};
}

static bool relabel_program(struct relabeller *relabeller, const struct job_record *record,
                            struct program *program)
{
    struct new_verdict fresh = new_verdict_on(relabeller, record, program);
    if (!fresh.differs)
        return false;
    struct verdict first = first_verdict(program);
    stored_verdict_free(&program->was);
    if (fresh.correction || !are_alike(&fresh.verdict, &first))
        program->was = verdict_stored(first);
    const char *problem = program->verdict.problem;
    program->verdict = verdict_stored(fresh.verdict);
    program->verdict.problem = problem;
    program->verdict.correction = fresh.correction;
    return true;
}

static bool needs_sketches(const struct relabeller *relabeller, const struct job_record *record,
                           const struct program *program)
{
    /* A file without a SHA-256 is known by its sketches, also to the corrections. */
    if (!program->sketches || !program->sha256[0])
        return program->sketches;
    if (!relabeller->static_model || text_map_find(&relabeller->verdicts, program->sha256))
        return false;
    struct verdict first = first_verdict(program);
    return !is_left_to_node(relabeller->static_model, record, program, &first);
}

bool record_programs_may_change(struct relabeller *relabeller, const struct job_record *record)
{
    for (size_t i = 0; i < record->program_count; i++) {
        struct program borrowed = record->programs[i];
        if (needs_sketches(relabeller, record, &borrowed))
            return true;
        AUTO_FREE struct stored_package *packages =
            xcopy(borrowed.packages, borrowed.package_count, sizeof *packages);
        borrowed.packages = packages;
        if (new_verdict_on(relabeller, record, &borrowed).differs)
            return true;
    }
    return false;
}

bool record_relabel_programs(struct relabeller *relabeller, struct job_record *record)
{
    bool changed = false;
    for (size_t i = 0; i < record->program_count; i++)
        changed |= relabel_program(relabeller, record, &record->programs[i]);
    return changed;
}

static bool needs_classifying(const struct dynamic_model *model, const struct behaviour *stored)
{
    if (!stored->features || strcmp(stored->dynamic_model, model->file.id) == 0)
        return false;
    /* A starter knows less than the site's own model did. */
    struct verdict old = verdict_checked(&stored->dynamic);
    return !model->rules.is_starter || stored->is_starter || !verdict_is_examined(&old);
}

bool record_nodes_may_change(const struct relabeller *relabeller, const struct job_record *record)
{
    for (size_t i = 0; relabeller->dynamic_model && i < record->node_count; i++)
        if (needs_classifying(relabeller->dynamic_model, &record->nodes[i].behaviour))
            return true;
    return false;
}

static bool relabel_node(const struct relabeller *relabeller, const struct job_record *record,
                         struct behaviour *stored)
{
    const struct dynamic_model *model = relabeller->dynamic_model;
    if (!needs_classifying(model, stored))
        return false;
    AUTO(behaviour_free) struct behaviour fresh = {0};
    struct behaviour borrowed = *stored;
    borrowed.code = record_code_of_node(record, stored);
    struct error unsuited;
    if ((relabeller->classify_node
             ? relabeller->classify_node(relabeller->context, &borrowed, &fresh)
             : behaviour_classify_again(&borrowed, model, &fresh, &unsuited)) < 0)
        return false;
    struct verdict old = verdict_checked(&stored->dynamic),
                   verdict = verdict_checked(&fresh.dynamic);
    if (are_alike(&verdict, &old))
        return false;
    /* The phases go, since the record does not have their features. */
    struct behaviour relabelled = {.samples = stored->samples,
                                   .features = json_object_get(stored->features),
                                   .code = json_object_get(stored->code),
                                   .dynamic = verdict_stored(verdict),
                                   .is_starter = model->rules.is_starter};
    SET_TEXT(relabelled.source, stored->source);
    SET_TEXT(relabelled.dynamic_model, model->file.id);
    behaviour_free(stored);
    *stored = relabelled;
    return true;
}

bool record_relabel_nodes(const struct relabeller *relabeller, struct job_record *record)
{
    bool changed = false;
    for (size_t i = 0; relabeller->dynamic_model && i < record->node_count; i++)
        changed |= relabel_node(relabeller, record, &record->nodes[i].behaviour);
    return changed;
}

bool record_correct_dynamic_label(const struct relabeller *relabeller, struct job_record *record)
{
    const struct correction *correction =
        corrections_find_for_behaviour(&relabeller->corrections, &record->head);
    if (!correction)
        return false;
    stored_verdict_free(&record->dynamic);
    record->dynamic = verdict_stored(verdict_by_correction(relabeller, correction));
    record->dynamic.correction = correction->id;
    record->flags &= ~FLAG_BIT(FLAG_MISMATCH);
    return true;
}
