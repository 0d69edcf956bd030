// Runs, times and traces a call of the compiled function.
#include "session.h"

#include <errno.h>
#include <stdlib.h>
#include <weft/dialect/func.h>
#include <weft/runtime/trace.h>
#include <weft/support/clock.h>

enum { WARM_UP_CALLS = 4, BATCHES = 5, CALLS_WITH_PEERS = 20 };
static const double batch_seconds = 0.02;

typedef struct {
  Session *session;
  WeftProgram *program;
  Arguments arguments; // on the device
  WEFT_ARRAY(void *) storages;
  WeftRun run;
  WeftRunError error;
} Execution;

static WeftStatus upload(void *user, const Storage *from, char **data) {
  Execution *execution = user;
  Session *session = execution->session;
  WeftAllocator *allocator = weft_device_allocator(session->device);
  WeftTensor memory = {0};
  WEFT_RESERVE(&execution->storages, execution->storages.count + 1);
  WEFT_TRY(allocator->allocate(allocator, from->size, session->stream, &memory, &execution->error));
  WEFT_PUSH(&execution->storages, memory.storage);
  *data = memory.view.data;
  return weft_device_upload(session->device, *data, from->data, from->size, session->stream,
                            &execution->error);
}

static WeftStatus download(void *user, const Storage *from, char **data) {
  Execution *execution = user;
  Session *session = execution->session;
  *data = weft_arena_alloc(&session->arena, from->size);
  return weft_device_download(session->device, *data, from->data, from->size, session->stream,
                              &execution->error);
}

static WeftStatus prepare(Execution *execution, const Arguments *arguments) {
  Session *session = execution->session;
  WeftArena *arena = &session->arena;
  WEFT_TRY(clone_arguments(arena, arguments, upload, execution, &execution->arguments));
  WeftRunValue *values = WEFT_NEW_ARRAY(arena, WeftRunValue, arguments->types.count);
  for (size_t i = 0; i < arguments->types.count; i++)
    values[i] = to_run_value(arguments->types.items[i], &execution->arguments.arrays[i],
                             weft_device_info(session->device)->id);
  WeftSignature signature = weft_program_signature(execution->program);
  execution->run = (WeftRun){
      values, arguments->types.count, WEFT_NEW_ARRAY(arena, WeftRunValue, signature.result_count),
      WEFT_NEW_ARRAY(arena, int64_t, signature.result_dim_count), session->stream};
  return WEFT_OK;
}

static WeftStatus synchronize(Execution *execution) {
  return weft_program_synchronize(execution->program, execution->run.stream, &execution->error);
}

static WeftStatus wait_for_results(Execution *execution, size_t count) {
  for (size_t i = 0; i < count; i++) {
    WeftRunValue *result = &execution->run.results[i];
    if (result->kind != WEFT_RUN_FUTURE || !result->future.wait) continue;
    result->kind = WEFT_RUN_TENSOR;
    WEFT_TRY(result->future.wait(result->future.state, execution->run.stream, &execution->error));
  }
  return synchronize(execution);
}

static WeftStatus collect(Execution *execution, Outcome *outcome) {
  WeftArena *arena = &execution->session->arena;
  WeftTypes types = weft_func_type(execution->arguments.func)->function.results;
  WEFT_TRY(wait_for_results(execution, types.count));
  if (!outcome) return WEFT_OK;
  outcome->results =
      (WeftHostArrays){WEFT_NEW_ARRAY(arena, WeftHostArray, types.count), types.count};
  outcome->result_positions = WEFT_NEW_ARRAY(arena, Position, types.count);
  for (size_t i = 0; i < types.count; i++) {
    WeftHostArray *array = &outcome->results.items[i];
    *array = from_run_value(arena, types.items[i], &execution->run.results[i]);
    outcome->result_positions[i] = find_position(&execution->arguments, array);
    if (!weft_type_is_scalar(types.items[i]))
      WEFT_TRY(
          download(execution, &(Storage){array->data, span_bytes(array)}, (char **)&array->data));
  }
  return clone_arguments(arena, &execution->arguments, download, execution, &outcome->arguments);
}

static WeftStatus call_and_collect(Execution *execution, Outcome *outcome) {
  WEFT_TRY(weft_program_run(execution->program, &execution->run, &execution->error));
  WeftStatus status = collect(execution, outcome);
  weft_program_release_results(execution->program, execution->run.results, execution->run.stream);
  return status;
}

//===--- Timing ----------------------------------------------------------------------------===//

