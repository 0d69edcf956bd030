// Collectives on a GPU, through NCCL.
#include "comm/lane.h"
#include "comm/transfer.h"

#include <nccl.h>
#include <sched.h>

// clang-format off
#define NCCL_FUNCTIONS(X)                                                                          \
  X(GetUniqueId) X(CommInitRankConfig) X(CommFinalize) X(CommDestroy) X(CommAbort) X(CommCount)    \
  X(CommUserRank) X(CommGetAsyncError) X(GetErrorString) X(GetLastError) X(GroupStart) X(GroupEnd) \
  X(AllReduce) X(AllGather) X(ReduceScatter) X(Broadcast) X(Send) X(Recv)
// clang-format on

typedef struct {
#define DECLARE(name) __typeof__(nccl##name) *(name);
  NCCL_FUNCTIONS(DECLARE)
} NcclApi;

#define SYMBOL(name) {"nccl" #name, offsetof(NcclApi, name)},
static const LibrarySymbol nccl_symbols[] = {NCCL_FUNCTIONS(SYMBOL)};
static const LibrarySpec nccl_library = {
    "NCCL", "libnccl.so.2", "install NCCL 2.14 or later and add its folder to LD_LIBRARY_PATH",
    nccl_symbols, WEFT_COUNT(nccl_symbols)};

static_assert(sizeof(WeftNcclId) == sizeof(ncclUniqueId), "ids travel as bytes");

typedef struct {
  WeftCommunicator base;
  NcclApi api;
  WeftDevice *device;
  Lane *lane;
  ncclComm_t comm;
  double timeout;
  bool owned, broken;
  WeftRunError breakage;
} Nccl;

// Makes `error` the answer to all later calls. Aborting ends the kernels that wait for peers.
static WeftStatus give_up(Nccl *nccl, WeftRunError *error) {
  if (nccl->owned && nccl->comm) nccl->api.CommAbort(nccl->comm);
  nccl->comm = NULL;
  nccl->broken = true;
  nccl->breakage = *error;
  return WEFT_FAILED;
}

static WeftStatus fail_call(Nccl *nccl, ncclResult_t result, const char *label,
                            WeftRunError *error) {
  weft_run_fail(error, "%s: NCCL failed: %s %s", label, nccl->api.GetErrorString(result),
                nccl->api.GetLastError(nccl->comm));
  return result == ncclInvalidArgument ? WEFT_FAILED : give_up(nccl, error);
}

// A non-blocking communicator may still be at the call that returned `result`.
static WeftStatus complete_call(Nccl *nccl, ncclResult_t result, const char *label,
                                WeftRunError *error) {
  double start = result == ncclInProgress ? weft_monotonic_seconds() : 0;
  while (result == ncclInProgress) {
    if (has_timed_out(start, nccl->timeout)) {
      fail_timed_out(label, nccl->timeout, error);
      return give_up(nccl, error);
    }
    sched_yield();
    ncclResult_t queried = nccl->api.CommGetAsyncError(nccl->comm, &result);
    if (queried != ncclSuccess) result = queried;
  }
  return result == ncclSuccess ? WEFT_OK : fail_call(nccl, result, label, error);
}

static bool find_reduction(const WeftTransfer *transfer, ncclDataType_t *type, ncclRedOp_t *op) {
  static const struct {
    DLDataType dtype;
    ncclDataType_t type;
  } types[] = {
      {{kDLFloat, 32, 1}, ncclFloat32},  {{kDLBfloat, 16, 1}, ncclBfloat16},
      {{kDLFloat, 16, 1}, ncclFloat16},  {{kDLFloat, 64, 1}, ncclFloat64},
      {{kDLInt, 64, 1}, ncclInt64},      {{kDLUInt, 64, 1}, ncclUint64},
      {{kDLInt, 32, 1}, ncclInt32},      {{kDLUInt, 32, 1}, ncclUint32},
      {{kDLInt, 8, 1}, ncclInt8},        {{kDLUInt, 8, 1}, ncclUint8},
      {{WEFT_DL_BOOL, 8, 1}, ncclUint8},
  };
  switch (numeric_combiner(transfer)) {
  case WEFT_COMBINE_SUM: *op = ncclSum; break;
  case WEFT_COMBINE_AVG: *op = ncclAvg; break;
  case WEFT_COMBINE_PRODUCT: *op = ncclProd; break;
  case WEFT_COMBINE_MIN: *op = ncclMin; break;
  case WEFT_COMBINE_MAX: *op = ncclMax; break;
  default: return false;
  }
  for (size_t i = 0; i < WEFT_COUNT(types); i++) {
    *type = types[i].type;
    if (dtypes_equal(types[i].dtype, transfer->input.view.dtype)) return true;
  }
  return false;
}

