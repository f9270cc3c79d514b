/* The narrow channel between the agent, its opener and the worker: a descriptor goes one way, and
 * a struct of fixed size comes back. Root parses nothing that came from a user's file. */
#pragma once

#include "common/classify/model_file.h"
#include "common/classify/process.h"
#include "common/fingerprint/digests.h"

/* Raised with any change to these structs, or to what a verdict on the same file would be. */
enum { EXAMINATION_VERSION = 1 };

/* The worker's descriptors. */
enum { WORKER_CHANNEL = 3, WORKER_MODEL = 4 };

/* Comes with a descriptor that is open for reading. */
struct work {
    uint32_t version;
    uint32_t is_library; /* the process mapped it after its executable */
};

enum { PROBLEM_SIZE = 400 };

struct examination {
    uint32_t version;
    uint32_t is_script;
    struct part part;
    struct digests digests;
    char model[MODEL_ID_SIZE];
    char problem[PROBLEM_SIZE];       /* with the file, or "" */
    char model_problem[PROBLEM_SIZE]; /* or "" */
};

/* Says that the file was not examined, and why. */
struct examination examination_failed(const char *problem);

/* For one that came from the worker or the cache. */
bool examination_is_sound(const struct examination *examination);
