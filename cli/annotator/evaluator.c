#include "cli/annotator/evaluator.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/classify/dynamic/behaviour.h"
#include "common/classify/static/static_classify.h"
#include "common/profile/code_profile_json.h"
#include "common/series/features_json.h"

enum question_kind {
    ASK_PROGRAM,  /* The question is a struct fingerprint, and the answer a struct verdict. */
    ASK_FEATURES, /* The question and the answer are each a struct behaviour_message. */
    ASK_SOURCE,   /* The question is a struct node_question, and the answer as before. */
};

/* The number of an answer that is a struct behaviour_message. */
enum { CLASSIFIED, MODEL_IS_UNSUITED, SOURCE_HAS_FAILED };

enum { PROGRAMS_BEFORE_INDEX = 50 };

/* The child is a copy of its parent, so these pointers are valid there too. */
struct node_question {
    const struct past_run *run;
    const struct past_node *node;
    struct code_profile code;
};

/* A struct behaviour without pointers. The size of the message gives the number of metrics. */
struct behaviour_message {
    struct error problem;
    char source[sizeof((struct behaviour *)0)->source];
    size_t samples, phase_count;
    struct verdict dynamic, phases[PHASES];
    int has_features, has_used_model, is_starter;
    struct code_profile code; /* only in a question */
    struct metric_features metrics[];
};

static struct features features_in(const struct privsep_message *message)
{
    struct behaviour_message *behaviour = (void *)message->data;
    return (struct features){(message->size - sizeof *behaviour) / sizeof *behaviour->metrics,
                             behaviour->metrics};
}

/* The child's side. */

static int answer_with_behaviour(const struct dynamic_model *model, const char *source,
                                 const struct measurement *measurement, FILE *answer)
{
    struct behaviour_message message = {.samples = measurement->samples};
    AUTO(behaviour_free) struct behaviour behaviour;
    int result = behaviour_classify(measurement, source, model, &behaviour, &message.problem);
    message.dynamic = verdict_checked(&behaviour.dynamic);
    for (; message.phase_count < behaviour.phase_count; message.phase_count++)
        message.phases[message.phase_count] =
            verdict_checked(&behaviour.phases[message.phase_count]);
    message.has_features = behaviour.features != NULL;
    message.has_used_model = behaviour.dynamic_model[0] != '\0';
    message.is_starter = behaviour.is_starter;
    fwrite(&message, sizeof message, 1, answer);
    if (measurement->features.count)
        fwrite(measurement->features.metrics, sizeof *message.metrics, measurement->features.count,
               answer);
    return result < 0 ? MODEL_IS_UNSUITED : CLASSIFIED;
}

static int answer_from_source(struct evaluator *evaluator, const struct node_question *question,
                              FILE *answer)
{
    const struct job_row *row = question->run->row;
    struct job_on_node job = {.cluster = row->cluster,
                              .node = question->node->name,
                              .job = row->job,
                              .start = (double)row->start,
                              .end = (double)row->end,
                              .is_shared = question->node->is_shared,
                              .sluid = sluid_from_number(row->sluid)};
    struct source *source = &evaluator->source;
    source->files = (struct file_opener){privsep_open_in, &evaluator->privsep};
    AUTO(measurement_free) struct measurement measurement = {0};
    struct behaviour_message failure = {0};
    /* A job that has only just ended is left for the next time. */
    int has_end = source_has_end(source, &job, &failure.problem);
    if (has_end == 0 ||
        (has_end > 0 && source_measure(source, &job, &measurement, &failure.problem) == 0)) {
        measurement.code = question->code;
        return answer_with_behaviour(evaluator->dynamic_model, source_name(source->settings),
                                     &measurement, answer);
    }
    fwrite(&failure, sizeof failure, 1, answer);
    return SOURCE_HAS_FAILED;
}

static struct verdict verdict_on_program(struct evaluator *evaluator,
                                         const struct fingerprint *fingerprint)
{
    if (++evaluator->program_count == PROGRAMS_BEFORE_INDEX)
        static_model_make_index(evaluator->static_model);
    return static_classify(evaluator->static_model, fingerprint, NULL);
}

static int answer_question(struct privsep *privsep, const struct privsep_message *question,
                           FILE *answer)
{
    struct evaluator *evaluator = privsep->context;
    const void *data = question->data;
    if (question->number == ASK_SOURCE)
        return answer_from_source(evaluator, data, answer);
    if (question->number == ASK_FEATURES) {
        const struct behaviour_message *stored = data;
        struct measurement measurement = {
            .features = features_in(question), .code = stored->code, .samples = stored->samples};
        return answer_with_behaviour(evaluator->dynamic_model, stored->source, &measurement,
                                     answer);
    }
    struct verdict verdict = verdict_on_program(evaluator, data);
    fwrite(&verdict, sizeof verdict, 1, answer);
    return 0;
}

/* Root's side. A hostile reply of the source may have taken the child over. */

static int refuse_answer(struct error *err)
{
    return fail(err, "the process that works as helper_user gave an answer that makes no sense");
}

static bool is_sound_behaviour(const struct privsep_message *answer)
{
    const struct behaviour_message *message = (const void *)answer->data;
    if (answer->size < sizeof *message ||
        !memchr(message->problem.text, '\0', sizeof message->problem.text))
        return false;
    if (answer->number == SOURCE_HAS_FAILED)
        return true;
    bool is_sound = verdict_is_sound(&message->dynamic) && message->phase_count <= PHASES;
    for (size_t i = 0; is_sound && i < message->phase_count; i++)
        is_sound = verdict_is_sound(&message->phases[i]);
    for (size_t i = 0; is_sound && i < features_in(answer).count; i++)
        is_sound = memchr(message->metrics[i].name, '\0', METRIC_NAME_SIZE) != NULL;
    return is_sound;
}