static WeftStatus time_calls(Execution *execution, int64_t calls, double *each) {
  double start = weft_monotonic_seconds();
  for (int64_t i = 0; i < calls; i++) {
    WEFT_TRY(weft_program_run(execution->program, &execution->run, &execution->error));
    weft_program_release_results(execution->program, execution->run.results, execution->run.stream);
  }
  WEFT_TRY(synchronize(execution));
  *each = (weft_monotonic_seconds() - start) / calls;
  return WEFT_OK;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static const char *simulation_note(const Session *session) {
  return session->options.link.size ? "; the link is simulated" : "";
}

static WeftStatus benchmark(Execution *execution) {
  Session *session = execution->session;
  double times[BATCHES];
  WEFT_TRY(time_calls(execution, WARM_UP_CALLS, times));
  // All ranks must make the same number of calls, so theirs cannot depend on a timing.
  int64_t calls =
      session->ranks.size > 1 ? CALLS_WITH_PEERS : 1 + batch_seconds / WEFT_MAX(times[0], 1e-7);
  if (session->options.calls) calls = session->options.calls;
  for (int i = 0; i < BATCHES; i++) WEFT_TRY(time_calls(execution, calls, &times[i]));
  qsort(times, BATCHES, sizeof *times, compare_doubles);
  weft_buffer_printf(
      &session->output,
      "benchmark @%s: %.3f us per call (median of %d batches of %lld; fastest %.3f%s)\n",
      weft_symbol_name(execution->arguments.func), times[BATCHES / 2] * 1e6, BATCHES,
      (long long)calls, times[0] * 1e6, simulation_note(session));
  return WEFT_OK;
}

static WeftStatus save_trace(Execution *execution) {
  Session *session = execution->session;
  WeftTraceSummary summary;
  WEFT_TRY(weft_trace_finish(execution->run.trace, &summary, &execution->error));
  weft_buffer_printf(
      &session->output,
      "trace @%s: %.1f us, with %.1f us of compute and %.1f us of communication, of which "
      "%.1f us are exposed; %lld bytes allocated at the peak%s\n",
      weft_symbol_name(execution->arguments.func), summary.total_seconds * 1e6,
      summary.compute_seconds * 1e6, summary.communication_seconds * 1e6,
      summary.exposed_seconds * 1e6, (long long)summary.peak_bytes, simulation_note(session));
  const char *path =
      path_for_rank(&session->arena, session->options.trace_file, session->ranks.rank);
  if (session->ranks.rank && path == session->options.trace_file) return WEFT_OK;
  WeftOutput output;
  if (weft_output_open(&output, path) == WEFT_OK) {
    weft_trace_write(execution->run.trace, session->ranks.rank, output.stream);
    if (weft_output_commit(&output) == WEFT_OK) return WEFT_OK;
  }
  return weft_run_fail(&execution->error, "cannot write '%s': %s", path, strerror(errno));
}

static WeftStatus trace(Execution *execution) {
  if (!(execution->run.trace = weft_trace_create(execution->session->device, &execution->error)))
    return WEFT_FAILED;
  WeftStatus status = call_and_collect(execution, NULL) ?: save_trace(execution);
  weft_trace_destroy(execution->run.trace);
  return status;
}

static WeftStatus measure(Execution *execution) {
  const Options *options = &execution->session->options;
  if (!options->benchmark && !options->trace_file) return WEFT_OK;
  double ignored;
  WEFT_TRY(time_calls(execution, WARM_UP_CALLS, &ignored));
  if (options->benchmark) WEFT_TRY(benchmark(execution));
  return options->trace_file ? trace(execution) : WEFT_OK;
}

static WeftStatus execute(Execution *execution, const Arguments *arguments, Outcome *outcome) {
  Session *session = execution->session;
  set_comparing(&session->ranks, true);
  WEFT_TRY(report(session->ctx, prepare(execution, arguments), &execution->error));
  WEFT_TRY(report(session->ctx, call_and_collect(execution, outcome), &execution->error));
  WEFT_TRY(compare_ends(&session->ranks));
  set_comparing(&session->ranks, false);
  return report(session->ctx, measure(execution), &execution->error);
}

WeftStatus execute_call(Session *session, const Arguments *arguments, Outcome *outcome) {
  Execution execution = {session, weft_executable_program(session->executable),
                         .storages = {&session->arena}};
  WeftStatus status = execute(&execution, arguments, outcome);
  WeftAllocator *allocator = weft_device_allocator(session->device);
  WEFT_FOR_EACH (storage, execution.storages) allocator->release(allocator, *storage);
  return status;
}
