#include "common/base/date.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "common/base/scope.h"

static const char *after_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* What follows `word` at the start of the text, or NULL. */
static const char *after(const char *text, const char *word)
{
    text = after_spaces(text);
    return strncasecmp(text, word, strlen(word)) == 0 ? after_spaces(text + strlen(word)) : NULL;
}

static bool parse_age(const char *text, double *seconds)
{
    /* A bare m could be minutes or months. */
    static const struct {
        const char *pattern;
        double seconds;
    } UNITS[] = {{"s?(ec?(ond)?(s))", 1},
                 {"min?(ute)?(s)", 60},
                 {"h?(our?(s))", 3600},
                 {"d?(ay?(s))", 86400},
                 {"w?(eek?(s))", 604800}};
    *seconds = 0;
    const char *rest = after(text, "now");
    if (rest && !*rest)
        return true;
    bool is_ahead = rest && *rest == '+';
    rest = rest ? after(rest, is_ahead ? "+" : "-") : after(text, "-") ?: after_spaces(text);
    if (!rest || !isdigit((unsigned char)*rest))
        return false;
    char *unit, pattern[64];
    double count = strtod(rest, &unit);
    for (size_t i = 0; i < COUNT(UNITS); i++) {
        snprintf(pattern, sizeof pattern, "*( )%s?(+( )ago)*( )", UNITS[i].pattern);
        if (fnmatch(pattern, unit, FNM_EXTMATCH | FNM_CASEFOLD) == 0) {
            *seconds = (is_ahead ? -count : count) * UNITS[i].seconds;
            return *seconds > -(double)INT_MAX;
        }
    }
    return false;
}

static bool parse_time_of_day(const char *rest, struct tm *parts, bool *has_zone)
{
    if (!(rest = strptime(rest, " %H:%M", parts)))
        return false;
    rest = strptime(rest, ":%S", parts) ?: rest;
    rest += *rest == '.' ? 1 + strspn(rest + 1, "0123456789") : 0;
    *has_zone = *after_spaces(rest);
    rest = *has_zone ? after(rest, "UTC") ?: strptime(rest, " %z", parts) : rest;
    return rest && !*after_spaces(rest);
}

/* Gives whether `rest` is nothing, or a time of day. */
static bool parse_clock(const char *rest, struct tm *parts, bool *has_zone)
{
    return !*after_spaces(rest) ||
           (strchr("Tt ,", *rest) && parse_time_of_day(rest + 1, parts, has_zone));
}

static bool parse_day(const char *text, time_t now, struct tm *parts, bool *has_zone)
{
    static const char *const FORMATS[] = {" %Y-%m-%d",  " %Y/%m/%d", " %d.%m.%Y", " %d %b %Y",
                                          " %b %d, %Y", " %b %d %Y", " %d-%b-%Y", " %Y-%m"};
    static const struct {
        const char *word;
        int days, hour;
    } DAYS[] = {{"today", 0, 0},    {"yesterday", -1, 0}, {"tomorrow", 1, 0},
                {"midnight", 0, 0}, {"noon", 0, 12},      {"", 0, 0}};
    bool is_clock = fnmatch("*( )[0-9]?([0-9]):*", text, FNM_EXTMATCH) == 0;
    for (size_t i = 0; i < COUNT(DAYS); i++) {
        if (DAYS[i].word[0] ? !after(text, DAYS[i].word) : !is_clock)
            continue;
        struct tm day;
        localtime_r(&now, &day);
        *parts = (struct tm){.tm_year = day.tm_year, .tm_mon = day.tm_mon};
        parts->tm_mday = day.tm_mday + DAYS[i].days;
        parts->tm_hour = DAYS[i].hour;
        timegm(parts);
        return is_clock ? parse_time_of_day(text, parts, has_zone)
                        : parse_clock(after_spaces(text) + strlen(DAYS[i].word), parts, has_zone);
    }
    /* strptime would read 2025131 as a date too. */
    bool is_compact = strspn(after_spaces(text), "0123456789") == strlen("YYYYMMDD");
    for (size_t i = 0; i < COUNT(FORMATS); i++) {
        *parts = (struct tm){.tm_mday = 1};
        const char *rest = strptime(text, is_compact ? " %Y%m%d" : FORMATS[i], parts);
        /* A year of two digits is one of the first century to strptime. */
        if (rest && parts->tm_year >= 0 && parse_clock(rest, parts, has_zone))
            return true;
    }
    return false;
}

int date_parse_any(const char *text, time_t now, time_t *moment, struct error *err)
{
    double age;
    struct tm parts;
    bool has_zone = false;
    if (fnmatch("@+([0-9])", text, FNM_EXTMATCH) == 0) {
        *moment = strtol(text + 1, NULL, 10);
    } else if (parse_age(text, &age)) {
        *moment = age < (double)now ? now - (time_t)age : 0;
    } else if (parse_day(text, now, &parts, &has_zone)) {
        struct tm checked = parts;
        time_t in_utc = timegm(&checked);
        if (checked.tm_mon != parts.tm_mon)
            return fail(err, "\"%s\" is no day of that month", text);
        parts.tm_isdst = -1;
        *moment = has_zone ? in_utc - parts.tm_gmtoff : mktime(&parts);
    } else if (fnmatch("*( )[0-9]?([0-9])[/-][0-9]?([0-9])?([/-]*)", text, FNM_EXTMATCH) == 0) {
        return fail(err, "\"%s\" may begin with the day or the month; write it as 2025-01-31",
                    text);
    } else {
        return fail(
            err, "\"%s\" is no date such as 2025-01-31, 2025-01-31T14:30, yesterday or now-3days",
            text);
    }
    return 0;
}

int date_parse(const char *text, time_t now, time_t *moment, struct error *err)
{
    if (date_parse_any(text, now, moment, err) < 0)
        return -1;
    return *moment > now ? fail(err, "\"%s\" lies in the future", text) : 0;
}
