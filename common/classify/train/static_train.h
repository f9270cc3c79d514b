/* Trains a static model from fingerprints. */
#pragma once

#include "common/classify/static/static_match.h"
#include "common/classify/train/training_details.h"

/* The paper uses only applications with this many versions. */
enum { PAPER_VERSIONS = 3 };

/* Fewer applications than this cannot teach a judge. */
enum { MIN_JUDGE_APPLICATIONS = 50 };

struct static_training {
    enum static_method method;
    struct application *applications;
    size_t application_count;
    struct known_file *known_files; /* training fills in their spreads */
    size_t known_file_count;
    struct token_list toolchain; /* as given to fingerprint_compute() */
    /* A judge does not depend on the applications, so a set that is too small to train one borrows
     * this one. It may be NULL. */
    const struct forest *spare_judge;
    bool borrows_judge; /* whatever its size, which is far quicker */
    uint64_t seed;
};

/* Returns 0 or -1. The model points into `training`. Call static_trained_free() in both cases. */
int static_train(struct static_model *model, const struct static_training *training,
                 struct training_details *details, struct error *err);
void static_trained_free(struct static_model *model);
