#include "cli/report/input/gather.h"

#include <glob.h>
#include <string.h>

#include "cli/report/flags/grant_use.h"
#include "cli/report/input/sacct_parse.h"
#include "cli/report/input/sacct_query.h"
#include "cli/report/model/categories.h"
#include "cli/report/model/mask.h"
#include "cli/report/model/timeline.h"

enum { USUAL_DAYS = 30 };

struct gathering {
    struct report *report;
    struct call *call;
    const struct report_options *options;
    int status;
    struct csv_table purposes; /* It has no columns if there is no such file. */
    struct mask_key mask_key;
};

static void gathering_free(struct gathering *gathering)
{
    csv_table_free(&gathering->purposes);
}

/* The report is still made, and says so itself, since it may be passed on without the message. */
static void fall_short(struct gathering *gathering, const struct error *err)
{
    gathering->status = failure(err);
    gathering->report->is_incomplete = true;
}

static int read_file_of_jobs(struct report *report, const char *path, struct error *err)
{
    bool is_input = strcmp(path, "-") == 0;
    AUTO_FCLOSE FILE *file = is_input ? NULL : fopen(path, "re");
    if (!is_input && !file)
        return fail(err, "%s: %m", path);
    const struct saved_source source = {is_input ? "standard input" : path, NULL, report->selectors,
                                        report->gres_sizes};
    return saved_read(&report->ledger, file ?: stdin, &source, err);
}

static void set_period(struct report *report, const struct report_options *options,
                       struct period usual)
{
    struct period *period = &report->period;
    *period = (struct period){options->period.from ?: usual.from, options->period.to ?: usual.to};
    /* Without jobs on its side of the one edge that was given, the period is empty. */
    if (period->from > period->to || (!period->from && !usual.to))
        period->from = period->to = options->period.from ?: options->period.to;
    if (options->wants_previous && period->from < period->to)
        report->previous = period_before(*period);
}

static int read_files(struct gathering *gathering)
{
    struct report *report = gathering->report;
    const struct report_options *options = gathering->options;
    size_t usable = 0;
    for (size_t i = 0; i < options->files.count; i++) {
        struct error err;
        int result = read_file_of_jobs(report, options->files.items[i], &err);
        usable += result >= 0;
        if (result)
            fall_short(gathering, &err);
    }
    if (!usable || (report->is_incomplete && !report->ledger.run_count))
        return -1;
    ledger_settle(&report->ledger);
    report->data_since = report->ledger.run_count ? report->ledger.runs[0].start : 0;
    set_period(report, options, ledger_span(&report->ledger));
    return 0;
}

static int read_accounting(struct gathering *gathering)
{
    struct report *report = gathering->report;
    struct report_options options = *gathering->options;
    time_t soon = time(NULL) + 1;
    options.period.to = options.period.to < soon ? options.period.to : soon;
    time_t end = options.period.to ?: soon;
    bool is_by_ids = report->selectors->lists[BY_JOBS] && !options.period.from;
    set_period(report, &options, (struct period){days_before(end, USUAL_DAYS), end});

    struct period asked = {report->previous.to ? report->previous.from : report->period.from, end};
    asked.from = grants_earliest_start(report, asked.from);
    struct error err;
    int result = query_runs(&report->ledger, report->selectors, report->gres_sizes,
                            is_by_ids ? (struct period){0, 0} : asked, &err);
    if (result < 0)
        return -failure(&err);
    if (result)
        fall_short(gathering, &err);
    if (is_by_ids) {
        report->previous = (struct period){0, 0};
        set_period(report, &options, ledger_span(&report->ledger));
    }
    if (options.history_days && report->ledger.run_count &&
        query_history(&report->ledger, report->selectors, is_by_ids ? report->period : asked,
                      days_before(report->period.from, options.history_days), &err) != 0) {
        print_stderr("the earlier jobs could not be read, so none is judged unusual: %s", err.text);
        report->has_habits = false;
        gathering->status = EXIT_FAILED;
    }
    ledger_settle(&report->ledger);
    return 0;
}

/* The catalogue has most labels, also where the site's model is out of reach. */
static int read_categories(struct gathering *gathering, bool *has_categories)
{
    const struct call *call = gathering->call;
    struct ledger *ledger = &gathering->report->ledger;
    struct error err;
    AUTO(catalogue_free) struct catalogue catalogue = {0};
    if (catalogue_load(&catalogue, call->settings.catalogue_file.text, &err) < 0) {
        print_stderr("%s", err.text);
        ledger_note(ledger,
                    "Some of the catalogue could not be read, so categories may be missing.");
    }
    categories_from_catalogue(ledger, &catalogue);
    *has_categories = text_map_count(&catalogue.entries);
    struct path own = for_node(&call->settings.static_model, "");
    if (categories_from_model(ledger, call->model ?: own.text, &catalogue, &err) == 0)
        *has_categories = true;
    else if (call->model)
        return -failure(&err);
    else
        ledger_note(ledger, *has_categories
                                ? "The site's model could not be read, so its own "
                                  "applications have no category."
                                : "No model could be read, so applications have no "
                                  "category, and none was judged off-purpose or unusual.");
    for (size_t i = 0; i < call->category_count; i++)
        categories_set(ledger, call->categories[i].label, call->categories[i].category);
    if (!gathering->options->wants_installed)
        return 0;
    gathering->status =
        installed_versions_find(&gathering->report->installed, ledger, &call->settings, &catalogue);
    return gathering->status;
}

