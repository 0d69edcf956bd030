// How a run reports to its trace.
#ifndef WEFT_RUNTIME_PROGRAM_TRACE_H
#define WEFT_RUNTIME_PROGRAM_TRACE_H

#include <weft/runtime/trace.h>

// These enclose a piece of work on `stream`. The second passes the work's `status` on.
WeftStatus trace_begin(WeftTrace *trace, const char *name, const char *location, void *stream,
                       WeftRunError *error);
WeftStatus trace_end(WeftTrace *trace, WeftStatus status, void *stream, WeftRunError *error);

// Calls group->start, and times the transfers.
WeftStatus trace_start(WeftTrace *trace, WeftCommunicator *group, const WeftTransfer *transfers,
                       size_t count, const char *label, void *stream, WeftFuture *future,
                       WeftRunError *error);

void trace_memory(WeftTrace *trace, int64_t change);

#endif
