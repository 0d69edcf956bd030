// Finds written arguments that share memory. Interleaved views, such as x[::2] and x[1::2], do not.
#ifndef WEFT_RUNTIME_PROGRAM_OVERLAP_H
#define WEFT_RUNTIME_PROGRAM_OVERLAP_H

#include "program/program.h"

// The bytes from an argument's first to its last. A frame keeps these sorted from run to run.
typedef struct ArgumentSpan {
  uint64_t begin, end;
  uint32_t argument;
  bool written;
} ArgumentSpan;

WeftStatus check_overlap(Frame *frame);

#endif
