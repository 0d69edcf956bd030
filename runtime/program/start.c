// The step that starts a group of transfers.
#include "program/program.h"
#include "program/replay.h"
#include "program/trace.h"

#include <inttypes.h>

static WeftTensor describe_vector(Frame *frame, WeftPlace place, DLDataType dtype, int64_t *size,
                                  int64_t *stride) {
  WeftTensor tensor = describe_place(frame, place);
  tensor.view.dtype = dtype;
  tensor.view.ndim = 1;
  tensor.view.shape = size;
  tensor.view.strides = stride;
  return tensor;
}

static WeftStatus resolve_splits(Frame *frame, const WeftReg *regs, int ranks, int64_t total,
                                 int64_t *counts) {
  int64_t rest = total;
  for (int i = 0; i < ranks && rest >= 0; i++) {
    counts[i] = regs ? reg_value(frame, regs[i]) : total / ranks;
    rest = counts[i] < 0 ? -1 : rest - counts[i];
  }
  if (rest == 0) return WEFT_OK;
  return weft_run_fail(frame->error, "its %d splits do not add up to %" PRId64 " elements", ranks,
                       total);
}

static bool counts_fit(WeftTransferKind kind, int ranks, int64_t in, int64_t out) {
  switch (kind) {
  case WEFT_ALL_REDUCE:
  case WEFT_BROADCAST: return in == out;
  case WEFT_ALL_GATHER: return out % ranks == 0 && out / ranks == in;
  case WEFT_REDUCE_SCATTER: return in % ranks == 0 && in / ranks == out;
  default: return true;
  }
}

static WeftStatus resolve_transfer(Frame *frame, const WeftPlanTransfer *plan, int ranks,
                                   char **cursor, WeftTransfer *transfer) {
  int64_t *dims = take_scratch(cursor, 3, sizeof *dims), peer = reg_value(frame, plan->peer);
  int64_t in = dims[0] = plan->kind == WEFT_RECV ? 0 : reg_value(frame, plan->input_count);
  int64_t out = dims[1] = plan->kind == WEFT_SEND ? 0 : reg_value(frame, plan->output_count);
  dims[2] = 1;
  if (in < 0 || out < 0 || !counts_fit(plan->kind, ranks, in, out))
    return weft_run_fail(frame->error, "%d ranks cannot turn %" PRId64 " elements into %" PRId64,
                         ranks, in, out);
  if (peer < 0 || peer >= ranks)
    return weft_run_fail(frame->error, "there is no rank %" PRId64 " among %d", peer, ranks);
  int64_t tag = reg_value(frame, plan->tag);
  if (tag < 0 || tag > INT32_MAX)
    return weft_run_fail(frame->error, "the tag %" PRId64 " is not in [0, 2^31)", tag);
  *transfer = (WeftTransfer){
      .kind = plan->kind,
      .combiner = plan->combiner,
      .input = describe_vector(frame, plan->input, plan->dtype, &dims[0], &dims[2]),
      .output = describe_vector(frame, plan->output, plan->dtype, &dims[1], &dims[2]),
      .peer = peer,
      .tag = tag,
  };
  if (plan->kind != WEFT_ALL_TO_ALL) return WEFT_OK;
  int64_t *counts = take_scratch(cursor, 2 * (size_t)ranks, sizeof *counts);
  transfer->send_counts = counts;
  transfer->recv_counts = counts + ranks;
  WEFT_TRY(resolve_splits(frame, plan->send_counts, ranks, in, counts));
  return resolve_splits(frame, plan->recv_counts, ranks, out, counts + ranks);
}

static WeftStatus start_transfers(Frame *frame, const Start *start, WeftCommunicator *group,
                                  const WeftTransfer *transfers, WeftFuture *future) {
  WeftTrace *trace = frame->run->trace;
  if (!trace)
    return group->start(group, transfers, start->count, start->label, frame->stream, future,
                        frame->error);
  return trace_start(trace, group, transfers, start->count, start->label, frame->stream, future,
                     frame->error);
}

WeftStatus run_start(Frame *frame, const Step *step) {
  const Start *start = step->detail;
  WeftCommunicator *group = frame->program->groups[start->group.id].communicator;
  char *cursor = frame->scratch;
  WeftTransfer *transfers = take_scratch(&cursor, start->count, sizeof *transfers);
  for (size_t i = 0; i < start->count; i++)
    if (resolve_transfer(frame, &start->transfers[i], group->size, &cursor, &transfers[i]))
      return prefix_error(frame->error, "%s", weft_transfer_kind_name(start->transfers[i].kind));
  WEFT_TRY(flush_commands(frame));
  WEFT_TRY(reserve_resources(frame, 1 + 2 * start->count));

  WeftFuture future = {0};
  if (start_transfers(frame, start, group, transfers, &future))
    return locate_error(frame, NULL); // The label has the location.
  Resource *resource = new_resource(frame);
  resource->future = future;
  for (size_t i = 0; i < start->count; i++) {
    hold_storage(frame, resource, frame->slots[start->transfers[i].input.slot.id].resource);
    hold_storage(frame, resource, frame->slots[start->transfers[i].output.slot.id].resource);
  }
  return set_slot(frame, step->to, resource, 0);
}
