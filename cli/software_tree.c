#include "cli/software_tree.h"

#include <fts.h>
#include <stdatomic.h>
#include <string.h>

#include "cli/executable.h"
#include "common/base/alloc.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/classify/process.h"

enum { APPLICATION_LEVEL = 1, VERSION_LEVEL = 2 };

/* Libraries that many programs are written against. They never name one, although the tools that
 * come with them may be thin. */
static const char *const GENERAL_LIBRARIES[] = {
    "blas", "boost",  "cryptsetup", "curl",  "eccodes", "fftw",   "gdal", "glpk",     "gsl",
    "hdf",  "hts",    "lapack",     "metis", "mpi",     "netcdf", "lua",  "openblas", "petsc",
    "proj", "scotch", "slurm",      "xml",   "zstd",    "mpich",  "cuda", "mkl"};

struct found {
    char *path;
    struct application application;
    char version[SAMPLE_TEXT_SIZE];
    enum { UNUSED, EXECUTABLE, LIBRARY, OWN_LIBRARY } role;
    uint32_t *needed; /* the stems of an executable's libraries */
    size_t needed_count;
    struct fingerprint *fingerprint;
};

struct survey {
    struct found *files;
    size_t count;
    struct token_list toolchain;
    atomic_size_t done;
    atomic_int status;
};

