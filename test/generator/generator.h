// A seeded generator of valid programs, in which mutation, views, regions and order meet.
//
// Every size is known while generating, even one that the program hides behind an `index`, so all
// ops are in bounds. Floats only hold integers, and small ones where they are summed, so results do
// not depend on the order of a reduction.
#ifndef WEFT_TEST_GENERATOR_H
#define WEFT_TEST_GENERATOR_H

#include <weft/support.h>

enum { MAX_RANK = 4 };

// Which ops are wrapped in hop.control_deps. The programs of one seed are otherwise the same.
typedef enum { WRAP_SOME, WRAP_NONE, WRAP_ALL } Wrapping;

// The entry function takes an `index` with the value `key`, and then these.
typedef struct Input {
  size_t rank;
  int64_t sizes[MAX_RANK], strides[MAX_RANK];
} Input;

typedef struct Program {
  WeftString text;
  int64_t key;
  WEFT_ARRAY(Input) inputs;
} Program;

// The program may call the external ops "mix" and "stamp" of externals.h.
Program generate_program(WeftArena *arena, uint64_t seed, Wrapping wrapping);

// The next number of a splitmix64 sequence.
uint64_t random_next(uint64_t *state);

#endif
