// An entry is the file kernels-UID/SHARD/KEY. It appears by a rename, and carries a checksum in
// place of an fsync. Each shard keeps to its share of the size limit, so that a store looks at few
// files and needs no index or lock.
#include "kernels/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <weft/support/folder.h>

enum { SHARDS = 64, DEFAULT_MAX_BYTES = 512 << 20 };

typedef struct {
  WeftDigest key, checksum;
} Header;

static const char *default_dir(WeftArena *arena) {
  const char *own = secure_getenv("WEFT_CACHE_DIR");
  if (own) return own;
  const char *xdg = secure_getenv("XDG_CACHE_HOME");
  if (xdg && xdg[0] == '/') return weft_arena_printf(arena, "%s/weft", xdg);
  const char *home = secure_getenv("HOME");
  return home && home[0] == '/' ? weft_arena_printf(arena, "%s/.cache/weft", home) : "";
}

static uint64_t size_limit(void) {
  const char *text = secure_getenv("WEFT_CACHE_MAX_BYTES");
  if (!text) return DEFAULT_MAX_BYTES;
  char *end;
  long long limit = strtoll(text, &end, 10);
  return end != text && !*end && limit >= 0 ? (uint64_t)limit : DEFAULT_MAX_BYTES;
}

// Entries are run as code, so no one else may be able to write them.
static bool is_private_folder(const char *path) {
  struct stat info;
  return lstat(path, &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid() &&
         !(info.st_mode & (S_IWGRP | S_IWOTH));
}

Cache cache_open(WeftArena *arena, const char *dir) {
  if (!dir) dir = default_dir(arena);
  if (!*dir) return (Cache){0};
  const char *folder = weft_arena_printf(arena, "%s/kernels-%u", dir, (unsigned)geteuid());
  if (weft_folder_create(folder, S_IRWXU) != WEFT_OK || !is_private_folder(folder))
    return (Cache){0};
  return (Cache){folder, size_limit()};
}

static const char *shard_path(const Cache *cache, WeftArena *arena, WeftDigest key) {
  return weft_arena_printf(arena, "%s/%02x", cache->folder, (unsigned)(key.low % SHARDS));
}

static const char *entry_path(const Cache *cache, WeftArena *arena, WeftDigest key) {
  return weft_arena_printf(arena, "%s/%016" PRIx64 "%016" PRIx64, shard_path(cache, arena, key),
                           key.high, key.low);
}

static Header header_for(WeftDigest key, WeftString code) {
  return (Header){key, weft_digest_bytes(code.data, code.size)};
}

bool cache_load(const Cache *cache, WeftArena *arena, WeftDigest key, WeftString *code) {
  if (!cache->folder) return false;
  const char *path = entry_path(cache, arena, key);
  struct stat info;
  if (lstat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_uid != geteuid() ||
      (uint64_t)info.st_size > cache->max_bytes)
    return false;
  WeftString entry;
  if (weft_file_read(arena, path, &entry) != WEFT_OK || entry.size < sizeof(Header)) return false;
  *code = weft_string_slice(entry, sizeof(Header), entry.size);
  Header expected = header_for(key, *code);
  if (memcmp(entry.data, &expected, sizeof expected) != 0) return false;
  utimensat(AT_FDCWD, path, NULL, 0); // marks it as recently used
  return true;
}

typedef struct {
  char name[NAME_MAX + 1];
  int64_t used_at;
  uint64_t bytes;
} File;

static int by_recent_use(const void *a, const void *b) {
  const File *left = a, *right = b;
  return (left->used_at < right->used_at) - (left->used_at > right->used_at);
}

static size_t list_files(DIR *dir, File *files, size_t capacity) {
  size_t count = 0;
  for (struct dirent *entry; count < capacity && (entry = readdir(dir));) {
    struct stat info;
    if (fstatat(dirfd(dir), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) || !S_ISREG(info.st_mode))
      continue;
    File *file = &files[count++];
    memcpy(file->name, entry->d_name, strlen(entry->d_name) + 1);
    file->used_at = info.st_mtim.tv_sec * INT64_C(1000000000) + info.st_mtim.tv_nsec;
    file->bytes = WEFT_MAX(info.st_size, info.st_blocks * 512);
  }
  return count;
}

// Removes the least recently used files, among them what killed writers left behind.
static void trim_shard(const char *shard, uint64_t max_bytes) {
  DIR *dir = opendir(shard);
  if (!dir) return;
  size_t capacity = 0;
  while (readdir(dir)) capacity++;
  rewinddir(dir);
  File *files = capacity ? calloc(capacity, sizeof *files) : NULL;
  size_t count = files ? list_files(dir, files, capacity) : 0;
  if (count) qsort(files, count, sizeof *files, by_recent_use);
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++) {
    total += files[i].bytes;
    if (total > max_bytes) unlinkat(dirfd(dir), files[i].name, 0);
  }
  free(files);
  closedir(dir);
}

void cache_store(const Cache *cache, WeftArena *scratch, WeftDigest key, WeftString code) {
  uint64_t share = cache->max_bytes / SHARDS;
  if (!cache->folder || sizeof(Header) + code.size > share) return;
  WeftBuffer entry = {scratch};
  Header header = header_for(key, code);
  weft_buffer_append(&entry, &header, sizeof header);
  weft_buffer_put_string(&entry, code);
  const char *shard = shard_path(cache, scratch, key);
  mkdir(shard, S_IRWXU);
  if (weft_file_write(entry_path(cache, scratch, key), weft_buffer_string(&entry)) == WEFT_OK)
    trim_shard(shard, share);
}