static bool has_failed(ncclResult_t result) {
  return result != ncclSuccess && result != ncclInProgress;
}

static ncclResult_t issue_all_to_all(Nccl *nccl, const WeftTransfer *transfer, Buffers buffers,
                                     void *stream) {
  ncclResult_t result = ncclSuccess;
  for (int peer = 0; peer < nccl->base.size && !has_failed(result); peer++) {
    size_t sent = transfer->send_counts[peer] * buffers.element_bytes;
    size_t received = transfer->recv_counts[peer] * buffers.element_bytes;
    if (sent) result = nccl->api.Send(buffers.in, sent, ncclUint8, peer, nccl->comm, stream);
    if (received && !has_failed(result))
      result = nccl->api.Recv(buffers.out, received, ncclUint8, peer, nccl->comm, stream);
    buffers.in += sent;
    buffers.out += received;
  }
  return result;
}

// What is not reduced travels as bytes, so that every dtype can.
static ncclResult_t issue(Nccl *nccl, const WeftTransfer *transfer, void *stream) {
  const NcclApi *api = &nccl->api;
  ncclComm_t comm = nccl->comm;
  Buffers b = transfer_buffers(transfer);
  size_t in_bytes = b.in_count * b.element_bytes, out_bytes = b.out_count * b.element_bytes;
  ncclDataType_t type = ncclUint8;
  ncclRedOp_t op = ncclSum;
  if (is_reduction(transfer)) find_reduction(transfer, &type, &op);
  switch (transfer->kind) {
  case WEFT_ALL_REDUCE: return api->AllReduce(b.in, b.out, b.in_count, type, op, comm, stream);
  case WEFT_REDUCE_SCATTER:
    return api->ReduceScatter(b.in, b.out, b.out_count, type, op, comm, stream);
  case WEFT_ALL_GATHER: return api->AllGather(b.in, b.out, in_bytes, type, comm, stream);
  case WEFT_ALL_TO_ALL: return issue_all_to_all(nccl, transfer, b, stream);
  case WEFT_BROADCAST:
    return api->Broadcast(b.in, b.out, in_bytes, type, transfer->peer, comm, stream);
  case WEFT_SEND: return api->Send(b.in, in_bytes, type, transfer->peer, comm, stream);
  case WEFT_RECV: return api->Recv(b.out, out_bytes, type, transfer->peer, comm, stream);
  }
  return ncclInvalidArgument;
}

static WeftStatus issue_group(Nccl *nccl, const WeftTransfer *transfers, size_t count,
                              const char *label, void *stream, WeftFuture *future,
                              WeftRunError *error) {
  WEFT_TRY(lane_fork(nccl->lane, &stream, error));
  ncclResult_t result = nccl->api.GroupStart();
  for (size_t i = 0; i < count && !has_failed(result); i++)
    result = issue(nccl, &transfers[i], stream);
  ncclResult_t ended = nccl->api.GroupEnd();
  WEFT_TRY(complete_call(nccl, has_failed(result) ? result : ended, label, error));
  return lane_finish(nccl->lane, label, future, error);
}

static WeftStatus start(WeftCommunicator *self, const WeftTransfer *transfers, size_t count,
                        const char *label, void *stream, WeftFuture *future, WeftRunError *error) {
  Nccl *nccl = (Nccl *)self;
  if (nccl->broken) return weft_run_fail(error, "%s", nccl->breakage.message);
  for (size_t i = 0; i < count; i++) {
    ncclDataType_t type;
    ncclRedOp_t op;
    if (is_reduction(&transfers[i]) && !find_reduction(&transfers[i], &type, &op))
      return fail_unsupported_reduction("NCCL", &transfers[i], label, error);
  }
  nccl->device->ops->enter(nccl->device);
  return device_leave(nccl->device,
                      issue_group(nccl, transfers, count, label, stream, future, error));
}

static WeftStatus check_progress(Nccl *nccl, WeftRunError *error) {
  LaneJob job;
  WEFT_TRY(lane_find_oldest_job(nccl->lane, &job, error));
  if (!job.label[0]) return WEFT_OK;
  ncclResult_t state = ncclSuccess;
  nccl->api.CommGetAsyncError(nccl->comm, &state);
  if (has_failed(state)) return fail_call(nccl, state, job.label, error);
  if (!has_timed_out(job.since, nccl->timeout)) return WEFT_OK;
  fail_timed_out(job.label, nccl->timeout, error);
  return give_up(nccl, error);
}

