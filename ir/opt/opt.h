// What the parts of weft_opt_main share.
#ifndef WEFT_OPT_OPT_H
#define WEFT_OPT_OPT_H

#include <weft/ir.h>

typedef struct Flags {
  const char *input, *output, *pipeline, *plugin;
  const char *print_before, *print_after; // names of passes, with commas between
  const char *reproducer;
  const char *split_marker; // NULL for the usual one
  int64_t max_elements;     // negative if none are elided
  bool split_input, verify_diagnostics, verify_each, verify_roundtrip, allow_unregistered;
  bool only_expected; // --verify-diagnostics lets others pass
  bool generic, locations, local_scope;
  bool print_before_all, print_after_all, print_after_failure;
  bool timing, statistics, no_threads, run_reproducer, dump_pipeline;
  bool show_dialects, print_reference, help, version;
} Flags;

typedef struct Opt {
  WeftContext *ctx;
  WeftArena *arena;
  const char *tool;
  Flags flags;
  WeftPipeline *pipeline;
  WeftInput input;
  WeftOutput output;
  double parse_seconds, verify_seconds, print_seconds;
} Opt;

// flags.c. Reads the command line, loads its plugins and builds its pipeline.
WeftStatus opt_parse_flags(Opt *opt, int argc, char **argv);
// Takes a pipeline with or without `builtin.module(...)` around it.
WeftStatus opt_parse_pipeline(WeftPipeline *pipeline, WeftString text);
void opt_print_help(Opt *opt, WeftBuffer *out);

// reference.c. Markdown for all registered ops, types, attributes and passes.
void opt_print_reference(WeftContext *ctx, WeftBuffer *out);

// graph.c
extern const WeftPassDef view_op_graph_pass;

// passes.c. Runs the pipeline with the printing and the reproducer that the flags ask for.
WeftStatus opt_run_passes(Opt *opt, WeftOp *module, WeftString source);
WeftPrintOptions opt_print_options(const Flags *flags);
void opt_print_reports(const Opt *opt);

// reproducer.c. Runs the pipeline, and saves `module` as it was if a pass fails or crashes.
WeftStatus run_with_reproducer(Opt *opt, WeftOp *module, const WeftRunOptions *options);
// Takes the pipeline and its settings from the resource in `source`.
WeftStatus load_reproducer(Opt *opt, WeftString source);
// As --pass-pipeline takes it.
const char *pipeline_text(WeftArena *arena, const WeftPipeline *pipeline);

// expectations.c. Checks the diagnostics that `body` reports against the `expected-*` comments in
// `text`, which starts at `first_line` of `file`.
WeftStatus opt_verify_diagnostics(const Opt *opt, WeftString text, const char *file,
                                  unsigned first_line, WeftStatus (*body)(void *data), void *data);

#endif
