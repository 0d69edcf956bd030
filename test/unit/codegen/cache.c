// RUN: rm -rf %t && mkdir %t && cd %t && unit-codegen-cache
//
// The kernel cache, as an embedder meets it. Each test has a folder of its own.
#include "embedder.h"

#include <glob.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/support.h>

// Compiles and runs x + addend, checks the result, and says whether the kernel was in the cache.
static bool was_cached(const char *dir, int addend) {
  char text[512];
  snprintf(text, sizeof text,
           "func.func @main(%%x: tensor<3xf32>) -> tensor<3xf32> {\n"
           "  %%c = arith.constant dense<%d.0> : tensor<3xf32>\n"
           "  %%y = arith.addf %%x, %%c : tensor<3xf32>\n"
           "  return %%y : tensor<3xf32>\n}",
           addend);
  WeftDevice *device = open_device("cpu");
  WeftExecutable *executable =
      compile(text, (WeftCompileOptions){.load.device = device, .cache_dir = dir});
  int64_t count = 3;
  float values[] = {1, 2, 3};
  WeftRunValue x = upload(device, F32, &count, values);
  Results results;
  run(executable, &x, 1, &results);
  collect(device, &results.values[0], values);
  for (int i = 0; i < count; i++) CHECK(values[i] == i + 1 + addend);

  const WeftSummary *summary = weft_executable_summary(executable);
  CHECK(summary->kernels_compiled + summary->kernels_cached == 1);
  bool cached = summary->kernels_cached;
  release(device, &x);
  weft_executable_destroy(executable);
  weft_device_destroy(device);
  return cached;
}

static glob_t files_in(const char *dir) {
  char pattern[64];
  snprintf(pattern, sizeof pattern, "%s/kernels-*/*/*", dir);
  glob_t files;
  int status = glob(pattern, 0, NULL, &files);
  CHECK(status == 0 || status == GLOB_NOMATCH);
  return files;
}

static size_t count_files(const char *dir) {
  glob_t files = files_in(dir);
  size_t count = files.gl_pathc;
  globfree(&files);
  return count;
}

static void a_warm_cache_compiles_nothing(void) {
  CHECK(!was_cached("warm/made/on/demand", 1));
  CHECK(was_cached("warm/made/on/demand", 1));
  CHECK(!was_cached("warm/made/on/demand", 2));
  CHECK(was_cached("warm/made/on/demand", 1));
}

static void the_environment_names_the_folder(void) {
  char *here = getcwd(NULL, 0);
  setenv("WEFT_CACHE_DIR", "named", true);
  CHECK(!was_cached(NULL, 1) && count_files("named") == 1);
  setenv("WEFT_CACHE_DIR", "", true);
  CHECK(!was_cached(NULL, 1) && !was_cached(NULL, 1));
  unsetenv("WEFT_CACHE_DIR");
  setenv("XDG_CACHE_HOME", here, true);
  CHECK(!was_cached(NULL, 1) && count_files("weft") == 1);
  unsetenv("XDG_CACHE_HOME");
  setenv("HOME", here, true);
  CHECK(!was_cached(NULL, 1) && count_files(".cache/weft") == 1);
  free(here);
}

static void a_damaged_entry_is_replaced(void) {
  CHECK(!was_cached("damaged", 1));
  glob_t files = files_in("damaged");
  const char *path = files.gl_pathv[0];
  WeftArena arena = {0};
  WeftString entry;
  CHECK(weft_file_read(&arena, path, &entry) == WEFT_OK);
  size_t places[] = {0, 20, entry.size / 2, entry.size - 1};
  for (size_t i = 0; i < WEFT_COUNT(places); i++) {
    CHECK(truncate(path, (off_t)places[i]) == 0);
    CHECK(!was_cached("damaged", 1) && was_cached("damaged", 1));
    char *flipped = weft_arena_copy(&arena, entry.data, entry.size);
    flipped[places[i]] ^= 1;
    CHECK(weft_file_write(path, (WeftString){flipped, entry.size}) == WEFT_OK);
    CHECK(!was_cached("damaged", 1) && was_cached("damaged", 1));
  }
  weft_arena_destroy(&arena);
  globfree(&files);
}

static void an_entry_under_another_key_is_refused(void) {
  CHECK(!was_cached("swapped", 1) && !was_cached("swapped", 2));
  glob_t files = files_in("swapped");
  CHECK(rename(files.gl_pathv[0], files.gl_pathv[1]) == 0);
  CHECK(!was_cached("swapped", 1) && !was_cached("swapped", 2));
  globfree(&files);
}

