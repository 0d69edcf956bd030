// The embedding API: compiles IR for a device into a program that runs on DLPack tensors.
//
//   char *errors;
//   WeftCompileOptions options = {.load.device = device};
//   WeftExecutable *executable = weft_compile_text(text, "model.mlir", &options, &errors);
//   weft_program_run(weft_executable_program(executable), &run, &error);
//
// Any number of threads may compile at once. See docs/embedding.md and examples/embed.
#ifndef WEFT_COMPILER_H
#define WEFT_COMPILER_H

#include <weft/runtime/program.h>
#include <weft/support/string.h>

WEFT_BEGIN_DECLS

typedef struct WeftExecutable WeftExecutable;
typedef struct WeftOp WeftOp;
typedef struct WeftType WeftType;

// What decides how IR is lowered. All zero is the default.
typedef struct WeftPipelineOptions {
  // The function to compile. NULL means @main, or else the only public function.
  const char *entry;
  // Passes to run first, written as for --pass-pipeline but without the outer builtin.module(...):
  // those that lower a plugin's dialect to weft's.
  const char *first_passes;
  // Options for passes of the standard pipeline, as in "schedule-overlap{spmd} inline{max-ops=8}".
  const char *pass_options;
  // All ranks run this very program at the same sizes, so collectives may be merged and reordered.
  bool spmd;
  // A folder, created if need be, for the IR after each stage (00-input.mlir, 01-inline.mlir, ...),
  // plan.txt and summary.txt.
  const char *dump_dir;
} WeftPipelineOptions;

// The strings and arrays are needed only during the call.
typedef struct WeftCompileOptions {
  // The device, which is required, and the allocator, custom ops and process groups. A custom op
  // is found by its `target` and a group by its `name`; both default to the symbol.
  WeftLoadOptions load;
  WeftPipelineOptions pipeline;
  // For weft_compile_text: the paths of plugins whose dialects and passes to load.
  const char *const *plugins;
  size_t plugin_count;
  // Where compiled kernels are kept. NULL means $WEFT_CACHE_DIR, or else weft under
  // $XDG_CACHE_HOME or ~/.cache. An empty string, here or in the variable, means nowhere.
  const char *cache_dir;
  // How many kernels to compile at once. 0 means one for each processor.
  int threads;
} WeftCompileOptions;

// Parses, verifies and compiles `text`, whose locations name `file`. On failure returns NULL and
// sets `*errors` to the diagnostics, which the caller frees; they are NULL if memory ran out.
WeftExecutable *weft_compile_text(WeftString text, const char *file,
                                  const WeftCompileOptions *options, char **errors);

// Verifies and compiles a builtin.module, which is lowered in place. On failure returns NULL,
// having reported to the module's context. The executable does not refer to that context.
WeftExecutable *weft_compile_module(WeftOp *module, const WeftCompileOptions *options);

// The program belongs to the executable. See <weft/runtime/program.h> for how to run it.
WeftProgram *weft_executable_program(const WeftExecutable *executable);
// No run may be in progress. Accepts NULL.
void weft_executable_destroy(WeftExecutable *executable);

// The function that `options` name. If there is none, reports that and returns NULL.
WeftOp *weft_pipeline_entry(const WeftOp *module, const WeftPipelineOptions *options);
// How a tensor with elements of this scalar type is passed.
DLDataType weft_dtype_of(const WeftType *element);

// What became of a program

typedef enum WeftStepKind {
  WEFT_STEP_KERNEL,     // `name` is the kernel's; those that are `lazy` are left out
  WEFT_STEP_COPY,       // a kernel that only copies; `name` is the reason why it remains
  WEFT_STEP_MATMUL,     // `name` is the element type
  WEFT_STEP_CALL,       // `name` is the custom op's target
  WEFT_STEP_COLLECTIVE, // `name` is the op's, such as "all_reduce"
  WEFT_STEP_WAIT,       // `name` is that of the collective, or "argument"
  WEFT_STEP_HOST_READ,  // the host waits for the device; `name` is the element type
  WEFT_STEP_KIND_COUNT,
} WeftStepKind;

// "kernel", "copy" and so on.
const char *weft_step_kind_name(WeftStepKind kind);

typedef struct WeftStepSummary {
  WeftStepKind kind;
  const char *name;
  const char *location; // "model.py:12:3", or ""
} WeftStepSummary;

typedef struct WeftStepSummaries {
  const WeftStepSummary *items;
  size_t count;
} WeftStepSummaries;

typedef struct WeftSummary {
  WeftStepSummaries steps;                  // in program order; a loop's body counts once
  size_t step_counts[WEFT_STEP_KIND_COUNT]; // how many are of each kind
  // Each distinct kernel was compiled, found in the cache, or put off until its first launch.
  size_t kernels_compiled, kernels_cached, kernels_deferred;
  double pass_seconds, kernel_seconds, total_seconds;
  const char *text; // all of the above, for people
} WeftSummary;

// Lives as long as the executable.
const WeftSummary *weft_executable_summary(const WeftExecutable *executable);

WEFT_END_DECLS

#endif
