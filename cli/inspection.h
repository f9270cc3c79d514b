/* Classifying an ELF file that the user named, together with the libraries that it needs. */
#pragma once

#include "common/classify/process.h"
#include "common/classify/static_classify.h"

struct inspected {
    char *name; /* a library's soname */
    struct fingerprint fingerprint;
    struct verdict verdict;
    struct reason why;
};

struct inspection {
    struct verdict verdict;
    struct inspected *files; /* the file itself, then each library that could name it */
    size_t count;
    char *lost_library; /* one that could have named it, but was not found; or NULL */
};

/* Call inspection_free() whether or not it fails. */
int inspect(struct inspection *inspection, const struct static_model *model, const char *path,
            double min_confidence, struct error *err);
void inspection_free(struct inspection *inspection);
