#include "common/base/text.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "common/base/alloc.h"

enum { LAST_CODE_POINT = 0x10ffff };

static char *escaped(const char *text, bool keep_controls)
{
    size_t left = strlen(text);
    char *result = xcalloc(4 * left + 1, 1), *out = result;
    /* Loading the locale costs more than all else, and most text needs none. */
    for (; *text >= ' ' && *text <= '~'; left--)
        *out++ = *text++;
    if (!left)
        return result;
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    while (left) {
        wchar_t character;
        mbstate_t state = {0};
        size_t length = mbrtowc(&character, text, left, &state);
        if (length <= left && character <= LAST_CODE_POINT &&
            (keep_controls || !iswcntrl((wint_t)character))) {
            out = mempcpy(out, text, length);
        } else {
            out += sprintf(out, "\\x%02x", (unsigned char)*text);
            length = 1;
        }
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
    return escaped(text, true);
}

char *text_as_line(const char *text)
{
    return escaped(text, false);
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
    snprintf(array, size, "%s", text);
}
