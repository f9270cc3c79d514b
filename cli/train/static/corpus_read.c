#include "cli/train/static/corpus_read.h"

#include <stdatomic.h>
#include <string.h>

#include "cli/lib/executable.h"
#include "cli/train/static/saved_fingerprints.h"
#include "cli/train/static/separation.h"
#include "cli/train/static/toolchains.h"
#include "cli/train/trees/tree_listing.h"
#include "common/base/alloc.h"
#include "common/base/scope.h"
#include "common/classify/static/traits.h"
#include "common/os/install_paths.h"
#include "common/os/parallel.h"
#include "common/progress/progress.h"

enum { MIN_MODULE_SIZE = 100 << 10 };

static int take_known_applications(struct corpus *corpus, const struct call *call,
                                   struct error *err)
{
    struct path base = call->base ? path_of("%s", call->base) : installed_data("static.model");
    if (strcmp(base.text, "none") != 0 && static_model_open(&corpus->base, base.text, err) < 0)
        return -1;
    struct error ignored;
    if (corpus->base.file.map &&
        static_model_open(&corpus->shipped, installed_data("static.model").text, &ignored) < 0) {
        static_model_close(&corpus->shipped);
        corpus->shipped = (struct static_model){0};
    }
    for (size_t i = 0; i < corpus->base.application_count; i++)
        *APPEND(corpus->applications, corpus->application_count) = corpus->base.applications[i];
    for (size_t i = 0; i < call->category_count; i++) {
        uint32_t application;
        if (corpus_name(corpus, call->categories[i].label, &application, err) < 0)
            return -1;
        memcpy(corpus->applications[application].category, call->categories[i].category,
               CATEGORY_SIZE);
    }
    return 0;
}

static bool is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

int corpus_list(struct corpus *corpus, const struct call *call, struct error *err)
{
    *corpus = (struct corpus){0};
    if (catalogue_load(&corpus->catalogue, call->settings.catalogue_file.text, err) < 0 ||
        take_known_applications(corpus, call, err) < 0 ||
        toolchains_list(corpus, &call->toolchains, err) < 0 ||
        training_child_begin(&corpus->child, &call->settings, err) < 0)
        return -1;
    struct words trees = {0};
    for (size_t i = 0; i < call->operands.count; i++) {
        char *path = call->operands.items[i];
        words_add(is_regular(path) ? &corpus->saved : &trees, path);
    }
    corpus->listing_status = trees.count ? list_trees(corpus, trees.items) : EXIT_OK;
    free(trees.items);

    FOR_TEXT_MAP (file, &corpus->toolchain_files)
        training_child_allow(&corpus->child, file->key);
    for (size_t i = 0; i < corpus->saved.count; i++)
        training_child_allow(&corpus->child, corpus->saved.items[i]);
    for (size_t i = 0; i < corpus->count; i++)
        training_child_allow(&corpus->child, corpus->files[i].path);
    return 0;
}

static bool could_name(const struct application *application, const struct elf_file *library,
                       struct token_list toolchain)
{
    bool is_module = strcmp(application->category, MODULE) == 0;
    if (is_module && library->code_size < MIN_MODULE_SIZE)
        return false;
    if (is_module && elf_file_is_module(library))
        return true;
    uint32_t stem = library_stem(library->soname);
    /* The libraries that come with an interpreter say its name too, but are only its modules. */
    bool hosts_others = is_module || strcmp(application->category, INTERPRETER) == 0;
    return !is_general_library(stem, application, toolchain) &&
           (is_named_after_application(stem, application) ||
            (!hosts_others && elf_file_symbols_say(library, application->label)));
}

static int open_file(struct corpus *corpus, const char *path, struct executable *opened,
                     struct error *err)
{
    return executable_open_fd(opened, training_child_open(&corpus->child, path, err), path, err);
}

/* Only a program is worth a mention among what was skipped. */
static bool is_program(struct corpus *corpus, const char *path)
{
    struct error ignored;
    AUTO(executable_close) struct executable opened;
    return open_file(corpus, path, &opened, &ignored) == 0 && opened.elf.kind == ELF_EXECUTABLE;
}

