#include "common/archive/archive_scan.h"

#include <fcntl.h>
#include <string.h>
#include <xxhash.h>

#include "common/archive/lines.h"
#include "common/archive/partial_parse.h"
#include "common/base/alloc.h"
#include "common/base/files.h"
#include "common/base/text.h"

enum { BUFFER_SIZE = 1 << 16, SPARSE_BUFFER_SIZE = 1 << 13 };

void archive_scan_free(struct record_scan *scan)
{
    while (scan->file_count)
        free(scan->files[--scan->file_count]);
    free(scan->files);
    free(scan->places);
    *scan = (struct record_scan){.reader = scan->reader, .search = scan->search};
}

static void complain(const struct record_scan *scan, const struct error *err)
{
    if (!scan->search->is_quiet)
        scan->reader->complain(scan->reader->context, err);
}

/* For a file or directory that could not be read. */
static void complain_of_unread(const struct record_scan *scan, const struct error *err)
{
    complain(scan, err);
    if (scan->search->note_unread_head)
        scan->search->note_unread_head(scan->reader->context, NULL);
}

static uint64_t run_of(const struct record_head *head)
{
    struct error ignored;
    if (json_check_format(head->original, RECORD_FORMAT, &ignored) < 0)
        return DAMAGED_RUN;
    AUTO_FREE char *run = record_run_name(head);
    return XXH3_64bits_withSeed(run, strlen(run), (uint64_t)head->resized) ?: 1;
}

uint64_t archive_line_hash(const char *line)
{
    return XXH3_64bits(line, strlen(line));
}

/* It fails for the same lines, whether it abridges or not. */
static json_object *parse(const char *line, bool abridge)
{
    static const char *const BULKY[] = {"sketches", "ssdeep",      "features",
                                        "code",     "pooled_code", NULL};
    if (!abridge)
        return json_tokener_parse(line);
    if (line_is_plain_json(line))
        return record_abridged(line, BULKY);
    AUTO_JSON json_object *whole = json_tokener_parse(line);
    return whole ? record_abridged(line, BULKY) : NULL;
}

/* The record that it is read from has its lists, which record_parse_head() does not give. */
static struct record_head head_of_whole(const struct record_scan *scan, const char *line)
{
    AUTO_JSON json_object *object = parse(line, scan->search->is_abridged);
    return record_head_from_json(object);
}

static struct record_head head_of(const struct record_scan *scan, const char *line)
{
    struct record_head head;
    if (record_parse_head(line, &head))
        return head;
    record_head_free(&head);
    return head_of_whole(scan, line);
}

static uint64_t run_named_by(const struct record_scan *scan, const char *line)
{
    AUTO(record_head_free) struct record_head head = head_of(scan, line);
    return run_of(&head);
}

static void note_fullness(struct line_place *place, const struct record_head *head)
{
    place->nodes = (uint32_t)record_head_node_count(head);
    place->relabellings = (uint32_t)record_head_relabelling_count(head);
}

bool archive_line_is_sound(const char *line, struct job_record *record, struct line_place *place)
{
    AUTO_JSON json_object *object = parse(line, true);
    *record = record_from_json(object);
    place->run = run_of(&record->head);
    note_fullness(place, &record->head);
    AUTO(record_head_free) struct record_head head = {0};
    return place->run != DAMAGED_RUN &&
           (!record_parse_head(line, &head) || run_of(&head) == place->run);
}

/* `is_sparse` says that only a line here and there will be read. */
static FILE *open_with(const char *path, char buffer[BUFFER_SIZE], bool is_sparse)
{
    FILE *file = fopen(path, "re");
    if (file)
        setvbuf(file, buffer, _IOFBF, is_sparse ? SPARSE_BUFFER_SIZE : BUFFER_SIZE);
    if (file && is_sparse)
        posix_fadvise(fileno(file), 0, 0, POSIX_FADV_RANDOM);
    return file;
}

uint32_t archive_scan_add_file(struct record_scan *scan, const char *path)
{
    *APPEND(scan->files, scan->file_count) = xstrdup(path);
    return (uint32_t)scan->file_count - 1;
}

static void scan_line(struct record_scan *scan, struct line_place place, const char *line)
{
    const char *text = without_byte_order_mark(line), *mention = scan->search->mention;
    if ((mention && !strstr(text, mention)) || !text[strspn(text, " \t\r\n")])
        return;
    AUTO(record_head_free) struct record_head head = head_of(scan, text);
    place.run = run_of(&head);
    place.offset += text - line;
    bool is_newer = json_has_newer_format(head.original, RECORD_FORMAT);
    if (is_newer && scan->search->note_unread_head)
        scan->search->note_unread_head(scan->reader->context, &head);
    /* One complaint will do for a line that NUL bytes cut into many pieces. */
    const struct line_place *last = scan->place_count ? &scan->places[scan->place_count - 1] : NULL;
    if (is_newer || place.run != DAMAGED_RUN || !last || last->run != DAMAGED_RUN ||
        last->file != place.file || last->line != place.line)
        *APPEND(scan->places, scan->place_count) = place;
}

