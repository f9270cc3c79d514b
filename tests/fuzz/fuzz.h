/* What the fuzz targets share. A target is a file fuzz_NAME.c that defines the first function. Its
 * first inputs are the files in seeds/NAME, and what make-seeds.sh makes. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/files.h"
#include "common/base/json.h"
#include "common/base/text.h"

/* Small models. Targets run at the top of the source tree. */
#define FROZEN "tests/frozen/1/"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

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

/* A descriptor of a file that holds the input. */
int fuzz_descriptor(const uint8_t *data, size_t size);

/* After STAND_IN(f), the product's calls of f go to the target's stand_in_f. After REAL(f), that
 * can call real_f. */
#define STAND_IN(function) __typeof__(function) stand_in_##function __asm__("__wrap_" #function)
#define REAL(function) __typeof__(function) real_##function __asm__("__real_" #function)

/* json-c tells libFuzzer nothing, so few changes of bytes leave JSON that reaches our code. A
 * target whose input is lines of JSON says MUTATE_AS_JSON. Then most changes
 * replace, remove or repeat a value. */
#define MUTATE_AS_JSON                                                                             \
    size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)         \
    {                                                                                              \
        return fuzz_mutate_json(data, size, most, seed);                                           \
    }
size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t most, unsigned seed);
