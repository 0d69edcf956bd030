// Writing timelines as JSON for Perfetto and chrome://tracing. Names may be any bytes.
#ifndef WEFT_SUPPORT_TIMELINE_H
#define WEFT_SUPPORT_TIMELINE_H

#include <stdio.h>
#include <weft/support/base.h>

WEFT_BEGIN_DECLS

// Starts as {stream}. Times are in microseconds. Events go to `process`, which may be changed.
typedef struct WeftTimeline {
  FILE *stream;
  int process;
  bool has_events;
} WeftTimeline;

void weft_timeline_name_process(WeftTimeline *timeline, const char *name);
void weft_timeline_name_track(WeftTimeline *timeline, int track, const char *name);
void weft_timeline_span(WeftTimeline *timeline, int track, const char *name, double begin,
                        double end);
void weft_timeline_counter(WeftTimeline *timeline, const char *name, double time, int64_t value);
// Completes the JSON, and leaves the stream open.
void weft_timeline_end(WeftTimeline *timeline);

WEFT_END_DECLS

#endif
