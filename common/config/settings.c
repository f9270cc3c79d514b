#include "common/config/settings.h"

#include <stddef.h>
#include <string.h>
#include <strings.h>

#include "common/base/scope.h"
#include "common/config/ini_file.h"
#include "common/os/install_paths.h"
#include "common/os/trusted_paths.h"

enum { SHA256_DIGITS = 64 };

struct setting_key {
    const char *name;
    enum { PATH, NAME, NUMBER, CHOICE, LIST, SHA256_LIST } type;
    size_t offset;
    double min, max;
    const char *choices[3]; /* in the order of the setting's enum */
};

#define KEY(field, kind) .name = #field, .type = (kind), .offset = offsetof(struct settings, field)
static const struct setting_key KEYS[] = {
    {KEY(state_dir, PATH)},
    {KEY(archive_dir, PATH)},
    {KEY(static_model, PATH)},
    {KEY(dynamic_model, PATH)},
    {KEY(archive_group, NAME)},
    {KEY(worker_user, NAME)},
    {KEY(helper_user, NAME)},
    {KEY(local_archive_mb, NUMBER), .min = 0.001, .max = 1e6},
    {KEY(archive_days, NUMBER), .min = 0, .max = 36500},
    {KEY(index_dir, PATH)},
    {KEY(partitions, LIST)},
    {KEY(off_file, PATH)},
    {KEY(purposes_file, PATH)},
    {KEY(mask_key_file, PATH)},
    {KEY(corrections_file, PATH)},
    {KEY(takeover_wait, NUMBER), .min = 1, .max = 86400},
    {KEY(recheck_wait, NUMBER), .min = 0, .max = 86400},
    {KEY(read_wait, NUMBER), .min = 0.1, .max = 3600},
    {KEY(spool_limit, NUMBER), .min = 1, .max = 1e6},
    {KEY(database_rate, NUMBER), .min = 0.1, .max = 1e4},
    {KEY(min_confidence, NUMBER), .min = 0, .max = 1},
    {KEY(sample_interval, NUMBER), .min = 0.01, .max = 3600},
    {KEY(early_verdict, NUMBER), .min = 0, .max = 86400},
    {KEY(early_comment, CHOICE), .choices = {"no", "yes"}},
    {KEY(trim, NUMBER), .min = 0, .max = 86400},
    {KEY(comment_field, CHOICE), .choices = {"admin", "system", "none"}},
    {KEY(comment_flags, CHOICE), .choices = {"recognised", "all", "none"}},
    {KEY(watch, CHOICE), .choices = {"auto", "proc"}},
    {KEY(code_sampling, CHOICE), .choices = {"on", "off"}},
    {KEY(hardware_counters, CHOICE), .choices = {"auto", "on", "off"}},
    {KEY(metric_source, CHOICE), .choices = {"sampler", "prometheus", "ldms"}},
    {KEY(metric_wait, NUMBER), .min = 0, .max = 3600},
    {KEY(metric_patience, NUMBER), .min = 1, .max = 86400},
    {KEY(nvml_library, PATH)},
    {KEY(prometheus_url, PATH)},
    {KEY(prometheus_token_file, PATH)},
    {KEY(prometheus_user, NAME)},
    {KEY(prometheus_password_file, PATH)},
    {KEY(prometheus_ca_file, PATH)},
    {KEY(prometheus_headers_file, PATH)},
    {KEY(prometheus_proxy, PATH)},
    {KEY(prometheus_proxy_file, PATH)},
    {KEY(prometheus_profiles, LIST)},
    {KEY(prometheus_timeout, NUMBER), .min = 0.1, .max = 3600},
    {KEY(prometheus_piece, NUMBER), .min = 1, .max = 1e7},
    {KEY(ldms_dir, PATH)},
    {KEY(ldms_profile, PATH)},
    {KEY(software_dirs, LIST)},
    {KEY(catalogue_file, PATH)},
    {KEY(indicators_file, PATH)},
    {KEY(on_miner, CHOICE), .choices = {"record", "alert", "stop"}},
    {KEY(on_cracker, CHOICE), .choices = {"record", "alert", "stop"}},
    {KEY(on_suspect, CHOICE), .choices = {"record", "alert"}},
    {KEY(on_packed, CHOICE), .choices = {"record", "alert"}},
    {KEY(on_fileless, CHOICE), .choices = {"record", "alert"}},
    {KEY(on_hashing, CHOICE), .choices = {"record", "alert"}},
    {KEY(stop_wait, NUMBER), .min = 0, .max = 3600},
    {KEY(stop_confidence, NUMBER), .min = 0, .max = 1},
    {KEY(contact, NAME)},
    {KEY(exempt_accounts, LIST)},
    {KEY(exempt_users, LIST)},
    {KEY(exempt_sha256, SHA256_LIST)},
    {KEY(alert_file, PATH)},
    {KEY(alert_url, PATH)},
    {KEY(alert_url_file, PATH)},
    {KEY(alert_token_file, PATH)},
    {KEY(alert_ca_file, PATH)},
    {KEY(alert_headers_file, PATH)},
    {KEY(alert_proxy, PATH)},
    {KEY(alert_proxy_file, PATH)},
    {KEY(alert_template, PATH)},
    {KEY(evidence_dir, PATH)},
    {KEY(evidence_mb, NUMBER), .min = 0.001, .max = 1e7},
    {KEY(heartbeat_interval, NUMBER), .min = 1, .max = 86400},
};

