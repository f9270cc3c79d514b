#include "epilog/summary.h"

#include <math.h>
#include <string.h>

#include "common/classify/behaviour.h"
#include "common/metrics/source.h"
#include "common/node/log.h"
#include "common/node/spool.h"
#include "epilog/delivery.h"
#include "epilog/matching.h"
#include "epilog/node_part.h"

static const double DISK_PAUSE = 10;
enum { PLACE_LIMIT = 1 << 20 };

static void add_place(json_object *summary, const char *entry)
{
    struct error err;
    AUTO_FREE char *place =
        read_file(path_of("%s/" PLACE_FILE, entry).text, PLACE_LIMIT, NULL, &err);
    char *rest = place;
    /* There is none where the job had no epilog here. */
    struct origin origin = spool_origin(entry);
    json_set_text(summary, "cluster", strsep(&rest, "\n") ?: origin.cluster);
    json_set_integer(summary, "restarts", origin.restarts);
    json_set_text(summary, "job_nodes", strsep(&rest, "\n"));
    json_set_text(summary, "boot", strsep(&rest, "\n"));
    json_set_number(summary, "uptime", rest ? strtod(rest, NULL) : 0, 3);
    json_set_number(summary, "summarised_after", summary_age(summary), 3);
}

static void add_programs(json_object *summary, const struct node *node, const char *entry)
{
    static const char *const KEPT[] = {"first_task",   "watch",   "programs",
                                       "static_model", "skipped", "stopped"};
    struct error err;
    AUTO_JSON json_object *seen =
        json_load(path_of("%s/" PROGRAMS_FILE, entry).text, SPOOL_FORMAT, &err);
    if (!seen)
        log_problem(node, "%s", err.text);
    for (size_t i = 0; i < COUNT(KEPT); i++)
        json_copy_member(summary, seen, KEPT[i]);
    double cpu_seconds = 0;
    FOR_JSON_ARRAY (program, json_member(seen, "programs"))
        cpu_seconds += json_number(program.value, "cpu_seconds");
    json_set_number(summary, "cpu_seconds", cpu_seconds, 4);
}

static void add_behaviour(json_object *summary, const struct node *node, json_object *part)
{
    if (json_number(summary, "first_task") == 0 && json_number(part, "samples") == 0) {
        behaviour_unmeasured(source_name(&node->settings), "no task was seen", summary);
        return;
    }
    json_object_object_foreach (part, key, value)
        json_object_object_add(summary, key, json_object_get(value));
}

static json_object *summarise(const struct node *node, const char *name, json_object *part)
{
    struct path entry = spool_path(node, READY, name);
    struct entry_name parsed = spool_parse_name(name);
    json_object *summary = json_object_new_object();
    json_set_integer(summary, "format", SPOOL_FORMAT);
    json_set_integer(summary, "job", parsed.job);
    json_set_number(summary, "ended", parsed.ended, 3);
    json_set_text(summary, "node", node->name);
    add_place(summary, entry.text);
    add_programs(summary, node, entry.text);
    add_behaviour(summary, node, part);
    return summary;
}

/* Gives NULL while the source is still being asked. */
static json_object *part_of(struct fetcher *fetcher, const struct node *node, const char *name,
                            const struct dynamic_model *model, double *wait)
{
    bool is_sampled = node->settings.metric_source == SOURCE_SAMPLER;
    /* A node on which no step ran had no prolog, and has nothing to ask about. */
    struct path origin = path_of("%s/" ORIGIN_FILE, spool_path(node, READY, name).text);
    if (!is_sampled && access(origin.text, F_OK) == 0)
        return fetcher_tend(fetcher, node, name, wait);
    json_object *part = json_object_new_object();
    if (is_sampled)
        node_part_of_ended(node, name, model, part);
    else
        behaviour_unmeasured(source_name(&node->settings), "the job had no prolog here", part);
    return part;
}

double summarise_ready_jobs(struct fetcher *fetcher, const struct node *node,
                            bool settings_are_good)
{
    fetcher_reap(fetcher, node);
    AUTO(listing_free) struct listing ready = spool_list(node, READY);
    AUTO(dynamic_model_close) struct dynamic_model opened = {0};
    const struct dynamic_model *model =
        ready.count && node->settings.metric_source == SOURCE_SAMPLER
            ? open_node_model(node, &opened)
            : NULL;
    double wait = INFINITY;
    for (size_t i = 0; i < ready.count; i++) {
        const char *name = ready.entries[i]->d_name;
        AUTO_JSON json_object *part = part_of(fetcher, node, name, model, &wait);
        if (!part)
            continue;
        AUTO_JSON json_object *summary = summarise(node, name, part);
        if (!settings_are_good)
            json_object_object_add(summary, "bad_setting", json_object_new_boolean(true));
        struct error err;
        if (post_summary(node, summary, &err) == 0) {
            remove_tree(spool_path(node, READY, name).text);
        } else {
            log_problem(node, "%s", err.text);
            wait = fmin(wait, DISK_PAUSE);
        }
    }
    return wait;
}
