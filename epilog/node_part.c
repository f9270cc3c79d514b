#include "epilog/node_part.h"

#include <string.h>

#include "common/base/clock.h"
#include "common/classify/behaviour.h"
#include "common/metrics/source.h"
#include "common/node/log.h"
#include "common/node/spool.h"

const struct dynamic_model *open_node_model(const struct node *node, struct dynamic_model *model)
{
    struct error err;
    struct path path = for_node(&node->settings.dynamic_model, node->name);
    *model = (struct dynamic_model){0};
    if (check_trusted(path.text, &err) == 0 && dynamic_model_open(model, path.text, &err) == 0)
        return model;
    log_problem(node, "%s", err.text);
    return NULL;
}

static bool has_file(const char *entry, const char *name)
{
    return access(path_of("%s/%s", entry, name).text, F_OK) == 0;
}

static int add_series(const struct node *node, const char *entry, const char *name,
                      struct measurement *measurement, struct error *err)
{
    AUTO(series_free) struct series series = {0};
    if (has_file(entry, name) && series_read(&series, path_of("%s/%s", entry, name).text, err) < 0)
        return -1;
    measurement_add(measurement, &series, node->settings.trim);
    return 0;
}

static int read_sampled(const struct node *node, const char *entry, struct measurement *measurement,
                        struct error *err)
{
    if (add_series(node, entry, SERIES_FILE, measurement, err) < 0)
        return -1;
    /* The probes' metrics only add to the job's own. */
    size_t samples = measurement->samples;
    if (!has_file(entry, SHARED_FILE) &&
        add_series(node, entry, NODE_SERIES_FILE, measurement, err) < 0)
        log_problem(node, "%s", err->text);
    if (add_series(node, entry, GPU_SERIES_FILE, measurement, err) < 0)
        log_problem(node, "%s", err->text);
    measurement->samples = samples;
    return 0;
}

static int check_source_files(const struct settings *settings, struct error *err)
{
    if (settings->metric_source == SOURCE_LDMS)
        return check_trusted(settings->ldms_profile.text, err);
    struct list profiles = settings->prometheus_profiles;
    char *rest = profiles.text;
    for (const char *one; (one = strtok_r(rest, LIST_SEPARATORS, &rest));)
        if (one[0] == '/' && check_trusted(one, err) < 0)
            return -1;
    const char *const files[] = {settings->prometheus_token_file.text,
                                 settings->prometheus_password_file.text,
                                 settings->prometheus_ca_file.text, NULL};
    return check_all_trusted(files, err);
}

static int ask_source(const struct node *node, const char *entry, struct entry_name name,
                      struct measurement *measurement, struct error *err)
{
    if (check_source_files(&node->settings, err) < 0)
        return -1;
    struct stat status;
    if (stat(path_of("%s/" ORIGIN_FILE, entry).text, &status) < 0)
        return fail(err, "the job's start is not known: %m");
    struct origin origin = spool_origin(entry);
    struct stay stay = {.cluster = origin.cluster,
                        .node = node->name,
                        .job = name.job,
                        .start = seconds_of(status.st_mtim),
                        .end = name.ended > 0 ? name.ended : wall_now(),
                        .is_shared = has_file(entry, SHARED_FILE)};
    int has_end = name.ended > 0 ? source_has_end(&node->settings, &stay, err) : 1;
    if (has_end <= 0)
        return has_end;
    return source_measure(&node->settings, &stay, measurement, err) < 0 ? -1 : 1;
}

static bool fill_part(const struct node *node, const char *entry, struct entry_name name,
                      const struct dynamic_model *model, json_object *part)
{
    const char *source = source_name(&node->settings);
    AUTO(measurement_free) struct measurement measurement = {0};
    struct error err;
    int result = node->settings.metric_source == SOURCE_SAMPLER
                     ? (read_sampled(node, entry, &measurement, &err) < 0 ? -1 : 1)
                     : ask_source(node, entry, name, &measurement, &err);
    if (result < 0)
        log_problem(node, "%s: %s", source, err.text);
    if (result <= 0) {
        behaviour_unmeasured(source, result < 0 ? err.text : "its last samples never came", part);
        return false;
    }
    if (!measurement.samples && measurement.absence && !has_file(entry, SHARED_FILE))
        log_problem(node, "%s: %s", source, measurement.absence);
    if (behaviour_to_json(&measurement, source, model, part, &err) < 0)
        log_problem(node, "%s: %s", node->settings.dynamic_model.text, err.text);
    return true;
}

json_object *node_part_so_far(const struct node *node, uint32_t job,
                              const struct dynamic_model *model)
{
    struct path entry = spool_path(node, RUNNING, path_of("%u", job).text);
    if (!has_file(entry.text, "."))
        return NULL;
    json_object *part = json_object_new_object();
    json_set_text(part, "node", node->name);
    fill_part(node, entry.text, (struct entry_name){.job = job}, model, part);
    return part;
}

bool node_part_of_ended(const struct node *node, const char *name,
                        const struct dynamic_model *model, json_object *part)
{
    return fill_part(node, spool_path(node, READY, name).text, spool_parse_name(name), model, part);
}
