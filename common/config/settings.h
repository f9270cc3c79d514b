/* The settings. etc/jobident.conf lists and explains them.
 *
 * A value comes from the defaults, then from jobident.conf, and then from an override KEY=VALUE on
 * the plugstack line or after --set. The last one wins. The override config=PATH names another
 * file.
 *
 * The plugin uses this module, so nothing here ends the process.
 */
#pragma once

#include <stdbool.h>

#include "common/base/files.h"

enum comment_field { FIELD_ADMIN, FIELD_SYSTEM, FIELD_NONE };
enum comment_flags { FLAGS_RECOGNISED, FLAGS_ALL, FLAGS_NONE };
enum watch_mode { WATCH_AUTO, WATCH_PROC };
enum code_sampling { CODE_SAMPLING_ON, CODE_SAMPLING_OFF };
enum counter_use { HARDWARE_COUNTERS_AUTO, HARDWARE_COUNTERS_ON, HARDWARE_COUNTERS_OFF };
enum metric_source { SOURCE_SAMPLER, SOURCE_PROMETHEUS, SOURCE_LDMS };

enum policy { POLICY_RECORD, POLICY_ALERT, POLICY_STOP };

enum { NAME_SIZE = 128 };

/* Users are sent here if the setting `contact` is empty. */
#define USUAL_CONTACT "the cluster's administrators"

/* A list holds words that are separated by commas or spaces. Each line that gives the setting adds
 * to its list. */
#define LIST_SEPARATORS ", \t"
struct list {
    char text[8192];
};
/* This ignores letter case, which is right for accounts and SHA-256 sums. */
bool list_has(const struct list *list, const char *word);
/* This is for users and partitions, whose names may differ in letter case alone. */
bool list_has_exactly(const struct list *list, const char *word);

struct settings {
    /* These paths may hold %n. See for_node(). */
    struct path state_dir, archive_dir, static_model, dynamic_model;
    bool archive_is_local; /* archive_dir has its default, which is under state_dir. */
    char archive_group[NAME_SIZE];
    char worker_user[NAME_SIZE], helper_user[NAME_SIZE];
    double local_archive_mb, archive_days;
    struct path index_dir; /* "" for the user's cache directory, or "none" */
    struct list partitions;
    struct path off_file, purposes_file, mask_key_file, corrections_file;
    double takeover_wait, recheck_wait, read_wait, spool_limit, database_rate;
    double min_confidence;
    double sample_interval, trim, early_verdict;
    int early_comment;     /* 0 or 1 */
    int comment_field;     /* enum comment_field */
    int comment_flags;     /* enum comment_flags */
    int watch;             /* enum watch_mode */
    int code_sampling;     /* enum code_sampling */
    int hardware_counters; /* enum counter_use */

    int metric_source; /* enum metric_source */
    double metric_wait, metric_patience;
    struct path nvml_library;
    struct path prometheus_url, prometheus_token_file, prometheus_password_file, prometheus_ca_file;
    struct path prometheus_proxy, prometheus_proxy_file, prometheus_headers_file;
    char prometheus_user[NAME_SIZE];
    struct list prometheus_profiles;
    double prometheus_timeout, prometheus_piece;
    struct path ldms_dir, ldms_profile;

    struct list software_dirs;
    struct path catalogue_file;

    struct path indicators_file;
    int on_miner, on_cracker, on_suspect, on_packed, on_fileless, on_hashing; /* enum policy */
    double stop_wait, stop_confidence;
    char contact[NAME_SIZE];
    struct list exempt_accounts, exempt_users, exempt_sha256;
    struct path alert_file, evidence_dir; /* These paths may hold %n too. */
    struct path alert_url, alert_url_file, alert_token_file, alert_ca_file, alert_template;
    struct path alert_proxy, alert_proxy_file, alert_headers_file;
    double evidence_mb, heartbeat_interval;
};

/* Fills `settings` even if it fails. A bad line is skipped, and `err` describes the first one.
 * A failure also sets comment_flags to none, since the line that was lost may have said so.
 *
 * The usual file may be absent, but it is a failure if the file cannot be reached. `origin` says
 * where the overrides were typed, for the error's text.
 */
int settings_load(struct settings *settings, const char *origin, int count, char *const overrides[],
                  struct error *err);

/* Does the same for a node. It fails, and leaves the file out, if another user could have written
 * it. */
int settings_load_trusted(struct settings *settings, const char *origin, int count,
                          char *const overrides[], struct error *err);

/* Returns whether `off_file` exists, in a place where no other user could have put it. */
bool is_turned_off(const struct settings *settings);

/* Returns whether any policy says stop. */
bool stops_jobs(const struct settings *settings);

/* Returns whether the setting `partitions` is empty or names this partition. */
bool partition_is_watched(const struct settings *settings, const char *partition);

/* Returns the path with each %n replaced by `node`. */
struct path for_node(const struct path *path, const char *node);
