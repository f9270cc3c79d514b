#include "cli/purge/selection.h"

#include <pwd.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/date.h"

#define BLANKS " \t\r\n"

enum uid_use { IF_NAMELESS = 1, ALWAYS };

static void add_user(struct selection *selection, const char *user)
{
    json_set_integer(selection->users, user, 1);
    const struct passwd *known = getpwnam(user);
    if (known)
        json_set_integer(selection->uids, path_of("%u", known->pw_uid).text, IF_NAMELESS);
    else if (!user[strspn(user, "0123456789")])
        json_set_integer(selection->uids, user, ALWAYS);
}

static int take_date(const struct call *call, const char *option, time_t *moment)
{
    struct error err;
    if (option_given(call, option) &&
        date_parse(option_value(call, option), time(NULL), moment, &err) < 0)
        return wrong_call(call, "--%s: %s", option, err.text);
    return EXIT_OK;
}

int selection_of_call(struct selection *selection, const struct call *call)
{
    *selection =
        (struct selection){json_object_new_object(), json_object_new_object(), 0, LONG_MAX};
    const struct words *lists = option_values(call, "user");
    for (size_t i = 0; i < lists->count; i++) {
        AUTO_FREE char *list = xstrdup(lists->items[i]);
        for (char *rest = list; rest;) {
            char *user = strsep(&rest, ",");
            user += strspn(user, BLANKS);
            for (size_t end = strlen(user); end && strchr(BLANKS, user[end - 1]);)
                user[--end] = '\0';
            /* An unset variable in a script must not mean everybody. */
            if (!user[0])
                return wrong_call(call, "--user needs a name or a uid");
            add_user(selection, user);
        }
    }
    if (take_date(call, "since", &selection->since) != EXIT_OK ||
        take_date(call, "before", &selection->before) != EXIT_OK)
        return EXIT_USAGE;
    return selection->since < selection->before
               ? EXIT_OK
               : wrong_call(call, "--since must be earlier than --before");
}

void selection_free(struct selection *selection)
{
    json_object_put(selection->users);
    json_object_put(selection->uids);
}

bool selection_takes(const struct selection *selection, const char *user, json_object *uid,
                     time_t moment)
{
    bool has_period = selection->since > 0 || selection->before < LONG_MAX;
    if (has_period && (moment <= 0 || moment < selection->since || moment >= selection->before))
        return false;
    double use = uid ? json_number(selection->uids, json_object_get_string(uid)) : 0;
    return !json_object_object_length(selection->users) || json_member(selection->users, user) ||
           use == ALWAYS || (use == IF_NAMELESS && !user[0]);
}

static json_object *start_of(const char *line)
{
    json_object *record = NULL;
    if (line[0] != '{')
        return NULL;
    size_t flat = 1 + strcspn(line + 1, "[{\n");
    /* The last member is whole if it ends with its quote; a number may have lost digits. */
    const char *end = line[flat - 1] == '"' ? line + flat : NULL;
    for (int tries = 0; !record && tries < 2; tries++, end = memrchr(line, ',', flat)) {
        AUTO_FREE char *start = end ? xprintf("%.*s}", (int)(end - line), line) : NULL;
        record = start ? json_tokener_parse(start) : NULL;
    }
    return record;
}

json_object *record_or_its_start(const char *line, bool needs_all)
{
    static const char *const IDENTITY[] = {"format", "cluster", "job", "start",
                                           "end",    "user",    "uid"};
    AUTO_JSON json_object *start = start_of(line);
    for (size_t i = 0; i < COUNT(IDENTITY); i++)
        needs_all |= !json_member(start, IDENTITY[i]);
    return (needs_all ? json_tokener_parse(line) : NULL) ?: json_object_get(start);
}
