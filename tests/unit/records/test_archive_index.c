/* With its index, the archive gives what a scan gives, whatever has happened to either. */
#include "tests/unit/unit.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/wait.h>

#include "common/archive/archive_scan.h"
#include "common/archive/partial_parse.h"
#include "common/archive_index/archive_index.h"
#include "common/archive_index/index_place.h"
#include "common/archive_index/search_keys.h"

enum {
    JOBS = 60,
    PROGRAMS = 9,
    HISTORIES = 9,
    STEPS = 40,
    MAX_MARKS = 10000,
    MAX_FILE_SIZE = 1 << 26
};
static const char *const FILES[] = {"a/1.jsonl", "a/2.jsonl", "b/1.jsonl", "b/2.jsonl"};

static struct scene {
    struct path directory, index;
    struct settings settings;
    struct random random;
    unsigned marks, changes;
    size_t parsed;       /* lines that have been indexed */
    size_t interrupt_at; /* Ctrl-C comes at this value of `parsed`. */
    time_t clock_ahead;
    bool is_hurried; /* The monotonic clock jumps, so that each segment is committed by itself. */
    time_t jumps;
    int open_fails_with; /* for the index, on files of the archive */
} scene;

#define STAND_IN(name) __typeof__(name) stand_in_##name __asm__("__wrap_" #name)
#define REAL(name) __typeof__(name) real_##name __asm__("__real_" #name)

STAND_IN(archive_line_is_sound);
REAL(archive_line_is_sound);
bool stand_in_archive_line_is_sound(const char *line, struct job_record *record,
                                    struct line_place *place)
{
    if (++scene.parsed == scene.interrupt_at)
        raise(SIGINT);
    scene.jumps += scene.is_hurried && scene.parsed % 1000 == 0;
    return real_archive_line_is_sound(line, record, place);
}

/* The index does not rely on the stamp of a file that has only just changed. */
STAND_IN(clock_gettime);
REAL(clock_gettime);
int stand_in_clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = real_clock_gettime(clock, time);
    time->tv_sec += clock == CLOCK_REALTIME ? scene.clock_ahead : scene.jumps;
    return result;
}

STAND_IN(open_regular);
REAL(open_regular);
int stand_in_open_regular(const char *path, struct stat *status, struct error *err)
{
    if (!scene.open_fails_with || !strstr(path, ".jsonl"))
        return real_open_regular(path, status, err);
    errno = scene.open_fails_with;
    return -1;
}

static int set_up(void **state)
{
    scene = (struct scene){.directory = scratch_directory(), .random = {1}, .clock_ahead = 10};
    scene.settings.index_dir = path_of("%s/.cache", scene.directory.text);
    scene.index = path_of("%s/" INDEX_FILE, index_place_of(&scene.settings.index_dir).text);
    return chdir(scene.directory.text) || mkdir("a", 0700) || mkdir("b", 0700);
}

static int tear_down(void **state)
{
    remove_tree(scene.directory.text);
    return chdir("/");
}

static unsigned draw(size_t limit)
{
    return (unsigned)random_below(&scene.random, limit);
}

/* Each line has a user of its own, by which it is recognised in the index. */
static struct path any_record(unsigned job)
{
    unsigned format = draw(40) ? 1 : 2, nodes = draw(3), relabellings = draw(3);
    unsigned program = draw(PROGRAMS), script = draw(PROGRAMS), resized = !draw(9);
    const char *array = job % 5 == 0 && draw(9) ? "\"array_job\":7,\"array_task\":1," : "";
    const char *late = draw(400) ? "" : "\"resized\":5,", *escape = draw(9) ? "" : "\\u00e9";
    return path_of(
        "{\"format\":%u,\"cluster\":\"c\",\"job\":%u,%s\"start\":100,\"resized\":%u,"
        "\"end\":200,%s\"user\":\"mark%06u\",\"programs\":[{\"path\":\"/p%s\",\"sha256\":"
        "\"%012u\",\"sketches\":{\"words\":\"AAAA\"},\"script\":{\"path\":\"/s/%u\"}}],"
        "\"nodes\":[{\"features\":{\"a\":[1,2.5]}}%.*s],\"relabelled\":[{}%.*s]}\n",
        format, job, array, resized, late, ++scene.marks, escape, program, script, 3 * nodes,
        ",{},{}", 3 * relabellings, ",{},{}");
}

struct bytes {
    char *data;
    size_t size;
};

