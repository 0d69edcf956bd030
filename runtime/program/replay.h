// Automatic replay of CUDA graphs.
//
// Every run executes its plan, so sizes, branches and addresses are always this run's. Its commands
// are only held back, until something needs them on the stream: a custom op, a collective, a host
// read or the return. If such a segment has been seen before, it is launched as one graph, in which
// the kernels whose arguments changed are patched. Otherwise its commands are submitted one by one.
// Even a graph of one kernel launches in half the time of the kernel itself.
#ifndef WEFT_RUNTIME_PROGRAM_REPLAY_H
#define WEFT_RUNTIME_PROGRAM_REPLAY_H

#include "program/program.h"

WeftStatus create_replay(Frame *frame);
void destroy_replay(Frame *frame);

WeftStatus defer_command(Frame *frame, const Command *command);
WeftStatus flush_segment(Frame *frame);

static inline bool has_deferred_commands(const Frame *frame) { return frame->deferred_count > 0; }

static inline WeftStatus flush_commands(Frame *frame) {
  return has_deferred_commands(frame) ? flush_segment(frame) : WEFT_OK;
}

// Memory cannot be released while commands that use it are held back. So a segment ends once it has
// allocated or retired this much; kernels on that much data do not wait for their launches anyway.
enum { DEFERRED_BYTES_LIMIT = 32 << 20 };

static inline WeftStatus account_deferred_bytes(Frame *frame, int64_t bytes) {
  if (!has_deferred_commands(frame)) return WEFT_OK;
  frame->deferred_bytes += bytes;
  return frame->deferred_bytes > DEFERRED_BYTES_LIMIT ? flush_segment(frame) : WEFT_OK;
}

#endif
