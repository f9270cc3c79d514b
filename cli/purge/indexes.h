/* Removes the indexes of the archive, which hold a part of each record. */
#pragma once

#include "cli/purge/purge.h"

/* Call it after the records have been removed, or another command could index them again. */
void purge_indexes(struct purge *purge);
