// Measured timelines of runs. A traced run times each kernel, library call and collective, and
// marks it with an NVTX range; it replays no CUDA graphs.
#ifndef WEFT_RUNTIME_TRACE_H
#define WEFT_RUNTIME_TRACE_H

#include <stdio.h>
#include <weft/runtime/program.h>

WEFT_BEGIN_DECLS

typedef struct {
  double total_seconds;         // From the first span's start to the last one's end.
  double compute_seconds;       // While a kernel, library call or custom op ran.
  double communication_seconds; // While a collective was under way.
  double exposed_seconds;       // While a collective was under way and nothing was computed.
  int64_t peak_bytes;           // Of what the runs allocated.
} WeftTraceSummary;

// A trace serves one thread and one stream, for any number of runs. Returns NULL on failure.
WeftTrace *weft_trace_create(WeftDevice *device, WeftRunError *error);
// The futures that its runs returned must have been waited for.
void weft_trace_destroy(WeftTrace *trace);

// Waits for the traced work and reads its times.
WeftStatus weft_trace_finish(WeftTrace *trace, WeftTraceSummary *summary, WeftRunError *error);
// Writes a finished trace as JSON for Perfetto or chrome://tracing.
void weft_trace_write(const WeftTrace *trace, int rank, FILE *stream);

WEFT_END_DECLS

#endif
