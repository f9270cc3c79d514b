/* The static model has the fingerprints of known programs, and a forest that judges whether a match
 * with one of them is right. That forest is called the judge. */
#pragma once

#include "common/classify/model_file.h"
#include "common/fingerprint/fingerprint.h"
#include "common/verdict/verdict.h"

enum { KNOWN_FILE_TEXT_SIZE = 46 };

/* Training on software_dirs keeps a list of what it has read in a file beside the model. */
#define LEARNT_INSTALLATIONS_SUFFIX ".installations"

struct known_file {
    uint32_t application;
    char version[KNOWN_FILE_TEXT_SIZE], name[KNOWN_FILE_TEXT_SIZE];
    struct fingerprint fingerprint;
    /* For each token of the sketches, how many applications have it, up to 255. */
    uint8_t spread[TOKEN_SETS][SKETCH_SIZE];
};

/* The version of a file that was learnt from a correction is this, and the correction's id. */
#define CORRECTION_VERSION "correction "
bool is_from_correction(const struct known_file *known_file);

/* These are the judge's inputs, which describe the best match. Their order is part of the model
 * format. */
enum {
    JUDGE_SCORE,
    JUDGE_LEAD, /* over the next application */
    JUDGE_QUERY_COVERED,
    JUDGE_KNOWN_COVERED,
    JUDGE_SKETCHES,
    JUDGE_SSDEEP = JUDGE_SKETCHES + TOKEN_SETS,
    JUDGE_INPUTS = JUDGE_SSDEEP + SSDEEP_KINDS,
};

enum static_method { METHOD_DEFAULT, METHOD_PAPER };

struct static_rules {
    uint64_t method;  /* enum static_method */
    double threshold; /* the least confidence that names a program */
};

struct static_model {
    struct model_file file; /* unused while the model is being trained */
    struct static_rules rules;
    const struct application *applications;
    size_t application_count;
    const struct known_file *known_files;
    size_t known_file_count;
    struct token_list toolchain; /* the tokens of shared code, which no sketch has */
    /* The tokens that more than one application has, and the spread of each. */
    struct token_list shared;
    const uint8_t *shared_spread;
    /* A model file has no index, but training makes one, which makes matching much quicker. It has
     * a token_pair() for each token of each sketch, in order. The holder is the known file's number
     * times TOKEN_SETS, plus the set. */
    const uint64_t *index;
    size_t index_count;
    /* With the default method this is the judge (see static_match.h). With the paper's method it is
     * the paper's forest (see static_paper.h). */
    struct forest forest;
};

/* These return 0 or -1. Call static_model_close() in both cases. */
int static_model_open(struct static_model *model, const char *path, struct error *err);
int static_model_map(struct static_model *model, int fd, const char *path, struct error *err);
void static_model_close(struct static_model *model);

void static_model_write(const struct static_model *model, FILE *out);

/* Sets the `index` of a model that was opened, for a caller that will match many files with it. The
 * caller frees the index. */
void static_model_make_index(struct static_model *model);

/* Returns how many applications have the token. If none has it, the result is 1 too. */
uint8_t static_model_spread(const struct static_model *model, uint32_t token);

/* Whether a library is named after the application, like libgromacs, or libtorch in pytorch. */
bool is_named_after_application(uint32_t stem, const struct application *application);

/* Whether many programs are written against the library, so that it must not give them the
 * application's name. The `toolchain` has the origins of such libraries: see origins.h. */
bool is_general_library(uint32_t stem, const struct application *application,
                        struct token_list toolchain);

/* Returns for each application whether a library with this stem could be it. The library must be
 * named after the application, or like one that the model has learnt for it, and must not be
 * general. The caller frees the array. */
bool *applications_with_library(const struct static_model *model, uint32_t stem);

/* Whether a library of this name could name a process, and so is worth reading. */
bool static_model_has_library(const struct static_model *model, const char *soname);
