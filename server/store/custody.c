#include "store/custody.h"

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"
#include "store/file_copy.h"
#include "store/side_files.h"
#include "store/store_state.h"

#include <string.h>

/* In calls of store_tend. */
enum { QUIET_TURNS = 2, TURNS_BETWEEN_TRIES = 40 };

enum { MOVES_FOLLOWED_AT_ONCE = 8 };

/* The bytes that SQLite locks, from its file format. */
enum { PENDING_BYTE = 0x40000000, SHARED_FIRST = PENDING_BYTE + 2, SHARED_COUNT = 510, LOCKED_COUNT = 512 };
enum { INDEX_IN_USE_BYTE = 128 };

enum { SIDE_LOG, SIDE_INDEX, SIDE_COUNT };
static const char *const side_suffixes[SIDE_COUNT] = {LOG_SUFFIX, INDEX_SUFFIX};

/* The writer's lock guards it. */
struct custody {
    held_file *world, *sides[SIDE_COUNT]; /* an exclusive store has no index file */
    log_mark mark;                        /* as it was last seen */
    int turns_since_edit, turns_until_try;
    bool is_lost; /* for good */
    fault loss;
};

static void close_sides(custody *self) {
    for (int i = 0; i < SIDE_COUNT; i++) {
        held_file_close(self->sides[i]);
        self->sides[i] = NULL;
    }
}

/* SQLite's locks tell other processes that the log and its index are in use. They are gone as soon as any code in this
 * process closes a descriptor of the file, as when it reads the folder. These say the same, and last. */
static void double_locks(store *self) {
    custody *held = self->held;
    if (self->is_exclusive) {
        held_file_lock_bytes(held->world, BYTES_EXCLUSIVE, PENDING_BYTE, 1);
    } else {
        held_file_lock_bytes(held->world, BYTES_SHARED, SHARED_FIRST, SHARED_COUNT);
        held_file_lock_bytes(held->sides[SIDE_INDEX], BYTES_SHARED, INDEX_IN_USE_BYTE, 1);
    }
}

static void note_folder(store *self) {
    char *folder = path_folder(self->path);
    log_mark_write_folder(sql_file(&self->writer), &self->held->mark, folder);
    free(folder);
}

static status take_hold(store *self, fault *why) {
    custody *held = self->held;
    if (!held_file_is_at(held->world, self->path))
        return FAIL(why, STATUS_IO, "%s was moved while it was being opened", self->path);
    int64_t last_edit = 0;
    /* Reading makes the side files. */
    TRY(sql_step(&self->writer, "SELECT coalesce(max(number), 0) FROM edits", NULL, sql_take_number, &last_edit, why));
    for (int i = 0; i < (self->is_exclusive ? SIDE_INDEX : SIDE_COUNT); i++) {
        char *side = path_with_suffix(self->path, side_suffixes[i]);
        status opened = held_file_open(side, &held->sides[i], why);
        free(side);
        TRY(opened);
    }
    double_locks(self);
    sqlite3_file *file = sql_file(&self->writer);
    TRY(sql_check(&self->writer, log_mark_find(file, &held->mark), why));
    /* A full disk may refuse these, and the world is served all the same. */
    note_folder(self);
    log_mark_write_edit(file, &held->mark, (uint64_t)last_edit);
    return STATUS_OK;
}

/* SQLite would remove the side files by the names that they had when it opened them. */
static void disconnect(store *self) {
    if (self->reader.handle) sql_keep_log_on_close(&self->reader, true);
    if (self->writer.handle) sql_keep_log_on_close(&self->writer, true);
    sql_disconnect(&self->reader);
    sql_disconnect(&self->writer);
    held_file_lock_bytes(self->held->world, BYTES_FREE, PENDING_BYTE, LOCKED_COUNT);
}

static bool is_beside(const held_file *side, const char *path, const char *suffix) {
    char *expected = path_with_suffix(path, suffix);
    bool is_there = !side || held_file_is_at(side, expected);
    free(expected);
    return is_there;
}

static bool has_sides_beside(const custody *self, const char *path) {
    return is_beside(self->sides[SIDE_LOG], path, LOG_SUFFIX) && is_beside(self->sides[SIDE_INDEX], path, INDEX_SUFFIX);
}

/* The same files go on being used, so neither SQLite nor a --backup that is reading them is disturbed. */
static bool bring_sides(const custody *self, const char *path) {
    fault ignored;
    if (!is_beside(self->sides[SIDE_LOG], path, LOG_SUFFIX) && side_files_set_aside(path, &ignored) != STATUS_OK)
        return false;
    for (int i = 0; i < SIDE_COUNT; i++) {
        char *from = self->sides[i] ? held_file_find(self->sides[i]) : NULL;
        char *to = path_with_suffix(path, side_suffixes[i]);
        if (from && strcmp(from, to) != 0) file_rename(from, to, &ignored);
        free(to);
        free(from);
    }
    return has_sides_beside(self, path);
}

