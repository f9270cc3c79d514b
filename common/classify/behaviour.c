#include "common/classify/behaviour.h"

static void set_verdict(json_object *node, struct verdict verdict)
{
    verdict_to_json(&verdict, json_add_object(node, "dynamic"));
}

int behaviour_to_json(const struct series *series, const char *source, double trim,
                      const struct dynamic_model *model, json_object *node, struct error *err)
{
    json_set_text(node, "source", source);
    json_set_integer(node, "samples", (int64_t)series->samples);
    if (series->samples < MIN_SAMPLES) {
        set_verdict(node, verdict_unnamed(model ? NONE_SHORT : NONE_NO_MODEL));
        return 0;
    }
    AUTO(features_free) struct features features = features_of_series(series, trim);
    json_object_object_add(node, "features", features_to_json(&features));
    set_verdict(node, model ? dynamic_classify(model, &features) : verdict_unnamed(NONE_NO_MODEL));
    if (!model)
        return 0;
    json_set_text(node, "dynamic_model", model->file.id);
    const char *missing = dynamic_missing_metric(model, &features);
    return missing
               ? fail(err, "needs the metric %s, which the source %s doesn't give", missing, source)
               : 0;
}