static void bytes_free(struct bytes *bytes)
{
    free(bytes->data);
}

static struct bytes contents_of(const char *path)
{
    struct error err;
    struct bytes bytes = {0};
    bytes.data = read_file(path, MAX_FILE_SIZE, &bytes.size, &err);
    return bytes.data ? bytes : (struct bytes){xstrdup(""), 0};
}

/* While the clock is ahead, the file's time must not depend on how fast the test runs. */
static void put(const char *path, int flags, const void *data, size_t size)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | flags, 0600);
    assert_int_equal(write_all(fd, data, size), 0);
    scene.changes++;
    if (scene.clock_ahead)
        futimens(fd, (struct timespec[]){{scene.changes, 0}, {scene.changes, 0}});
}

static void replace(const char *path, const void *data, size_t size)
{
    put(".draft", O_TRUNC, data, size);
    assert_int_equal(rename(".draft", path), 0);
}

static void append_records(const char *path, unsigned count, unsigned jobs)
{
    AUTO(bytes_free) struct bytes lines = {0};
    FILE *out = open_memstream(&lines.data, &lines.size);
    while (count--)
        fputs(any_record(1 + draw(jobs)).text, out);
    fclose(out);
    put(path, O_APPEND, lines.data, lines.size);
}

static void purge_some_lines(const char *path, const struct bytes *old, bool in_place)
{
    AUTO_FREE char *kept = xcalloc(old->size, 1);
    size_t size = 0;
    bool stays = draw(5);
    for (size_t i = 0; i < old->size; i++) {
        if (stays)
            kept[size++] = old->data[i];
        if (old->data[i] == '\n')
            stays = draw(5);
    }
    if (in_place)
        put(path, O_TRUNC, kept, size);
    else
        replace(path, kept, size);
}

static void change_archive(void)
{
    static const char *const ODD[] = {"\n", " \r\n", "\xef\xbb\xbf", "rubbish\n", "{}\n", " "};
    static const char BYTES[] = "\0\n\"{}[],:1x\\'/";
    const char *path = FILES[draw(COUNT(FILES))], *odd = ODD[draw(COUNT(ODD))];
    AUTO(bytes_free) struct bytes old = contents_of(path);
    struct path line = any_record(1 + draw(JOBS));
    size_t half = draw(strlen(line.text));
    switch (draw(14)) {
    case 0:
        put(path, O_APPEND, line.text, draw(2) ? half : strlen(line.text) - 1);
        break;
    case 1:
        put(path, O_APPEND, odd, strlen(odd));
        break;
    case 2:
        put(path, O_APPEND, "\0\0\0", 3);
        break;
    case 3:
    case 4:
        for (unsigned i = 1 + draw(4); i-- && old.size;) {
            size_t at = draw(old.size);
            old.data[at] = BYTES[draw(sizeof BYTES - 1)];
        }
        put(path, 0, old.data, old.size);
        break;
    case 5:
        purge_some_lines(path, &old, draw(3) == 0);
        break;
    case 6:
        replace(FILES[draw(COUNT(FILES))], old.data, old.size);
        break;
    case 7:
        put(path, O_TRUNC, old.data, draw(old.size));
        break;
    case 8:
        unlink(path);
        break;
    case 9:
        append_records(path, 70, JOBS);
        break;
    default:
        append_records(path, 1 + draw(8), JOBS);
    }
}

/* What a reader asks for, and all that it is told. */
struct transcript {
    struct archive_search search;
    enum { ALL, BY_PROGRAM, BY_SCRIPT, BY_JOB } sought;
    unsigned number;
    bool wants_line;
    FILE *out;
    size_t taken;
    void (*meanwhile)(void); /* It is called at the first complaint or record. */
};

static void happen(struct transcript *transcript)
{
    if (transcript->meanwhile)
        transcript->meanwhile();
    transcript->meanwhile = NULL;
}

static bool is_sought(const struct transcript *transcript, const struct job_record *record)
{
    const struct program *program = record->program_count ? record->programs : NULL;
    unsigned number = transcript->number;
    if (transcript->sought == BY_PROGRAM)
        return program && strcmp(program->sha256, path_of("%012u", number).text) == 0;
    if (transcript->sought == BY_SCRIPT)
        return program && strcmp(program->script.path, path_of("/s/%u", number).text) == 0;
    return transcript->sought == ALL || record->head.job == number ||
           record->head.array_job == number;
}

