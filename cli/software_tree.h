/* Reading a site's software, laid out as TREE/APPLICATION/VERSION/…, into samples for training. */
#pragma once

#include "cli/command.h"
#include "common/classify/static_train.h"

/* Fills the applications and samples of `training`, whose toolchain must be set. The samples are
 * the executables, each file once, and the libraries that are an application itself.
 *
 * A bad file is reported, and the rest are read. Gives the exit status. */
int read_software_trees(const struct words *trees, struct static_training *training);

/* Gives `known` and the tokens of every ELF file and static library below `paths`, to be freed. */
int read_toolchains(const struct words *paths, struct token_list known, struct token_list *tokens,
                    struct error *err);
