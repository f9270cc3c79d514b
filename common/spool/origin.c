#include "common/spool/origin.h"

#include <ctype.h>
#include <string.h>

#include "common/base/scope.h"

#define LATER_NODE "later"
#define FROM_STEP "step"

struct origin spool_origin(const char *entry)
{
    struct error ignored;
    AUTO_FREE char *text =
        read_file(path_of("%s/" ORIGIN_FILE, entry).text, PATH_MAX, NULL, &ignored);
    return origin_from_text(text);
}

struct origin origin_from_text(const char *text)
{
    struct origin origin = {0};
    char restarts[16] = "", place[16] = "", source[16] = "";
#define LINE(array)                                                                                \
    {                                                                                              \
        array, sizeof(array)                                                                       \
    }
    const struct {
        char *text;
        size_t size;
    } lines[] = {
        LINE(origin.cluster), LINE(origin.user), LINE(origin.account),   LINE(origin.partition),
        LINE(restarts),       LINE(origin.gpus), LINE(origin.boot.text), LINE(origin.sluid),
        LINE(place),          LINE(source)};
    for (size_t i = 0; text && i < COUNT(lines); i++) {
        size_t length = strcspn(text, "\n");
        snprintf(lines[i].text, lines[i].size, "%.*s", (int)length, text);
        text = text[length] ? text + length + 1 : NULL;
    }
    origin.restarts = isdigit((unsigned char)restarts[0]) ? (int)strtol(restarts, NULL, 10) : -1;
    origin.is_later_node = strcmp(place, LATER_NODE) == 0;
    origin.is_from_step = strcmp(source, FROM_STEP) == 0;
    return origin;
}

bool host_list_begins_elsewhere(const char *list, const char *node)
{
    if (!list[0])
        return false;
    for (bool in_range = false; *list && (in_range || *list != ','); list++) {
        if (in_range && (*list == '-' || *list == ','))
            list += strcspn(list, "]");
        if (*list == '[' || *list == ']')
            in_range = *list == '[';
        else if (!*list || *list != *node++)
            return true;
    }
    return *node;
}

bool origin_is_before_boot(const struct origin *origin)
{
    struct boot_id now = this_boot();
    return origin->boot.text[0] && now.text[0] && strcmp(origin->boot.text, now.text) != 0;
}

int origin_save(const struct origin *origin, const char *entry, struct error *err)
{
    struct path text = path_of(
        "%s\n%s\n%s\n%s\n%d\n%s\n%s\n%s\n%s\n%s", origin->cluster, origin->user, origin->account,
        origin->partition, origin->restarts, origin->gpus, origin->boot.text, origin->sluid,
        origin->is_later_node ? LATER_NODE : "", origin->is_from_step ? FROM_STEP "\n" : "");
    return replace_file_unsynced(path_of("%s/" ORIGIN_FILE, entry).text, text.text,
                                 strlen(text.text), 0600, err);
}
