/* The corrections that admins have made. They are kept as JSON Lines in corrections_file.
 *
 * A correction holds the fingerprints of its programs, so training needs neither the files nor the
 * archive. If several corrections apply, one about that very run wins, then one about the script,
 * then one about a package, and then one about the file. Among equals, the latest wins.
 */
#pragma once

#include "common/base/text_map.h"
#include "common/config/settings.h"
#include "common/corrections/correction_json.h"

struct corrections {
    struct correction *items; /* in the order of their ids, also those that were taken back */
    size_t count;
    /* Only corrections.c uses these. Their values point to the corrections that are in force. */
    struct text_map by_subject, category_by_label;
    unsigned scopes_in_force; /* a bit for each enum correction_scope */
};

/* A missing file holds no corrections. A damaged file fails as a whole, since the line that was
 * lost may be an undo. Call corrections_free() whether or not this fails. */
int corrections_load(struct corrections *corrections, const char *path, struct error *err);
void corrections_free(struct corrections *corrections);

/* These set the line's format and attribution, and a correction's id. Then they append the line. */
int corrections_append(const struct settings *settings, struct correction *correction,
                       struct error *err);
int corrections_append_undo(const struct settings *settings, struct undo *undo, struct error *err);

/* These return a correction, borrowed, or NULL. All but the first find only corrections that are in
 * force. `sum` is a program_id_of(). A user chooses scripts and packages, so a correction of those
 * never applies to a program that its node has recognised as a miner or a cracker. */
struct correction *corrections_find(const struct corrections *corrections, uint32_t id);
const struct correction *corrections_find_for_file(const struct corrections *corrections,
                                                   const char *sum);
const struct correction *corrections_find_for_program(const struct corrections *corrections,
                                                      const struct record_head *run,
                                                      const struct program *program);
const struct correction *corrections_find_for_behaviour(const struct corrections *corrections,
                                                        const struct record_head *run);

/* The correction's label, which may be UNKNOWN, with the latest category that was given for it. */
struct application correction_application(const struct corrections *corrections,
                                          const struct correction *correction);

/* The present time and the user. Under sudo, that is the user who became root. */
struct attribution attribution_now(void);
