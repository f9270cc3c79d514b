#include "cli/annotator/relabelling.h"

#include "common/base/alloc.h"
#include "common/comment/comment.h"
#include "common/record/merge.h"

unsigned flags_of_programs_ever(const struct job_record *record)
{
    unsigned flags = 0;
    for (size_t i = 0; i < record->program_count; i++)
        flags |= record->programs[i].verdict.flags | record->programs[i].was.flags;
    for (size_t i = 0; i < record->relabelling_count; i++)
        flags |= comment_flags_in(record->relabellings[i].was) & ~record->flags;
    return flags;
}

static void add_correction_id(json_object *ids, uint32_t id)
{
    FOR_JSON_ARRAY (known, ids)
        if (json_object_get_int64(known.value) == id)
            return;
    if (id)
        json_object_array_add(ids, json_object_new_int64(id));
}

static void add_history_entry(const struct relabeller *relabeller, const struct job_record *old,
                              struct job_record *record, const char *reason)
{
    AUTO_JSON json_object *ids = json_object_new_array();
    for (size_t i = 0; i < record->program_count; i++)
        add_correction_id(ids, record->programs[i].verdict.correction);
    add_correction_id(ids, record->dynamic.correction);
    struct attribution attribution = attribution_now();
    struct comment was = comment_from_record(old, FLAGS_ALL);
    struct comment now = comment_from_record(record, FLAGS_ALL);
    const struct record_relabelling entry = {
        .time = attribution.time,
        .by = attribution.by,
        .reason = reason,
        .was = was.text,
        .now = now.text,
        .static_model = relabeller->static_model->file.id,
        .dynamic_model = relabeller->dynamic_model ? relabeller->dynamic_model->file.id : NULL,
        .corrections = ids,
    };
    json_struct_copy(&RECORD_RELABELLING_JSON, &entry,
                     APPEND(record->relabellings, record->relabelling_count));
}

static bool verdicts_are_equal(const struct stored_verdict *a, const struct stored_verdict *b)
{
    AUTO_JSON json_object *first = json_struct_write(&VERDICT_JSON, a);
    AUTO_JSON json_object *second = json_struct_write(&VERDICT_JSON, b);
    return json_object_equal(first, second);
}

bool relabel_record(struct relabeller *relabeller, const struct job_record *old, const char *reason,
                    struct job_record *revised)
{
    AUTO(record_free) struct job_record record = record_copy(old);
    bool has_changed = record_relabel_programs(relabeller, &record);
    has_changed |= record_relabel_nodes(relabeller, &record);
    /* This host's settings are good, or the command would not have come so far. */
    has_changed |= record.has_bad_setting;
    record.has_bad_setting = false;
    record_update_labels(&record);
    /* A node that never reported may have flagged the job while it ran. */
    record.flags |= old->flags & RECOGNISED_FLAGS & ~flags_of_programs_ever(old);
    if (record_correct_dynamic_label(relabeller, &record) || old->dynamic.correction)
        has_changed |= !verdicts_are_equal(&record.dynamic, &old->dynamic);
    if (!has_changed)
        return false;
    add_history_entry(relabeller, old, &record, reason);
    /* New verdicts have texts that are NULL. A copy has none, like a record that was read. */
    *revised = record_copy(&record);
    return true;
}

bool record_may_change(struct relabeller *relabeller, const struct job_record *record,
                       bool are_nodes_settled)
{
    return record->has_bad_setting || record->dynamic.correction ||
           corrections_find_for_behaviour(&relabeller->corrections, &record->head) ||
           (!are_nodes_settled && record_nodes_may_change(relabeller, record)) ||
           record_programs_may_change(relabeller, record);
}
