#include "common/classify/process.h"

#include <string.h>

enum { THIN = 4 };

bool is_thin_over(uint64_t executable_code_size, uint64_t library_code_size)
{
    return executable_code_size <= library_code_size / THIN;
}

struct verdict process_verdict(const struct part *executable, const struct part *libraries,
                               size_t count)
{
    const struct part *engine = NULL;
    for (const struct part *library = libraries; library < libraries + count; library++)
        if (verdict_is_named(&library->verdict) &&
            is_thin_over(executable->code_size, library->code_size) &&
            (!engine || library->code_size > engine->code_size))
            engine = library;

    const struct verdict *own = &executable->verdict;
    if (!engine || !verdict_is_examined(own))
        return *own;
    bool confirms = strcmp(own->label, engine->verdict.label) == 0 &&
                    engine->verdict.confidence > own->confidence;
    return !verdict_is_named(own) || confirms ? engine->verdict : *own;
}