int archive_scan_lines(struct record_scan *scan, FILE *file, struct line_place first, size_t most)
{
    if (fseeko(file, first.offset, SEEK_SET) < 0)
        return -1;
    AUTO(line_reader_free) struct line_reader reader = {.file = file};
    for (const char *line; (line = lines_next(&reader));) {
        if (reader.number > most)
            return 0;
        struct line_place place = {.file = first.file,
                                   .line = first.line + (uint32_t)reader.number - 1,
                                   .offset = first.offset + reader.offset};
        scan_line(scan, place, line);
        progress_add(scan->progress, strlen(line));
    }
    return lines_failed(&reader) ? -1 : 0;
}

void archive_scan_fail_file(struct record_scan *scan, const char *path, size_t first_place)
{
    struct error err;
    error_set(&err, "%s: %m", path);
    complain_of_unread(scan, &err);
    /* The rest of the file may have replaced these records. */
    if (scan->search->note_unread_head)
        scan->place_count = first_place;
}

void archive_scan_step(struct record_scan *scan, const struct walk_step *step)
{
    if (step->complaint) {
        struct error err;
        SET_TEXT(err.text, step->complaint);
        complain_of_unread(scan, &err);
        return;
    }
    char buffer[BUFFER_SIZE];
    size_t first_place = scan->place_count;
    struct line_place first = {.file = archive_scan_add_file(scan, step->path), .line = 1};
    AUTO_FCLOSE FILE *file = open_with(step->path, buffer, false);
    if (!file || archive_scan_lines(scan, file, first, SIZE_MAX) < 0)
        archive_scan_fail_file(scan, step->path, first_place);
}

void archive_scan_walk(struct record_scan *scan, const struct archive_walk *walk)
{
    struct progress progress = progress_begin("scanning the archive", NULL, walk->bytes);
    scan->progress = &progress;
    for (size_t i = 0; i < walk->count; i++)
        archive_scan_step(scan, &walk->steps[i]);
    scan->progress = NULL;
}

static int by_position(const void *a, const void *b)
{
    const struct line_place *p = a, *q = b;
    if (p->file != q->file)
        return p->file < q->file ? -1 : 1;
    return (p->offset > q->offset) - (p->offset < q->offset);
}

static int by_run_fullest_last(const void *a, const void *b)
{
    const struct line_place *p = a, *q = b;
    if (p->run != q->run)
        return p->run < q->run ? -1 : 1;
    if (p->nodes != q->nodes)
        return p->nodes < q->nodes ? -1 : 1;
    if (p->relabellings != q->relabellings)
        return p->relabellings < q->relabellings ? -1 : 1;
    return by_position(a, b);
}

/* The second pass through one file. A line is read only when somebody asks for it. */
struct line_visit {
    struct record_scan *scan;
    const char *path;
    FILE *file;
    off_t position;
    struct line_place *place, *end;
    char *line;
    size_t capacity;
    bool has_line, is_unpacked, has_failed;
    struct error err;
};

static void fail_as_rewritten(struct line_visit *visit)
{
    error_set(&visit->err, "%s: was rewritten while it was being read; try again", visit->path);
    visit->scan->has_met_false_pack |= visit->place->pack != 0;
    visit->has_failed = true;
}

static const char *line_of(struct line_visit *visit)
{
    if (visit->has_line || visit->has_failed)
        return visit->has_failed ? NULL : visit->line;
    off_t offset = visit->place->offset;
    bool is_there = visit->position == offset || fseeko(visit->file, offset, SEEK_SET) == 0;
    ssize_t length = is_there ? getline(&visit->line, &visit->capacity, visit->file) : -1;
    if (!is_there || ferror(visit->file) || (length < 0 && !feof(visit->file))) {
        error_set(&visit->err, "%s: %m", visit->path);
        visit->has_failed = true;
    } else if (length < 0 || (visit->is_unpacked &&
                              archive_line_hash(visit->line) != visit->scan->search->line_hash)) {
        fail_as_rewritten(visit);
    }
    visit->position = offset + length;
    visit->has_line = true;
    return visit->has_failed ? NULL : visit->line;
}

const char *archive_search_line(const struct archive_search *search)
{
    return line_of(search->visit);
}

typedef void line_visitor(struct line_visit *visit);

static void visit_file(struct record_scan *scan, struct line_place *places, size_t count,
                       line_visitor *visitor)
{
    char buffer[BUFFER_SIZE];
    const char *path = scan->files[places->file];
    AUTO_FCLOSE FILE *file =
        open_with(path, buffer, scan->search->is_abridged && places[count / 2].pack);
    struct line_visit visit = {scan, path, file, .place = places, .end = places + count};
    /* A file that has expired meanwhile is no loss. */
    visit.has_failed = !file && errno != ENOENT;
    if (visit.has_failed)
        error_set(&visit.err, "%s: %m", path);
    scan->search->file = path;
    scan->search->visit = &visit;
    for (; file && visit.place < visit.end && !visit.has_failed; visit.place++) {
        visit.has_line = visit.is_unpacked = false;
        scan->search->offset = visit.place->offset;
        visitor(&visit);
    }
    scan->search->file = NULL;
    scan->search->visit = NULL;
    free(visit.line);
    if (visit.has_failed)
        complain_of_unread(scan, &visit.err);
}

