// Runs the user's command on a candidate, to see whether it still fails in the same way.
#ifndef WEFT_REDUCE_ORACLE_H
#define WEFT_REDUCE_ORACLE_H

#include <weft/support.h>

typedef struct Oracle {
  char **command;    // ends with two NULLs, the first of which makes room for the file's name
  const char *match; // that the command's output must contain, or NULL
  long timeout;      // in seconds
  char *folder, *candidate, *log;
  size_t runs;
  bool interrupted;
} Oracle;

// Apart from these, an outcome is a status as waitpid gives it.
enum { TIMED_OUT = -1, NO_MATCH = -2, NOT_RUN = -3 };

// Failures, and NOT_RUN, leave their reason in errno.
WeftStatus oracle_open(Oracle *oracle, WeftArena *arena);
int oracle_ask(Oracle *oracle, WeftString text);
void oracle_close(Oracle *oracle);

#endif