static void take(void *context, struct job_record *record)
{
    struct transcript *transcript = context;
    const struct archive_search *search = &transcript->search;
    happen(transcript);
    transcript->taken++;
    if (!is_sought(transcript, record))
        return;
    bool has_sketches = record->program_count && json_member(record->programs->sketches, "words");
    fprintf(transcript->out, "%s+%jd %" PRIx64 " %" PRId64 " %s %zu %zu %d %s\n", search->file,
            (intmax_t)search->offset, search->line_hash, record->head.job, record->head.user,
            record->node_count, record->relabelling_count, has_sketches,
            transcript->wants_line ? archive_search_line(search) ?: "gone" : "");
}

static void complain(void *context, const struct error *err)
{
    happen(context);
    fprintf(((struct transcript *)context)->out, "%s\n", err->text);
}

static void note_unread_head(void *context, const struct record_head *head)
{
    happen(context);
    fprintf(((struct transcript *)context)->out, "unread %" PRId64 "\n", head ? head->job : -1);
}

static bool has_odd_job(void *context, const struct job_record *record)
{
    return record->head.job % 2;
}

static char *transcript_of(struct transcript transcript, char *const paths[], bool with_index)
{
    struct path number = path_of("%u", transcript.number);
    const uint64_t keys[] = {0, search_key_of_sha256(path_of("%012u", transcript.number).text),
                             search_key_of_script(number.text),
                             search_key_of_job(transcript.number)};
    transcript.search.keys = &keys[transcript.sought];
    transcript.search.key_count = transcript.sought != ALL;
    transcript.search.counts_spared = true;
    transcript.search.mention = transcript.sought == BY_JOB ? number.text : NULL;
    char *text = NULL;
    size_t size;
    transcript.out = open_memstream(&text, &size);
    AUTO(archive_index_close)
    struct archive_index *index = with_index ? archive_index_open(&scene.settings) : NULL;
    archive_index_search(index, paths, &(struct record_reader){take, complain, &transcript},
                         &transcript.search);
    if (transcript.sought != BY_JOB)
        fprintf(transcript.out, "%zu runs\n", transcript.taken + transcript.search.spared_count);
    fprintf(transcript.out, "%s", archive_index_trouble(index) ?: "");
    fclose(transcript.out);
    return text;
}

static char *const WHOLE_ARCHIVE[] = {"a", "b", NULL};
static const struct transcript EVERYTHING = {.search = {.is_abridged = true}};

static bool agrees_with_scan(struct transcript question, char *const paths[])
{
    AUTO_FREE char *indexed = transcript_of(question, paths, true);
    question.meanwhile = NULL;
    AUTO_FREE char *scanned = transcript_of(question, paths, false);
    if (strcmp(indexed, scanned) != 0)
        print_error("with the index:\n%s\nwithout:\n%s\n", indexed, scanned);
    return strcmp(indexed, scanned) == 0;
}

/* Returns how many lines had to be indexed. */
static size_t check_everything(void)
{
    scene.parsed = 0;
    assert_true(agrees_with_scan(EVERYTHING, WHOLE_ARCHIVE));
    return scene.parsed;
}

static void check_any_question(void)
{
    char *const *const archives[] = {WHOLE_ARCHIVE, WHOLE_ARCHIVE, (char *[]){"b", NULL},
                                     (char *[]){"b", "missing", "./a/1.jsonl", "a", NULL}};
    struct transcript question = {.sought = draw(4)};
    question.number = 1 + draw(question.sought == BY_JOB && draw(2) ? JOBS : PROGRAMS);
    question.wants_line = !draw(3);
    question.search.is_abridged = draw(4);
    question.search.needs_whole = draw(3) ? NULL : has_odd_job;
    question.search.note_unread_head = draw(2) ? NULL : note_unread_head;
    assert_true(agrees_with_scan(question, archives[draw(COUNT(archives))]));
}

/* Sets `has_mark` for the marks in the file, and returns how many times it has one. */
static size_t find_marks(const char *path, bool has_mark[MAX_MARKS])
{
    enum { DIGITS = 6 };
    AUTO(bytes_free) struct bytes file = contents_of(path);
    size_t count = 0;
    for (const char *at = file.data; at < file.data + file.size; at++) {
        if (*at != 'm' || strncmp(at, "mark", 4) != 0)
            continue;
        unsigned mark = 0, digits = 0;
        for (; digits < DIGITS && isdigit((unsigned char)at[4 + digits]); digits++)
            mark = 10 * mark + (unsigned)(at[4 + digits] - '0');
        has_mark[mark % MAX_MARKS] |= digits == DIGITS;
        count += digits == DIGITS;
    }
    return count;
}

