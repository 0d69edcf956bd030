#include "oracle.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// These stay blocked and are waited for, so that an interrupt ends the search but keeps its result.
static sigset_t awaited_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

WeftStatus oracle_open(Oracle *oracle, WeftArena *arena) {
  const char *temporary = getenv("TMPDIR");
  oracle->folder =
      mkdtemp(weft_arena_printf(arena, "%s/weft-reduce-XXXXXX", temporary ? temporary : P_tmpdir));
  if (!oracle->folder) return WEFT_FAILED;
  oracle->candidate = weft_arena_printf(arena, "%s/candidate.mlir", oracle->folder);
  oracle->log = weft_arena_printf(arena, "%s/log", oracle->folder);
  char **end = oracle->command;
  while (*end) end++;
  *end = oracle->candidate;
  sigset_t signals = awaited_signals();
  sigprocmask(SIG_BLOCK, &signals, NULL);
  return WEFT_OK;
}

void oracle_close(Oracle *oracle) {
  if (!oracle->folder) return;
  unlink(oracle->candidate);
  unlink(oracle->log);
  rmdir(oracle->folder);
}

// The command leads a process group, so that a timeout also ends what it has started.
static bool spawn(const Oracle *oracle, pid_t *child) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, oracle->log, O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  int error =
      posix_spawnp(child, oracle->command[0], &files, &attributes, oracle->command, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = error;
  return !error;
}

static int await(Oracle *oracle, pid_t child) {
  sigset_t signals = awaited_signals();
  int status;
  for (;;) {
    int signal = sigtimedwait(&signals, NULL, &(struct timespec){oracle->timeout});
    if (signal == SIGCHLD && waitpid(child, &status, WNOHANG) == child) return status;
    if (signal == SIGCHLD || (signal < 0 && errno == EINTR)) continue;
    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    oracle->interrupted = signal > 0;
    errno = EINTR;
    return oracle->interrupted ? NOT_RUN : TIMED_OUT;
  }
}

static bool log_matches(const Oracle *oracle) {
  WeftArena arena = {0};
  WeftString log;
  bool found = weft_file_read(&arena, oracle->log, &log) == WEFT_OK &&
               weft_string_find(log, oracle->match) < log.size;
  weft_arena_destroy(&arena);
  return found;
}

int oracle_ask(Oracle *oracle, WeftString text) {
  pid_t child;
  if (weft_file_write(oracle->candidate, text) != WEFT_OK || !spawn(oracle, &child)) return NOT_RUN;
  oracle->runs++;
  int outcome = await(oracle, child);
  return outcome != NOT_RUN && oracle->match && !log_matches(oracle) ? NO_MATCH : outcome;
}
