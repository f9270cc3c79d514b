#include <string.h>

#include "cli/explain/comment/explain_comment.h"
#include "cli/explain/explain_file.h"
#include "cli/explain/explain_job.h"
#include "cli/explain/job_id.h"
#include "common/fingerprint/elf_file.h"

static bool is_executable(const char *path)
{
    struct error ignored;
    AUTO_CLOSE int fd = open_regular(path, &(struct stat){0}, &ignored);
    return fd >= 0 && is_elf(fd);
}

static int run(struct call *call)
{
    const char *job = NULL;
    bool has_archives = call->archives.count;
    if (has_archives && option_given(call, "no-archive"))
        return wrong_call(call, "--archive and --no-archive don't go together");
    if (call->operands.count && strstr(call->operands.items[0], "jobident[") &&
        !is_executable(call->operands.items[0]))
        return explain_typed_comment(call, call->operands.items[0]);
    for (size_t i = 0; i < call->operands.count; i++) {
        char *word = call->operands.items[i];
        if (!job && job_id_parse(word, &(struct job_id){0}) &&
            (has_archives || !is_executable(word)))
            job = word;
        else if (has_archives)
            words_add(&call->archives, word);
    }
    if (has_archives && !job)
        return wrong_call(call, "name one job, such as 12, 12_3 or 12+1");
    if (!has_archives && call->operands.count != 1)
        return wrong_call(call, "name one job or one file");
    return job ? explain_job(call, job) : explain_file(call);
}

const struct command EXPLAIN_COMMAND = {
    .name = "explain",
    .summary = "tell why a job or an executable has its label",
    .help =
        "Usage: jobident explain JOB [--archive DIR...] [--cluster NAME] [--all] [--json]\n"
        "       jobident explain COMMENT [--json]\n"
        "       jobident explain FILE [--model M] [--json]\n"
        "For a job, such as 12, 12_3 or 12+1, it tells any user in plain words what the job's\n"
        "comment means, and whom to ask if it is wrong. It does the same for a COMMENT in quotes.\n"
        "If you may read the archive, it also shows each run's record: the programs, each node's\n"
        "verdict with the metrics that decided it, the models, and any corrections.\n"
        "For a program, it shows the nearest known ones with each similarity, from 0 to 1. A dash\n"
        "is a similarity that one side has no data for.\n\n"
        "  --all                every program, node and run. Otherwise a list of more than 20\n"
        "                       has only the important ones, and a count of the rest\n"
        "  --archive DIR...     in place of the setting archive_dir\n"
        "  --no-archive         only what the job's user sees\n"
        "  -M, --cluster NAME   only this cluster's job, where there are several\n"
        "  --model M            in place of the setting static_model\n"
        "  --json               one JSON object a line, whose lists are always whole\n\n"
        "Examples: jobident explain 4711_3\n"
        "          jobident explain ./a.out\n",
    .options = {"json", "model=", "archive=", "no-archive", "cluster=/M", "all"},
    .run = run,
};
