#include <weft/support/buffer.h>
#include <weft/support/file.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_AHEAD = 4096 };

typedef struct {
  int descriptor, error;
  WeftBuffer contents;
} Reading;

static void read_all(void *data) {
  Reading *reading = data;
  WeftBuffer *contents = &reading->contents;
  struct stat status;
  if (fstat(reading->descriptor, &status) == 0 && S_ISREG(status.st_mode))
    weft_buffer_reserve(contents, status.st_size + READ_AHEAD);
  for (ssize_t size = -1; size && !reading->error;) {
    char *end = weft_buffer_reserve(contents, READ_AHEAD);
    size = read(reading->descriptor, end, contents->capacity - contents->size - 1);
    if (size > 0) contents->size += size;
    if (size < 0 && errno != EINTR) reading->error = errno;
  }
}

WeftStatus weft_file_read(WeftArena *arena, const char *path, WeftString *contents) {
  bool is_stdin = strcmp(path, "-") == 0;
  Reading reading = {is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC), 0, {arena}};
  if (reading.descriptor < 0) return WEFT_FAILED;
  if (!weft_guard(read_all, &reading)) reading.error = ENOMEM;
  if (!is_stdin) close(reading.descriptor);
  errno = reading.error;
  if (reading.error) return WEFT_FAILED;
  *contents = weft_buffer_string(&reading.contents);
  return WEFT_OK;
}

static bool map_file(const char *path, WeftString *contents) {
  struct stat status;
  if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
  close(descriptor);
  *contents = (WeftString){data, status.st_size};
  return data != MAP_FAILED;
}

WeftStatus weft_input_open(WeftInput *input, WeftArena *arena, const char *path) {
  input->is_mapped = map_file(path, &input->contents);
  return input->is_mapped ? WEFT_OK : weft_file_read(arena, path, &input->contents);
}

void weft_input_evict(const WeftInput *input, WeftString part) {
  uintptr_t start = (uintptr_t)part.data, offset = start - (uintptr_t)input->contents.data;
  if (!input->is_mapped || offset >= input->contents.size) return;
  size_t into_page = offset % sysconf(_SC_PAGESIZE);
  madvise((void *)(start - into_page), into_page + part.size, MADV_DONTNEED);
}

void weft_input_close(WeftInput *input) {
  if (input->is_mapped) munmap((void *)input->contents.data, input->contents.size);
  *input = (WeftInput){0};
}

WeftStatus weft_file_write(const char *path, WeftString contents) {
  WeftOutput output;
  WEFT_TRY(weft_output_open(&output, path));
  if (contents.size) fwrite(contents.data, 1, contents.size, output.stream);
  return weft_output_commit(&output);
}

// Not mkstemp: its files ignore the umask, which a library cannot read without changing it.
static FILE *open_temporary(WeftOutput *output) {
  unsigned long long suffix;
  char *name;
  if (getrandom(&suffix, sizeof suffix, 0) < 0) return NULL;
  if (asprintf(&name, "%s.%llx.tmp", output->path, suffix) < 0) return NULL;
  output->temporary = name;
  return fopen(name, "wxe");
}

// By a name such as /dev/stdout, a redirected stream looks like a plain file.
static bool is_behind(const struct stat *file, int descriptor) {
  struct stat open_file;
  return fstat(descriptor, &open_file) == 0 && open_file.st_dev == file->st_dev &&
         open_file.st_ino == file->st_ino;
}

WeftStatus weft_output_open(WeftOutput *output, const char *path) {
  *output = (WeftOutput){0};
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (strcmp(path, "-") == 0) {
    output->stream = stdout;
  } else if (exists && (!S_ISREG(old.st_mode) || is_behind(&old, STDOUT_FILENO) ||
                        is_behind(&old, STDERR_FILENO))) {
    output->stream = fopen(path, "ae");
  } else if ((output->path = exists ? realpath(path, NULL) : strdup(path))) {
    output->stream = open_temporary(output);
    if (output->stream && exists) fchmod(fileno(output->stream), old.st_mode & ACCESSPERMS);
  }
  if (output->stream) return WEFT_OK;
  weft_output_discard(output);
  return WEFT_FAILED;
}

WeftStatus weft_output_close(WeftOutput *output) {
  FILE *stream = output->stream;
  if (!stream) return WEFT_OK;
  output->stream = NULL;
  bool written = !ferror(stream);
  return (stream == stdout ? fflush(stream) : fclose(stream)) == 0 && written ? WEFT_OK
                                                                              : WEFT_FAILED;
}

WeftStatus weft_output_commit(WeftOutput *output) {
  bool done = weft_output_close(output) == WEFT_OK;
  if (done && output->temporary) done = rename(output->temporary, output->path) == 0;
  weft_output_discard(output);
  return done ? WEFT_OK : WEFT_FAILED;
}

void weft_output_discard(WeftOutput *output) {
  int error = errno;
  weft_output_close(output);
  if (output->temporary) unlink(output->temporary);
  free(output->temporary);
  free(output->path);
  *output = (WeftOutput){0};
  errno = error;
}
