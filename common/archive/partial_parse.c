#include "common/archive/partial_parse.h"

#include <string.h>

#include "common/base/alloc.h"

/* json-c also takes single quotes and comments. A line with those is left to it. */
#define LANDMARKS "\"{}[]'/"

bool record_parse_head(const char *line, struct record_head *head)
{
    const char *end = strstr(line, "\"end\":");
    AUTO_FREE char *text = end ? xprintf("%.*s\"end\":0}", (int)(end - line), line) : NULL;
    AUTO_JSON json_object *object = text ? json_tokener_parse(text) : NULL;
    *head = record_head_from_json(object);
    return head->format && head->cluster[0] && head->job && head->start;
}

/* NULL where the string is not closed. */
static const char *closing_quote(const char *opening)
{
    for (const char *quote = opening; (quote = strchr(quote + 1, '"'));) {
        const char *escapes = quote;
        while (escapes[-1] == '\\')
            escapes--;
        if ((quote - escapes) % 2 == 0)
            return quote;
    }
    return NULL;
}

static bool is_key_among(const char *opening, const char *closing, const char *const names[])
{
    size_t length = (size_t)(closing - opening) - 1;
    if (closing[1] != ':')
        return false;
    for (; *names; names++)
        if (opening[1] == **names && strncmp(opening + 1, *names, length) == 0 && !(*names)[length])
            return true;
    return false;
}

/* From an opening bracket to the one that closes it; or NULL. */
static const char *closing_bracket(const char *at)
{
    for (size_t depth = 0; at && (at = strpbrk(at, LANDMARKS)); at = at ? at + 1 : NULL) {
        if (*at == '"')
            at = closing_quote(at);
        else if (*at == '{' || *at == '[')
            depth++;
        else if (*at != '}' && *at != ']')
            return NULL;
        else if (--depth == 0)
            return at;
    }
    return NULL;
}

struct copy {
    const char *from; /* what has been neither copied nor left out */
    char *to;
};

/* Empties the value that starts here, or the objects that it lists. Gives where to go on, or NULL.
 */
static const char *leave_out(struct copy *copy, const char *at)
{
    at += strspn(at, " ");
    bool is_list = *at == '[';
    for (at += is_list ? 1 + strspn(at + 1, " ") : 0; *at == '{'; at += strspn(at, ", ")) {
        copy->to = mempcpy(copy->to, copy->from, (size_t)(at + 1 - copy->from));
        copy->from = closing_bracket(at);
        if (!copy->from)
            return NULL;
        at = copy->from + 1;
        if (!is_list)
            break;
    }
    return at;
}

static bool abridge(const char *line, const char *const names[], char *text)
{
    struct copy copy = {line, text};
    for (const char *at = line; (at = strpbrk(at, "\"'/"));) {
        const char *closing = *at == '"' ? closing_quote(at) : NULL;
        if (!closing)
            return false;
        at = is_key_among(at, closing, names) ? leave_out(&copy, closing + 2) : closing + 1;
        if (!at)
            return false;
    }
    stpcpy(copy.to, copy.from);
    return true;
}

json_object *record_abridged(const char *line, const char *const names[])
{
    AUTO_FREE char *text = xrealloc(NULL, strlen(line) + 1, 1);
    return json_tokener_parse(abridge(line, names, text) ? text : line);
}

/* Each of the skip functions returns where the text goes on, or NULL. */

static const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

static const char *skip_digits(const char *at)
{
    const char *first = at;
    while (*at >= '0' && *at <= '9')
        at++;
    return at > first ? at : NULL;
}

static const char *skip_number(const char *first)
{
    enum { MAX_LENGTH = 32 };
    const char *at = first + (*first == '-');
    at = *at == '0' ? at + 1 : skip_digits(at);
    if (at && *at == '.')
        at = skip_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = skip_digits(at + 1 + (at[1] == '-' || at[1] == '+'));
    return at && at - first <= MAX_LENGTH ? at : NULL;
}

static const char *skip_string(const char *at)
{
    if (*at != '"')
        return NULL;
    for (at++; *(at += strcspn(at, "\"\\")) == '\\'; at += 2)
        if (!at[1] || !strchr("\"\\/bfnrt", at[1]))
            return NULL;
    return *at ? at + 1 : NULL;
}

static const char *skip_value(const char *at, unsigned depth);

static const char *skip_members(const char *at, unsigned depth)
{
    const char closing = *at == '{' ? '}' : ']';
    at = skip_spaces(at + 1);
    if (*at == closing)
        return at + 1;
    for (;; at = skip_spaces(at + 1)) {
        if (closing == '}') {
            at = skip_string(at);
            if (!at || *at != ':')
                return NULL;
            at = skip_spaces(at + 1);
        }
        at = skip_value(at, depth + 1);
        if (!at || *at != ',')
            return at && *at == closing ? at + 1 : NULL;
    }
}

static const char *skip_value(const char *at, unsigned depth)
{
    enum { MAX_DEPTH = JSON_TOKENER_DEFAULT_DEPTH / 2 };
    static const char *const WORDS[] = {"null", "true", "false"};
    if (*at == '{' || *at == '[')
        return depth < MAX_DEPTH ? skip_members(at, depth) : NULL;
    if (*at == '"')
        return skip_string(at);
    for (size_t i = 0; i < COUNT(WORDS); i++)
        if (*at == WORDS[i][0] && strncmp(at, WORDS[i], strlen(WORDS[i])) == 0)
            return at + strlen(WORDS[i]);
    return skip_number(at);
}

bool line_is_plain_json(const char *line)
{
    const char *end = *line == '{' ? skip_value(line, 0) : NULL;
    return end && !end[strspn(end, " \t\r\n")];
}
