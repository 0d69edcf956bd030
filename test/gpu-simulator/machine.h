// Runs IR that was lowered for a GPU, so that schedules can be tested where there is none. All
// threads of a cluster go in step. What real hardware would get wrong only now and then is an error
// here: a race in shared memory, a barrier or shuffle that not all reach, and an access that is
// misaligned or outside of the launch's memrefs.
#ifndef WEFT_GPU_SIMULATOR_MACHINE_H
#define WEFT_GPU_SIMULATOR_MACHINE_H

#include <weft/dialect/kernel.h>
#include <weft/interpreter.h>

// Who last touched a byte of shared memory, and between which barriers.
typedef struct {
  int writer, reader; // 1 + the thread; the reader is -1 if there were several
  int written_at, read_at;
  bool is_in_flight; // a copy or a message that has not been waited for
  uint64_t mailbox;  // that tells of the message
  uint8_t byte;
} SharedByte;

typedef struct {
  int opened_at;   // 0 if it is not open; else the cluster's arrivals until then
  int rounds;      // that have ended
  int64_t missing; // bytes
  bool is_expecting;
} Mailbox;

typedef struct {
  uint8_t *start, *end;
  bool is_writable;
} Range;

// The host is a machine with one thread. A memref is the address of a WeftHostArray.
typedef struct {
  WeftArena *arena;
  size_t threads; // in all blocks of the cluster
  WeftMap values; // to their bits: [thread][lane]

  size_t block_size, first_block;
  WEFT_ARRAY(Range) ranges;
  SharedByte *shared; // [block][byte]; a shared pointer is an offset within the block
  size_t shared_size;
  WeftMap shared_offsets; // of kernel.shared ops
  WeftMap mailboxes;      // by their index in `shared`
  int *barriers;          // that each block has passed
  int arrivals, waits;    // of the cluster
} Machine;

uint64_t *machine_bits(Machine *m, const WeftValue *value);
size_t machine_lanes(const WeftValue *value);
// Runs the ops before the terminator, in the threads that are `active`.
WeftStatus machine_run_block(Machine *m, const WeftBlock *block, const bool *active);

// Each sets `*known` to whether the op is one of its own.
WeftStatus machine_run_host_op(Machine *m, WeftOp *op, bool *known);
WeftStatus machine_run_device_op(Machine *m, WeftOp *op, const bool *active, bool *known);

#endif