/* Returns how many marks the index has, and checks that the archive has each of them. */
static size_t count_marks_in_index(void)
{
    bool in_index[MAX_MARKS] = {false}, in_archive[MAX_MARKS] = {false};
    for (size_t i = 0; i < COUNT(FILES); i++)
        find_marks(FILES[i], in_archive);
    size_t count = find_marks(scene.index.text, in_index), traces = 0;
    for (size_t mark = 0; mark < MAX_MARKS; mark++)
        traces += in_index[mark] && !in_archive[mark];
    assert_int_equal(traces, 0);
    assert_true(file_is_missing(path_of("%s-journal", scene.index.text).text));
    return count;
}

static void any_history_gives_what_a_scan_gives_and_leaves_no_trace(void **state)
{
    size_t marks = 0;
    for (unsigned history = 0; history < HISTORIES; history++) {
        scene.clock_ahead = history % 3 ? 10 : 0;
        unlink(scene.index.text);
        for (size_t i = 0; i < COUNT(FILES); i++)
            unlink(FILES[i]);
        for (unsigned step = 0; step < STEPS; step++) {
            for (unsigned i = draw(4); i--;)
                change_archive();
            check_any_question();
            marks += count_marks_in_index();
        }
    }
    assert_true(marks > (size_t)HISTORIES * STEPS);
}

static void abridging_changes_no_complaint(void **state)
{
    static const char BYTES[] = "\"{}[],:019.-+eEx\\'/ tn\t";
    size_t plain = 0;
    for (unsigned round = 0; round < 10000; round++) {
        struct path line = any_record(1);
        size_t at = draw(strlen(line.text));
        line.text[at] = BYTES[draw(sizeof BYTES - 1)];
        AUTO_JSON json_object *whole = json_tokener_parse(line.text);
        plain += line_is_plain_json(line.text);
        assert_true(whole || !line_is_plain_json(line.text));
        if (round < 1000)
            put(FILES[0], O_APPEND, line.text, strlen(line.text));
    }
    assert_in_range(plain, 1000, 9000);
    struct transcript whole = {.sought = BY_PROGRAM, .number = PROGRAMS}, abridged = whole;
    abridged.search.is_abridged = true;
    AUTO_FREE char *expected = transcript_of(whole, WHOLE_ARCHIVE, false);
    AUTO_FREE char *complaints = transcript_of(abridged, WHOLE_ARCHIVE, false);
    assert_mentions(expected, "damaged");
    assert_string_equal(complaints, expected);
}

static void only_new_lines_are_parsed(void **state)
{
    append_records(FILES[0], 1500, 1000);
    append_records(FILES[1], 100, 1000);
    assert_int_equal(check_everything(), 1600);
    assert_int_equal(check_everything(), 0);

    struct path line = any_record(1);
    put(FILES[0], O_APPEND, line.text, 50);
    assert_int_equal(check_everything(), 0);
    put(FILES[0], O_APPEND, line.text + 50, strlen(line.text) - 50);
    assert_int_equal(check_everything(), 1);

    /* As rsync does it. */
    AUTO(bytes_free) struct bytes old = contents_of(FILES[1]);
    replace(FILES[1], old.data, old.size);
    append_records(FILES[1], 5, 1000);
    assert_int_equal(check_everything(), 5);

    /* A question about another archive costs this one nothing. */
    append_records(FILES[2], 3, 1000);
    assert_true(agrees_with_scan(EVERYTHING, (char *[]){"b", NULL}));
    assert_int_equal(check_everything(), 0);
}

/* Each line of spaces fills a segment. The mark 2 is in one that is neither the first nor late. */
static void write_large_file(bool with_second_record, unsigned last_records)
{
    enum { SEGMENT_BYTES = 16 << 20 };
    AUTO_FREE char *spaces = memset(xcalloc(SEGMENT_BYTES, 1), ' ', SEGMENT_BYTES);
    spaces[SEGMENT_BYTES - 1] = '\n';
    scene.random = (struct random){1};
    scene.marks = 0;
    for (unsigned job = 1; job <= 3; job++) {
        struct path line = any_record(job);
        put(FILES[0], job == 1 ? O_TRUNC : O_APPEND, line.text,
            job != 2 || with_second_record ? strlen(line.text) : 0);
        put(FILES[0], O_APPEND, spaces, SEGMENT_BYTES);
    }
    append_records(FILES[0], last_records, JOBS);
}

