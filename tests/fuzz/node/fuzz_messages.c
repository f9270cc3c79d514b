/* Each line is a message from another node: a summary, an acknowledgement or an order. Nothing is
 * sent anywhere, and the controller knows one job. */
#include <glob.h>
#include <pthread.h>

#include "common/slurm/controller.h"
#include "common/slurm/forward.h"
#include "common/spool/log.h"
#include "epilog/labeller/exchange/inbox.h"
#include "epilog/labeller/exchange/outbox.h"
#include "helpers/alerter/orders.h"
#include "tests/fuzz/record.h"

MUTATE_AS_JSON

enum { JOB = 7, UID = 5 };
#define THEIRS "theirs "
#define WAITING "8-1000"

static struct node node = {.name = "n2", .settings.comment_field = FIELD_ADMIN};
static json_object *order;

/* A sender then does its work at once. libFuzzer's own thread is older than the spool. */
STAND_IN(pthread_create);
REAL(pthread_create);
int stand_in_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*work)(void *), void *context)
{
    return node.state_dir.text[0] ? EAGAIN : real_pthread_create(thread, attributes, work, context);
}

STAND_IN(forward_to_nodes);
int stand_in_forward_to_nodes(struct libslurm_child *child, const char *list, const char *socket,
                              const char *message, struct error *err)
{
    AUTO_JSON json_object *sent = json_tokener_parse(message);
    REQUIRE(list[0] && json_check_format(sent, SPOOL_FORMAT, err) == 0);
    if (json_member(sent, "job"))
        return 0;
    /* What is acknowledged is on the disk. */
    json_object_object_foreach (json_member(sent, "received"), sender, entries) {
        REQUIRE(sender[0]);
        FOR_JSON_ARRAY (entry, entries) {
            const char *name = json_object_get_string(entry.value);
            struct path files = path_of("%u/%s-*.new", spool_parse_name(name).job, name);
            AUTO(globfree) glob_t found = {0};
            REQUIRE(glob(spool_path(&node, RUNS, files.text).text, 0, NULL, &found) == 0);
        }
    }
    return 0;
}

STAND_IN(reload_settings);
bool stand_in_reload_settings(struct node *reloaded)
{
    return true;
}

STAND_IN(controller_find);
int stand_in_controller_find(uint32_t job, struct live_job *found, struct error *err)
{
    *found = (struct live_job){0};
    if (job == JOB)
        *found = (struct live_job){JOB,
                                   .is_running = true,
                                   .uid = UID,
                                   .node_count = 3,
                                   .nodes = xstrdup("n[1-3]"),
                                   .admin_comment = xstrdup(THEIRS)};
    return 0;
}

STAND_IN(controller_set_comment);
int stand_in_controller_set_comment(const struct live_job *job, const char *comment,
                                    struct error *err)
{
    REQUIRE(strncmp(comment, THEIRS, strlen(THEIRS)) == 0);
    require_contract(strstr(comment, "jobident[") ?: "");
    return 0;
}

STAND_IN(controller_cancel);
int stand_in_controller_cancel(const struct live_job *job, const char *notice, struct error *err)
{
    REQUIRE((json_member(order, "cancel") || strcmp(json_text(order, "action"), "cancel") == 0) &&
            json_number(order, "job") == JOB && json_number(order, "uid") == UID);
    return 0;
}

static void carry_out_orders(void)
{
    AUTO(listing_free) struct listing orders = spool_list(&node, ORDERS);
    for (size_t i = 0; i < orders.count; i++) {
        struct error err;
        struct path path = spool_path(&node, ORDERS, orders.entries[i]->d_name);
        order = json_load(path.text, SPOOL_FORMAT, &err);
        /* An order with an unknown action waits for a newer release. */
        REQUIRE(order && (carry_out_order(&node, order, &err) == QUEUE_DONE ||
                          json_member(order, "action")));
        json_release(&order);
    }
}

/* The writer must find each summary, or it would stay for ever. */
static void pass_on_summaries(const char *name)
{
    uint32_t job = spool_parse_name(name).job;
    REQUIRE(job && strcmp(path_of("%u", job).text, name) == 0);
    struct path directory = spool_path(&node, RUNS, name);
    AUTO(listing_free) struct listing files = list_directory(directory.text);
    for (size_t i = 0; i < files.count; i++) {
        struct error err;
        AUTO_JSON json_object *summary = json_load(
            path_of("%s/%s", directory.text, files.entries[i]->d_name).text, SPOOL_FORMAT, &err);
        REQUIRE(json_number(summary, "job") == job);
        AUTO(summary_head_free) struct summary_head head = summary_head_from_json(summary);
        outbox_pass_on(&node, &head, "n[1-3]", false);
        outbox_pass_on(&node, &head, "n[1-3]", true);
    }
}

static bool is_newer(json_object *message)
{
    static const char *const TYPES[] = {"", "summary", "acknowledgement", "order"};
    bool is_known = false;
    for (size_t i = 0; i < COUNT(TYPES); i++)
        is_known |= strcmp(json_text(message, "type"), TYPES[i]) == 0;
    double format = json_number(message, "format");
    return format > SPOOL_FORMAT || (format >= 1 && !is_known);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum stage USED[] = {INBOX, OUTBOX, RUNS, ORDERS};
    struct error err;
    node.state_dir = path_of("%s", fuzz_directory());
    for (size_t i = 0; i < COUNT(USED); i++) {
        remove_tree(spool_path(&node, USED[i], "").text);
        REQUIRE(make_directory(spool_path(&node, USED[i], "").text, 0700, &err) == 0);
    }
    struct path waiting = fuzz_file("spool/outbox/" WAITING, "", 0);
    AUTO_FREE char *text = fuzz_text(data, size);
    bool may_name_it = strstr(text, WAITING) || strchr(text, '\\');
    char *rest = text;
    size_t newer = 0;
    for (int i = 0; rest && i < 8; i++) {
        const char *line = strsep(&rest, "\n");
        fuzz_file(path_of("spool/inbox/%d", i).text, line, strlen(line));
        AUTO_JSON json_object *message = json_tokener_parse(line);
        newer += is_newer(message);
    }
    inbox_poll(&node);
    REQUIRE(count_directory(spool_path(&node, INBOX, "").text) == newer);
    REQUIRE(may_name_it || access(waiting.text, F_OK) == 0);

    carry_out_orders();
    AUTO(listing_free) struct listing jobs = spool_list(&node, RUNS);
    for (size_t i = 0; i < jobs.count; i++)
        pass_on_summaries(jobs.entries[i]->d_name);
    REQUIRE(outbox_poll(&node) > 0);
    return 0;
}
