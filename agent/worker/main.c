/* jobident-worker USER MODEL_PATH: fingerprints and classifies the files that it is handed, without
 * privileges. It is the only process on a node that reads what users wrote. */
#include "agent/examination.h"
#include "agent/worker/sandbox.h"
#include "common/base/text.h"
#include "common/classify/static_classify.h"
#include "common/fingerprint/elf_file.h"
#include "common/node/channel.h"

/* `model` is NULL where there is none: the hashes are worth archiving all the same. */
static struct examination examine(const struct static_model *model, int fd, bool is_library)
{
    struct examination result = examination_failed("");
    struct error err;
    result.is_script = is_script(fd);
    if (result.is_script)
        return result;
    AUTO(elf_file_close) struct elf_file file;
    if (elf_file_open(&file, fd, &err) < 0)
        return examination_failed(err.text);
    result.part = (struct part){verdict_unnamed(model ? UNKNOWN : NONE_NO_MODEL), file.code_size};
    if (is_library && !(model && static_model_has_library(model, file.soname)))
        return result;

    file.kind = is_library ? ELF_LIBRARY : ELF_EXECUTABLE;
    struct fingerprint fingerprint;
    if (fingerprint_compute(&file, model ? model->toolchain : (struct token_list){0}, &fingerprint,
                            &err) < 0)
        return examination_failed(err.text);
    result.digests = fingerprint.digests;
    if (model) {
        result.part.verdict = static_classify(model, &fingerprint);
        SET_TEXT(result.model, model->file.id);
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
        struct examination result = confined
                                        ? examine(has_model ? &model : NULL, fd, work.is_library)
                                        : examination_failed("the worker could not start");
        SET_TEXT(result.model_problem, has_model ? "" : err.text);
        channel_send(WORKER_CHANNEL, &result, sizeof result, -1);
    }
}
