/* jobident-annotator REQUEST: the work of `jobident annotate`, which starts this program. */
#include <signal.h>
#include <string.h>

#include "cli/annotator/archive_passes.h"
#include "common/base/alloc.h"
#include "common/slurm/controller.h"

struct annotator {
    struct annotation annotation;
    struct archive_passes passes;
    struct past_runs past;
    struct dynamic_model model;
    struct static_model static_model;
    struct catalogue catalogue;
    char *cluster;
};

static int open_models(struct annotator *annotator, struct error *err)
{
    struct annotation *annotation = &annotator->annotation;
    const struct settings *settings = &annotation->settings;
    bool relabels = annotation->request.task == ANNOTATE_RELABEL;
    bool asks_source = annotation_asks_source(annotation);
    evaluator_open(&annotation->evaluator, settings, asks_source);
    /* Without a model there are still features, which a site trains its first one on. */
    if ((relabels && !annotation->request.is_static_only) || asks_source) {
        if (dynamic_model_open(&annotator->model, settings->dynamic_model.text, err) == 0)
            annotation->evaluator.dynamic_model = &annotator->model;
        else if (relabels && access(settings->dynamic_model.text, F_OK) < 0)
            error_set(&annotation->evaluator.objection, "%m, so the nodes' dynamic labels stay");
        else
            annotation_report_error(annotation, err);
    }
    if (!relabels)
        return 0;
    if (relabeller_open(&annotation->relabeller, settings, err) < 0 ||
        catalogue_load(&annotator->catalogue, settings->catalogue_file.text, err) < 0 ||
        static_model_open(&annotator->static_model, settings->static_model.text, err) < 0)
        return -1;
    annotation->relabeller.catalogue = &annotator->catalogue;
    annotation->evaluator.static_model = &annotator->static_model;
    evaluator_serve_relabeller(&annotation->evaluator, &annotation->relabeller);
    relabel_memo_open(&annotation->memo, annotator->passes.index, &annotation->relabeller);
    return 0;
}

static int read_past_runs(struct annotator *annotator, struct error *err)
{
    struct annotation *annotation = &annotator->annotation;
    struct archive_passes *passes = &annotator->passes;
    const struct annotate_request *request = &annotation->request;
    if (request->is_changed_only) {
        size_t count;
        AUTO_FREE struct run_key *keys = archive_passes_find_changes(passes, &count);
        return past_runs_read_named(&annotator->past, &annotation->database, annotator->cluster,
                                    request->since, keys, count, err);
    }
    time_t since = request->has_since ? request->since : archive_passes_find_first_end(passes);
    return (annotation_asks_source(annotation) ? past_runs_read_with_nodes : past_runs_read)(
        &annotator->past, &annotation->database, annotator->cluster, since, err);
}

static int run(struct annotator *annotator, struct error *err)
{
    struct annotation *annotation = &annotator->annotation;
    const struct annotate_request *request = &annotation->request;
    char **archives = request->archives;
    if (settings_load(&annotation->settings, "--set", (int)request->override_count,
                      request->overrides, err) < 0)
        return -1;
    /* A mistyped directory would make all jobs seem to lack a record. */
    for (char **path = archives; *path; path++)
        if (access(*path, R_OK) < 0)
            return fail(err, "%s: %m", *path);
    archive_passes_open(&annotator->passes, annotation);
    if (open_models(annotator, err) < 0)
        return -1;

    if (!(annotator->cluster = cluster_name(err)))
        return -1;
    annotator->passes.cluster = annotator->cluster;
    if (read_past_runs(annotator, err) < 0)
        return -1;
    archive_passes_annotate(&annotator->passes, &annotator->past);
    relabel_memo_save(&annotation->memo,
                      !request->has_since && !request->user[0] && !annotation->has_failed);
    annotation_say_totals(annotation);
    return 0;
}

int main(int argc, char **argv)
{
    static struct annotator annotator;
    if (argc != 2 || !annotate_request_read(&annotator.annotation.request, argv[1])) {
        fputs("jobident-annotator: run `jobident annotate`, which starts this program\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    annotator.annotation.database.rate = annotator.annotation.request.rate;
    struct error err;
    if (run(&annotator, &err) < 0)
        annotation_report_error(&annotator.annotation, &err);
    accounting_close(&annotator.annotation.database.accounting);
    evaluator_close(&annotator.annotation.evaluator);
    relabel_memo_close(&annotator.annotation.memo);
    archive_passes_close(&annotator.passes);
    relabeller_close(&annotator.annotation.relabeller);
    catalogue_free(&annotator.catalogue);
    static_model_close(&annotator.static_model);
    past_runs_free(&annotator.past);
    dynamic_model_close(&annotator.model);
    free(annotator.cluster);
    annotate_request_free(&annotator.annotation.request);
    return annotator.annotation.has_failed || ferror(stdout);
}