static void remove_sides(const custody *self) {
    for (int i = 0; i < SIDE_COUNT; i++) {
        char *side = self->sides[i] ? held_file_find(self->sides[i]) : NULL;
        if (side) file_remove(side);
        free(side);
    }
}

/* Takes over `path`. Both connections are locked. */
static void set_path(store *self, char *path) {
    free(self->path);
    self->writer.path = self->reader.path = self->path = path;
}

/* For a file that needs nothing of the present side files. Takes over `path`, and `claim` if that is not NULL. */
static status reopen(store *self, char *path, held_file *claim, fault *why) {
    custody *held = self->held;
    mutex_lock(self->reader.lock);
    disconnect(self);
    remove_sides(held);
    close_sides(held);
    if (claim) {
        held_file_close(held->world);
        held->world = claim;
    }
    set_path(self, path);
    status result = connections_open_served(self, why);
    if (result == STATUS_OK) result = take_hold(self, why);
    mutex_unlock(self->reader.lock);
    held->is_lost = result != STATUS_OK;
    if (held->is_lost) fault_write(&held->loss, "cannot go on with the world in %s: %s", self->path, why->text);
    return result;
}

/* Takes over `path`. Leaves it at that if the file has moved on meanwhile. */
static status follow(store *self, char *path, fault *why) {
    bool has_sides = bring_sides(self->held, path);
    status result = has_sides ? STATUS_OK : sql_step_empty_log(&self->writer, why);
    if (result != STATUS_OK || !held_file_is_at(self->held->world, path)) {
        free(path);
        return result;
    }
    log_line(LOG_WARNING, "the %s; all edits are saved in %s",
             strcmp(path, self->path) != 0 ? "world file was moved" : "log beside the world file was taken away", path);
    if (!has_sides) return reopen(self, path, NULL, why);
    mutex_lock(self->reader.lock);
    set_path(self, path);
    mutex_unlock(self->reader.lock);
    note_folder(self);
    return STATUS_OK;
}

static status rescue_into(store *self, const char *folder, fault *why) {
    char *path = side_files_free_name(folder, self->path, RESCUED_LABEL, ".world");
    held_file *claim = NULL;
    status result = file_copy_world(&(file_copy_desc){&self->writer, path, .ignores_stop = true}, why);
    if (result == STATUS_OK) result = held_file_claim(path, false, &claim, why);
    if (result != STATUS_OK) {
        free(path);
        return result;
    }
    log_line(LOG_WARNING, "the world file was removed, replaced or put out of reach; all edits are saved in %s", path);
    return reopen(self, path, claim, why);
}

/* Never under the old name, to which someone may be about to copy another file. */
static status rescue(store *self, fault *why) {
    char *folder = path_folder(self->path), *own = NULL;
    status result = rescue_into(self, folder, why);
    free(folder);
    if (result == STATUS_OK || self->held->is_lost) return result;
    TRY(path_in_user_folder(PATH_DATA, ".", &own, why));
    folder = path_absolute(own);
    result = rescue_into(self, folder, why);
    free(folder);
    free(own);
    return result;
}

static status recover(store *self, fault *why) {
    char *path = held_file_find(self->held->world), *folder = path ? path_folder(path) : NULL;
    bool can_follow = folder && file_may_be_written(folder) && file_may_be_written(path);
    free(folder);
    if (can_follow) return follow(self, path, why);
    if (path) sql_step_empty_log(&self->writer, &(fault){{0}}); /* so that it is whole, though it is left behind */
    free(path);
    return rescue(self, why);
}

static status check_content(store *self, fault *why) {
    custody *held = self->held;
    log_mark found = {.offset = held->mark.offset};
    int code = found.offset ? log_mark_read(sql_file(&self->writer), &found) : SQLITE_OK;
    if (code != SQLITE_NOTFOUND) TRY(sql_check(&self->writer, code, why));
    held->mark.salt = found.salt;
    held->is_lost = found.offset && (code == SQLITE_NOTFOUND || found.serial != held->mark.serial);
    if (held->is_lost)
        fault_write(
            &held->loss,
            "%s was overwritten while it was served, so the world that it held is gone. The new file is left as "
            "it is; start the server again to serve it. --restore would have kept the old one",
            self->path);
    return STATUS_OK;
}

