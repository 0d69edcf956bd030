// What all communicators need to know about a transfer.
#ifndef WEFT_RUNTIME_COMM_TRANSFER_H
#define WEFT_RUNTIME_COMM_TRANSFER_H

#include "common.h"

#include <weft/runtime/communicator.h>

// A transfer's two vectors.
typedef struct {
  DLDataType dtype;
  int64_t element_bytes;
  char *in, *out;
  int64_t in_count, out_count;
} Buffers;

Buffers transfer_buffers(const WeftTransfer *transfer);

static inline bool is_reduction(const WeftTransfer *transfer) {
  return transfer->kind == WEFT_ALL_REDUCE || transfer->kind == WEFT_REDUCE_SCATTER;
}

// The combiner to apply to the elements as numbers: for bools, "or" is max and "and" is min.
WeftCombiner numeric_combiner(const WeftTransfer *transfer);

WeftStatus fail_timed_out(const char *label, double timeout, WeftRunError *error);
WeftStatus fail_unsupported_reduction(const char *library, const WeftTransfer *transfer,
                                      const char *label, WeftRunError *error);

#endif
