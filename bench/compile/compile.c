// Times the compilation of each file, with an empty kernel cache and then with a warm one.
// usage: bench-compile cpu|cuda CACHE_DIR FILE...
#include <stdio.h>
#include <stdlib.h>
#include <weft/compiler.h>
#include <weft/dialect/coll.h>
#include <weft/dialect/hop.h>
#include <weft/registry.h>

typedef struct {
  WeftContext *ctx;
  WeftDevice *device;
  const char *cache_dir, *path;
  WEFT_ARRAY(WeftNamedCustomOp) ops;
  WEFT_ARRAY(WeftNamedGroup) groups;
} Job;

static WeftStatus refuse_call(WEFT_UNUSED void *state, const WeftCustomCall *call) {
  return weft_run_fail(call->error, "this benchmark only compiles");
}

// Nothing is run, so stand-ins will do for what the embedder supplies.
static WeftStatus supply_stand_ins(Job *job, const WeftOp *module) {
  WEFT_FOR_OPS (op, weft_module_body(module)) {
    if (weft_op_is(op, &weft_hop_custom_op_op))
      WEFT_PUSH(&job->ops, (WeftNamedCustomOp){weft_hop_target(op).data, {refuse_call}});
    if (!weft_op_is(op, &weft_coll_group_op) || weft_coll_group(op).size <= 1) continue;
    WeftRunError error;
    WeftSimulatedLink link = {(int)weft_coll_group(op).size, .bytes_per_second = 1e9};
    WeftCommunicator *peers = weft_simulated_communicator_create(job->device, &link, &error);
    if (!peers) return weft_op_error(op, "%s", error.message);
    WEFT_PUSH(&job->groups, (WeftNamedGroup){weft_coll_group(op).name.data, peers});
  }
  return WEFT_OK;
}

static WeftStatus compile(const Job *job, const WeftOp *module, WeftSummary *summary) {
  WeftCompileOptions options = {.load = {job->device, NULL, job->ops.items, job->ops.count,
                                         job->groups.items, job->groups.count},
                                .cache_dir = job->cache_dir};
  WeftExecutable *executable = weft_compile_module(weft_op_clone(module, NULL), &options);
  if (!executable) return WEFT_FAILED;
  *summary = *weft_executable_summary(executable);
  weft_executable_destroy(executable);
  return WEFT_OK;
}

static WeftStatus measure(void *data) {
  Job *job = data;
  WeftString text;
  WEFT_TRY(weft_register_all(job->ctx));
  if (weft_file_read(job->ops.arena, job->path, &text) != WEFT_OK)
    return weft_error(job->ctx, weft_loc_unknown(), "cannot read '%s'", job->path);
  WeftOp *module = weft_parse_module(job->ctx, text, job->path, 1);
  if (!module) return WEFT_FAILED;
  WEFT_TRY(weft_verify(module));
  WEFT_TRY(supply_stand_ins(job, module));
  WeftSummary cold, warm;
  WEFT_TRY(compile(job, module, &cold));
  WEFT_TRY(compile(job, module, &warm));
  printf("%-52s %8zu %8zu %8.1f %8.1f %8.1f\n", basename(job->path), cold.kernels_compiled,
         cold.kernels_cached, 1e3 * cold.pass_seconds, 1e3 * cold.total_seconds,
         1e3 * warm.total_seconds);
  return WEFT_OK;
}

int main(int argc, char **argv) {
  if (argc < 4) {
    fputs("usage: bench-compile cpu|cuda CACHE_DIR FILE...\n", stderr);
    return EXIT_FAILURE;
  }
  WeftRunError error;
  WeftDeviceOptions options = {{strcmp(argv[1], "cuda") == 0 ? kDLCUDA : kDLCPU, 0}};
  WeftDevice *device = weft_device_create(&options, &error);
  if (!device) {
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
  }
  printf("%-52s %8s %8s %8s %8s %8s\n", argv[1], "compiled", "cached", "pass ms", "cold ms",
         "warm ms");
  WeftStatus status = WEFT_OK;
  for (int i = 3; i < argc && status == WEFT_OK; i++) {
    WeftContext *ctx = weft_context_create();
    if (!ctx) return EXIT_FAILURE;
    Job job = {ctx, device, argv[2], argv[i], {weft_context_arena(ctx)}, {weft_context_arena(ctx)}};
    status = weft_context_guard(ctx, measure, &job);
    fputs(weft_context_take_diagnostics(ctx), stderr);
    WEFT_FOR_EACH (group, job.groups) weft_communicator_destroy(group->communicator);
    weft_context_destroy(ctx);
  }
  weft_device_destroy(device);
  return status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