/* Its faults reach clients, so the paths are only in the log. */
static status prepare_write(void *context, fault *why) {
    store *self = context;
    custody *held = self->held;
    if (!held->is_lost) TRY(check_content(self, why));
    if (held->is_lost) return FAIL(why, STATUS_IO, "its world file was overwritten, or cannot be opened any more");
    for (int moves = 0; !held_file_is_at(held->world, self->path) || !has_sides_beside(held, self->path); moves++) {
        if (held->turns_until_try || moves == MOVES_FOLLOWED_AT_ONCE)
            return FAIL(why, STATUS_IO, "its world file was moved or removed, and cannot be saved anew yet");
        if (recover(self, why) == STATUS_OK) continue;
        log_line(LOG_ERROR, "the world file is gone from %s, and edits are refused until it can be saved: %s",
                 self->path, why->text);
        held->turns_until_try = TURNS_BETWEEN_TRIES;
    }
    return held->is_lost ? FAIL(why, STATUS_IO, "its world file cannot be opened any more") : STATUS_OK;
}

status custody_begin(store *self, held_file *claim, fault *why) {
    self->held = memory_alloc(1, sizeof *self->held);
    self->held->world = claim;
    status result = take_hold(self, why);
    self->held->is_lost = result != STATUS_OK;
    self->writer.prepare = prepare_write;
    self->writer.context = self;
    return result;
}

void custody_note_edit(store *self, uint64_t number) {
    custody *held = self->held;
    if (!held) return;
    mutex_lock(self->writer.lock);
    held->turns_since_edit = 0;
    if (!held->is_lost && check_content(self, &(fault){{0}}) == STATUS_OK && !held->is_lost)
        log_mark_write_edit(sql_file(&self->writer), &held->mark, number);
    mutex_unlock(self->writer.lock);
}

/* Moves the log into the file, which from then on takes no log, not even an earlier state of that one. So neither does
 * a copy of it. Waits for nobody: what a reader holds up, or a failing disk, is left for the next time. */
static void bring_to_rest(store *self) {
    sql_connection *writer = &self->writer;
    fault ignored;
    sql_set_patience(writer, false);
    /* The transaction keeps --invite from beginning a new log meanwhile. */
    if (sql_step_empty_log(writer, &ignored) == STATUS_OK &&
        sql_step_script(writer, "BEGIN IMMEDIATE", &ignored) == STATUS_OK) {
        if (side_files_log_is_empty(self->path)) {
            log_mark_write_edit(sql_file(writer), &self->held->mark, 0);
            log_mark_write_salt(sql_file(writer), &self->held->mark, LOG_SALT_NONE);
        }
        sql_step_script(writer, "ROLLBACK", &ignored);
    }
    sql_set_patience(writer, true);
}

bool store_tend(store *self) {
    custody *held = self->held;
    mutex_lock(self->writer.lock);
    held->turns_until_try -= held->turns_until_try > 0;
    held->turns_since_edit += held->turns_since_edit < QUIET_TURNS;
    bool is_in_place = prepare_write(self, &(fault){{0}}) == STATUS_OK;
    if (is_in_place && held->turns_since_edit == QUIET_TURNS && held->mark.salt != LOG_SALT_NONE) bring_to_rest(self);
    bool is_usable = !held->is_lost;
    mutex_unlock(self->writer.lock);
    return is_usable;
}

status store_secure(store *self, fault *why) {
    custody *held = self->held;
    mutex_lock(self->writer.lock);
    held->turns_until_try = 0;
    bool is_astray = prepare_write(self, why) != STATUS_OK && held->turns_until_try && !held->is_lost;
    status result = is_astray ? rescue(self, why) : STATUS_OK;
    if (result != STATUS_OK) fault_prefix(why, "the world file is gone from %s, and cannot be saved: ", self->path);
    if (held->is_lost) result = FAIL(why, STATUS_IO, "%s", held->loss.text);
    mutex_unlock(self->writer.lock);
    return result;
}

/* As SQLite would, unless another program has the world open. */
static void remove_empty_sides(store *self) {
    if (held_file_lock_bytes(self->held->world, BYTES_EXCLUSIVE, PENDING_BYTE, LOCKED_COUNT) &&
        side_files_log_is_empty(self->path) && has_sides_beside(self->held, self->path))
        remove_sides(self->held);
}

void custody_end(store *self) {
    custody *held = self->held;
    bool is_safe = store_secure(self, &(fault){{0}}) == STATUS_OK;
    if (is_safe) bring_to_rest(self);
    disconnect(self);
    if (is_safe) remove_empty_sides(self);
    close_sides(held);
    held_file_close(held->world);
    free(held);
}
