#include "program/replay.h"

enum {
  MAX_COMMANDS = 256,
  ARGS_PER_SEGMENT = 8192,
  GRAPHS_PER_SITE = 4, // allocators tend to cycle through a few addresses
  MAX_BACKOFF = 12,
  RESTLESS_MOVES = 8,
};

typedef struct {
  DeviceGraph *graph;
  uint64_t last_use;
  size_t count;
  Command *commands; // as the graph has them now, followed by their arguments
} Recording;

// What is known of the segments that begin at one step.
typedef struct {
  Recording recordings[GRAPHS_PER_SITE];
  uint64_t missed[GRAPHS_PER_SITE]; // the latest outlines that had no graph
  uint64_t misses, next_capture;
  int captures;
} Site;

// A graph cannot patch a library call, so one whose operands keep moving is left out of graphs.
typedef struct {
  Site *site;
  uint64_t fingerprint;
  uint8_t moves;
  bool restless;
} StepHistory;

typedef struct Replay {
  StepHistory *history;
  uint64_t clock;
  size_t arg_count;
  Command commands[MAX_COMMANDS];
  int64_t args[];
} Replay;

WeftStatus create_replay(Frame *frame) {
  const WeftPlan *plan = frame->program->plan;
  size_t bytes = sizeof(Replay) + ARGS_PER_SEGMENT * sizeof(int64_t) + plan->scratch_bytes;
  if (!(frame->replay = allocate_zeroed(1, bytes, frame->error))) return WEFT_FAILED;
  frame->replay->history = allocate_zeroed(plan->steps.count, sizeof(StepHistory), frame->error);
  return frame->replay->history ? WEFT_OK : WEFT_FAILED;
}

static void erase_recording(WeftDevice *device, Recording *recording) {
  if (recording->graph) device->gpu->destroy_graph(device, recording->graph);
  free(recording->commands);
  *recording = (Recording){0};
}

void destroy_replay(Frame *frame) {
  Replay *replay = frame->replay;
  if (!replay) return;
  for (size_t i = 0; replay->history && i < frame->program->plan->steps.count; i++) {
    Site *site = replay->history[i].site;
    for (int j = 0; site && j < GRAPHS_PER_SITE; j++)
      erase_recording(frame->device, &site->recordings[j]);
    free(site);
  }
  free(replay->history);
  free(replay);
}

//===--- Comparing segments ----------------------------------------------------------------===//

// The part of a command that a graph cannot change.
static WeftString fixed_part(const Command *command) {
  switch (command->kind) {
  case COMMAND_COPY: return (WeftString){(const char *)&command->copy, sizeof command->copy};
  case COMMAND_MATMUL: return (WeftString){(const char *)&command->matmul, sizeof command->matmul};
  default:
    return (WeftString){(const char *)&command->launch.cluster, sizeof command->launch.cluster};
  }
}

static uint64_t fingerprint(const Command *command) {
  WeftString fixed = fixed_part(command);
  return weft_hash_bytes(fixed.data, fixed.size, command->step);
}

static bool has_same_outline(const Recording *recording, const Command *commands, size_t count) {
  if (!recording->graph || recording->count != count) return false;
  for (size_t i = 0; i < count; i++) {
    const Command *old = &recording->commands[i];
    if (old->step != commands[i].step ||
        !weft_string_equal(fixed_part(old), fixed_part(&commands[i])))
      return false;
  }
  return true;
}

static bool launches_equal(const Launch *a, const Launch *b) {
  return memcmp(a, b, offsetof(Launch, args)) == 0 &&
         memcmp(a->args, b->args, a->arg_count * sizeof *a->args) == 0;
}

static void observe_operands(StepHistory *history, const Command *command) {
  uint64_t now = fingerprint(command);
  if (now != history->fingerprint)
    history->moves += history->moves < RESTLESS_MOVES;
  else if (history->moves)
    history->moves--;
  history->fingerprint = now;
  if (history->moves == RESTLESS_MOVES) history->restless = true;
  if (history->moves == 0) history->restless = false;
}

//===--- Launching segments ----------------------------------------------------------------===//

static void copy_launch(Launch *to, const Launch *from, int64_t *args) {
  *to = *from;
  to->args = memcpy(args, from->args, from->arg_count * sizeof *args);
}

static WeftStatus launch_recording(Frame *frame, Recording *recording) {
  WeftDevice *device = frame->device;
  Replay *replay = frame->replay;
  for (size_t i = 0; i < recording->count; i++) {
    Launch *old = &recording->commands[i].launch, *now = &replay->commands[i].launch;
    if (replay->commands[i].kind != COMMAND_LAUNCH || launches_equal(old, now)) continue;
    WEFT_TRY(device->gpu->update_graph(device, recording->graph, i, now, frame->error));
    copy_launch(old, now, old->args);
  }
  recording->last_use = ++replay->clock;
  atomic_fetch_add_explicit(&frame->program->graphs_launched, 1, memory_order_relaxed);
  return device->gpu->launch_graph(device, recording->graph, frame->error);
}

