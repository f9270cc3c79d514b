#include "common/archive_index/index_store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <xxhash.h>

#include "common/archive_index/index_place.h"
#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/scope.h"

enum {
    PAGE_BYTES = 16384,
    FULL_PAUSE_SECONDS = 86400,
    /* Another command may write for minutes, and the archive can be read meanwhile. All other locks
     * are short, and giving up would cost a whole scan. */
    WRITER_WAIT_MS = 1000,
    LOCK_WAIT_MS = 20000,
};
static const double MAX_LOCK_SECONDS = 0.5;

static const char SCHEMA[] =
    "CREATE TABLE blobs (number INTEGER PRIMARY KEY, value BLOB);"
    "CREATE TABLE erased (first INTEGER PRIMARY KEY, last INTEGER, bytes INTEGER);"
    "CREATE TABLE files (path TEXT PRIMARY KEY, value BLOB);"
    "CREATE TABLE memos (name TEXT PRIMARY KEY, value BLOB);";

/* The journal is an ordinary one, since WAL does not work over NFS. Nothing waits for the disk: the
 * checksums find what a power cut has damaged. */
static const char OPTIONS[] = "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
                              "PRAGMA cell_size_check = ON;";

enum statement {
    READ_BLOB,
    READ_ENTRY,
    READ_MEMO,
    LIST_PATHS,
    WRITE_BLOB,
    WRITE_ENTRY,
    WRITE_MEMO,
    REMOVE_ENTRY,
    STATEMENTS
};

static const char *const SQL[STATEMENTS] = {
    [READ_BLOB] = "SELECT value FROM blobs WHERE number = ?",
    [READ_ENTRY] = "SELECT value FROM files WHERE path = ?",
    [READ_MEMO] = "SELECT value FROM memos WHERE name = ?",
    [LIST_PATHS] = "SELECT path FROM files",
    [WRITE_BLOB] = "INSERT INTO blobs VALUES (?, ?)",
    [WRITE_ENTRY] = "REPLACE INTO files VALUES (?, ?)",
    [WRITE_MEMO] = "REPLACE INTO memos VALUES (?, ?)",
    [REMOVE_ENTRY] = "DELETE FROM files WHERE path = ?",
};

struct index_store {
    struct path place;
    sqlite3 *db;
    sqlite3_stmt *statements[STATEMENTS];
    enum store_state state;
    struct error trouble;
    bool is_writing;
    double locked_at;
    uint64_t next_number;
    int64_t first_version; /* SQLite's data_version, which changes when another command writes */
};

static struct path file_of(const struct index_store *store, const char *name)
{
    return path_of("%s/%s", store->place.text, name);
}