/* The report is sound without them, since it says for how many hours the use is known. */
static void read_cpu_times(struct report *report)
{
    struct error err;
    if (query_cpu_times(&report->ledger, report->selectors, report->period, &err) != 0)
        ledger_note(&report->ledger, "Slurm's CPU times could not be read: %s", err.text);
}

static void complain_of_archive(void *context, const struct error *err)
{
    struct gathering *gathering = context;
    if (gathering->call->archives.count)
        gathering->status = failure(err);
    ledger_note(&gathering->report->ledger, "Some of the archive could not be read.");
}

static void read_archive(struct gathering *gathering)
{
    const struct call *call = gathering->call;
    AUTO(globfree) glob_t usual = {0};
    /* Most readers have no archive, and need none. */
    if (!call->archives.count &&
        (glob(for_node(&call->settings.archive_dir, "*").text, 0, NULL, &usual) != 0 ||
         access(usual.gl_pathv[0], R_OK | X_OK) < 0))
        return;
    AUTO(archive_index_close) struct archive_index *index = archive_index_open(&call->settings);
    const struct archive_request request = {
        .index = index,
        .paths = call->archives.count ? call->archives.items : usual.gl_pathv,
        .with_details = gathering->options->wants_details,
        .may_be_hidden = call->settings.comment_flags == FLAGS_NONE || call->archives.count,
        .complain = complain_of_archive,
        .context = gathering,
    };
    archive_details_read(&gathering->report->details, &gathering->report->ledger, &request);
    if (archive_index_trouble(index))
        print_stderr("%s", archive_index_trouble(index));
}

/* The grants say which jobs are needed. The purposes can be read only after the jobs. */
static int read_purposes_file(struct gathering *gathering)
{
    const char *named = option_value(gathering->call, "purposes");
    const char *path = named ?: gathering->call->settings.purposes_file.text;
    struct report *report = gathering->report;
    struct error err;
    if (!named && !path[0])
        return 0;
    /* A site may well keep it from its users, who can still see their own hours. */
    if (!named && access(path, R_OK) < 0 && errno == EACCES) {
        ledger_note(&report->ledger, "The site's list of purposes is not open to this reader.");
        return 0;
    }
    if (csv_table_read(&gathering->purposes, path, "account", &err) < 0)
        return -failure(&err);
    if (gathering->options->wants_grants)
        grants_read(&report->grants, &report->ledger, &gathering->purposes);
    return 0;
}

static int read_purposes(struct gathering *gathering)
{
    struct report *report = gathering->report;
    struct error err;
    if (purposes_read(&report->purposes, &report->ledger, &gathering->purposes, &err) < 0)
        return -failure(&err);
    if (report->ledger.lacks_accounts)
        ledger_note(&report->ledger, "The saved jobs have no Account column to find purposes by.");
    return 0;
}

int report_gather(struct report *report, struct call *call, const struct report_options *options)
{
    AUTO(gathering_free) struct gathering gathering = {report, call, options, .status = EXIT_OK};
    bool wants_mask = option_given(call, "mask");
    struct error err;
    if (wants_mask &&
        mask_key_load(&gathering.mask_key, call->settings.mask_key_file.text, &err) < 0)
        return -failure(&err);
    bool has_categories;
    report->has_habits = options->history_days > 0;
    if (read_categories(&gathering, &has_categories) < 0 ||
        (options->wants_purposes && read_purposes_file(&gathering) < 0) ||
        (options->files.count ? read_files(&gathering) : read_accounting(&gathering)) < 0)
        return -1;
    if (!option_given(call, "no-archive"))
        read_archive(&gathering);
    if (options->wants_use && !options->files.count)
        read_cpu_times(report);
    if (call->settings.comment_flags == FLAGS_NONE && options->wants_details &&
        !report->details.records)
        ledger_note(&report->ledger, "This site's comments hide miners and crackers, so without "
                                     "its archive none can be found.");
    if (gathering.purposes.columns && has_categories && read_purposes(&gathering) < 0)
        return -1;
    purposes_judge(&report->purposes, &report->ledger);
    grants_measure(report);
    if (wants_mask)
        report_mask(report, &gathering.mask_key);
    report->has_habits &= has_categories && !report->ledger.is_undated;
    if (report->has_habits)
        habits_judge(&report->habits, &report->ledger, &report->details,
                     days_before(report->period.from, options->history_days));
    return gathering.status;
}
