#include "program/trace.h"
#include "comm/lane.h"
#include "program/nvtx.h"

#include <weft/support/timeline.h>

// The row of the picture that shows one communicator.
typedef struct Track {
  WeftCommunicator *group;
  Lane *lane; // on a GPU
  int number;
  struct Track *next;
} Track;

typedef struct Span {
  WeftTrace *trace;
  char *name;
  int64_t live_bytes;
  int track; // 0 for compute
  DeviceEvent *begin, *end;
  bool complete;
  double begin_seconds, end_seconds;
  WeftFuture future;
  struct Span *next;
} Span;

struct WeftTrace {
  WeftDevice *device;
  Span *first, *last;
  size_t span_count;
  Track *tracks;
  int64_t live_bytes, peak_bytes;
};

WeftTrace *weft_trace_create(WeftDevice *device, WeftRunError *error) {
  WeftTrace *trace = allocate_zeroed(1, sizeof *trace, error);
  if (trace) trace->device = device;
  return trace;
}

void weft_trace_destroy(WeftTrace *trace) {
  if (!trace) return;
  WeftDevice *device = trace->device;
  device->ops->enter(device);
  for (Span *span = trace->first, *next; span; span = next) {
    next = span->next;
    if (span->begin) device->ops->destroy_event(device, span->begin);
    if (span->end) device->ops->destroy_event(device, span->end);
    free(span->name);

    free(span);
  }
  for (Track *track = trace->tracks, *next; track; track = next) {
    next = track->next;
    lane_destroy(track->lane);
    free(track);
  }
  device->ops->leave(device);
  free(trace);
}

void trace_memory(WeftTrace *trace, int64_t change) {
  trace->live_bytes += change;
  trace->peak_bytes = WEFT_MAX(trace->peak_bytes, trace->live_bytes);
}

//===--- Recording -------------------------------------------------------------------------===//

WeftStatus trace_begin(WeftTrace *trace, const char *name, const char *location, void *stream,
                       WeftRunError *error) {
  WeftDevice *device = trace->device;
  Span *span = allocate_zeroed(1, sizeof *span, error);
  if (!span) return WEFT_FAILED;
  *span = (Span){trace, .live_bytes = trace->live_bytes};
  *(trace->last ? &trace->last->next : &trace->first) = span;
  trace->last = span;
  trace->span_count++;
  if (asprintf(&span->name, "%s%s%s", name, location ? " at " : "", location ?: "") < 0) {
    span->name = NULL;
    return fail_out_of_memory(error);
  }
  WEFT_TRY(device->ops->create_event(device, true, &span->begin, error));
  WEFT_TRY(device->ops->create_event(device, true, &span->end, error));
  WEFT_TRY(device->ops->record_event(device, span->begin, stream, error));
  nvtx_push(name);
  return WEFT_OK;
}

static WeftStatus end_span(Span *span, void *stream, WeftRunError *error) {
  WeftDevice *device = span->trace->device;
  WEFT_TRY(device->ops->record_event(device, span->end, stream, error));
  span->complete = true;
  return WEFT_OK;
}

WeftStatus trace_end(WeftTrace *trace, WeftStatus status, void *stream, WeftRunError *error) {
  nvtx_pop();
  return status ?: end_span(trace->last, stream, error);
}

static Track *find_track(WeftTrace *trace, WeftCommunicator *group, WeftRunError *error) {
  for (Track *track = trace->tracks; track; track = track->next)
    if (track->group == group) return track;
  Lane *lane = NULL;
  if (trace->device->gpu && !(lane = lane_create(trace->device, error))) return NULL;
  Track *track = allocate_zeroed(1, sizeof *track, error);
  if (!track) {
    lane_destroy(lane);
    return NULL;
  }
  *track = (Track){group, lane, trace->tracks ? trace->tracks->number + 1 : 1, trace->tracks};
  return trace->tracks = track;
}

static WeftStatus wait_and_end_span(void *state, void *stream, WeftRunError *error) {
  Span *span = state;
  if (span->future.wait) WEFT_TRY(span->future.wait(span->future.state, stream, error));
  return end_span(span, stream, error);
}

