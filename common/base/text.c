#include "common/base/text.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"

enum { LAST_CODE_POINT = 0x10ffff };

enum escape_mode { KEEP_CONTROLS, ESCAPE_AS_BYTES, ESCAPE_AS_JSON };

/* Characters that steer a terminal, reorder the text around them, or hide in it. The zero-width
 * joiner and non-joiner are not among them, since Persian, Indic scripts and emoji need those. */
static bool is_control(wchar_t character)
{
    static const struct {
        wchar_t first, last;
    } RANGES[] = {
        {0, 0x1f},          /* C0 */
        {0x7f, 0x9f},       /* DEL and C1 */
        {0xad, 0xad},       /* soft hyphen */
        {0x61c, 0x61c},     /* Arabic letter mark */
        {0x180e, 0x180e},   /* Mongolian vowel separator */
        {0x200b, 0x200b},   /* zero-width space */
        {0x200e, 0x200f},   /* left-to-right and right-to-left marks */
        {0x2028, 0x202e},   /* line and paragraph separators, embeddings and overrides */
        {0x2060, 0x206f},   /* invisible operators, isolates and shaping controls */
        {0xfeff, 0xfeff},   /* byte order mark */
        {0xfff9, 0xfffb},   /* annotation marks */
        {0xe0000, 0xe007f}, /* tags */
    };
    for (size_t i = 0; i < COUNT(RANGES); i++)
        if (character >= RANGES[i].first && character <= RANGES[i].last)
            return true;
    return false;
}

static char *put_json_escape(char *out, unsigned character)
{
    enum { PLANE = 0x10000, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400 };
    if (character < PLANE)
        return out + sprintf(out, "\\u%04x", character);
    return out + sprintf(out, "\\u%04x\\u%04x", HIGH_SURROGATE + (character - PLANE) / SURROGATES,
                         LOW_SURROGATE + (character - PLANE) % SURROGATES);
}

static size_t printable_ascii_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

static char *escaped(const char *text, enum escape_mode mode)
{
    size_t plain = printable_ascii_length(text), left = strlen(text + plain);
    char *result = xcalloc(plain + strlen("\\u007f") * left + 1, 1);
    char *out = mempcpy(result, text, plain);
    /* Loading the locale costs more than all else, and most text needs none. */
    if (!left)
        return result;
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    for (text += plain; left;) {
        wchar_t character;
        mbstate_t state = {0};
        size_t length = mbrtowc(&character, text, left, &state);
        bool is_valid = length <= left && character <= LAST_CODE_POINT;
        bool is_kept =
            is_valid ? mode == KEEP_CONTROLS || !is_control(character) : mode == ESCAPE_AS_JSON;
        length = is_valid ? length : 1;
        if (is_kept)
            out = mempcpy(out, text, length);
        else if (mode == ESCAPE_AS_JSON)
            out = put_json_escape(out, (unsigned)character);
        else
            for (size_t i = 0; i < length; i++)
                out += sprintf(out, "\\x%02x", (unsigned char)text[i]);
        text += length;
        left -= length;
    }
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return result;
}

char *text_as_utf8(const char *text)
{
    return escaped(text, KEEP_CONTROLS);
}

char *text_as_line(const char *text)
{
    return escaped(text, ESCAPE_AS_BYTES);
}

char *text_escape_json_controls(const char *json)
{
    if (!json[printable_ascii_length(json)])
        return NULL;
    char *result = escaped(json, ESCAPE_AS_JSON);
    if (strcmp(result, json) != 0)
        return result;
    free(result);
    return NULL;
}

static bool continues_a_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

char *text_shortened(const char *text, unsigned long most)
{
    size_t length = strlen(text), head = (most - strlen("...")) / 2, tail = length - head;
    if (length <= most)
        return xstrdup(text);
    while (head && continues_a_character(text[head]))
        head--;
    while (continues_a_character(text[tail]))
        tail++;
    return xprintf("%.*s...%s", (int)head, text, text + tail);
}

const char *without_byte_order_mark(const char *text)
{
    static const char MARK[] = "\xef\xbb\xbf";
    return text + (strncmp(text, MARK, strlen(MARK)) == 0 ? strlen(MARK) : 0);
}

void set_text_sized(char *array, unsigned long size, const char *text)
{
    /* snprintf() is too slow for a reader of a million records. */
    size_t length = strnlen(text ?: "", size - 1);
    memmove(array, text ?: "", length);
    array[length] = '\0';
}
