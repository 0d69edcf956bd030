// A process group as plans see it, and the implementations that come with the runtime.
// One thread at a time may use a communicator.
#ifndef WEFT_RUNTIME_COMMUNICATOR_H
#define WEFT_RUNTIME_COMMUNICATOR_H

#include <weft/runtime/device.h>

WEFT_BEGIN_DECLS

typedef enum {
  WEFT_ALL_REDUCE,
  WEFT_ALL_GATHER,
  WEFT_REDUCE_SCATTER,
  WEFT_ALL_TO_ALL,
  WEFT_BROADCAST,
  WEFT_SEND,
  WEFT_RECV,
} WeftTransferKind;

typedef enum {
  WEFT_COMBINE_SUM,
  WEFT_COMBINE_AVG,
  WEFT_COMBINE_PRODUCT,
  WEFT_COMBINE_MIN,
  WEFT_COMBINE_MAX,
  WEFT_COMBINE_BAND,
  WEFT_COMBINE_BOR,
  WEFT_COMBINE_BXOR,
} WeftCombiner;

// "all_reduce", "sum" and so on.
const char *weft_transfer_kind_name(WeftTransferKind kind);
const char *weft_combiner_name(WeftCombiner combiner);

// One collective or point-to-point operation, on contiguous vectors of one dtype.
//
// It is in place if input and output coincide (all_reduce, broadcast) or if the smaller is this
// rank's block of the larger (all_gather, reduce_scatter). Otherwise they must be disjoint.
typedef struct {
  WeftTransferKind kind;
  WeftCombiner combiner;
  WeftTensor input;  // Empty for recv.
  WeftTensor output; // Empty for send.
  int peer;          // The root of a broadcast, or the other end of a send or recv.
  int tag;
  // For all_to_all, the elements that go to and come from each rank.
  const int64_t *send_counts, *recv_counts;
} WeftTransfer;

// An embedder supplies its own by putting this first in a struct.
typedef struct WeftCommunicator WeftCommunicator;
struct WeftCommunicator {
  int rank, size;
  // Starts the transfers as one group, after the work now on `stream`, and sets `future`, which is
  // all zeros on entry. The memory outlives the wait; the descriptions last only for this call.
  // `label` names the group in errors and traces, and outlives the wait.
  WeftStatus (*start)(WeftCommunicator *self, const WeftTransfer *transfers, size_t count,
                      const char *label, void *stream, WeftFuture *future, WeftRunError *error);
  // Optional. Called while the host waits for a stream; fails if a transfer will never end.
  WeftStatus (*poll)(WeftCommunicator *self, WeftRunError *error);
  // Optional.
  void (*destroy)(WeftCommunicator *self);
};

void weft_communicator_destroy(WeftCommunicator *communicator);

// Each of the following returns NULL on failure. A time-out of 0 seconds means none.

// A group of one rank, which needs no library and no launcher.
WeftCommunicator *weft_solo_communicator_create(WeftDevice *device, WeftRunError *error);

// All ranks of an Open MPI job, for tensors on the CPU. Initializes MPI unless the process has,
// and then finalizes it when destroyed.
WeftCommunicator *weft_mpi_communicator_create(double timeout_seconds, WeftRunError *error);
// The ranks of `parent` that pass the same `color`, ordered by `key`. All of them must call it.
WeftCommunicator *weft_mpi_communicator_split(WeftCommunicator *parent, int color, int key,
                                              WeftRunError *error);

// A link that is only simulated: transfers take the time that the figures give, and deliver what
// they would if every rank held this rank's data, except that nothing is summed.
typedef struct {
  int size;
  double latency_seconds, bytes_per_second;
} WeftSimulatedLink;

WeftCommunicator *weft_simulated_communicator_create(WeftDevice *device,
                                                     const WeftSimulatedLink *link,
                                                     WeftRunError *error);

typedef struct {
  const char *library; // NULL means libnccl.so.2, the loaded one if there is one.
  double timeout_seconds;
} WeftNcclOptions;

typedef struct {
  char bytes[128];
} WeftNcclId;

// One rank makes the id and sends it to the others.
WeftStatus weft_nccl_create_id(const WeftNcclOptions *options, WeftNcclId *id, WeftRunError *error);
// Returns when all ranks have called it. Transfers run on a stream of the communicator's own, as
// PyTorch's do. Where a GPU serves several, NCCL asks for NCCL_LAUNCH_ORDER_IMPLICIT=1 (2.26 and
// later).
WeftCommunicator *weft_nccl_communicator_create(WeftDevice *device, const WeftNcclOptions *options,
                                                const WeftNcclId *id, int rank, int size,
                                                WeftRunError *error);
// Wraps the embedder's ncclComm_t, which is never aborted or destroyed. NCCL runs the operations
// of one communicator in the order of their calls, whichever streams they are on.
WeftCommunicator *weft_nccl_communicator_borrow(WeftDevice *device, const WeftNcclOptions *options,
                                                void *nccl_comm, WeftRunError *error);

WEFT_END_DECLS

#endif
