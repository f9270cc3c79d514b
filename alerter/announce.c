#include "alerter/announce.h"

#include <string.h>
#include <syslog.h>

#include "alerter/arrays.h"
#include "alerter/enquiry.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/node/log.h"
#include "common/slurm/client.h"
#include "common/slurm/controller.h"

static const double CONTROLLER_WAIT = 0.5, CONTROLLER_PAUSE = 10;

/* rsyslog cuts a message at 8 KiB by default, and half an object is no JSON. */
enum { SYSLOG_LIMIT = 7500, LONGEST_TEXT = 4096, SHORTEST_TEXT = 128 };

static void ask_controller(const void *question, json_object *answer)
{
    struct error ignored;
    AUTO(live_job_free) struct live_job job;
    slurm_client_init();
    if (controller_find(*(const uint32_t *)question, &job, &ignored) < 0 || !job.job)
        return;
    json_set_text(answer, "name", path_of("%.*s", LONGEST_TEXT / 4, job.name).text);
    json_set_text(answer, "submit_host", job.submit_host);
    if (job.array_job) {
        json_set_integer(answer, "array_id", job.array_job);
        json_set_integer(answer, "array_task", job.array_task);
    }
}

static void add_what_the_controller_knows(const struct node *node, json_object *slurm)
{
    static double silent_until;
    if (monotonic_now() < silent_until)
        return;
    json_object *job = json_member(slurm, "job");
    uint32_t id = (uint32_t)json_integer(job, "id", 0, UINT32_MAX);
    AUTO_JSON json_object *answer = enquire(ask_controller, &id, CONTROLLER_WAIT);
    if (!answer) {
        silent_until = monotonic_now() + CONTROLLER_PAUSE;
        log_problem(node,
                    "slurmctld is slow or down, so alerts lack the job's name and submit host");
        return;
    }
    json_copy_member(slurm, answer, "submit_host");
    static const char *const OF_JOB[] = {"name", "array_id", "array_task"};
    for (size_t i = 0; i < COUNT(OF_JOB); i++)
        if (json_member(answer, OF_JOB[i]))
            json_copy_member(job, answer, OF_JOB[i]);
}

static char *shorten(const void *most, const char *text)
{
    return text_shortened(text, *(const size_t *)most);
}

static void send_to_syslog(json_object *alert)
{
    for (size_t most = LONGEST_TEXT;
         strlen(json_line(alert)) > SYSLOG_LIMIT && most >= SHORTEST_TEXT; most /= 2)
        json_change_texts(alert, shorten, &most);
    openlog("jobident-alert", 0, LOG_AUTHPRIV);
    syslog(LOG_WARNING, "%s", json_line(alert));
    closelog();
}

static void queue_copy(const struct node *node, enum stage stage, json_object *alert)
{
    struct error err;
    if (queue_add(node, stage, alert, &err) < 0)
        log_problem(node, "%s; an alert is in syslog only", err.text);
    json_object_object_del(alert, "format");
}

enum outcome announce_alert(struct node *node, json_object *alert, struct error *err)
{
    if (!json_at(alert, "slurm.job.id") || !json_at(alert, "jobident.label")) {
        log_problem(node, "giving up an alert that is damaged");
        return DONE;
    }
    add_what_the_controller_knows(node, json_member(alert, "slurm"));
    json_set_text(json_member(alert, "jobident"), "group", alert_group(alert).text);
    if (json_at(alert, "slurm.job.array_id") && !is_first_of_array(node, alert)) {
        log_info(node, "no alert, since its array has had one: %s", json_text(alert, "message"));
        return DONE;
    }
    const struct settings *settings = &node->settings;
    if (settings->alert_file.text[0])
        queue_copy(node, FILINGS, alert);
    if (settings->alert_url.text[0] || settings->alert_url_file.text[0])
        queue_copy(node, POSTS, alert);
    log_info(node, "alert %s: %s", json_text_at(alert, "event.id"), json_text(alert, "message"));
    send_to_syslog(alert);
    return DONE;
}