// On a GPU a stream that does nothing else waits for the transfers, and its events show when they
// ran. They do not wait for it in turn, or a kernel that fills the GPU could slip in before them.
// The CPU only sees them end at their wait.
WeftStatus trace_start(WeftTrace *trace, WeftCommunicator *group, const WeftTransfer *transfers,
                       size_t count, const char *label, void *stream, WeftFuture *future,
                       WeftRunError *error) {
  Track *track = find_track(trace, group, error);
  if (!track) return WEFT_FAILED;
  void *observer = stream;
  if (track->lane) WEFT_TRY(lane_fork(track->lane, &observer, error));
  WEFT_TRY(trace_begin(trace, label, NULL, observer, error));
  Span *span = trace->last;
  span->track = track->number;
  WeftStatus status = group->start(group, transfers, count, label, stream, &span->future, error);
  nvtx_pop();
  WEFT_TRY(status);
  if (!track->lane) {
    *future = (WeftFuture){wait_and_end_span, span};
    return WEFT_OK;
  }
  WEFT_TRY(wait_and_end_span(span, observer, error));
  return lane_finish(track->lane, label, future, error);
}

//===--- Reading ---------------------------------------------------------------------------===//

typedef struct {
  double seconds;
  int computing, communicating; // the change in how many spans are open
} Edge;

static int compare_edges(const void *a, const void *b) {
  double x = ((const Edge *)a)->seconds, y = ((const Edge *)b)->seconds;
  return (x > y) - (x < y);
}

static void summarize(Edge *edges, size_t count, WeftTraceSummary *summary) {
  qsort(edges, count, sizeof *edges, compare_edges);
  int computing = 0, communicating = 0;
  for (size_t i = 0; i + 1 < count; i++) {
    double length = edges[i + 1].seconds - edges[i].seconds;
    computing += edges[i].computing;
    communicating += edges[i].communicating;
    summary->total_seconds += length;
    if (computing > 0) summary->compute_seconds += length;
    if (communicating > 0) summary->communication_seconds += length;
    if (communicating > 0 && computing <= 0) summary->exposed_seconds += length;
  }
}

static WeftStatus read_times(WeftTrace *trace, Edge *edges, size_t *count, WeftRunError *error) {
  WeftDevice *device = trace->device;
  DeviceEvent *origin = NULL;
  for (Span *span = trace->first; span; span = span->next) {
    if (!span->complete) continue;
    origin = origin ?: span->begin;
    WEFT_TRY(device->ops->time_events(device, origin, span->begin, &span->begin_seconds, error));
    WEFT_TRY(device->ops->time_events(device, origin, span->end, &span->end_seconds, error));
    int computes = span->track == 0;
    edges[(*count)++] = (Edge){span->begin_seconds, computes, !computes};
    edges[(*count)++] = (Edge){span->end_seconds, -computes, -!computes};
  }
  return WEFT_OK;
}

WeftStatus weft_trace_finish(WeftTrace *trace, WeftTraceSummary *summary, WeftRunError *error) {
  Edge *edges = allocate_zeroed(2 * trace->span_count, sizeof *edges, error);
  if (!edges) return WEFT_FAILED;
  size_t count = 0;
  trace->device->ops->enter(trace->device);
  WeftStatus status = device_leave(trace->device, read_times(trace, edges, &count, error));
  *summary = (WeftTraceSummary){.peak_bytes = trace->peak_bytes};
  summarize(edges, count, summary);
  free(edges);
  return status;
}

void weft_trace_write(const WeftTrace *trace, int rank, FILE *stream) {
  WeftTimeline timeline = {stream, rank};
  weft_timeline_name_process(&timeline, "measured");
  weft_timeline_name_track(&timeline, 0, "compute");
  for (const Track *track = trace->tracks; track; track = track->next)
    weft_timeline_name_track(&timeline, track->number, "communication");
  for (const Span *span = trace->first; span; span = span->next) {
    if (!span->complete) continue;
    double begin = span->begin_seconds * 1e6;
    weft_timeline_span(&timeline, span->track, span->name, begin, span->end_seconds * 1e6);
    if (!span->track) weft_timeline_counter(&timeline, "allocated bytes", begin, span->live_bytes);
  }
  weft_timeline_end(&timeline);
}
