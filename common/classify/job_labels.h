/* A job's two labels, from the verdicts on its programs and on its nodes. */
#pragma once

#include "common/classify/verdict.h"

enum { MOST_LISTED = 3 };

struct listed_program {
    struct verdict verdict; /* of the application's busiest executable */
    double cpu_seconds;
    double share; /* of the CPU time of all but the bystanders */
};

struct static_label {
    struct listed_program listed[MOST_LISTED]; /* by CPU time */
    size_t count;                              /* at least 1 */
};

/* Shells and launchers, and utilities such as cp that used under a second of CPU time. */
bool is_bystander(const struct listed_program *program);

/* `programs` is a JSON array of verdicts with "cpu_seconds". They are summed by label.
 *
 * Bystanders are left out unless nothing else ran. After the busiest, a recognised application
 * needs 1% of the time to be listed, and anything else 10%. An unwanted one is always listed, or
 * with `hide_unwanted` counts as unknown. */
struct static_label static_label_of(json_object *programs, bool hide_unwanted);

/* Sorts a JSON array of objects with "cpu_seconds", the busiest first. */
void sort_by_cpu_time(json_object *array);

/* `nodes` is a JSON array of objects with "dynamic" and "cpu_seconds". The examined nodes vote, by
 * CPU time, so that one which only waits for the others has no say. A label needs over half. */
struct verdict dynamic_label_of(json_object *nodes);
