/* One line of `jobident families --json`. */
#pragma once

#include "cli/families/family_usage.h"

void family_print_json(const struct used_family *family);