static bool find_in_list(const struct list *list, const char *word,
                         int (*compare)(const char *, const char *))
{
    struct list words = *list;
    char *rest = words.text;
    for (const char *one; (one = strtok_r(rest, LIST_SEPARATORS, &rest));)
        if (compare(one, word) == 0)
            return true;
    return false;
}

bool list_has(const struct list *list, const char *word)
{
    return find_in_list(list, word, strcasecmp);
}

bool list_has_exactly(const struct list *list, const char *word)
{
    return find_in_list(list, word, strcmp);
}

static int add_to_list(const struct setting_key *key, const char *value, struct list *list,
                       struct error *err)
{
    for (const char *at = value; key->type == SHA256_LIST && *(at += strspn(at, LIST_SEPARATORS));
         at += SHA256_DIGITS)
        if (strcspn(at, LIST_SEPARATORS) != SHA256_DIGITS ||
            strspn(at, "0123456789abcdefABCDEF") != SHA256_DIGITS)
            return fail(err, "%s holds \"%.*s\", but a SHA-256 sum has %d hexadecimal digits",
                        key->name, (int)strcspn(at, LIST_SEPARATORS), at, SHA256_DIGITS);
    size_t used = strlen(list->text);
    if (used + strlen(value) + 1 >= sizeof list->text)
        return fail(err, "%s is longer than %zu characters in all", key->name,
                    sizeof list->text - 2);
    snprintf(list->text + used, sizeof list->text - used, ",%s", value);
    return 0;
}

static int set_choice(const struct setting_key *key, const char *value, int *field,
                      struct error *err)
{
    error_set(err, "%s is \"%s\", but must be one of:", key->name, value);
    for (size_t i = 0; i < COUNT(key->choices) && key->choices[i]; i++) {
        if (strcasecmp(value, key->choices[i]) == 0) {
            *field = (int)i;
            return 0;
        }
        error_set(err, "%s %s", err->text, key->choices[i]);
    }
    return -1;
}

static int set_number(const struct setting_key *key, const char *value, double *field,
                      struct error *err)
{
    char *end;
    double number = strtod(value, &end);
    if (*end || !(number >= key->min && number <= key->max))
        return fail(err, "%s is \"%s\", but must be a plain number from %g to %.0f, such as 2.5",
                    key->name, value, key->min, key->max);
    *field = number;
    return 0;
}

static int set_text(const struct setting_key *key, const char *value, char *field, size_t size,
                    struct error *err)
{
    if (strlen(value) >= size)
        return fail(err, "%s is longer than %zu characters", key->name, size - 1);
    snprintf(field, size, "%s", value);
    return 0;
}

static int set_field(const struct setting_key *key, const char *value, void *field,
                     struct error *err)
{
    if (!value[0])
        return fail(err, "%s has no value", key->name);
    if (key->type == NUMBER)
        return set_number(key, value, field, err);
    if (key->type == LIST || key->type == SHA256_LIST)
        return add_to_list(key, value, field, err);
    if (key->type == CHOICE)
        return set_choice(key, value, field, err);
    return set_text(key, value, field, key->type == PATH ? PATH_MAX : NAME_SIZE, err);
}

static int set(struct settings *settings, const char *name, const char *value, struct error *err)
{
    for (const struct setting_key *key = KEYS; key < KEYS + COUNT(KEYS); key++)
        if (strcasecmp(name, key->name) == 0)
            return set_field(key, value, (char *)settings + key->offset, err);
    return fail(err, "unknown setting \"%s\"", name);
}

static int on_pair(void *settings, const char *section, const char *name, const char *value,
                   struct error *err)
{
    return set(settings, name, value, err);
}

