#include <weft/support/folder.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool create_one(const char *path, unsigned mode) {
  return mkdir(path, mode) == 0 || errno == EEXIST;
}

WeftStatus weft_folder_create(const char *path, unsigned mode) {
  if (create_one(path, mode)) return WEFT_OK;
  if (errno != ENOENT || !*path) return WEFT_FAILED;
  char parent[PATH_MAX]; // a longer path has failed with ENAMETOOLONG
  for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
    if (!create_one(parent, mode)) return WEFT_FAILED;
  }
  return create_one(path, mode) ? WEFT_OK : WEFT_FAILED;
}
