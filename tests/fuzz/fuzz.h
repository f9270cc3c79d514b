/* What the fuzz targets share. A target is a file fuzz_NAME.c that defines the first function. Its
 * first inputs are the files in seeds/NAME, and what make-seeds.sh makes. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/files.h"
#include "common/base/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* States what must hold for any input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* The input with a NUL after it, to be freed. */
char *fuzz_text(const uint8_t *data, size_t size);

/* The input as JSON, to be released; or NULL. */
json_object *fuzz_json(const uint8_t *data, size_t size);

/* A directory of this process's own, which is removed when it ends. */
const char *fuzz_directory(void);

/* Writes the file `name` there, in place of the last one, and gives its path. */
struct path fuzz_file(const char *name, const void *data, size_t size);

/* json-c tells libFuzzer nothing, so few changes of bytes leave JSON that reaches our code. A
 * target whose input is lines of JSON says MUTATE_AS_JSON. Then most changes
 * replace, remove or repeat one value. */
#define MUTATE_AS_JSON                                                                             \
    size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)         \
    {                                                                                              \
        return fuzz_mutate_json(data, size, most, seed);                                           \
    }
size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t most, unsigned seed);
