// One run from start to end: what it takes over, and what it leaves behind if it fails.
#include "program/program.h"
#include "program/replay.h"

WeftStatus locate_error(Frame *frame, const char *location) {
  if (location && !frame->error_is_located) prefix_error(frame->error, "%s", location);
  frame->error_is_located = true;
  return WEFT_FAILED;
}

static WeftStatus check_earlier_run(Frame *frame) {
  if (check_error_words(frame, frame->error) == WEFT_OK) return WEFT_OK;
  WeftRunError cause = *frame->error;
  return weft_run_fail(frame->error, "%s (in this call or the one before)", cause.message);
}

// A kernel's error must surface by the end of the next run. Waiting for that run's predecessor only
// now, with all of this one enqueued, leaves the GPU no gap.
static WeftStatus settle_earlier_run(Frame *frame) {
  WeftDevice *device = frame->device;
  WEFT_TRY(await_event(frame, frame->last_run));
  WEFT_TRY(device->ops->record_event(device, frame->last_run, frame->stream, frame->error));
  return check_earlier_run(frame);
}

static void discard_arguments(WeftProgram *program, const WeftRun *run) {
  for (size_t i = 0; i < run->argument_count; i++)
    discard_value(program, &run->arguments[i], run->arguments[i].donated, run->stream);
}

static WeftStatus run_in_frame(Frame *frame) {
  WeftProgram *program = frame->program;
  bool has_late_errors = frame->device->gpu && program->plan->error_words.count && !frame->captured;
  WEFT_TRY(bind_arguments(frame));
  if (has_late_errors) WEFT_TRY(check_earlier_run(frame));
  WEFT_TRY(execute_steps(frame));
  WeftStatus status = clear_slots(frame);
  if (status == WEFT_OK && has_late_errors) status = settle_earlier_run(frame);
  if (status != WEFT_OK) weft_program_release_results(program, frame->run->results, frame->stream);
  return status;
}

static void abandon_run(Frame *frame) {
  WeftRunError ignored;
  frame->error = &ignored;
  flush_commands(frame);
  clear_slots(frame);
  frame->error = NULL;
}

static WeftStatus run_on_device(WeftProgram *program, const WeftRun *run, WeftRunError *error) {
  WeftDevice *device = program->device;
  size_t expected = program->plan->arguments.count;
  Frame *frame = NULL;
  if (run->argument_count == expected)
    frame = acquire_frame(program, run->stream, error);
  else
    weft_run_fail(error, "expected %zu arguments, but got %zu", expected, run->argument_count);
  if (!frame) {
    discard_arguments(program, run);
    return WEFT_FAILED;
  }
  frame->run = run;
  frame->error_is_located = false;
  frame->captured = device->gpu && device->gpu->is_capturing(device, frame->stream);
  frame->deferring = frame->replay && !frame->captured && !run->trace;
  WeftStatus status = run_in_frame(frame);
  if (status != WEFT_OK) abandon_run(frame);
  atomic_store_explicit(&frame->busy, false, memory_order_release);
  return status;
}

WeftStatus weft_program_run(WeftProgram *program, const WeftRun *run, WeftRunError *error) {
  program->device->ops->enter(program->device);
  return device_leave(program->device, run_on_device(program, run, error));
}

static WeftStatus synchronize(WeftProgram *program, void *stream, WeftRunError *error) {
  Frame *own = acquire_frame(program, stream, error);
  if (!own) return WEFT_FAILED;
  WeftStatus status = await_stream(own);
  atomic_store_explicit(&own->busy, false, memory_order_release);
  for (Frame *frame = program->frames; frame && status == WEFT_OK; frame = frame->next)
    if (frame->stream == stream) status = check_error_words(frame, error);
  return status;
}

WeftStatus weft_program_synchronize(WeftProgram *program, void *stream, WeftRunError *error) {
  if (!program->device->gpu) return WEFT_OK;
  program->device->ops->enter(program->device);
  return device_leave(program->device, synchronize(program, stream, error));
}

void weft_program_release_results(WeftProgram *program, WeftRunValue *results, void *stream) {
  for (size_t i = 0; i < program->plan->result_count; i++) {
    discard_value(program, &results[i], true, stream);
    results[i] = (WeftRunValue){WEFT_RUN_NONE};
  }
}
