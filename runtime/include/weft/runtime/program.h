// A plan that is loaded on a device, ready to be run from any number of threads and streams.
#ifndef WEFT_RUNTIME_PROGRAM_H
#define WEFT_RUNTIME_PROGRAM_H

#include <weft/runtime/plan.h>

WEFT_BEGIN_DECLS

typedef struct WeftProgram WeftProgram;
typedef struct WeftTrace WeftTrace;

typedef struct {
  const char *name;
  WeftCustomOp op;
} WeftNamedCustomOp;

typedef struct {
  const char *name;
  WeftCommunicator *communicator;
} WeftNamedGroup;

// The arrays and names are needed only while loading; all else must outlive the program.
typedef struct {
  WeftDevice *device;
  WeftAllocator *allocator; // NULL means the device's.
  const WeftNamedCustomOp *custom_ops;
  size_t custom_op_count;
  const WeftNamedGroup *groups; // A group of one rank may be left out.
  size_t group_count;
  bool no_graphs; // Never replay launches as CUDA graphs.
} WeftLoadOptions;

// Takes the plan over, even if it fails and returns NULL.
WeftProgram *weft_program_load(WeftPlan *plan, const WeftLoadOptions *options, WeftRunError *error);
// No run may be in progress, and the futures that it returned must have been waited for.
void weft_program_destroy(WeftProgram *program);

typedef struct {
  size_t argument_count, result_count;
  size_t result_dim_count; // Twice the sum of the results' ranks.
} WeftSignature;

WeftSignature weft_program_signature(const WeftProgram *program);
bool weft_program_writes_argument(const WeftProgram *program, size_t index);

// How many CUDA graphs the program has captured and launched so far.
typedef struct {
  int64_t captured, launched;
} WeftGraphCounts;

WeftGraphCounts weft_program_graph_counts(const WeftProgram *program);

typedef struct {
  // The run takes over futures and donated storages, even if it fails.
  const WeftRunValue *arguments;
  size_t argument_count;
  // Room for the results. Each tensor comes with one reference to its storage, if it has a handle.
  WeftRunValue *results;
  int64_t *result_dims; // Room for the sizes and strides that the results point to.
  void *stream;
  void *context;    // For custom ops.
  WeftTrace *trace; // Optional; see <weft/runtime/trace.h>.
} WeftRun;

// Memory without a handle that a returned future uses must live until its wait. Futures of one
// start must be waited for on one stream.
//
// On a GPU, returns once the work is enqueued. A failed run has no results, has released all that
// it took, and may have written to its arguments. Once warm, a run takes no host memory.
WeftStatus weft_program_run(WeftProgram *program, const WeftRun *run, WeftRunError *error);

// Waits for `stream`, and reports errors of kernels and collectives that are still unreported.
WeftStatus weft_program_synchronize(WeftProgram *program, void *stream, WeftRunError *error);

// Gives up the results of a run: waits for its futures on `stream` and releases its storages.
void weft_program_release_results(WeftProgram *program, WeftRunValue *results, void *stream);

WEFT_END_DECLS

#endif
