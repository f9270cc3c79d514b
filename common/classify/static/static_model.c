#include "common/classify/static/static_model.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/files.h"
#include "common/fingerprint/fingerprint_json.h"
#include "common/fingerprint/origins.h"

_Static_assert(sizeof(struct known_file) == 4488, "part of the model format");

enum {
    APPLICATIONS = FIRST_OWN_SECTION,
    KNOWN_FILES,
    TOOLCHAIN,
    SHARED_TOKENS,
    SHARED_SPREAD,
    RULES
};

static bool is_sound(const struct static_model *model)
{
    bool sound = forest_is_sound(&model->forest);
    for (size_t i = 0; i < model->application_count; i++)
        sound &= application_is_sound(&model->applications[i]);
    for (size_t i = 0; i < model->known_file_count; i++) {
        const struct known_file *known_file = &model->known_files[i];
        sound &= known_file->application < model->application_count &&
                 memchr(known_file->version, 0, KNOWN_FILE_TEXT_SIZE) &&
                 memchr(known_file->name, 0, KNOWN_FILE_TEXT_SIZE) &&
                 fingerprint_is_sound(&known_file->fingerprint);
    }
    return sound;
}

int static_model_map(struct static_model *model, int fd, const char *path, struct error *err)
{
    *model = (struct static_model){0};
    struct model_file *file = &model->file;
    if (model_file_map(file, fd, path, MODEL_STATIC, err) < 0)
        return -1;
    model->application_count = SECTION_GET(file, APPLICATIONS, model->applications);
    model->known_file_count = SECTION_GET(file, KNOWN_FILES, model->known_files);
    model->toolchain.count = SECTION_GET(file, TOOLCHAIN, model->toolchain.tokens);
    model->shared.count = SECTION_GET(file, SHARED_TOKENS, model->shared.tokens);
    const struct static_rules *rules;
    if (SECTION_GET(file, RULES, rules) != 1 || rules->method > METHOD_PAPER)
        return model_file_unsound(path, err);
    model->rules = *rules;
    model->forest = rules->method == METHOD_PAPER
                        ? model_file_forest(file, model->known_file_count * SSDEEP_KINDS,
                                            model->application_count)
                        : model_file_forest(file, JUDGE_INPUTS, 2);
    if (SECTION_GET(file, SHARED_SPREAD, model->shared_spread) != model->shared.count ||
        !is_sound(model))
        return model_file_unsound(path, err);
    return 0;
}

int static_model_open(struct static_model *model, const char *path, struct error *err)
{
    *model = (struct static_model){0};
    struct stat status;
    AUTO_CLOSE int fd = open_regular(path, &status, err);
    return fd < 0 ? -1 : static_model_map(model, fd, path, err);
}

void static_model_close(struct static_model *model)
{
    model_file_close(&model->file);
}

void static_model_write(const struct static_model *model, FILE *out)
{
    struct section sections[MODEL_SECTIONS] = {
        [APPLICATIONS] = SECTION_OF(model->applications, model->application_count),
        [RULES] = SECTION_OF(&model->rules, 1),
        [KNOWN_FILES] = SECTION_OF(model->known_files, model->known_file_count),
        [TOOLCHAIN] = SECTION_OF(model->toolchain.tokens, model->toolchain.count),
        [SHARED_TOKENS] = SECTION_OF(model->shared.tokens, model->shared.count),
        [SHARED_SPREAD] = SECTION_OF(model->shared_spread, model->shared.count),
    };
    model_file_write(out, MODEL_STATIC, 1, &model->forest, sections);
}

void static_model_make_index(struct static_model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < model->known_file_count; i++)
        for (int set = 0; set < TOKEN_SETS; set++)
            count += model->known_files[i].fingerprint.sketches[set].count;
    uint64_t *pairs = xcalloc(count, sizeof *pairs);
    for (uint32_t holder = 0; holder < model->known_file_count * TOKEN_SETS; holder++) {
        const struct sketch *sketch =
            &model->known_files[holder / TOKEN_SETS].fingerprint.sketches[holder % TOKEN_SETS];
        for (size_t t = 0; t < sketch->count; t++)
            pairs[model->index_count++] = token_pair(sketch->tokens[t], holder);
    }
    token_pairs_sort(pairs, count);
    model->index = pairs;
}

