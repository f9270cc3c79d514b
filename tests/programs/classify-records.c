/* classify-records MODEL ARCHIVE: classifies the first node of each record as a node would, for
 * bench/training.py. Prints a line with the first program's label and the dynamic label for each,
 * and on stderr the CPU seconds for opening the model and for one verdict. */
#include <stdlib.h>

#include "common/archive/archive.h"
#include "common/base/clock.h"
#include "common/classify/dynamic/behaviour.h"

struct classifier {
    struct dynamic_model model;
    double seconds, verdicts;
};

static double cpu_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return seconds_of(now);
}

static void give_up(void *context, const struct error *err)
{
    fprintf(stderr, "%s\n", err->text);
    exit(1);
}

static void classify(void *context, struct job_record *record)
{
    struct classifier *classifier = context;
    if (!record->node_count || !record->program_count || !record->nodes[0].behaviour.features)
        return;
    AUTO(behaviour_free) struct behaviour fresh = {0};
    struct error err;
    double began = cpu_now();
    if (behaviour_classify_again(&record->nodes[0].behaviour, &classifier->model, &fresh, &err) < 0)
        give_up(NULL, &err);
    classifier->seconds += cpu_now() - began;
    classifier->verdicts++;
    printf("%s %s\n", record->programs[0].verdict.label, fresh.dynamic.label);
}

int main(int argc, char **argv)
{
    struct classifier classifier = {0};
    struct error err = {"usage: classify-records MODEL ARCHIVE"};
    double began = cpu_now();
    if (argc != 3 || dynamic_model_open(&classifier.model, argv[1], &err) < 0)
        give_up(NULL, &err);
    double opening = cpu_now() - began;
    archive_read_records(argv + 2, &(struct record_reader){classify, give_up, &classifier});
    fprintf(stderr, "%f %f\n", opening, classifier.seconds / classifier.verdicts);
    dynamic_model_close(&classifier.model);
    return 0;
}
