#include "tests/unit/enforce/enforced_job.h"

#include "agent/jobs/saved_programs.h"

struct node node;
struct processes processes;
struct job *job;
pid_t last_pid;

/* Nothing about made-up miners may reach the machine's syslog. */
void ignore_info(const struct node *about, const char *format, ...) __asm__("__wrap_log_info");
void ignore_info(const struct node *about, const char *format, ...)
{
}
void ignore_problem(const struct node *about, const char *format,
                    ...) __asm__("__wrap_log_problem");
void ignore_problem(const struct node *about, const char *format, ...)
{
}

void configure(const char *lines)
{
    struct error err;
    struct path file = node_path(&node, "jobident.conf"),
                argument = path_of("config=%s", file.text);
    assert_int_equal(replace_file_unsynced(file.text, lines, strlen(lines), 0600, &err), 0);
    assert_int_equal(node_save_arguments(&node, 1, (char *[]){argument.text}, &err), 0);
    node_reload(&node, &err);
}

void open_job(void)
{
    job = job_create(&node, RUNNING, "7");
    assert_true(saved_programs_load(&node, job));
    job_set_user(job, &(struct task_message){.user.uid = UID});
}

void close_job(void)
{
    while (!TAILQ_EMPTY(&job->processes))
        processes_remove(&processes, TAILQ_FIRST(&job->processes));
    job_destroy(job);
}

int set_up(void **state)
{
    node = (struct node){.name = "n1", .state_dir = scratch_directory()};
    last_pid = NO_PROCESS;
    struct error err;
    assert_int_equal(spool_prepare(&node, &err), 0);
    configure("");
    struct origin origin = {"c", "ada", "physics", "main", .restarts = 2};
    assert_int_equal(spool_open_job(&node, JOB, &origin, &err), 0);
    open_job();
    return 0;
}

int tear_down(void **state)
{
    close_job();
    remove_tree(node.state_dir.text);
    return 0;
}

void start_again(const char *settings)
{
    tear_down(NULL);
    set_up(NULL);
    configure(settings);
}

const struct verdict MINER = {"xmrig", "xmrig", "miner", .confidence = 0.99},
                     DOUBTFUL_MINER = {"xmrig", "xmrig", "miner", .confidence = 0.6},
                     CRACKER = {"john", "john", "cracker", .confidence = 0.95},
                     SUSPECT = {UNKNOWN, .traits = FLAG_BIT(FLAG_SUSPECT)},
                     FILELESS = {UNKNOWN, .traits = FLAG_BIT(FLAG_FILELESS)},
                     HONEST = {"bwa", "bwa", "bioinformatics", .confidence = 0.99};

struct path sum_of(unsigned content)
{
    return path_of("%064x", content);
}

void examine(struct job_file *file, unsigned content, struct verdict verdict)
{
    static struct examination examination;
    examination = (struct examination){.result = {.model = "m1", .why = {"It looks like it."}}};
    examination.result.kind = file->is_library ? FOUND_LIBRARY : FOUND_EXECUTABLE;
    examination.result.classified.verdict = verdict;
    SET_TEXT(examination.fingerprint.digests.sha256, sum_of(content).text);
    job_files_set_examined(&job->programs.files, file, &examination);
    job->programs.reviewed = 0;
}

struct process *start_process(pid_t pid, uint64_t device, uint64_t inode)
{
    struct process *task = processes_add_task(&processes, job, pid, monotonic_now());
    task->stepd = STEPD;
    struct seen_file seen = {{device, inode, 0}, "/home/ada/a.out", monotonic_now()};
    process_runs(&processes, task, job_files_add(&job->programs.files, &seen, false, false));
    return task;
}

struct process *run(unsigned content, struct verdict verdict)
{
    last_pid++;
    struct process *task = start_process(last_pid, 0, (uint64_t)last_pid);
    examine(task->program->executable, content, verdict);
    return task;
}

size_t enforce_at(double now)
{
    return enforcer_poll(&node, &processes, job, now);
}

size_t enforce(void)
{
    return enforce_at(100);
}

json_object *take(enum stage stage)
{
    json_object *entries = json_object_new_array();
    AUTO(listing_free) struct listing queue = spool_list(&node, stage);
    for (size_t i = 0; i < queue.count; i++) {
        struct path path = spool_path(&node, stage, queue.entries[i]->d_name);
        json_object *entry;
        assert_int_equal(spool_load(path.text, &entry, &(struct error){""}), FILE_SOUND);
        json_object_array_add(entries, entry);
        unlink(path.text);
    }
    return entries;
}

json_object *take_one(enum stage stage)
{
    AUTO_JSON json_object *entries = take(stage);
    assert_int_equal(json_length(entries), 1);
    json_object *entry = json_object_get(json_object_array_get_idx(entries, 0));
    json_object_object_del(entry, "queued");
    return entry;
}

struct path take_all(void)
{
    struct path text = {""};
    AUTO_JSON json_object *alerts = take(ALERTS);
    AUTO_JSON json_object *orders = take(ORDERS);
    FOR_JSON_ARRAY (alert, alerts)
        text = path_of("%s %s:%s", text.text, json_text_at(alert.value, "rule.name"),
                       json_text_at(alert.value, "event.action"));
    FOR_JSON_ARRAY (order, orders)
        text = path_of("%s %s", text.text, json_member(order.value, "cancel") ? "cancel" : "flag");
    return path_of("%s", text.text + (text.text[0] == ' '));
}
