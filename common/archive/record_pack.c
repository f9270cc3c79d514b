#include "common/archive/record_pack.h"

#include <string.h>
#include <xxhash.h>

#include "common/base/alloc.h"

/* A struct is a mask of the fields that are set, followed by those fields. A text ends with NUL. A
 * raw member is its JSON as a text, or the empty text for an empty object. A list is its length and
 * its items. Any other field is its bytes. Raise the version when this changes. */
enum { PACK_VERSION = 1 };
typedef uint32_t field_mask;

static size_t *count_of(const struct json_field *field, const char *owner)
{
    return (size_t *)(owner + field->count_offset);
}

static field_mask set_fields(const struct json_format *format, const char *owner);

static bool is_set(const struct json_field *field, const char *owner)
{
    const char *value = owner + field->offset;
    switch (field->kind) {
    case JSON_KIND_ORIGINAL:
        return false;
    case JSON_KIND_TEXT:
        return *(const char *const *)value && *(const char *const *)value != JSON_NO_TEXT;
    case JSON_KIND_CHARS:
    case JSON_KIND_OPTIONAL_INTEGER:
    case JSON_KIND_OPTIONAL_NUMBER:
        return *value;
    case JSON_KIND_STRUCT:
        return set_fields(field->format, value);
    case JSON_KIND_LIST:
        return *count_of(field, owner);
    default:
        return memcmp(value, &(uint64_t){0}, field->size) != 0;
    }
}

static field_mask set_fields(const struct json_format *format, const char *owner)
{
    if (format->field_count > CHAR_BIT * sizeof(field_mask))
        abort();
    field_mask mask = 0;
    for (size_t i = 0; i < format->field_count; i++)
        mask |= (field_mask)is_set(&format->fields[i], owner) << i;
    return mask;
}

static void pack_text(const char *text, FILE *out)
{
    fwrite_unlocked(text, strlen(text) + 1, 1, out);
}

static void pack_struct(const struct json_format *format, const char *owner, FILE *out);

static void pack_field(const struct json_field *field, const char *owner, FILE *out)
{
    const char *value = owner + field->offset;
    if (field->kind == JSON_KIND_TEXT) {
        pack_text(*(const char *const *)value, out);
    } else if (field->kind == JSON_KIND_CHARS) {
        pack_text(value, out);
    } else if (field->kind == JSON_KIND_RAW) {
        json_object *raw = *(json_object *const *)value;
        bool is_empty =
            json_object_is_type(raw, json_type_object) && !json_object_object_length(raw);
        pack_text(is_empty ? "" : json_line(raw), out);
    } else if (field->kind == JSON_KIND_OPTIONAL_INTEGER ||
               field->kind == JSON_KIND_OPTIONAL_NUMBER) {
        fwrite_unlocked(value + offsetof(struct optional_integer, value), sizeof(int64_t), 1, out);
    } else if (field->kind == JSON_KIND_STRUCT) {
        pack_struct(field->format, value, out);
    } else if (field->kind == JSON_KIND_LIST) {
        uint32_t count = (uint32_t)*count_of(field, owner);
        fwrite_unlocked(&count, sizeof count, 1, out);
        for (size_t i = 0; i < count; i++)
            pack_struct(field->format, *(char *const *)value + i * field->format->struct_size, out);
    } else {
        fwrite_unlocked(value, field->size, 1, out);
    }
}

static void pack_struct(const struct json_format *format, const char *owner, FILE *out)
{
    field_mask mask = set_fields(format, owner);
    fwrite_unlocked(&mask, sizeof mask, 1, out);
    for (size_t i = 0; i < format->field_count; i++)
        if (mask >> i & 1)
            pack_field(&format->fields[i], owner, out);
}

void record_pack(const struct job_record *record, FILE *out)
{
    pack_struct(&RECORD_JSON, (const char *)record, out);
}

struct unpacking {
    const char *at, *end;
    json_object *empty; /* All empty objects of a record are this one. */
    bool is_damaged;
};

static inline void take_bytes(struct unpacking *from, void *to, size_t size)
{
    if ((size_t)(from->end - from->at) < size) {
        from->is_damaged = true;
        return;
    }
    memcpy(to, from->at, size);
    from->at += size;
}

static const char *take_text(struct unpacking *from)
{
    const char *text = from->at, *end = memchr(text, '\0', (size_t)(from->end - text));
    from->is_damaged |= !end;
    from->at = end ? end + 1 : from->end;
    return end ? text : JSON_NO_TEXT;
}