static bool has_moved(const struct index_store *store)
{
    int moved = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

/* It returns false. A NULL `cause` is nothing to tell the user. */
static bool give_up(struct index_store *store, enum store_state state, const char *cause)
{
    if (state > store->state) {
        store->state = state;
        if (cause)
            error_set(&store->trouble, "%s: %s", file_of(store, INDEX_FILE).text, cause);
    }
    if (store->db && !sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    store->is_writing = false;
    return false;
}

/* Returns whether the result of SQLite is a success. */
static bool check(struct index_store *store, int result)
{
    const char *cause = sqlite3_errstr(result);
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return true;
    /* A purge has removed the file, or its journal. */
    if (has_moved(store) || sqlite3_extended_errcode(store->db) == SQLITE_IOERR_DELETE_NOENT)
        return give_up(store, STORE_GONE, NULL);
    if (result == SQLITE_BUSY)
        return give_up(store, store->is_writing ? STORE_READ_ONLY : STORE_GONE, NULL);
    if (result == SQLITE_READONLY && store->is_writing)
        return give_up(store, STORE_READ_ONLY, cause);
    /* A quota that is used up shows as the second. */
    if (result == SQLITE_FULL || sqlite3_extended_errcode(store->db) == SQLITE_IOERR_WRITE)
        return give_up(store, STORE_FULL, "there is no room for it");
    bool is_damage = result == SQLITE_CORRUPT || result == SQLITE_NOTADB ||
                     result == SQLITE_ERROR || result == SQLITE_CONSTRAINT;
    return give_up(store, is_damage ? STORE_DAMAGED : STORE_GONE, is_damage ? NULL : cause);
}

static bool is_readable(const struct index_store *store)
{
    return store->state <= STORE_READ_ONLY;
}

static bool execute(struct index_store *store, const char *sql)
{
    return is_readable(store) && check(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

/* Returns 0 after a failure. */
static int64_t query_number(struct index_store *store, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!is_readable(store) ||
        !check(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL)))
        return 0;
    int result = sqlite3_step(statement);
    int64_t number = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    check(store, result);
    return number;
}

/* A file that has been removed must not meet the journal of the one that has its name now. */
static bool begin(struct index_store *store, const char *sql)
{
    store->locked_at = monotonic_now();
    return has_moved(store) ? give_up(store, STORE_GONE, NULL) : execute(store, sql);
}

static bool begin_reading(struct index_store *store)
{
    return is_readable(store) && (!sqlite3_get_autocommit(store->db) || begin(store, "BEGIN"));
}

bool store_release(struct index_store *store)
{
    bool is_kept =
        is_readable(store) && (sqlite3_get_autocommit(store->db) || execute(store, "COMMIT"));
    if (store->is_writing)
        execute(store, "PRAGMA cache_size = -2000");
    store->is_writing = false;
    return is_kept;
}

static bool lock_for_writing(struct index_store *store)
{
    if (store->state != STORE_WRITABLE || !store_release(store))
        return false;
    store->is_writing = true;
    sqlite3_busy_timeout(store->db, WRITER_WAIT_MS);
    bool has_lock = begin(store, "BEGIN IMMEDIATE");
    sqlite3_busy_timeout(store->db, LOCK_WAIT_MS);
    /* The cache holds a whole transaction, so that readers are locked out only by its commit. For
     * reading, a small one is faster. */
    return has_lock && execute(store, "PRAGMA cache_size = -24000");
}

bool store_begin_writing(struct index_store *store)
{
    if (!store->is_writing && lock_for_writing(store))
        store->next_number = (uint64_t)query_number(store, "SELECT max(number) FROM blobs") + 1;
    return store->is_writing;
}

bool store_is_due(const struct index_store *store)
{
    return monotonic_now() - store->locked_at > MAX_LOCK_SECONDS;
}

static void check_layout(struct index_store *store, uint64_t layout)
{
    int32_t wanted = (int32_t)(layout & INT32_MAX) ?: 1;
    if (!query_number(store, "PRAGMA user_version") && lock_for_writing(store)) {
        if (!query_number(store, "SELECT count(*) FROM sqlite_master") && store->is_writing &&
            execute(store, SCHEMA))
            execute(store, path_of("PRAGMA user_version = %d", wanted).text);
        store_release(store);
    }
    if (query_number(store, "PRAGMA user_version") != wanted && is_readable(store))
        give_up(store, store->state == STORE_WRITABLE ? STORE_DAMAGED : STORE_GONE, NULL);
}

/* A file that grows beyond `ulimit -f` would end the process. The journal is a little larger. */
static void limit_size(struct index_store *store)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) < 0 || limit.rlim_cur / PAGE_BYTES > INT32_MAX)
        return;
    int64_t most = (int64_t)limit.rlim_cur / PAGE_BYTES * 9 / 10;
    if (query_number(store, path_of("PRAGMA max_page_count = %" PRId64, most).text) > most &&
        is_readable(store))
        give_up(store, STORE_READ_ONLY, "it is larger than ulimit -f allows");
}

