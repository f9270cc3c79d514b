/* The part that only jobident-no-prolog.so has. There, a job's first step opens its spool entry. */
#include "spank/job_script.h"

const bool HAS_PROLOG_HOOK = false;