static void unpack_chars(struct unpacking *from, char *to, size_t size)
{
    const char *text = take_text(from);
    from->is_damaged = from->is_damaged || (size_t)(from->at - text) > size;
    if (!from->is_damaged)
        memcpy(to, text, (size_t)(from->at - text));
}

static json_object *unpack_raw(struct unpacking *from, json_type type)
{
    const char *text = take_text(from);
    if (!text[0] && !from->empty)
        from->empty = json_object_new_object();
    json_object *raw = text[0] ? json_tokener_parse(text) : json_object_get(from->empty);
    from->is_damaged |= !raw || (type && !json_object_is_type(raw, type));
    return raw;
}

static void unpack_struct(struct unpacking *from, const struct json_format *format, char *owner,
                          bool is_there);

static void unpack_list(struct unpacking *from, const struct json_field *field, char *owner)
{
    uint32_t count = 0;
    take_bytes(from, &count, sizeof count);
    from->is_damaged |= count > (size_t)(from->end - from->at) / sizeof(field_mask);
    if (from->is_damaged)
        return;
    /* APPEND expects room up to the next power of two. */
    size_t size = field->format->struct_size, capacity = 1;
    while (capacity < count)
        capacity *= 2;
    char *items = memset(xrealloc(NULL, capacity, size), 0, count * size);
    *(char **)(owner + field->offset) = items;
    *count_of(field, owner) = count;
    for (size_t i = 0; i < count; i++)
        unpack_struct(from, field->format, items + i * size, true);
}

static void unpack_field(struct unpacking *from, const struct json_field *field, char *owner)
{
    char *value = owner + field->offset;
    switch (field->kind) {
    case JSON_KIND_ORIGINAL:
        from->is_damaged = true;
        break;
    case JSON_KIND_TEXT:
        *(const char **)value = take_text(from);
        break;
    case JSON_KIND_CHARS:
        unpack_chars(from, value, field->size);
        break;
    case JSON_KIND_RAW:
        *(json_object **)value = unpack_raw(from, field->raw_type);
        break;
    case JSON_KIND_BOOL:
        take_bytes(from, &(char){0}, 1);
        *(bool *)value = true;
        break;
    case JSON_KIND_OPTIONAL_INTEGER:
    case JSON_KIND_OPTIONAL_NUMBER:
        *(bool *)value = true;
        take_bytes(from, value + offsetof(struct optional_integer, value), sizeof(int64_t));
        break;
    case JSON_KIND_INT64:
    case JSON_KIND_NUMBER:
        take_bytes(from, value, sizeof(int64_t));
        break;
    case JSON_KIND_STRUCT:
        unpack_struct(from, field->format, value, true);
        break;
    case JSON_KIND_LIST:
        unpack_list(from, field, owner);
        break;
    default:
        take_bytes(from, value, sizeof(uint32_t));
    }
}

/* `owner` is all zeros. A text that is not set must still be one. */
static void unpack_struct(struct unpacking *from, const struct json_format *format, char *owner,
                          bool is_there)
{
    field_mask mask = 0;
    if (is_there)
        take_bytes(from, &mask, sizeof mask);
    const struct json_field *end = format->fields + format->field_count;
    for (const struct json_field *field = format->fields; field < end; field++, mask >>= 1) {
        if (mask & 1)
            unpack_field(from, field, owner);
        else if (field->kind == JSON_KIND_TEXT)
            *(const char **)(owner + field->offset) = JSON_NO_TEXT;
        else if (field->kind == JSON_KIND_STRUCT)
            unpack_struct(from, field->format, owner + field->offset, false);
    }
}

bool record_unpack(const void *data, size_t size, struct job_record *record)
{
    *record = (struct job_record){0};
    if (!size)
        return false;
    struct unpacking from = {.at = data, .end = (const char *)data + size};
    unpack_struct(&from, &RECORD_JSON, (char *)record, true);
    json_object_put(from.empty);
    return !from.is_damaged && from.at == from.end;
}

static uint64_t layout_of(const struct json_format *format, uint64_t hash)
{
    for (size_t i = 0; i < format->field_count; i++) {
        const struct json_field *field = &format->fields[i];
        AUTO_FREE char *text =
            xprintf("%zu %s %d %zu", i, field->key ?: "", field->kind, field->size);
        hash = XXH64(text, strlen(text), hash);
        for (size_t bit = 0; bit < field->name_count; bit++)
            hash = XXH64(field->names[bit], strlen(field->names[bit]), hash);
        if (field->format)
            hash = layout_of(field->format, hash);
    }
    return hash;
}

uint64_t record_pack_layout(void)
{
    return layout_of(&RECORD_JSON, PACK_VERSION);
}
