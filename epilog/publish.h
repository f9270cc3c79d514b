/* The last step of a run: its record goes into the archive, and its label into its comment. */
#pragma once

#include "common/base/json.h"
#include "common/node/node.h"
#include "common/slurm/accounting.h"

/* Whether the row's comment rests on more than the record does. That happens when a summary comes
 * twice, or after another node took over as the writer. */
bool is_outdone(const struct job_row *row, json_object *record);

/* Logs a failure: the label is worth writing without its evidence. */
void publish_record(const struct node *node, json_object *record);

int publish_comment(const struct node *node, struct accounting *accounting,
                    const struct job_row *row, json_object *record, struct error *err);
