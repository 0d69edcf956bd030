// One call of the function: the memory that goes in, and what comes out.
#ifndef WEFT_RUN_CALL_H
#define WEFT_RUN_CALL_H

#include "array.h"
#include "options.h"

typedef struct {
  char *data;
  int64_t size;
} Storage;

// Where a value is among the arguments' storages.
typedef struct {
  int64_t storage; // the number of the argument that owns it, or -1 for other memory
  int64_t offset;  // in bytes
} Position;

typedef struct {
  const WeftOp *func;
  WeftTypes types;
  WeftHostArray *arrays;
  Position *positions;
  Storage *storages; // empty for an argument that lies in another's
} Arguments;

typedef struct {
  Arguments arguments; // as the call left them
  WeftHostArrays results;
  Position *result_positions;
} Outcome;

typedef struct {
  Texts texts; // for the first arguments
  uint64_t seed;
  int rank;
} InputSet;

WeftStatus make_arguments(WeftArena *arena, const WeftOp *func, const InputSet *inputs,
                          Arguments *arguments);
// The same arguments in new storages, which `clone` provides and fills from the old.
typedef WeftStatus CloneFn(void *user, const Storage *from, char **data);
WeftStatus clone_arguments(WeftArena *arena, const Arguments *from, CloneFn *clone, void *user,
                           Arguments *to);
Position find_position(const Arguments *arguments, const WeftHostArray *array);

#endif