static void visit_places(struct record_scan *scan, struct line_place *places, size_t count,
                         line_visitor *visitor)
{
    qsort(places, count, sizeof *places, by_position);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && places[next].file == places[first].file)
            next++;
        visit_file(scan, places + first, next - first, visitor);
    }
}

static void measure_fullness(struct line_visit *visit)
{
    struct line_place *place = visit->place;
    const char *line = place->pack ? NULL : line_of(visit);
    if (!line)
        return;
    AUTO(record_head_free) struct record_head head = head_of_whole(visit->scan, line);
    if (run_of(&head) != place->run)
        place->run = DAMAGED_RUN;
    note_fullness(place, &head);
}

/* Returns whether the line holds the record that the first pass has found. */
static bool parse_record(struct line_visit *visit, bool abridge, struct job_record *record)
{
    const struct record_scan *scan = visit->scan;
    const struct line_place *place = visit->place;
    const char *line = line_of(visit);
    if (!line)
        return false;
    scan->search->line_hash = archive_line_hash(line);
    AUTO_JSON json_object *object = parse(line, abridge);
    record_free(record);
    *record = record_from_json(object);
    struct error err;
    bool has_format = json_check_format(object, RECORD_FORMAT, &err) == 0;
    if (has_format && run_of(&record->head) == place->run)
        return true;
    uint64_t named = run_named_by(scan, line);
    if ((place->run != DAMAGED_RUN && place->run != named) ||
        (has_format && run_of(&record->head) == named)) {
        fail_as_rewritten(visit);
        return false;
    }
    error_set(&err, "%s:%u: %s", visit->path, place->line,
              has_format ? "damaged: it names two different runs" : err.text);
    complain(scan, &err);
    return false;
}

static void take_line(struct line_visit *visit)
{
    struct record_scan *scan = visit->scan;
    struct archive_search *search = scan->search;
    void *context = scan->reader->context;
    progress_add(scan->progress, 1);
    AUTO(record_free) struct job_record record = {0};
    visit->is_unpacked =
        search->is_abridged && visit->place->pack && scan->unpack &&
        scan->unpack(scan->packs, visit->place, (size_t)(visit->end - visit->place), &record,
                     &search->line_hash);
    if (!visit->is_unpacked && !parse_record(visit, search->is_abridged, &record))
        return;
    if (search->is_abridged && search->needs_whole && search->needs_whole(context, &record) &&
        !parse_record(visit, false, &record))
        return;
    scan->reader->take(context, &record);
}

static void check_mention(struct line_visit *visit)
{
    const char *line = visit->place->pack ? line_of(visit) : NULL;
    if (line && run_named_by(visit->scan, line) != visit->place->run)
        fail_as_rewritten(visit);
    else if (line && !strstr(line, visit->scan->search->mention))
        visit->place->line = 0;
}

/* The first pass has not seen the lines that come from the index. */
static void keep_mentions(struct record_scan *scan)
{
    size_t kept = 0;
    visit_places(scan, scan->places, scan->place_count, check_mention);
    for (size_t i = 0; i < scan->place_count; i++)
        if (scan->places[i].line)
            scan->places[kept++] = scan->places[i];
    scan->place_count = kept;
}

static bool are_rivals(const struct line_place *a, const struct line_place *b)
{
    return a->run == b->run && a->run != DAMAGED_RUN;
}

/* Moves the records of the runs that have several to the front, and gives how many those are. */
static size_t gather_rivals(struct line_place *places, size_t count)
{
    size_t rivals = 0;
    qsort(places, count, sizeof *places, by_run_fullest_last);
    bool follows_rival = false;
    for (size_t i = 0; i < count; i++) {
        bool precedes_rival = i + 1 < count && are_rivals(&places[i], &places[i + 1]);
        if (follows_rival || precedes_rival) {
            struct line_place rival = places[i];
            places[i] = places[rivals];
            places[rivals++] = rival;
        }
        follows_rival = precedes_rival;
    }
    return rivals;
}

/* Damaged lines stay, to be complained of. */
static void keep_fullest(struct record_scan *scan)
{
    struct line_place *places = scan->places;
    size_t rivals = gather_rivals(places, scan->place_count), kept = 0;
    visit_places(scan, places, rivals, measure_fullness);
    qsort(places, rivals, sizeof *places, by_run_fullest_last);
    for (size_t i = 0; i < scan->place_count; i++)
        if (i + 1 >= rivals || !are_rivals(&places[i], &places[i + 1]))
            places[kept++] = places[i];
    scan->place_count = kept;
}

void archive_scan_finish(struct record_scan *scan)
{
    if (!scan->place_count)
        return;
    if (scan->unpack && scan->search->mention)
        keep_mentions(scan);
    keep_fullest(scan);
    struct progress progress = progress_begin("reading the archive", "records", scan->place_count);
    scan->progress = &progress;
    visit_places(scan, scan->places, scan->place_count, take_line);
    scan->progress = NULL;
}
