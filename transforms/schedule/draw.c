// A schedule's predicted timeline.
#include "block.h"

#include <weft/dialect/hop.h>

enum { COMPUTE_TRACK, FIRST_LINK_TRACK };

static const char *label(WeftArena *arena, const WeftOp *op, size_t members) {
  WeftBuffer text = {arena};
  weft_buffer_puts(&text, weft_hop_is_call(op) ? weft_hop_target(weft_hop_callee(op)).data
                                               : weft_op_name(op));
  if (members > 1) weft_buffer_printf(&text, " x%zu", members);
  WeftLoc position = weft_loc_find_position(op->loc);
  if (position.attr) weft_buffer_printf(&text, " %s:%u", position.attr->string.data, position.line);
  return weft_buffer_string(&text).data;
}

void schedule_draw(WeftArena *arena, WeftTimeline *timeline, const char *name,
                   const Problem *problem, const Schedule *schedule) {
  weft_timeline_name_process(timeline, name);
  weft_timeline_name_track(timeline, COMPUTE_TRACK, "compute");
  for (size_t link = 0; link < problem->links.count; link++)
    weft_timeline_name_track(timeline, FIRST_LINK_TRACK + (int)link, problem->links.items[link]);

  const Steps *steps = &schedule->steps;
  Simulator memory = simulator_create(arena, problem);
  double now = 0;
  for (size_t first = 0, end; first < steps->count; first = end) {
    end = steps_bucket_end(steps, first);
    const Task *task = &problem->tasks.items[steps->items[first].task];
    TimeSpan span = schedule->rating.spans[steps->items[first].task];
    int track = COMPUTE_TRACK;
    if (task->kind == TASK_START)
      track = FIRST_LINK_TRACK + (int)problem->channels.items[task->channel].link;
    else
      now = span.end;
    if (span.end > span.begin)
      weft_timeline_span(timeline, track, label(arena, task->op, end - first), span.begin,
                         span.end);

    int64_t before = memory.live;
    for (size_t i = first; i < end; i++) simulator_use_memory(&memory, steps->items[i].task);
    if (memory.live != before) weft_timeline_counter(timeline, "live bytes", now, memory.live);
  }
  timeline->process++;
}
