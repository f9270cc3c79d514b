#include "cli/correction/naming.h"

#include <string.h>

#include "cli/software/corrected.h"
#include "common/base/text.h"

/* As label_from_name(), but for python+numpy and unknown. */
static int label_of(char label[LABEL_SIZE], const char *name, struct error *err)
{
    if (is_same_name(name, UNKNOWN)) {
        set_text_sized(label, LABEL_SIZE, UNKNOWN);
        return 0;
    }
    const char *plus = strrchr(name, '+');
    char last[LABEL_SIZE];
    if (!plus || plus == name || plus[-1] == '+' || label_from_name(last, plus + 1, err) < 0)
        return label_from_name(label, name, err);
    if (label_of(label, path_of("%.*s", (int)(plus - name), name).text, err) < 0)
        return -1;
    size_t length = strlen(label);
    if ((size_t)snprintf(label + length, LABEL_SIZE - length, "+%s", last) >= LABEL_SIZE - length)
        return fail(err, "the label \"%s\" is longer than %d characters", name, LABEL_SIZE - 1);
    return 0;
}

/* One that the model has only from corrections is not its own. */
static const struct application *own_application(const struct static_model *model,
                                                 const char *label)
{
    for (const struct static_sample *sample = model->samples;
         sample < model->samples + model->sample_count; sample++)
        if (!is_from_correction(sample) &&
            is_same_name(model->applications[sample->application].label, label))
            return &model->applications[sample->application];
    return NULL;
}

static int take_category(const struct call *call, struct application *application)
{
    const char *given = option_value(call, "category");
    char category[LABEL_SIZE];
    struct error err;
    if (!given)
        return EXIT_OK;
    if (label_from_name(category, given, &err) < 0 || strlen(category) >= CATEGORY_SIZE)
        return wrong_call(call, "--category needs a name of up to %d characters, such as cfd",
                          CATEGORY_SIZE - 1);
    if (strcmp(application->label, UNKNOWN) == 0)
        return wrong_call(call, "what is unknown has no category");
    if (strcmp(category, MODULE) == 0)
        return wrong_call(call, "only a library can be a module");
    SET_TEXT(application->category, category);
    return EXIT_OK;
}

int name_application(const struct call *call, const struct corrections *corrections,
                     const char *name, struct application *application)
{
    *application = (struct application){"", ""};
    struct error err;
    if (label_of(application->label, name, &err) < 0)
        return wrong_call(call, "%s", err.text);
    FOR_JSON_ARRAY (earlier, corrections->all)
        if (!json_member(earlier.value, "undone") &&
            is_same_name(json_text(earlier.value, "label"), application->label))
            *application = corrected_application(corrections, earlier.value);

    /* The first training on corrections may be what makes the site's model. */
    AUTO(static_model_close) struct static_model model;
    if (static_model_open(&model, model_to_correct(call).text, &err) < 0)
        return failure(&err);
    const struct application *known = own_application(&model, application->label);
    if (known && strcmp(known->category, MODULE) == 0)
        return wrong_call(call, "%s is a module; name its interpreter too, as in python+%s",
                          known->label, known->label);
    if (known)
        SET_TEXT(application->label, known->label);
    if (known && known->category[0])
        SET_TEXT(application->category, known->category);
    if (take_category(call, application) != EXIT_OK)
        return EXIT_USAGE;
    if (known && known->category[0] && strcmp(known->category, application->category) != 0)
        return wrong_call(call,
                          "the model has %s in the category %s; choose another label, or "
                          "change that with train static --category",
                          known->label, known->category);
    return EXIT_OK;
}