/* SQLite would create it with the mode 644, and follow a link. */
static int prepare_file(const struct index_store *store, struct error *err)
{
    struct stat status;
    struct path mark = file_of(store, INDEX_FULL_MARK), path = file_of(store, INDEX_FILE);
    if (lstat(mark.text, &status) == 0 && labs(time(NULL) - status.st_mtime) < FULL_PAUSE_SECONDS)
        return fail(err, "there was no room for it; remove %s to try again today", mark.text);
    unlink(mark.text);
    if (lstat(path.text, &status) == 0) {
        if (S_ISREG(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 077))
            return 0;
        unlink(path.text);
    }
    AUTO_CLOSE int fd = open(path.text, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    return fd < 0 ? fail(err, "%s: cannot write: %m", path.text) : 0;
}

struct index_store *store_open(const struct path *place, uint64_t layout)
{
    struct index_store *store = xcalloc(1, sizeof *store);
    store->place = *place;
    if (index_place_prepare(place, &store->trouble) < 0 ||
        prepare_file(store, &store->trouble) < 0) {
        give_up(store, STORE_GONE, NULL);
        return store;
    }
    /* Some builds of SQLite take a name that begins with "file:" for a URI. */
    struct path name =
        path_of("%s%s", place->text[0] == '/' ? "" : "./", file_of(store, INDEX_FILE).text);
    int result = sqlite3_open_v2(name.text, &store->db, SQLITE_OPEN_READWRITE, NULL);
    if (result != SQLITE_OK) {
        give_up(store, STORE_GONE, file_is_missing(name.text) ? NULL : sqlite3_errstr(result));
        return store;
    }
    sqlite3_busy_timeout(store->db, LOCK_WAIT_MS);
    execute(store, path_of("PRAGMA page_size = %d; %s", PAGE_BYTES, OPTIONS).text);
    limit_size(store);
    check_layout(store, layout);
    store->first_version = query_number(store, "PRAGMA data_version");
    return store;
}

void store_close(struct index_store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < STATEMENTS; i++)
        sqlite3_finalize(store->statements[i]);
    if ((store->state == STORE_DAMAGED || store->state == STORE_FULL) && !has_moved(store)) {
        unlink(file_of(store, INDEX_JOURNAL).text);
        unlink(file_of(store, INDEX_FILE).text);
    }
    sqlite3_close(store->db);
    /* Else each command would fill the user's quota anew. */
    if (store->state == STORE_FULL)
        mknod(file_of(store, INDEX_FULL_MARK).text, S_IFREG | 0600, 0);
    free(store);
}

void store_discard(struct index_store *store)
{
    give_up(store, STORE_DAMAGED, NULL);
}

enum store_state store_state(const struct index_store *store)
{
    return store->state;
}

const char *store_trouble(const struct index_store *store)
{
    return store->trouble.text[0] ? store->trouble.text : NULL;
}

void store_require_room(struct index_store *store, uint64_t bytes)
{
    struct statvfs room;
    if (store->state == STORE_WRITABLE && statvfs(store->place.text, &room) == 0 && room.f_blocks &&
        (uint64_t)room.f_bavail * room.f_frsize < bytes)
        give_up(store, STORE_READ_ONLY, "there is no room for it");
}

/* A row is found by its text, or else by its number. */
struct row_key {
    const char *text;
    uint64_t number;
};

static uint64_t checksum_of(struct row_key key, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size,
                                key.text ? XXH3_64bits(key.text, strlen(key.text)) : key.number);
}

static sqlite3_stmt *prepared(struct index_store *store, enum statement which)
{
    sqlite3_stmt **statement = &store->statements[which];
    return *statement ||
                   check(store, sqlite3_prepare_v2(store->db, SQL[which], -1, statement, NULL))
               ? *statement
               : NULL;
}

static sqlite3_stmt *prepared_for(struct index_store *store, enum statement which,
                                  struct row_key key)
{
    sqlite3_stmt *statement = prepared(store, which);
    if (statement && key.text)
        sqlite3_bind_text(statement, 1, key.text, -1, SQLITE_STATIC);
    else if (statement)
        sqlite3_bind_int64(statement, 1, (int64_t)key.number);
    return statement;
}

static struct store_value checked_value(sqlite3_stmt *row, struct row_key key)
{
    const char *data = sqlite3_column_blob(row, 0);
    size_t size = (size_t)sqlite3_column_bytes(row, 0);
    uint64_t checksum;
    if (!data || size < sizeof checksum)
        return (struct store_value){0};
    memcpy(&checksum, data + size - sizeof checksum, sizeof checksum);
    if (checksum != checksum_of(key, data, size - sizeof checksum))
        return (struct store_value){0};
    return (struct store_value){xcopy(data, size, 1), size - sizeof checksum};
}

static struct store_value read_value(struct index_store *store, enum statement which,
                                     struct row_key key)
{
    sqlite3_stmt *statement = begin_reading(store) ? prepared_for(store, which, key) : NULL;
    if (!statement)
        return (struct store_value){0};
    int result = sqlite3_step(statement);
    struct store_value value =
        result == SQLITE_ROW ? checked_value(statement, key) : (struct store_value){0};
    sqlite3_reset(statement);
    if (!check(store, result) || value.data || (key.text && result == SQLITE_DONE))
        return value;
    /* Another command may have erased a blob since this one read its number. */
    bool may_be_erased =
        !key.text && query_number(store, "PRAGMA data_version") != store->first_version;
    give_up(store, may_be_erased ? STORE_GONE : STORE_DAMAGED, NULL);
    return value;
}

void store_value_free(struct store_value *value)
{
    free(value->data);
    *value = (struct store_value){0};
}

