// Passes, the analyses that they share, and pipelines of them.
#ifndef WEFT_PASS_H
#define WEFT_PASS_H

#include <weft/rewriter.h>

WEFT_BEGIN_DECLS

enum { WEFT_MAX_OPTIONS = 12, WEFT_MAX_STATISTICS = 8 };

// Stored as bool, int64_t, double and const char *.
typedef enum { WEFT_NO_OPTION, WEFT_BOOL, WEFT_INT, WEFT_DOUBLE, WEFT_TEXT } WeftOptionKind;

typedef struct WeftOptionDef {
  const char *name;
  WeftOptionKind kind;
  size_t offset; // in the pass's struct of options
  const char *doc;
} WeftOptionDef;

typedef struct WeftStatisticDef {
  const char *name, *doc;
} WeftStatisticDef;

// One run of a pass on one op. Others may be running on its siblings, so it changes only what is
// inside its op, and reads of the outside only what such passes leave alone.
typedef struct WeftPass {
  WeftContext *ctx;
  WeftOp *op;
  WeftArena *scratch; // dies with the run
  WeftRewriter *rewriter;
  int64_t statistics[WEFT_MAX_STATISTICS]; // to add to, in the order of the table
  struct WeftAnalysisCache *analyses;
} WeftPass;

typedef struct WeftPassDef {
  const char *name; // lower case, with dashes
  const char *doc;
  // The isolated op that it runs on, wherever the pipeline's op holds one directly: for example
  // &weft_func_func_op. NULL runs on the pipeline's op itself.
  const WeftOpDef *anchor;
  // Says that running it on each function of a module, in parallel, does as well as on the module.
  bool is_local;
  WeftOptionDef options[WEFT_MAX_OPTIONS];
  size_t options_size;
  const void *defaults; // NULL means zeros
  WeftStatisticDef statistics[WEFT_MAX_STATISTICS];
  WeftStatus (*run)(WeftPass *pass, const void *options);
  // The options of MLIR's pass of this name, with their defaults: "a=1 b=true". Pipelines may give
  // them, to no effect; another value than the default gets a warning.
  const char *ignored_options;
} WeftPassDef;

typedef struct WeftAnalysisDef {
  const char *name;
  // Studies pass->op, and may ask for other analyses. The result lives in `arena`.
  void *(*compute)(WeftPass *pass, WeftArena *arena);
} WeftAnalysisDef;

// The analysis of the pass's op. It is kept from pass to pass, and computed again if any IR has
// changed since. Each result stays readable until the pass ends.
void *weft_pass_analysis(WeftPass *pass, const WeftAnalysisDef *analysis);

typedef struct WeftPassDefs {
  const WeftPassDef *const *items;
  size_t count;
} WeftPassDefs;

// Makes the pass known to pipeline text. Refuses a bad table, naming the field.
WeftStatus weft_context_register_pass(WeftContext *ctx, const WeftPassDef *pass);
WeftPassDefs weft_context_passes(WeftContext *ctx);
const WeftPassDef *weft_context_find_pass(WeftContext *ctx, WeftString name);

// Pipelines. The context owns them, and each can run any number of times.

typedef struct WeftPipeline WeftPipeline;

WeftPipeline *weft_pipeline_create(WeftContext *ctx);
// Copies `options`; NULL means the defaults.
void weft_pipeline_add(WeftPipeline *pipeline, const WeftPassDef *pass, const void *options);
// Appends a pipeline that runs, in parallel, on each child op of this name, or each isolated child
// if that is "any".
WeftPipeline *weft_pipeline_nest(WeftPipeline *pipeline, const char *op_name);
// Appends a registered pass, with options such as "max-ops=32 strict".
WeftStatus weft_pipeline_add_named(WeftPipeline *pipeline, WeftString name, WeftString options);
// Appends "inline{max-ops=32},func.func(canonicalize,cse)".
WeftStatus weft_pipeline_parse(WeftPipeline *pipeline, WeftString text);
// Appends the text that parses to this pipeline.
void weft_pipeline_print(const WeftPipeline *pipeline, WeftBuffer *out);

typedef enum { WEFT_BEFORE_PASS, WEFT_AFTER_PASS, WEFT_PASS_FAILED } WeftPassEvent;

// All zero opens the IR (<weft/order.h>), verifies after each pass that changed it, and closes it.
typedef struct WeftRunOptions {
  bool skip_verifier;
  bool stay_open; // leaves order edges as they are at the end
  // Called around each pass, which then runs on one op at a time. The IR is open.
  void (*observe)(void *user, WeftPassEvent event, const WeftPassDef *pass, WeftOp *op);
  void *user;
} WeftRunOptions;

// `root` must be valid; it may be open already. After a failure it may not be. `options` may be
// NULL.
WeftStatus weft_pipeline_run(WeftPipeline *pipeline, WeftOp *root, const WeftRunOptions *options);

// What one pass of a pipeline has done, summed over its runs and threads.
typedef struct WeftPassReport {
  const WeftPassDef *pass;
  double seconds;
  int64_t statistics[WEFT_MAX_STATISTICS];
} WeftPassReport;

typedef struct WeftPassReports {
  const WeftPassReport *items;
  size_t count;
} WeftPassReports;

WeftPassReports weft_pipeline_reports(WeftArena *arena, const WeftPipeline *pipeline);

WEFT_END_DECLS

#endif