static void only_a_private_folder_is_used(void) {
  mode_t mask = umask(0);
  CHECK(!was_cached("private", 1));
  umask(mask);
  char folder[64];
  snprintf(folder, sizeof folder, "private/kernels-%u", (unsigned)geteuid());
  struct stat info;
  CHECK(stat(folder, &info) == 0 && (info.st_mode & ACCESSPERMS) == S_IRWXU);
  CHECK(chmod(folder, ACCESSPERMS) == 0);
  CHECK(!was_cached("private", 1));
}

static void a_folder_that_cannot_be_made_is_no_error(void) {
  CHECK(weft_file_write("file", weft_string("in the way")) == WEFT_OK);
  CHECK(!was_cached("file/cache", 1) && !was_cached("file/cache", 1));
}

static void the_size_is_bounded(void) {
  enum { LIMIT = 256 << 10, KERNELS = 100 };
  setenv("WEFT_CACHE_MAX_BYTES", "262144", true);
  for (int i = 1; i <= KERNELS; i++) CHECK(!was_cached("bounded", i));
  CHECK(was_cached("bounded", KERNELS));
  unsetenv("WEFT_CACHE_MAX_BYTES");
  glob_t files = files_in("bounded");
  int64_t bytes = 0;
  for (size_t i = 0; i < files.gl_pathc; i++) {
    struct stat info;
    CHECK(stat(files.gl_pathv[i], &info) == 0);
    bytes += WEFT_MAX(info.st_size, info.st_blocks * 512);
  }
  CHECK(bytes <= LIMIT);
  globfree(&files);
}

// Other processes

static pid_t spawn(void (*body)(void)) {
  pid_t child = fork();
  CHECK(child >= 0);
  if (child) return child;
  body();
  _exit(0);
}

static int await(pid_t child) {
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  return status;
}

static void write_shared_entries(void) {
  for (int i = 1; i <= 4; i++) was_cached("shared", i);
}

static void concurrent_writers_agree(void) {
  pid_t writers[8];
  for (size_t i = 0; i < WEFT_COUNT(writers); i++) writers[i] = spawn(write_shared_entries);
  for (size_t i = 0; i < WEFT_COUNT(writers); i++) CHECK(await(writers[i]) == 0);
  CHECK(count_files("shared") == 4);
  for (int i = 1; i <= 4; i++) CHECK(was_cached("shared", i));
}

// A write past this limit raises SIGXFSZ, or else fails as on a full disk.
static void limit_file_size(void) {
  CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
  CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100}) == 0);
}

static void die_while_writing(void) {
  signal(SIGXFSZ, SIG_DFL);
  limit_file_size();
  was_cached("killed", 1);
}

static void a_killed_writer_leaves_no_entry(void) {
  int status = await(spawn(die_while_writing));
  CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
  CHECK(!was_cached("killed", 1) && was_cached("killed", 1));
}

static void write_to_full_disk(void) {
  signal(SIGXFSZ, SIG_IGN);
  limit_file_size();
  CHECK(!was_cached("full", 1) && !was_cached("full", 1));
}

static void a_full_disk_is_no_error(void) {
  CHECK(await(spawn(write_to_full_disk)) == 0);
  CHECK(count_files("full") == 0);
}

// Without its capabilities, even root must respect a folder's mode.
static void use_read_only_folders(void) {
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
  CHECK(syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3},
                none) == 0);
  CHECK(mkdir("read-only/probe", S_IRWXU) != 0);
  CHECK(was_cached("read-only", 1));
  CHECK(!was_cached("read-only", 2) && !was_cached("read-only", 2));
  CHECK(!was_cached("read-only/new", 1) && !was_cached("read-only/new", 1));
}

static void set_folder_modes(mode_t mode) {
  glob_t folders;
  CHECK(glob("read-only{,/*,/*/*}", GLOB_BRACE, NULL, &folders) == 0);
  for (size_t i = 0; i < folders.gl_pathc; i++) CHECK(chmod(folders.gl_pathv[i], mode) == 0);
  globfree(&folders);
}

static void a_read_only_cache_still_serves(void) {
  CHECK(!was_cached("read-only", 1));
  set_folder_modes(S_IRUSR | S_IXUSR);
  int status = await(spawn(use_read_only_folders));
  set_folder_modes(S_IRWXU);
  CHECK(status == 0 && count_files("read-only") == 1);
}

int main(void) {
  concurrent_writers_agree();
  a_killed_writer_leaves_no_entry();
  a_full_disk_is_no_error();
  a_read_only_cache_still_serves();
  a_warm_cache_compiles_nothing();
  a_damaged_entry_is_replaced();
  an_entry_under_another_key_is_refused();
  only_a_private_folder_is_used();
  a_folder_that_cannot_be_made_is_no_error();
  the_size_is_bounded();
  the_environment_names_the_folder();
}
