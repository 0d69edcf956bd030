// Starts transfers as non-blocking MPI calls. Reductions work on widened copies, because MPI has no
// 16-bit floats and its vectorized sums of narrow integers may saturate.
#include "comm/mpi.h"
#include "cpu/widen.h"

#include <limits.h>
#include <sched.h>

typedef struct {
  MPI_Request request;
  Buffers buffers;
  void *scratch; // the widened elements, or all_to_all's counts and offsets
  bool reduces, receives;
  int divisor;
} Pending;

typedef struct {
  MpiSession *session;
  const char *label;
  size_t count;
  Pending pending[];
} Work;

static MPI_Datatype opaque_type(const MpiSession *session, int64_t bytes) {
  switch (bytes) {
  case 1: return session->mpi_uint8_t;
  case 2: return session->mpi_uint16_t;
  case 4: return session->mpi_uint32_t;
  case 8: return session->mpi_uint64_t;
  default: return NULL;
  }
}

static MPI_Datatype wide_type(const MpiSession *session, DLDataType wide) {
  if (wide.code == kDLFloat) return wide.bits == 32 ? session->mpi_float : session->mpi_double;
  return wide.code == kDLInt ? session->mpi_int64_t : session->mpi_uint64_t;
}

// Returns NULL if there is none for the transfer's elements.
static MPI_Op find_operation(const MpiSession *session, const WeftTransfer *transfer) {
  DLDataType wide = wide_dtype(transfer->input.view.dtype);
  bool floats = wide.code == kDLFloat;
  if (!wide.bits) return NULL;
  switch (numeric_combiner(transfer)) {
  case WEFT_COMBINE_SUM:
  case WEFT_COMBINE_AVG: return session->mpi_op_sum;
  case WEFT_COMBINE_PRODUCT: return session->mpi_op_prod;
  case WEFT_COMBINE_MIN: return session->mpi_op_min;
  case WEFT_COMBINE_MAX: return session->mpi_op_max;
  case WEFT_COMBINE_BAND: return floats ? NULL : session->mpi_op_band;
  case WEFT_COMBINE_BOR: return floats ? NULL : session->mpi_op_bor;
  case WEFT_COMBINE_BXOR: return floats ? NULL : session->mpi_op_bxor;
  }
  return NULL;
}

// Checks the transfer and takes its memory, so that a group starts either whole or not at all.
static WeftStatus prepare(const Mpi *mpi, const WeftTransfer *transfer, const char *label,
                          Pending *pending, WeftRunError *error) {
  Buffers buffers = pending->buffers = transfer_buffers(transfer);
  if (buffers.in_count > INT_MAX || buffers.out_count > INT_MAX)
    return weft_run_fail(error, "%s: MPI moves at most %d elements at once", label, INT_MAX);
  if (!opaque_type(mpi->session, buffers.element_bytes))
    return weft_run_fail(error, "%s: cannot move %s through MPI", label,
                         weft_dtype_name(buffers.dtype).text);
  pending->reduces = is_reduction(transfer);
  pending->receives = transfer->kind == WEFT_RECV;
  if (pending->reduces && !find_operation(mpi->session, transfer))
    return fail_unsupported_reduction("MPI", transfer, label, error);
  if (pending->reduces)
    pending->scratch =
        allocate_zeroed(buffers.in_count, weft_dtype_bytes(wide_dtype(buffers.dtype)), error);
  else if (transfer->kind == WEFT_ALL_TO_ALL)
    pending->scratch = allocate_zeroed(4 * (size_t)mpi->base.size, sizeof(int), error);
  else
    return WEFT_OK;
  return pending->scratch ? WEFT_OK : WEFT_FAILED;
}

static int issue_reduction(const Mpi *mpi, const WeftTransfer *transfer, Pending *pending) {
  const MpiSession *session = mpi->session;
  const Buffers *buffers = &pending->buffers;
  widen_elements(buffers->dtype, pending->scratch, buffers->in, 1, buffers->in_count);
  pending->divisor = transfer->combiner == WEFT_COMBINE_AVG ? mpi->base.size : 1;
  __typeof__(MPI_Iallreduce) *reduce =
      transfer->kind == WEFT_ALL_REDUCE ? session->Iallreduce : session->Ireduce_scatter_block;
  return reduce(MPI_IN_PLACE, pending->scratch, buffers->out_count,
                wide_type(session, wide_dtype(buffers->dtype)), find_operation(session, transfer),
                mpi->comm, &pending->request);
}

static int issue_all_to_all(const Mpi *mpi, const WeftTransfer *transfer, MPI_Datatype type,
                            Pending *pending) {
  int ranks = mpi->base.size;
  int *sent = pending->scratch, *sent_from = sent + ranks;
  int *received = sent_from + ranks, *received_at = received + ranks;
  for (int i = 0; i < ranks; i++) {
    sent[i] = transfer->send_counts[i];
    received[i] = transfer->recv_counts[i];
    sent_from[i] = i ? sent_from[i - 1] + sent[i - 1] : 0;
    received_at[i] = i ? received_at[i - 1] + received[i - 1] : 0;
  }
  return mpi->session->Ialltoallv(pending->buffers.in, sent, sent_from, type, pending->buffers.out,
                                  received, received_at, type, mpi->comm, &pending->request);
}