static void survey_free(struct survey *survey)
{
    for (struct found *file = survey->files; file < survey->files + survey->count; file++) {
        free(file->path);
        free(file->needed);
        free(file->fingerprint);
    }
    free(survey->files);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void list_files(struct survey *survey, const char *top)
{
    struct found place = {0};
    struct error err;
    FTS *tree = fts_open((char *[]){(char *)top, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         by_name);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        int level = entry->fts_level, type = entry->fts_info;
        struct stat target;
        if (type == FTS_NS || type == FTS_DNR || (level == FTS_ROOTLEVEL && type == FTS_F)) {
            say("%s: %s", entry->fts_path, strerror(type == FTS_F ? ENOTDIR : entry->fts_errno));
            survey->status = EXIT_FAILED;
        } else if (level > FTS_ROOTLEVEL && level <= VERSION_LEVEL && entry->fts_name[0] == '.') {
            fts_set(tree, entry, FTS_SKIP);
        } else if (type == FTS_SL && stat(entry->fts_path, &target) == 0) {
            /* Below a version, a link to a directory often leads into other software. */
            if (S_ISREG(target.st_mode) || level <= VERSION_LEVEL)
                fts_set(tree, entry, FTS_FOLLOW);
        } else if (type == FTS_D && level == APPLICATION_LEVEL) {
            if (label_from_name(place.application.label, entry->fts_name, &err) < 0) {
                say("%s: left out, since %s", entry->fts_path, err.text);
                fts_set(tree, entry, FTS_SKIP);
            }
        } else if (type == FTS_D && level == VERSION_LEVEL) {
            memset(place.version, 0, sizeof place.version);
            SET_TEXT(place.version, entry->fts_name);
        } else if (type == FTS_F && level > VERSION_LEVEL) {
            place.path = xstrdup(entry->fts_path);
            *APPEND(survey->files, survey->count) = place;
        }
    }
    if (tree)
        fts_close(tree);
}

static bool may_be_own_library(const struct found *file, const char *soname)
{
    uint32_t stem = library_stem(soname);
    for (size_t i = 0; i < COUNT(GENERAL_LIBRARIES); i++)
        if (stem == library_stem(GENERAL_LIBRARIES[i]))
            return false;
    return soname && stem == library_stem(file->application.label);
}

static int examine(struct found *file, struct token_list toolchain, struct error *err)
{
    AUTO(executable_close) struct executable opened;
    if (executable_open(&opened, file->path, err) < 0)
        return opened.fd < 0 || is_elf(opened.fd) ? -1 : 0;
    const struct elf_file *elf = &opened.elf;
    if (elf->kind != ELF_EXECUTABLE &&
        !(elf->kind == ELF_LIBRARY && may_be_own_library(file, elf->soname)))
        return 0;
    file->fingerprint = xcalloc(1, sizeof *file->fingerprint);
    if (fingerprint_compute(elf, toolchain, file->fingerprint, err) < 0)
        return fail_in(err, file->path);
    file->role = elf->kind == ELF_EXECUTABLE ? EXECUTABLE : LIBRARY;
    for (size_t i = 0; i < elf->needed_count; i++)
        *APPEND(file->needed, file->needed_count) = library_stem(base_name(elf->needed[i]));
    return 0;
}

static void examine_one(void *context, size_t index)
{
    struct survey *survey = context;
    struct error err;
    if (examine(&survey->files[index], survey->toolchain, &err) < 0)
        survey->status = failure(&err);
    size_t done = ++survey->done;
    if (isatty(STDERR_FILENO) && (done % 16 == 0 || done == survey->count))
        fprintf(stderr, "jobident: read %zu of %zu files%c", done, survey->count,
                done == survey->count ? '\n' : '\r');
}

static bool same_application(const struct found *a, const struct found *b)
{
    return strcmp(a->application.label, b->application.label) == 0;
}

/* A library is the application if one of its executables is thin over it, and no other's needs it.
 */
static bool is_own_library(const struct survey *survey, const struct found *library)
{
    bool carries = false;
    for (const struct found *file = survey->files; file < survey->files + survey->count; file++) {
        for (size_t i = 0; file->role == EXECUTABLE && i < file->needed_count; i++) {
            if (file->needed[i] != library->fingerprint->stem)
                continue;
            if (!same_application(file, library))
                return false;
            carries |= is_thin_over(file->fingerprint->code_size, library->fingerprint->code_size);
        }
    }
    return carries;
}

static int by_content(const void *a, const void *b)
{
    const struct found *p = *(struct found *const *)a, *q = *(struct found *const *)b;
    int order = memcmp(p->fingerprint, q->fingerprint, sizeof *p->fingerprint);
    return order ? order : (p > q) - (p < q);
}

/* Keeps the first of a file's copies, and none where several applications have it: that is
 * something that they bundle. */
static void drop_copies(struct survey *survey)
{
    AUTO_FREE struct found **used = xcalloc(survey->count, sizeof(struct found *));
    size_t count = 0;
    for (struct found *file = survey->files; file < survey->files + survey->count; file++)
        if (file->role == EXECUTABLE || file->role == OWN_LIBRARY)
            used[count++] = file;
    qsort(used, count, sizeof(struct found *), by_content);
    for (size_t first = 0, i = 1; i < count; i++) {
        if (memcmp(used[i]->fingerprint, used[first]->fingerprint, sizeof(struct fingerprint)) !=
            0) {
            first = i;
            continue;
        }
        used[i]->role = UNUSED;
        if (!same_application(used[i], used[first]))
            used[first]->role = UNUSED;
    }
}

static void add_sample(struct static_training *training, const struct found *file)
{
    struct static_sample *sample = APPEND(training->samples, training->sample_count);
    sample->application = applications_intern(&training->applications, &training->application_count,
                                              file->application.label);
    SET_TEXT(sample->version, file->version);
    SET_TEXT(sample->name, base_name(file->path));
    sample->fingerprint = *file->fingerprint;
}

int read_software_trees(const struct words *trees, struct static_training *training)
{
    AUTO(survey_free) struct survey survey = {.toolchain = training->toolchain};
    for (size_t i = 0; i < trees->count; i++)
        list_files(&survey, trees->items[i]);
    parallel_for(survey.count, 0, examine_one, &survey);
    for (struct found *file = survey.files; file < survey.files + survey.count; file++)
        if (file->role == LIBRARY && is_own_library(&survey, file))
            file->role = OWN_LIBRARY;
    drop_copies(&survey);
    for (const struct found *file = survey.files; file < survey.files + survey.count; file++)
        if (file->role == EXECUTABLE || file->role == OWN_LIBRARY)
            add_sample(training, file);
    return survey.status;
}