static void a_large_file_may_be_purged_in_place_and_grow(void **state)
{
    write_large_file(true, 70);
    assert_int_equal(check_everything(), 73);
    write_large_file(false, 80);
    assert_int_equal(check_everything(), 82);
}

static void a_change_that_no_check_notices_is_mended_once_its_line_is_read(void **state)
{
    write_large_file(true, 70);
    check_everything();
    AUTO(bytes_free) struct bytes file = contents_of(FILES[0]);
    strstr(file.data, "mark000002")[0] = 'p';
    put(FILES[0], 0, file.data, file.size);
    append_records(FILES[0], 1, JOBS);
    struct transcript question = {.search = {.is_abridged = true}, .wants_line = true};
    AUTO_FREE char *first_try = transcript_of(question, WHOLE_ARCHIVE, true);
    assert_mentions(first_try, "try again");
    check_everything();
}

static void a_failing_file_server_costs_no_rebuild(void **state)
{
    append_records(FILES[0], 100, JOBS);
    check_everything();
    scene.open_fails_with = ESTALE;
    assert_int_equal(check_everything(), 0);
    scene.open_fails_with = 0;
    assert_int_equal(check_everything(), 0);
    scene.open_fails_with = EACCES;
    check_everything();
    scene.open_fails_with = 0;
    assert_int_equal(check_everything(), 100);
}

static void a_key_spares_the_reader_the_other_runs(void **state)
{
    append_records(FILES[0], 500, 100000);
    struct transcript transcript = {.out = fopen("/dev/null", "w")};
    uint64_t key = search_key_of_sha256("000000000003");
    transcript.search = (struct archive_search){.keys = &key, .key_count = 1};
    AUTO(archive_index_close) struct archive_index *index = archive_index_open(&scene.settings);
    archive_index_search(index, WHOLE_ARCHIVE, &(struct record_reader){take, complain, &transcript},
                         &transcript.search);
    fclose(transcript.out);
    assert_in_range(transcript.taken, 20, 100);
}

static off_t size_of_index(void)
{
    struct stat status;
    assert_int_equal(stat(scene.index.text, &status), 0);
    return status.st_size;
}

static void expired_days_give_their_room_back(void **state)
{
    append_records(FILES[0], 3000, 100000);
    append_records(FILES[1], 200, 100000);
    check_everything();
    off_t before = size_of_index();
    unlink(FILES[0]);
    AUTO(archive_index_close) struct archive_index *index = archive_index_open(&scene.settings);
    archive_index_sweep(index);
    assert_in_range(count_marks_in_index(), 150, 200);
    assert_true(size_of_index() < before / 3);
    assert_int_equal(check_everything(), 0);
}

static void a_damaged_index_changes_nothing_and_is_rebuilt(void **state)
{
    for (size_t i = 0; i < COUNT(FILES); i++)
        append_records(FILES[i], 70, 200);
    check_everything();
    AUTO(bytes_free) struct bytes sound = contents_of(scene.index.text);
    size_t rebuilt = 0;
    for (unsigned round = 0; round < 40; round++) {
        AUTO_FREE char *damaged = xcopy(sound.data, sound.size, 1);
        for (unsigned i = 1 + draw(8); i--;) {
            /* Pages begin with their structure. */
            size_t at = draw(2) ? draw(sound.size) : (draw(sound.size) & ~16383U) + draw(128);
            damaged[at] = (char)draw(256);
        }
        put(scene.index.text, O_TRUNC, damaged, draw(8) ? sound.size : draw(sound.size));
        scene.parsed = 0;
        check_any_question();
        rebuilt += scene.parsed + check_everything() + check_everything() > 0;
        assert_int_equal(check_everything(), 0);
    }
    assert_true(rebuilt > 10);
}

static sqlite3 *open_index_with(const char *sql)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(scene.index.text, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    return db;
}

static void an_index_of_another_layout_is_rebuilt(void **state)
{
    append_records(FILES[0], 100, 200);
    check_everything();
    sqlite3_close(open_index_with("PRAGMA user_version = 7"));
    assert_int_equal(check_everything(), 100);
    sqlite3_close(open_index_with("DROP TABLE blobs"));
    assert_int_equal(check_everything(), 100);
    assert_int_equal(check_everything(), 0);
}