// The segment has run already, so a failure only means that it is not replayed.
static void record_segment(Frame *frame, Site *site, size_t count) {
  WeftDevice *device = frame->device;
  Replay *replay = frame->replay;
  Recording *oldest = site->recordings;
  for (int i = 1; i < GRAPHS_PER_SITE; i++)
    if (site->recordings[i].last_use < oldest->last_use) oldest = &site->recordings[i];
  erase_recording(device, oldest);

  WeftRunError ignored;
  Command *commands = malloc(count * sizeof *commands + replay->arg_count * sizeof(int64_t));
  *oldest = (Recording){.last_use = ++replay->clock, .count = count, .commands = commands};
  if (!commands) return;
  memcpy(commands, replay->commands, count * sizeof *commands);
  int64_t *args = (int64_t *)(commands + count);
  for (size_t i = 0; i < count; i++) {
    if (commands[i].kind != COMMAND_LAUNCH) continue;
    copy_launch(&commands[i].launch, &replay->commands[i].launch, args);
    args += commands[i].launch.arg_count;
  }
  if (device->gpu->create_graph(device, commands, count, frame->stream, &oldest->graph, &ignored) ==
      WEFT_OK)
    frame->program->graphs_captured++;
}

// Captures a segment that has come before. Each capture doubles the number of misses until the
// next, which bounds what sizes that never settle can cost.
static void note_miss(Frame *frame, Site *site, size_t count) {
  Replay *replay = frame->replay;
  uint64_t outline = 0;
  for (size_t i = 0; i < count; i++) {
    StepHistory *history = &replay->history[replay->commands[i].step];
    observe_operands(history, &replay->commands[i]);
    outline = weft_hash_mix(outline, history->fingerprint);
  }
  bool familiar = false;
  for (int i = 0; i < GRAPHS_PER_SITE; i++) familiar |= site->missed[i] == outline;
  site->missed[site->misses++ % GRAPHS_PER_SITE] = outline;
  if (!familiar || site->misses < site->next_capture) return;
  record_segment(frame, site, count);
  site->next_capture = site->misses + (1 << site->captures);
  site->captures += site->captures < MAX_BACKOFF;
}

static WeftStatus submit_each(Frame *frame, const Command *commands, size_t count) {
  WeftDevice *device = frame->device;
  for (size_t i = 0; i < count; i++)
    if (device->ops->submit(device, &commands[i], frame->stream, frame->error))
      return locate_error(frame, frame->program->plan->steps.items[commands[i].step].location);
  return WEFT_OK;
}

static WeftStatus launch_segment(Frame *frame, size_t count) {
  Replay *replay = frame->replay;
  Site **site = &replay->history[replay->commands->step].site;
  if (!*site && !(*site = allocate_zeroed(1, sizeof **site, frame->error))) return WEFT_FAILED;
  for (int i = 0; i < GRAPHS_PER_SITE; i++)
    if (has_same_outline(&(*site)->recordings[i], replay->commands, count))
      return launch_recording(frame, &(*site)->recordings[i]);
  WEFT_TRY(submit_each(frame, replay->commands, count));
  note_miss(frame, *site, count);
  return WEFT_OK;
}

WeftStatus flush_segment(Frame *frame) {
  WeftStatus status = launch_segment(frame, frame->deferred_count);
  frame->deferred_count = frame->deferred_bytes = frame->replay->arg_count = 0;
  release_retired(frame);
  return status;
}

// It takes far longer than its launch, and holding it back would hold its operands' memory too.
static bool is_long_product(const Command *command) {
  const MatmulShape *shape = &command->matmul.shape;
  return command->kind == COMMAND_MATMUL &&
         (double)shape->batch * (double)shape->m * (double)shape->n * (double)shape->k > 0x1p35;
}

WeftStatus defer_command(Frame *frame, const Command *command) {
  Replay *replay = frame->replay;
  StepHistory *history = &replay->history[command->step];
  if (history->restless || is_long_product(command)) {
    observe_operands(history, command);
    WEFT_TRY(flush_commands(frame));
    return submit_each(frame, command, 1);
  }
  Command *copy = &replay->commands[frame->deferred_count++];
  *copy = *command;
  if (command->kind == COMMAND_LAUNCH) {
    copy_launch(&copy->launch, &command->launch, replay->args + replay->arg_count);
    replay->arg_count += command->launch.arg_count;
  }
  bool full = frame->deferred_count == MAX_COMMANDS || replay->arg_count > ARGS_PER_SEGMENT;
  return full ? flush_segment(frame) : WEFT_OK;
}