uint8_t static_model_spread(const struct static_model *model, uint32_t token)
{
    size_t at = token_list_position(model->shared, token);
    bool found = at < model->shared.count && model->shared.tokens[at] == token;
    return found ? model->shared_spread[at] : 1;
}

bool is_named_after_application(uint32_t stem, const struct application *application)
{
    const char *label = application->label;
    bool in_python = strcmp(application->category, MODULE) == 0 && strncmp(label, "py", 2) == 0;
    return stem == library_stem(label) || (in_python && stem == library_stem(label + 2));
}

/* Debian's build dependencies do not show that these are general, or the first models lack their
 * origins. The tools that come with them may be thin. */
static const char *const GENERAL_LIBRARIES[] = {
    "bamtools",      "blas",     "bliss",    "boost",   "cadical",    "chemps",    "cryptominisat",
    "cryptsetup",    "cuda",     "curl",     "eccodes", "fftw",       "gdal",      "gemmi",
    "glpk",          "gmp",      "graphviz", "gsl",     "harminv",    "hdf",       "highs",
    "hts",           "lapack",   "lp",       "lua",     "luajit",     "metis",     "minc",
    "minisat",       "mkl",      "mlpack",   "mpi",     "mpich",      "nauty",     "netcdf",
    "openblas",      "petsc",    "plumed",   "pnetcdf", "primesieve", "proj",      "scotch",
    "sentencepiece", "slurm",    "soplex",   "sox",     "spoa",       "tesseract", "vcflib",
    "voro",          "wcstools", "xml",      "z",       "zstd"};

/* A program that uses the library of one of these is never that tool. */
static const char *const TOOL_CATEGORIES[] = {"compiler", "container", "database",
                                              "launcher", "shell",     "utility"};

bool is_general_library(uint32_t stem, const struct application *application,
                        struct token_list toolchain)
{
    const char *category = application->category;
    for (size_t i = 0; i < COUNT(GENERAL_LIBRARIES); i++)
        if (stem == library_stem(GENERAL_LIBRARIES[i]))
            return true;
    for (size_t i = 0; i < COUNT(TOOL_CATEGORIES); i++)
        if (strcmp(category, TOOL_CATEGORIES[i]) == 0)
            return true;
    /* Many programs embed an interpreter, and that is what a thin one of them runs. */
    return strcmp(category, INTERPRETER) != 0 && strcmp(category, MODULE) != 0 &&
           !category_is_unwanted(category) && token_list_has(toolchain, library_origin(stem));
}

bool *applications_with_library(const struct static_model *model, uint32_t stem)
{
    bool *has = xcalloc(model->application_count, sizeof *has);
    for (size_t i = 0; i < model->known_file_count; i++) {
        const struct known_file *known = &model->known_files[i];
        if (known->fingerprint.is_library && known->fingerprint.stem == stem &&
            strcmp(model->applications[known->application].category, MODULE) != 0)
            has[known->application] = true;
    }
    for (size_t i = 0; i < model->application_count; i++) {
        const struct application *application = &model->applications[i];
        has[i] = (has[i] || is_named_after_application(stem, application)) &&
                 !is_general_library(stem, application, model->toolchain);
    }
    return has;
}

bool static_model_has_library(const struct static_model *model, const char *soname)
{
    AUTO_FREE bool *has = applications_with_library(model, library_stem(soname));
    return memchr(has, true, model->application_count);
}

bool is_from_correction(const struct known_file *known_file)
{
    return strncmp(known_file->version, CORRECTION_VERSION, strlen(CORRECTION_VERSION)) == 0;
}