struct store_value store_read_blob(struct index_store *store, uint64_t number)
{
    return read_value(store, READ_BLOB, (struct row_key){.number = number});
}

struct store_value store_read_entry(struct index_store *store, const char *path)
{
    return read_value(store, READ_ENTRY, (struct row_key){.text = path});
}

struct store_value store_read_memo(struct index_store *store, const char *name)
{
    return read_value(store, READ_MEMO, (struct row_key){.text = name});
}

void store_visit_paths(struct index_store *store, void (*visit)(void *context, const char *path),
                       void *context)
{
    sqlite3_stmt *statement = begin_reading(store) ? prepared(store, LIST_PATHS) : NULL;
    if (!statement)
        return;
    int result;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW)
        visit(context, (const char *)sqlite3_column_text(statement, 0) ?: "");
    sqlite3_reset(statement);
    check(store, result);
}

static void write_value(struct index_store *store, enum statement which, struct row_key key,
                        const void *data, size_t size)
{
    sqlite3_stmt *statement = store->is_writing ? prepared_for(store, which, key) : NULL;
    if (!statement)
        return;
    uint64_t checksum = checksum_of(key, data, size);
    AUTO_FREE char *value = xrealloc(NULL, size + sizeof checksum, 1);
    memcpy(size ? mempcpy(value, data, size) : value, &checksum, sizeof checksum);
    int result = which == REMOVE_ENTRY ? SQLITE_OK
                                       : sqlite3_bind_blob64(statement, 2, value,
                                                             size + sizeof checksum, SQLITE_STATIC);
    result = result == SQLITE_OK ? sqlite3_step(statement) : result;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    check(store, result);
}

uint64_t store_next_number(const struct index_store *store)
{
    return store->next_number;
}

void store_write_blob(struct index_store *store, uint64_t number, const void *data, size_t size)
{
    write_value(store, WRITE_BLOB, (struct row_key){.number = number}, data, size);
    store->next_number = number + 1;
}

void store_write_entry(struct index_store *store, const char *path, const void *data, size_t size)
{
    write_value(store, size ? WRITE_ENTRY : REMOVE_ENTRY, (struct row_key){.text = path}, data,
                size);
}

void store_write_memo(struct index_store *store, const char *name, const void *data, size_t size)
{
    write_value(store, WRITE_MEMO, (struct row_key){.text = name}, data, size);
}

/* Returns the blob's size. */
static int erase_blob(struct index_store *store, uint64_t number)
{
    sqlite3_blob *blob = NULL;
    int result = sqlite3_blob_open(store->db, "main", "blobs", "value", (int64_t)number, 1, &blob);
    int size = result == SQLITE_OK ? sqlite3_blob_bytes(blob) : 0;
    AUTO_FREE void *zeros = xcalloc((size_t)size + 1, 1);
    result = result == SQLITE_OK ? sqlite3_blob_write(blob, zeros, size, 0) : result;
    sqlite3_blob_close(blob);
    check(store, result);
    return size;
}

void store_erase_blobs(struct index_store *store, uint64_t first, uint64_t last)
{
    int64_t bytes = 0;
    for (uint64_t number = first; number <= last && store->is_writing; number++)
        bytes += erase_blob(store, number);
    if (store->is_writing)
        execute(store, path_of("INSERT INTO erased VALUES (%" PRIu64 ", %" PRIu64 ", %" PRId64 ")",
                               first, last, bytes)
                           .text);
}

void store_compact(struct index_store *store)
{
    /* The last blob stays, so that its number is not used again. */
    static const char DELETE_ERASED[] =
        "DELETE FROM blobs WHERE number < (SELECT max(number) FROM blobs) AND number IN "
        "(SELECT number FROM erased CROSS JOIN blobs ON number BETWEEN first AND last);"
        "DELETE FROM erased";
    int64_t size = query_number(store, "PRAGMA page_count") * PAGE_BYTES;
    /* Free pages are left by a compaction that was interrupted. */
    int64_t unused = query_number(store, "SELECT sum(bytes) FROM erased") +
                     query_number(store, "PRAGMA freelist_count") * PAGE_BYTES;
    if (unused < size / 3 || !store_begin_writing(store) || !execute(store, DELETE_ERASED) ||
        !store_release(store))
        return;
    /* It needs room for a copy. Without that, SQLite uses the free pages again. */
    sqlite3_exec(store->db, "VACUUM", NULL, NULL, NULL);
}
