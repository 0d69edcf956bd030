#include "plan.h"

#include "jobs.h"

// "extf_mulf_reduce": the ops that tell most about the kernel.
static const char *name_kernel(WeftArena *arena, const WeftOp *fused) {
  enum { MAX_NAMED_OPS = 4 };
  WeftBuffer name = {arena};
  WeftMap named = {arena};
  weft_buffer_puts(&name, "fused");
  WEFT_FOR_OPS (op, weft_kernel_body(fused)) {
    WeftScalarCode code = weft_scalar_code(op);
    bool is_plain = !op->next || weft_op_has_trait(op, WEFT_CONSTANT) ||
                    weft_nd_is_tensor_view(op) || weft_op_is(op, &weft_nd_broadcast_op) ||
                    code == WEFT_ARITH_EXTF || code == WEFT_ARITH_TRUNCF;
    if (!is_plain && named.count < MAX_NAMED_OPS && weft_map_add(&named, op->info))
      weft_buffer_printf(&name, "_%s", strchr(weft_op_name(op), '.') + 1);
  }
  return named.count ? weft_buffer_string(&name).data : "copy";
}

WeftStatus plan_launches(Host *host, WeftOp *fused) {
  Body body = {host, fused, {host->arena}};
  Parts parts;
  WEFT_TRY(parts_find(&body, &parts));
  host->name = name_kernel(host->arena, fused);
  lower_maps(host, parts.maps.items, parts.maps.count);
  WEFT_FOR_EACH (scan, parts.scans) lower_scan(scan);
  if (parts.reducer.job.outputs.count || parts.reducer.per_column.count)
    lower_reductions(&parts.reducer);
  return WEFT_OK;
}
