#include "common/archive/record_pack.h"
#include "common/base/alloc.h"
#include "tests/unit/unit.h"

static const char *const LINES[] = {
    "{}",
    "{'format':1,'cluster':'c','job':7,'array_job':5,'array_task':0,'start':10,'resized':15,"
    "'end':20,'user':'','uid':0,'bad_setting':true,'use':{'cpu':0,'cpus':4,'idle':true},"
    "'static':[{'label':'bwa','confidence':0.5,'flags':['miner'],'share':1}],'flags':['packed'],"
    "'dynamic':{'label':'unknown','correction':3},'programs':[{'path':'/a','label':'python+x',"
    "'sha256':'ab','ssdeep':{},'sketches':{'words':'AAAA'},'flagged_libraries':{'cd':'/l.so'},"
    "'script':{'path':'/s.py'},'packages':[{'name':'x','use':'run','cpu_share':0.5},{},{}],"
    "'was':{'label':'unknown','problem':'none'}},7],'nodes':[{'node':'n1','features':{},"
    "'code':'pooled','starter':true,'phases':[{'label':'a'}]}],'pooled_code':{'samples':3},"
    "'relabelled':[{'time':30,'by':'root','corrections':[3]}]}",
};

static void forget_originals(const struct json_format *format, char *owner)
{
    for (size_t i = 0; i < format->field_count; i++) {
        const struct json_field *field = &format->fields[i];
        char *value = owner + field->offset;
        if (field->kind == JSON_KIND_ORIGINAL) {
            json_object_put(*(json_object **)value);
            *(json_object **)value = NULL;
        }
        if (field->kind == JSON_KIND_STRUCT)
            forget_originals(field->format, value);
        size_t count = field->kind == JSON_KIND_LIST ? *(size_t *)(owner + field->count_offset) : 0;
        for (size_t n = 0; n < count; n++)
            forget_originals(field->format, *(char **)value + n * field->format->struct_size);
    }
}

static char *packed(const struct job_record *record, size_t *size)
{
    char *bytes;
    FILE *out = open_memstream(&bytes, size);
    record_pack(record, out);
    fclose(out);
    return bytes;
}

static void an_unpacked_record_has_every_known_member(void **state)
{
    for (size_t i = 0; i < COUNT(LINES); i++) {
        AUTO_JSON json_object *object = json_tokener_parse(LINES[i]);
        assert_non_null(object);
        AUTO(record_free) struct job_record record = record_from_json(object);
        size_t size;
        AUTO_FREE char *bytes = packed(&record, &size);
        AUTO(record_free) struct job_record unpacked;
        assert_true(record_unpack(bytes, size, &unpacked));
        assert_non_null(unpacked.head.account);
        forget_originals(&RECORD_JSON, (char *)&record);
        AUTO_JSON json_object *expected = record_to_json(&record);
        AUTO_JSON json_object *found = record_to_json(&unpacked);
        assert_string_equal(json_line(found), json_line(expected));
    }
}

static void damaged_bytes_are_refused_or_read_within_bounds(void **state)
{
    AUTO_JSON json_object *object = json_tokener_parse(LINES[1]);
    AUTO(record_free) struct job_record record = record_from_json(object);
    size_t size;
    AUTO_FREE char *bytes = packed(&record, &size);
    for (size_t i = 0; i < size; i++) {
        AUTO_FREE char *start = xcopy(bytes, i, 1);
        AUTO(record_free) struct job_record cut;
        assert_false(record_unpack(start, i, &cut));
        AUTO_FREE char *changed = xcopy(bytes, size, 1);
        changed[i] = (char)~changed[i];
        AUTO(record_free) struct job_record other;
        if (record_unpack(changed, size, &other))
            json_object_put(record_to_json(&other));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unpacked_record_has_every_known_member),
        cmocka_unit_test(damaged_bytes_are_refused_or_read_within_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
