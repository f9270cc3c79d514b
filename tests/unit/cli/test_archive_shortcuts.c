/* Parsing only parts of the archive's lines changes no result. */
#include "tests/unit/unit.h"

#include "cli/report/input/archive_lookup.h"
#include "common/archive/archive.h"
#include "common/archive/partial_parse.h"
#include "common/fingerprint/fingerprint_json.h"

enum { FIRST = 1735689600, JOBS = 40, LINES = 90, FILES = 3, ROUNDS = 40 };

static unsigned draw(size_t limit)
{
    static struct random random = {1};
    return (unsigned)random_below(&random, limit);
}

#define ONE_OF(...)                                                                                \
    ((const char *[]){__VA_ARGS__})[draw(sizeof(const char *[]){__VA_ARGS__} / sizeof(char *))]

static struct path awkward_text(void)
{
    struct path text = {"/"};
    for (unsigned i = draw(4); i--;)
        text = path_of("%s%s", text.text,
                       ONE_OF("\"", "\\", "}", "{", "]", "[", "'", "/*", ",", "\n", "é",
                              "\"end\":", "\"nodes\":[{", "\"sketches\":{"));
    return text;
}

static json_object *add_item(json_object *list)
{
    json_object *item = json_object_new_object();
    json_object_array_add(list, item);
    return item;
}

static void add_program(json_object *record)
{
    json_object *program = add_item(json_member(record, "programs"));
    const char *label = ONE_OF("unknown", "unknown", "bwa", "xmrig");
    json_set_text(program, "path", awkward_text().text);
    json_set_text(program, "label", label);
    json_set_number(program, "confidence", draw(101) / 100.0, 2);
    json_set_integer(program, "cpu_seconds", draw(100));
    if (strcmp(label, "xmrig") == 0) {
        json_set_text(program, "category", "miner");
        json_object_array_add(json_add_array(program, "flags"), json_new_text("miner"));
        json_copy_member(record, program, "flags");
    }
    struct fingerprint build = {0};
    unsigned number = draw(30);
    if (number)
        snprintf(build.digests.sha256, sizeof build.digests.sha256, "%02u%062d", number, 0);
    for (int set = 0; set < TOKEN_SETS; set++) {
        build.sketches[set] = EMPTY_SKETCH;
        for (unsigned i = 0; i < 20; i++)
            sketch_add(&build.sketches[set], 1000 * (number % 5) + i + number / 5);
    }
    fingerprint_to_json(&build, program);
    if (!draw(5))
        json_object_object_del(program, "sketches");
    else if (!draw(8))
        json_set_text(json_member(program, "sketches"), "words", "not base64");
}

static json_object *any_record(int64_t mark)
{
    json_object *record = json_object_new_object();
    unsigned job = 1 + draw(JOBS);
    json_set_integer(record, "format", draw(30) ? 1 : 2);
    if (!draw(10))
        json_set_integer(record, "end", FIRST + job + 1);
    json_set_text(record, "cluster", "c");
    json_set_integer(record, "job", job);
    json_set_integer(record, "start", FIRST + job);
    json_set_integer(record, "end", FIRST + job + 1);
    json_set_integer(record, "mark", mark);
    json_set_text(record, "account", awkward_text().text);
    json_add_array(record, "programs");
    for (unsigned i = draw(4); i--;)
        add_program(record);
    json_object *nodes = json_add_array(record, "nodes");
    for (unsigned i = draw(3); i--;)
        json_add_array(json_add_object(add_item(nodes), "features"), awkward_text().text);
    json_object *changes = json_add_array(record, "relabelled");
    for (unsigned i = draw(2); i--;)
        json_set_text(add_item(changes), "reason", awkward_text().text);
    return record;
}

/* Some lines are cut short, as by a crash. */
static char *any_line(int64_t mark)
{
    AUTO_JSON json_object *record = any_record(mark);
    char *line = xstrdup(draw(4) ? json_line(record) : json_object_to_json_string(record));
    if (!draw(10))
        line[draw(strlen(line))] = '\0';
    return line;
}

static void append_to(const struct path *directory, size_t place, const char *line)
{
    AUTO_FCLOSE FILE *file =
        fopen(path_of("%s/%zu.jsonl", directory->text, place * FILES / LINES).text, "ae");
    fprintf(file, "%s\n", line);
}

static void empty_objects(json_object *value)
{
    FOR_JSON_ARRAY (item, value)
        json_object_array_put_idx(value, item.index, json_object_new_object());
}

static void an_abridged_record_lacks_only_what_was_named(void **state)
{
    for (int i = 0; i < ROUNDS * LINES; i++) {
        AUTO_FREE char *line = any_line(i);
        AUTO_JSON json_object *whole = json_tokener_parse(line);
        AUTO_JSON json_object *abridged =
            record_abridged(line, (const char *[]){"sketches", "nodes", NULL});
        empty_objects(json_member(whole, "nodes"));
        FOR_JSON_ARRAY (program, json_member(whole, "programs"))
            if (json_member(program.value, "sketches"))
                json_add_object(program.value, "sketches");
        assert_string_equal(json_line(abridged), json_line(whole));
    }
}

static void note_mark(void *out, json_object *record)
{
    fprintf(out, "%.0f\n", json_number(record, "mark"));
}

static void note_record(void *out, struct job_record *record)
{
    note_mark(out, record->original);
}

static void note_complaint(void *out, const struct error *err)
{
    fprintf(out, "%s\n", base_name(err->text));
}

static size_t rank_of(json_object *record)
{
    return 10 * json_length(json_member(record, "nodes")) +
           json_length(json_member(record, "relabelled"));
}