static void remove_index(void)
{
    assert_int_equal(unlink(scene.index.text), 0);
}

static void zero_all_blobs(void)
{
    sqlite3_close(open_index_with("UPDATE blobs SET value = zeroblob(length(value))"));
}

static void a_search_survives_the_loss_of_its_index(void **state)
{
    append_records(FILES[0], 1500, 1000);
    for (unsigned round = 0; round < 8; round++) {
        struct transcript question = {.search = {.is_abridged = true},
                                      .sought = round & 1 ? BY_JOB : ALL,
                                      .number = 7,
                                      .meanwhile = round & 2 ? remove_index : zero_all_blobs};
        question.search.note_unread_head = round & 4 ? note_unread_head : NULL;
        assert_true(agrees_with_scan(question, WHOLE_ARCHIVE));
    }
}

static void a_locked_index_is_read_but_not_written(void **state)
{
    append_records(FILES[0], 100, JOBS);
    append_records(FILES[1], 100, JOBS);
    check_everything();
    append_records(FILES[0], 10, JOBS);
    AUTO(bytes_free) struct bytes old = contents_of(FILES[1]);
    purge_some_lines(FILES[1], &old, false);
    sqlite3 *other_command = open_index_with("BEGIN IMMEDIATE");
    assert_int_equal(check_everything(), 0);
    sqlite3_close(other_command);
    assert_in_range(check_everything(), 11, 109);
}

static pid_t start_command(void)
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        _exit(!agrees_with_scan(EVERYTHING, WHOLE_ARCHIVE));
    }
    return child;
}

static int status_of(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void ctrl_c_loses_no_finished_work(void **state)
{
    append_records(FILES[0], 3000, 2000);
    scene.is_hurried = true;
    scene.interrupt_at = 2500;
    assert_int_equal(WTERMSIG(status_of(start_command())), SIGINT);
    scene.interrupt_at = 0;
    assert_in_range(check_everything(), 501, 1000);
}

static void several_commands_may_build_it_at_once(void **state)
{
    append_records(FILES[0], 2500, 2000);
    append_records(FILES[2], 1100, 2000);
    scene.is_hurried = true;
    const pid_t commands[] = {start_command(), start_command(), start_command()};
    for (size_t i = 0; i < COUNT(commands); i++)
        assert_int_equal(status_of(commands[i]), 0);
    check_everything();
    /* None has left a record that no entry knows of. */
    unlink(FILES[0]);
    assert_int_equal(check_everything(), 0);
    assert_in_range(count_marks_in_index(), 1000, 1100);
}

static void a_memo_lasts_as_long_as_the_index(void **state)
{
    size_t size;
    struct archive_index *index = archive_index_open(&scene.settings);
    assert_null(archive_index_load_memo(index, "m", &size));
    archive_index_save_memo(index, "m", "old", 4);
    archive_index_save_memo(index, "m", "newer", 6);
    archive_index_close(&index);
    index = archive_index_open(&scene.settings);
    AUTO_FREE char *memo = archive_index_load_memo(index, "m", &size);
    assert_int_equal(size, 6);
    assert_string_equal(memo, "newer");
    remove_index();
    assert_null(archive_index_load_memo(index, "m", &size));
    archive_index_close(&index);
}

#define IN_SCENE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCENE(any_history_gives_what_a_scan_gives_and_leaves_no_trace),
        IN_SCENE(abridging_changes_no_complaint),
        IN_SCENE(only_new_lines_are_parsed),
        IN_SCENE(a_large_file_may_be_purged_in_place_and_grow),
        IN_SCENE(a_change_that_no_check_notices_is_mended_once_its_line_is_read),
        IN_SCENE(a_failing_file_server_costs_no_rebuild),
        IN_SCENE(a_key_spares_the_reader_the_other_runs),
        IN_SCENE(expired_days_give_their_room_back),
        IN_SCENE(a_damaged_index_changes_nothing_and_is_rebuilt),
        IN_SCENE(an_index_of_another_layout_is_rebuilt),
        IN_SCENE(a_search_survives_the_loss_of_its_index),
        IN_SCENE(a_locked_index_is_read_but_not_written),
        IN_SCENE(ctrl_c_loses_no_finished_work),
        IN_SCENE(several_commands_may_build_it_at_once),
        IN_SCENE(a_memo_lasts_as_long_as_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
