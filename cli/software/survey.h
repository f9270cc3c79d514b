/* A site's software, read for training: its executables, and the libraries that could name one. */
#pragma once

#include "cli/command.h"
#include "common/classify/static_model.h"

struct specimen {
    char *path;
    uint32_t application;
    char version[SAMPLE_TEXT_SIZE];
    struct fingerprint *fingerprint;
    uint32_t *needed; /* the stems of an executable's libraries */
    size_t needed_count;
};

struct survey {
    struct static_model base;    /* zeroed with --base none */
    struct token_list toolchain; /* the base's, and that of --toolchain */
    /* Those of the base and of --category come first, so that their spelling and category hold. */
    struct application *applications;
    size_t application_count;
    struct specimen *specimens;
    size_t count;
};

/* Opens the base model and reads the toolchains. Call survey_free() whether or not it fails. */
int survey_begin(struct survey *survey, const struct call *call, struct error *err);
void survey_free(struct survey *survey);

/* Reads the call's operands: trees, and files of saved fingerprints. A bad file is reported, and
 * the rest are read. Gives the exit status. */
int survey_read(struct survey *survey, const struct call *call);

/* Sets `application` to the one of this name, however it is spelt, which is added if it is new. */
int survey_name(struct survey *survey, const char *name, uint32_t *application, struct error *err);

/* Whether two names are one but for letter case and punctuation, like CellRanger and Cell-Ranger.
 */
bool is_same_name(const char *a, const char *b);

bool specimen_needs(const struct specimen *executable, uint32_t stem);

/* From layout.c: adds a specimen, still without a fingerprint, for each file of each application in
 * the tree. Gives the exit status. */
int list_tree(struct survey *survey, const char *tree);

/* From saved.c: fingerprints as JSON Lines, one for each specimen. */
void save_fingerprints(const struct survey *survey, FILE *out);
int load_fingerprints(struct survey *survey, const char *path, struct error *err);

/* From toolchains.c: `known` and the tokens of every ELF file and static library below `paths`. */
int read_toolchains(const struct words *paths, struct token_list known, struct token_list *tokens,
                    struct error *err);