static const char *named_file(const char *override)
{
    static const char KEY[] = "config=";
    return strncasecmp(override, KEY, strlen(KEY)) == 0 ? override + strlen(KEY) : NULL;
}

static int apply_override(struct settings *settings, const char *override, struct error *err)
{
    const char *equals = strchr(override, '=');
    if (!equals)
        return fail(err, "expected KEY=VALUE, not \"%s\"", override);
    return set(settings, path_of("%.*s", (int)(equals - override), override).text, equals + 1, err);
}

/* A copy of a struct path brings along whatever lay on the stack behind its text. */
static void clear_unused_bytes(struct settings *settings)
{
    for (const struct setting_key *key = KEYS; key < KEYS + COUNT(KEYS); key++) {
        char *text = (char *)settings + key->offset;
        if (key->type == PATH)
            memset(text + strlen(text), 0, PATH_MAX - strlen(text));
    }
}

static int load(struct settings *settings, const char *origin, int count, char *const overrides[],
                bool must_be_trusted, struct error *err)
{
    *settings = (struct settings){
        .state_dir = {"/var/spool/jobident/%n"},
        .worker_user = "nobody",
        .helper_user = "daemon",
        .local_archive_mb = 256,
        .takeover_wait = 600,
        .recheck_wait = 60,
        .read_wait = 60,
        .spool_limit = 10000,
        .database_rate = 200,
        .sample_interval = 5,
        .trim = 40,
        .early_verdict = 300,
        .metric_wait = 120,
        .metric_patience = 600,
        .nvml_library = {"libnvidia-ml.so.1"},
        .prometheus_timeout = 30,
        .prometheus_piece = 21600,
        .on_miner = POLICY_ALERT,
        .on_cracker = POLICY_ALERT,
        .on_suspect = POLICY_ALERT,
        .stop_wait = 2,
        .stop_confidence = 0.9,
        .evidence_mb = 1024,
        .heartbeat_interval = 600,
    };
    struct path data = installed_data("");
    settings->static_model = path_of("%sstatic.model", data.text);
    settings->dynamic_model = path_of("%sdynamic.model", data.text);
    settings->ldms_profile = path_of("%sprofiles/ldms.conf", data.text);
    const char *named = NULL;
    for (int i = 0; i < count; i++)
        if (named_file(overrides[i]))
            named = named_file(overrides[i]);
    struct path file = named ? path_of("%s", named) : installed_configuration();

    struct path beside = path_of("%.*s", (int)(base_name(file.text) - file.text), file.text);
    settings->off_file = path_of("%sjobident.off", beside.text);
    settings->corrections_file = path_of("%sjobident-corrections.jsonl", beside.text);

    int result = 0;
    if (named || !file_is_absent(file.text))
        result = must_be_trusted && check_trusted(file.text, err) < 0
                     ? -1
                     : ini_file_read(file.text, on_pair, settings, err);
    for (int i = 0; i < count; i++) {
        struct error cause;
        if (!named_file(overrides[i]) && apply_override(settings, overrides[i], &cause) < 0 &&
            result == 0)
            result = fail(err, "%s: %s", origin, cause.text);
    }
    if (result < 0)
        settings->comment_flags = FLAGS_NONE;
    settings->archive_is_local = !settings->archive_dir.text[0];
    if (settings->archive_is_local)
        settings->archive_dir = path_of("%s/archive", settings->state_dir.text);
    clear_unused_bytes(settings);
    return result;
}

int settings_load(struct settings *settings, const char *origin, int count, char *const overrides[],
                  struct error *err)
{
    return load(settings, origin, count, overrides, false, err);
}

int settings_load_trusted(struct settings *settings, const char *origin, int count,
                          char *const overrides[], struct error *err)
{
    return load(settings, origin, count, overrides, true, err);
}

bool is_turned_off(const struct settings *settings)
{
    struct error ignored;
    return access(settings->off_file.text, F_OK) == 0 &&
           check_trusted(settings->off_file.text, &ignored) == 0;
}

bool stops_jobs(const struct settings *settings)
{
    return settings->on_miner == POLICY_STOP || settings->on_cracker == POLICY_STOP;
}

bool partition_is_watched(const struct settings *settings, const char *partition)
{
    return !settings->partitions.text[0] || list_has_exactly(&settings->partitions, partition);
}

struct path for_node(const struct path *path, const char *node)
{
    struct path result = {""};
    const char *rest = path->text;
    for (const char *mark; (mark = strstr(rest, "%n")); rest = mark + 2)
        result = path_of("%s%.*s%s", result.text, (int)(mark - rest), rest, node);
    return path_of("%s%s", result.text, rest);
}
