/* Choosing what of a survey a model learns from. */
#pragma once

#include "cli/software/survey.h"
#include "common/classify/static_train.h"

/* These narrow `chosen`, which has a flag for each specimen. */

/* Keeps the first of a file's copies. One that several applications have is something that they
 * bundle, and stays only with the one that it is named after. */
void drop_copies(const struct survey *survey, bool *chosen);

/* Drops interpreters, launchers and other applications' programs that an application bundles. */
void drop_bundled(const struct survey *survey, bool *chosen);

/* Drops applications that have fewer versions. */
void require_versions(const struct survey *survey, size_t least, bool *chosen);

/* The chosen executables, with the libraries that are an application or a module, and with --extend
 * the base's samples. The result points into the survey. */
struct static_training training_of(const struct survey *survey, const bool *chosen,
                                   const struct call *call);
void training_free(struct static_training *training);

/* All flags set, to be freed. */
bool *choose_all(const struct survey *survey);