static int examine(struct corpus *corpus, struct corpus_file *file, struct error *err)
{
    AUTO(executable_close) struct executable opened;
    if (open_file(corpus, file->path, &opened, err) < 0)
        return opened.fd < 0 || is_elf(opened.fd) ? -1 : 0;
    elf_file_default_soname(&opened.elf, base_name(file->path));
    const struct elf_file *elf = &opened.elf;
    if (elf->kind != ELF_EXECUTABLE &&
        (elf->kind != ELF_LIBRARY ||
         !could_name(&corpus->applications[file->application], elf, corpus->toolchain)))
        return 0;
    struct fingerprint fingerprint;
    if (fingerprint_compute(elf, corpus->toolchain, &fingerprint, err) < 0)
        return fail_in(err, file->path);
    file->fingerprint = xcopy(&fingerprint, 1, sizeof fingerprint);
    struct verdict verdict = verdict_unnamed(UNKNOWN);
    if (corpus->indicators)
        verdict_add_traits(&verdict, corpus->indicators, elf, &(struct verdict_reason){""});
    file->traits = verdict.traits;
    for (size_t i = 0; elf->kind == ELF_EXECUTABLE && i < elf->needed_count; i++)
        *APPEND(file->needed, file->needed_count) = library_stem(base_name(elf->needed[i]));
    return 0;
}

struct reading {
    struct corpus *corpus;
    struct shard shard;
    struct progress progress;
    atomic_int status;
};

static void read_one(void *context, size_t index)
{
    struct reading *reading = context;
    struct corpus_file *file = &reading->corpus->files[index];
    /* By its path, so that shards agree even if files come and go between their runs. */
    bool ours =
        token_hash(file->path, strlen(file->path)) % reading->shard.count == reading->shard.index;
    struct error err;
    if (file->why_skipped) {
        file->why_skipped =
            ours && is_program(reading->corpus, file->path) ? file->why_skipped : NULL;
    } else if (ours && examine(reading->corpus, file, &err) < 0) {
        reading->status = failure(&err);
        file->why_skipped = "they could not be read";
        file->is_unreadable = true;
    }
    progress_add(&reading->progress, 1);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct corpus_file *)a)->path, ((const struct corpus_file *)b)->path);
}

static void drop_those_without_fingerprint(struct corpus *corpus)
{
    size_t kept = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        struct corpus_file *file = &corpus->files[i];
        if (file->why_skipped)
            training_summary_skip(&corpus->summary, "file", file->why_skipped, file->path);
        if (file->is_unreadable)
            *TEXT_MAP_PUT(&corpus->unreadable, file->path, size_t) = file->origin;
        if (file->fingerprint)
            corpus->files[kept++] = *file;
        else
            corpus_file_free(file);
    }
    corpus->count = kept;
}

void corpus_settle(struct corpus *corpus, const struct call *call)
{
    separate_namesakes(corpus, call);
    for (struct corpus_file *file = corpus->files; file < corpus->files + corpus->count; file++) {
        if (file->fingerprint->is_library ||
            strcmp(corpus->applications[file->application].category, MODULE) != 0)
            continue;
        file->why_skipped = "a module is known by its libraries, not by its programs";
        free(file->fingerprint);
        file->fingerprint = NULL;
    }
    drop_those_without_fingerprint(corpus);
}

int corpus_read(struct corpus *corpus, const struct call *call)
{
    toolchains_read(corpus);
    struct reading reading = {.corpus = corpus,
                              .shard = call->shard,
                              .progress =
                                  progress_begin("reading the programs", "files", corpus->count),
                              .status = corpus->listing_status};
    if (corpus->count)
        qsort(corpus->files, corpus->count, sizeof *corpus->files, by_path);
    parallel_for(corpus->count, 0, read_one, &reading);
    if (corpus->count)
        print_stderr("read %zu of %zu files", corpus->count, corpus->count);
    drop_those_without_fingerprint(corpus);

    struct error err;
    for (size_t i = 0; i < corpus->saved.count; i++)
        if (load_fingerprints(corpus, corpus->saved.items[i], &err) < 0)
            reading.status = failure(&err);
    if (corpus->count)
        qsort(corpus->files, corpus->count, sizeof *corpus->files, by_path);
    return reading.status;
}
