// Collectives that differ from rank to rank hang or corrupt memory. This wraps a communicator so
// that the ranks first compare them, over MPI.
#ifndef WEFT_RUN_AGREEMENT_H
#define WEFT_RUN_AGREEMENT_H

#include <weft/runtime/communicator.h>

typedef struct {
  WeftCommunicator base;
  WeftCommunicator *inner, *mpi;
  bool comparing;
} Agreement;

Agreement wrap_in_agreement(WeftCommunicator *inner, WeftCommunicator *mpi);
// Counts as one more collective.
WeftStatus agree_on_end(Agreement *agreement, WeftRunError *error);

// Has the rank name its collective when mpirun stops it.
void explain_termination(int rank);

// A transfer of host memory, and a way to run several to their end.
WeftTensor host_bytes(const void *data, const int64_t *size);
WeftStatus transfer_now(WeftCommunicator *mpi, const WeftTransfer *transfers, size_t count,
                        const char *label, WeftRunError *error);
// `all` has room for `size` bytes from each rank.
WeftStatus gather_bytes(WeftCommunicator *mpi, const void *own, int64_t size, void *all,
                        const char *label, WeftRunError *error);

#endif