/* Returns -1, CLASSIFIED or MODEL_IS_UNSUITED. For the last, `err` says why. */
static int ask_for_behaviour(struct evaluator *evaluator, const struct privsep_message *question,
                             const char *source, struct behaviour *behaviour, struct error *err)
{
    *behaviour = (struct behaviour){0};
    AUTO(privsep_message_free) struct privsep_message answer;
    if (privsep_ask(&evaluator->privsep, question, &answer, err) < 0)
        return -1;
    if (!is_sound_behaviour(&answer))
        return refuse_answer(err);
    const struct behaviour_message *message = (const void *)answer.data;
    *err = message->problem;
    if (answer.number == SOURCE_HAS_FAILED)
        return -1;
    struct features features = features_in(&answer);
    *behaviour = (struct behaviour){
        .samples = message->samples,
        .features = message->has_features ? features_to_json(&features) : NULL,
        .dynamic = verdict_stored(message->dynamic),
        .is_starter = message->is_starter != 0,
    };
    SET_TEXT(behaviour->source, source);
    if (message->has_used_model && evaluator->dynamic_model)
        SET_TEXT(behaviour->dynamic_model, evaluator->dynamic_model->file.id);
    for (size_t i = 0; i < message->phase_count; i++)
        *APPEND(behaviour->phases, behaviour->phase_count) = verdict_stored(message->phases[i]);
    return answer.number == CLASSIFIED ? CLASSIFIED : MODEL_IS_UNSUITED;
}

static int ask_about_features(struct evaluator *evaluator, const struct behaviour *stored,
                              size_t samples, struct behaviour *behaviour, struct error *err)
{
    AUTO(features_free) struct features features = features_from_json(stored->features);
    size_t size = sizeof(struct behaviour_message) + features.count * sizeof *features.metrics;
    AUTO_FREE struct behaviour_message *message = xcalloc(1, size);
    SET_TEXT(message->source, stored->source);
    message->samples = samples;
    message->code = code_profile_from_json(stored->code);
    for (size_t i = 0; i < features.count; i++)
        message->metrics[i] = features.metrics[i];
    struct privsep_message question = {ASK_FEATURES, (char *)message, size};
    return ask_for_behaviour(evaluator, &question, stored->source, behaviour, err);
}

static int note_objection(struct evaluator *evaluator, int result, const struct error *err)
{
    if (result == MODEL_IS_UNSUITED)
        evaluator->objection = *err;
    return result < 0 ? -1 : 0;
}

int evaluator_measure(struct evaluator *evaluator, const struct past_run *run,
                      const struct past_node *node, json_object *code, struct behaviour *behaviour,
                      struct error *err)
{
    struct node_question where = {run, node, code_profile_from_json(code)};
    struct privsep_message question = {ASK_SOURCE, (char *)&where, sizeof where};
    const char *source = source_name(evaluator->privsep.settings);
    return note_objection(evaluator,
                          ask_for_behaviour(evaluator, &question, source, behaviour, err), err);
}

int evaluator_classify_stored(struct evaluator *evaluator, const struct behaviour *stored,
                              struct behaviour *behaviour, struct error *err)
{
    return note_objection(
        evaluator, ask_about_features(evaluator, stored, stored->samples, behaviour, err), err);
}

static int classify_node(void *context, const struct behaviour *stored, struct behaviour *behaviour)
{
    struct evaluator *evaluator = context;
    struct error err;
    int result = ask_about_features(evaluator, stored, MIN_SAMPLES, behaviour, &err);
    if (result < 0)
        evaluator->failure = err;
    return result == CLASSIFIED ? 0 : -1;
}

static struct verdict classify_program(void *context, const struct fingerprint *fingerprint)
{
    struct evaluator *evaluator = context;
    struct privsep_message question = {ASK_PROGRAM, (char *)fingerprint, sizeof *fingerprint};
    AUTO(privsep_message_free) struct privsep_message answer;
    if (privsep_ask(&evaluator->privsep, &question, &answer, &evaluator->failure) == 0) {
        const struct verdict *verdict = (const void *)answer.data;
        if (answer.size == sizeof *verdict && verdict_is_sound(verdict))
            return *verdict;
        refuse_answer(&evaluator->failure);
    }
    return verdict_unnamed(NONE_NO_DATA);
}

void evaluator_serve_relabeller(struct evaluator *evaluator, struct relabeller *relabeller)
{
    relabeller->static_model = evaluator->static_model;
    relabeller->dynamic_model = evaluator->dynamic_model;
    relabeller->classify_program = classify_program;
    relabeller->classify_node = classify_node;
    relabeller->context = evaluator;
}

void evaluator_open(struct evaluator *evaluator, const struct settings *settings, bool needs_source)
{
    evaluator->privsep =
        (struct privsep){.settings = settings, .function = answer_question, .context = evaluator};
    /* A failure comes back with each question that needs the source. */
    if (needs_source && source_open(&evaluator->source, settings, 0, &(struct error){""}) == 0)
        evaluator->privsep.readable.directory = source_directory(&evaluator->source, NULL);
}

void evaluator_close(struct evaluator *evaluator)
{
    privsep_end(&evaluator->privsep);
    source_close(&evaluator->source);
}