/* What a reader must get, from every line parsed whole. */
static void read_plainly(char *const lines[LINES], FILE *out)
{
    AUTO_JSON json_object *records = json_object_new_array();
    size_t best[JOBS + 1] = {0}, ranks[JOBS + 1] = {0};
    struct error err;
    for (size_t i = 0; i < LINES; i++) {
        json_object *record = json_tokener_parse(lines[i]);
        json_object_array_add(records, record);
        size_t job = (size_t)json_number(record, "job");
        if (json_check_format(record, RECORD_FORMAT, &err) == 0 && rank_of(record) >= ranks[job]) {
            ranks[job] = rank_of(record);
            best[job] = i;
        }
    }
    FOR_JSON_ARRAY (record, records) {
        size_t i = record.index, each = LINES / FILES;
        if (json_check_format(record.value, RECORD_FORMAT, &err) < 0 && lines[i][0])
            fprintf(out, "%zu.jsonl:%zu: %s\n", i / each, i % each + 1, err.text);
        else if (record.value && best[(size_t)json_number(record.value, "job")] == i)
            note_mark(out, record.value);
    }
}

static void a_reader_gets_the_fullest_records_and_hears_of_each_bad_line(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_REMOVE struct path directory = scratch_directory();
        char *lines[LINES];
        for (size_t i = 0; i < LINES; i++)
            append_to(&directory, i, lines[i] = any_line((int64_t)i));
        AUTO_FREE char *expected = NULL;
        AUTO_FREE char *found = NULL;
        size_t size;
        FILE *out = open_memstream(&expected, &size);
        read_plainly(lines, out);
        fclose(out);
        out = open_memstream(&found, &size);
        archive_read_records((char *[]){directory.text, NULL},
                             &(struct record_reader){note_record, note_complaint, .context = out});
        fclose(out);
        assert_string_equal(found, expected);
        for (size_t i = 0; i < LINES; i++)
            free(lines[i]);
    }
}

static void add_runs(struct ledger *ledger)
{
    static const char *const COMMENTS[] = {"", "jobident[static=unknown nodes=1/1]",
                                           "jobident[static=bwa:0.90 nodes=1/1]"};
    for (uint32_t job = 1; job <= JOBS; job += 1 + job % 2) {
        struct ledger_run run = {.start = FIRST + job,
                                 .end = FIRST + job + 1,
                                 .job = job,
                                 .task = NO_NUMBER,
                                 .is_selected = true};
        struct comment_labels labels;
        bool is_labelled = comment_labels_read(COMMENTS[job / 2 % COUNT(COMMENTS)], &labels);
        run_set_labels(ledger, &run, is_labelled ? &labels : NULL);
        ledger_add(ledger, &run);
    }
    ledger_settle(ledger);
}

static void note_file(FILE *out, const struct ledger *ledger, struct executable_file file)
{
    fprintf(out, " %s %s %s", name_text(ledger, file.path), name_text(ledger, file.sum),
            name_text(ledger, file.family));
}

static char *evidence_as_text(struct path *directory)
{
    char *text = NULL;
    size_t size, count;
    FILE *out = open_memstream(&text, &size);
    AUTO(ledger_free) struct ledger ledger;
    ledger_open(&ledger);
    add_runs(&ledger);
    AUTO(archive_details_free) struct archive_details details = {0};
    archive_details_read(&details, &ledger,
                         &(struct archive_request){(char *[]){directory->text, NULL}, true, true,
                                                   note_complaint, .context = out});
    for (const struct ledger_run *run = ledger.runs; run < ledger.runs + ledger.run_count; run++) {
        fprintf(out, "\n%u %d", run->flags, archive_details_has(&details, &ledger, run));
        note_file(out, &ledger, archive_details_file(&details, &ledger, run, NULL));
        for (const struct run_part *part = run->parts; part < run->parts + run->part_count;
             part++) {
            fprintf(out, " %s %d %d", name_text(&ledger, part->label), part->weight,
                    part->confidence);
            note_file(out, &ledger, archive_details_file(&details, &ledger, run, part));
        }
        const struct unknown_use *unknown_uses =
            archive_details_unknown_uses(&details, &ledger, run, &count);
        for (size_t i = 0; i < count; i++) {
            fprintf(out, " %f", unknown_uses[i].share);
            note_file(out, &ledger, details.files[unknown_uses[i].file]);
        }
    }
    fclose(out);
    return text;
}

/* json-c skips a comment, and a line that starts with one is parsed whole. */
static void a_report_finds_the_same_evidence_in_abridged_records(void **state)
{
    int with_families = 0;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_REMOVE struct path usual = scratch_directory();
        AUTO_REMOVE struct path whole = scratch_directory();
        for (size_t i = 0; i < LINES; i++) {
            AUTO_FREE char *line = any_line((int64_t)i);
            AUTO_FREE char *marked = xprintf("%s%s", line[0] ? "/* whole */" : "", line);
            append_to(&usual, i, line);
            append_to(&whole, i, marked);
        }
        AUTO_FREE char *expected = evidence_as_text(&whole);
        AUTO_FREE char *found = evidence_as_text(&usual);
        assert_string_equal(found, expected);
        with_families += strstr(expected, "family-") != NULL;
    }
    assert_true(with_families > ROUNDS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_abridged_record_lacks_only_what_was_named),
        cmocka_unit_test(a_reader_gets_the_fullest_records_and_hears_of_each_bad_line),
        cmocka_unit_test(a_report_finds_the_same_evidence_in_abridged_records)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