static WeftStatus poll(WeftCommunicator *self, WeftRunError *error) {
  Nccl *nccl = (Nccl *)self;
  if (nccl->broken) return weft_run_fail(error, "%s", nccl->breakage.message);
  nccl->device->ops->enter(nccl->device);
  return device_leave(nccl->device, check_progress(nccl, error));
}

// A non-blocking init or finalize may say that it succeeded while it is still under way.
static WeftStatus complete_setup(Nccl *nccl, ncclResult_t result, const char *label,
                                 WeftRunError *error) {
  return complete_call(nccl, result == ncclSuccess ? ncclInProgress : result, label, error);
}

static void destroy(WeftCommunicator *self) {
  Nccl *nccl = (Nccl *)self;
  WeftRunError ignored;
  nccl->device->ops->enter(nccl->device);
  if (nccl->owned && nccl->comm &&
      complete_setup(nccl, nccl->api.CommFinalize(nccl->comm), "finalize", &ignored) == WEFT_OK)
    nccl->api.CommDestroy(nccl->comm);
  lane_destroy(nccl->lane);
  nccl->device->ops->leave(nccl->device);
  free(nccl);
}

WeftStatus weft_nccl_create_id(const WeftNcclOptions *options, WeftNcclId *id,
                               WeftRunError *error) {
  NcclApi api;
  WEFT_TRY(load_library(&nccl_library, options->library, &api, error));
  ncclResult_t result = api.GetUniqueId((ncclUniqueId *)id);
  if (result == ncclSuccess) return WEFT_OK;
  return weft_run_fail(error, "NCCL cannot start: %s %s", api.GetErrorString(result),
                       api.GetLastError(NULL));
}

static WeftStatus join(Nccl *nccl, const WeftNcclId *id, WeftRunError *error) {
  // Only a non-blocking communicator can be given up on safely, but each of its calls costs more.
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = nccl->timeout <= 0;
  ncclUniqueId unique;
  memcpy(&unique, id, sizeof unique);
  nccl->owned = true;
  ncclResult_t result =
      nccl->api.CommInitRankConfig(&nccl->comm, nccl->base.size, unique, nccl->base.rank, &config);
  return complete_setup(nccl, result, "joining the group", error);
}

static WeftStatus inspect(Nccl *nccl, WeftRunError *error) {
  const char *label = "borrowing a communicator";
  WEFT_TRY(complete_call(nccl, nccl->api.CommCount(nccl->comm, &nccl->base.size), label, error));
  return complete_call(nccl, nccl->api.CommUserRank(nccl->comm, &nccl->base.rank), label, error);
}

// Joins the group that `id` names, or without one borrows initial->comm.
static WeftCommunicator *create(const Nccl *initial, const WeftNcclOptions *options,
                                const WeftNcclId *id, WeftRunError *error) {
  WeftDevice *device = initial->device;
  if (!device->gpu) {
    weft_run_fail(error, "NCCL needs a GPU");
    return NULL;
  }
  Nccl *nccl = allocate_zeroed(1, sizeof *nccl, error);
  if (!nccl) return NULL;
  *nccl = *initial;
  nccl->base = (WeftCommunicator){initial->base.rank, initial->base.size, start, poll, destroy};
  nccl->timeout = options->timeout_seconds;
  device->ops->enter(device);
  bool ready = load_library(&nccl_library, options->library, &nccl->api, error) == WEFT_OK &&
               (nccl->lane = lane_create(device, error)) &&
               (id ? join(nccl, id, error) : inspect(nccl, error)) == WEFT_OK;
  device->ops->leave(device);
  if (ready) return &nccl->base;
  destroy(&nccl->base);
  return NULL;
}

WeftCommunicator *weft_nccl_communicator_create(WeftDevice *device, const WeftNcclOptions *options,
                                                const WeftNcclId *id, int rank, int size,
                                                WeftRunError *error) {
  return create(&(Nccl){{rank, size}, .device = device}, options, id, error);
}

WeftCommunicator *weft_nccl_communicator_borrow(WeftDevice *device, const WeftNcclOptions *options,
                                                void *nccl_comm, WeftRunError *error) {
  return create(&(Nccl){.device = device, .comm = nccl_comm}, options, NULL, error);
}