static int issue(const Mpi *mpi, const WeftTransfer *transfer, Pending *pending) {
  const MpiSession *session = mpi->session;
  Buffers b = pending->buffers;
  MPI_Datatype type = opaque_type(session, b.element_bytes);
  MPI_Request *request = &pending->request;
  int64_t in_bytes = b.in_count * b.element_bytes;
  int peer = transfer->peer;
  switch (transfer->kind) {
  case WEFT_ALL_REDUCE:
  case WEFT_REDUCE_SCATTER: return issue_reduction(mpi, transfer, pending);
  case WEFT_ALL_GATHER: {
    bool in_place = (uintptr_t)b.in == (uintptr_t)b.out + mpi->base.rank * in_bytes;
    return session->Iallgather(in_place ? MPI_IN_PLACE : b.in, b.in_count, type, b.out, b.in_count,
                               type, mpi->comm, request);
  }
  case WEFT_ALL_TO_ALL: return issue_all_to_all(mpi, transfer, type, pending);
  case WEFT_BROADCAST:
    if (peer == mpi->base.rank && in_bytes) memmove(b.out, b.in, in_bytes);
    return session->Ibcast(b.out, b.out_count, type, peer, mpi->comm, request);
  case WEFT_SEND:
    return session->Isend(b.in, b.in_count, type, peer, transfer->tag, mpi->comm, request);
  case WEFT_RECV:
    return session->Irecv(b.out, b.out_count, type, peer, transfer->tag, mpi->comm, request);
  }
  return MPI_ERR_ARG;
}

static void finish_reduction(const Pending *pending) {
  const Buffers *buffers = &pending->buffers;
  DLDataType wide = wide_dtype(buffers->dtype);
  for (int64_t i = 0; pending->divisor > 1 && i < buffers->out_count; i++) {
    if (wide.bits == 32)
      ((float *)pending->scratch)[i] /= pending->divisor;
    else if (wide.code == kDLFloat)
      ((double *)pending->scratch)[i] /= pending->divisor;
    else if (wide.code == kDLInt)
      ((int64_t *)pending->scratch)[i] /= pending->divisor;
    else
      ((uint64_t *)pending->scratch)[i] /= pending->divisor;
  }
  narrow_elements(buffers->dtype, buffers->out, 1, pending->scratch, buffers->out_count);
}

// MPI accepts a message that is too short, which would leave the rest of the output undefined.
static WeftStatus check_receipt(const Work *work, const Buffers *buffers, const MPI_Status *receipt,
                                WeftRunError *error) {
  int count;
  work->session->Get_count(receipt, opaque_type(work->session, buffers->element_bytes), &count);
  if (count == buffers->out_count) return WEFT_OK;
  weft_run_fail(error, "%s: rank %d sent fewer than the %d elements that this one receives",
                work->label, receipt->MPI_SOURCE, (int)buffers->out_count);
  return mpi_break(work->session, error);
}

static WeftStatus complete(Work *work, WeftRunError *error) {
  MpiSession *session = work->session;
  if (session->broken) return weft_run_fail(error, "%s", session->breakage.message);
  double start = weft_monotonic_seconds();
  for (size_t i = 0; i < work->count;) {
    Pending *pending = &work->pending[i];
    int done;
    MPI_Status receipt;
    WEFT_TRY(
        mpi_check(session, session->Test(&pending->request, &done, &receipt), work->label, error));
    if (done) {
      if (pending->receives) WEFT_TRY(check_receipt(work, &pending->buffers, &receipt, error));
      if (pending->reduces) finish_reduction(pending);
      i++;
    } else if (has_timed_out(start, session->timeout)) {
      fail_timed_out(work->label, session->timeout, error);
      return mpi_break(session, error);
    } else {
      sched_yield();
    }
  }
  return WEFT_OK;
}

static void free_work(Work *work) {
  for (size_t i = 0; i < work->count; i++) free(work->pending[i].scratch);
  free(work);
}

static WeftStatus wait_for_work(void *state, WEFT_UNUSED void *stream, WeftRunError *error) {
  WeftStatus status = complete(state, error);
  free_work(state);
  return status;
}

static WeftStatus issue_all(const Mpi *mpi, const WeftTransfer *transfers, Work *work,
                            WeftRunError *error) {
  for (size_t i = 0; i < work->count; i++)
    WEFT_TRY(prepare(mpi, &transfers[i], work->label, &work->pending[i], error));
  for (size_t i = 0; i < work->count; i++)
    WEFT_TRY(
        mpi_check(mpi->session, issue(mpi, &transfers[i], &work->pending[i]), work->label, error));
  return WEFT_OK;
}

WeftStatus mpi_start(WeftCommunicator *self, const WeftTransfer *transfers, size_t count,
                     const char *label, WEFT_UNUSED void *stream, WeftFuture *future,
                     WeftRunError *error) {
  const Mpi *mpi = (Mpi *)self;
  if (mpi->session->broken) return weft_run_fail(error, "%s", mpi->session->breakage.message);
  Work *work = allocate_zeroed(1, sizeof *work + count * sizeof(Pending), error);
  if (!work) return WEFT_FAILED;
  *work = (Work){mpi->session, label, count};
  if (issue_all(mpi, transfers, work, error)) {
    free_work(work);
    return WEFT_FAILED;
  }
  *future = (WeftFuture){wait_for_work, work};
  return WEFT_OK;
}
