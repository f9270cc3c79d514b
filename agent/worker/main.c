/* jobident-worker USER MODEL_PATH: fingerprints and classifies the files that it is handed, without
 * privileges. It is the only process on a node that reads what users wrote. */
#include "agent/examination.h"
#include "agent/worker/sandbox.h"
#include "common/base/text.h"
#include "common/classify/static_classify.h"
#include "common/fingerprint/elf_file.h"
#include "common/node/channel.h"

/* `model` is NULL where there is none: the hashes are worth archiving all the same. */
static struct examination examine(const struct static_model *model, int fd, const struct work *work)
{
    struct examination result = examination_failed("");
    struct finding *finding = &result.finding;
    if (is_script(fd)) {
        finding->kind = FOUND_SCRIPT;
        return result;
    }
    struct error err;
    AUTO(elf_file_close) struct elf_file file;
    if (elf_file_open(&file, fd, &err) < 0)
        return examination_failed(err.text);
    elf_file_call_it(&file, work->name);
    finding->kind = file.kind == ELF_EXECUTABLE ? FOUND_EXECUTABLE
                    : work->is_library          ? FOUND_LIBRARY
                                                : FOUND_LOADER;
    finding->part = (struct part){verdict_unnamed(model ? UNKNOWN : NONE_NO_MODEL), file.code_size};
    if (finding->kind == FOUND_LIBRARY &&
        !(model && model->rules.method == METHOD_DEFAULT &&
          (elf_file_is_module(&file) || static_model_has_library(model, file.soname))))
        return result;

    /* What was run is an executable, whatever its header claims. */
    file.kind = finding->kind == FOUND_LIBRARY ? ELF_LIBRARY : ELF_EXECUTABLE;
    if (fingerprint_compute(&file, model ? model->toolchain : (struct token_list){0},
                            &result.fingerprint, &err) < 0)
        return examination_failed(err.text);
    if (model) {
        finding->part.verdict = static_classify(model, &result.fingerprint, NULL);
        SET_TEXT(finding->model, model->file.id);
    }
    return result;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("jobident's agent starts this program itself\n", stderr);
        return 2;
    }
    struct error err;
    bool confined = sandbox_enter(argv[1], &err) == 0;
    struct static_model model;
    bool has_model = confined && static_model_map(&model, WORKER_MODEL, argv[2], &err) == 0;

    for (;;) {
        struct work work;
        AUTO_CLOSE int fd = -1;
        if (channel_receive(WORKER_CHANNEL, &work, sizeof work, &fd) != sizeof work ||
            work.version != EXAMINATION_VERSION)
            return 0;
        struct examination result = confined ? examine(has_model ? &model : NULL, fd, &work)
                                             : examination_failed("the worker could not start");
        SET_TEXT(result.model_problem, has_model ? "" : err.text);
        channel_send(WORKER_CHANNEL, &result, sizeof result, -1);
    }
}
