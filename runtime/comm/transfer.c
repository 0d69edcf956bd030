#include "comm/transfer.h"

const char *weft_transfer_kind_name(WeftTransferKind kind) {
  static const char *const names[] = {
      [WEFT_ALL_REDUCE] = "all_reduce",
      [WEFT_ALL_GATHER] = "all_gather",
      [WEFT_REDUCE_SCATTER] = "reduce_scatter",
      [WEFT_ALL_TO_ALL] = "all_to_all",
      [WEFT_BROADCAST] = "broadcast",
      [WEFT_SEND] = "send",
      [WEFT_RECV] = "recv",
  };
  return names[kind];
}

const char *weft_combiner_name(WeftCombiner combiner) {
  static const char *const names[] = {
      [WEFT_COMBINE_SUM] = "sum", [WEFT_COMBINE_AVG] = "avg",   [WEFT_COMBINE_PRODUCT] = "product",
      [WEFT_COMBINE_MIN] = "min", [WEFT_COMBINE_MAX] = "max",   [WEFT_COMBINE_BAND] = "band",
      [WEFT_COMBINE_BOR] = "bor", [WEFT_COMBINE_BXOR] = "bxor",
  };
  return names[combiner];
}

void weft_communicator_destroy(WeftCommunicator *communicator) {
  if (communicator && communicator->destroy) communicator->destroy(communicator);
}

Buffers transfer_buffers(const WeftTransfer *transfer) {
  const WeftTensor *in = &transfer->input, *out = &transfer->output;
  DLDataType dtype = (transfer->kind == WEFT_RECV ? out : in)->view.dtype;
  return (Buffers){
      .dtype = dtype,
      .element_bytes = weft_dtype_bytes(dtype),
      .in = weft_tensor_address(in),
      .out = weft_tensor_address(out),
      .in_count = transfer->kind == WEFT_RECV ? 0 : weft_tensor_element_count(in),
      .out_count = transfer->kind == WEFT_SEND ? 0 : weft_tensor_element_count(out),
  };
}

WeftCombiner numeric_combiner(const WeftTransfer *transfer) {
  if (transfer->input.view.dtype.code != WEFT_DL_BOOL) return transfer->combiner;
  switch (transfer->combiner) {
  case WEFT_COMBINE_SUM:
  case WEFT_COMBINE_BOR: return WEFT_COMBINE_MAX;
  case WEFT_COMBINE_PRODUCT:
  case WEFT_COMBINE_BAND: return WEFT_COMBINE_MIN;
  default: return transfer->combiner;
  }
}

WeftStatus fail_timed_out(const char *label, double timeout, WeftRunError *error) {
  return weft_run_fail(
      error, "%s did not end within %g s; a rank has died, is stuck, or runs other collectives",
      label, timeout);
}

WeftStatus fail_unsupported_reduction(const char *library, const WeftTransfer *transfer,
                                      const char *label, WeftRunError *error) {
  return weft_run_fail(error, "%s: %s cannot compute the %s of %s", label, library,
                       weft_combiner_name(transfer->combiner),
                       weft_dtype_name(transfer->input.view.dtype).text);
}
