#include "driver/summary.h"

#include <weft/support.h>

static const struct {
  const char *one, *many;
} KINDS[WEFT_STEP_KIND_COUNT] = {
    [WEFT_STEP_KERNEL] = {"kernel", "kernels"},
    [WEFT_STEP_COPY] = {"copy", "copies"},
    [WEFT_STEP_MATMUL] = {"matmul", "matmuls"},
    [WEFT_STEP_CALL] = {"call", "calls"},
    [WEFT_STEP_COLLECTIVE] = {"collective", "collectives"},
    [WEFT_STEP_WAIT] = {"wait", "waits"},
    [WEFT_STEP_HOST_READ] = {"host read", "host reads"},
};

const char *weft_step_kind_name(WeftStepKind kind) { return KINDS[kind].one; }

void finish_summary(WeftArena *arena, WeftSummary *summary) {
  WeftBuffer text = {arena};
  WEFT_FOR_EACH (step, summary->steps) {
    summary->step_counts[step->kind]++;
    weft_buffer_printf(&text, "%-10s %s%s%s\n", KINDS[step->kind].one, step->name,
                       *step->location ? " at " : "", step->location);
  }
  for (size_t kind = 0; kind < WEFT_STEP_KIND_COUNT; kind++) {
    size_t count = summary->step_counts[kind];
    weft_buffer_printf(&text, "%s%zu %s", kind ? ", " : "", count,
                       count == 1 ? KINDS[kind].one : KINDS[kind].many);
  }
  weft_buffer_printf(&text, "\ndistinct kernels: %zu compiled, %zu cached, %zu deferred\n",
                     summary->kernels_compiled, summary->kernels_cached, summary->kernels_deferred);
  weft_buffer_printf(&text, "compile time: %.1f ms, of which passes %.1f and kernels %.1f\n",
                     1e3 * summary->total_seconds, 1e3 * summary->pass_seconds,
                     1e3 * summary->kernel_seconds);
  summary->text = weft_buffer_string(&text).data;
}
