// The command line.
#ifndef WEFT_RUN_OPTIONS_H
#define WEFT_RUN_OPTIONS_H

#include <weft/compiler.h>
#include <weft/ir.h>

// Reports an error that has no place in the program.
#define REFUSE(ctx, ...) weft_error(ctx, weft_loc_unknown(), __VA_ARGS__)

typedef WEFT_ARRAY(const char *) Texts;

typedef struct {
  const char *file;
  bool help, split;
  DLDevice device; // an index of -1 leaves the choice of GPU open
  WeftPipelineOptions pipeline;
  bool no_graphs, summary;
  Texts custom_op_libraries;

  WEFT_ARRAY(Texts) input_sets; // at least one
  int64_t seed;
  const char *output_folder;
  bool quiet;

  bool check, interpret;
  double tolerance; // negative for that of the type
  int64_t order_seed;

  bool benchmark;
  int64_t calls; // of a batch, or 0
  const char *trace_file;

  double timeout;
  WeftSimulatedLink link; // if it has a size
} Options;

extern const char usage[];

// Also loads the plugins.
WeftStatus parse_options(WeftContext *ctx, int argc, char **argv, Options *options);

// `path` with the rank in place of "{rank}".
const char *path_for_rank(WeftArena *arena, const char *path, int rank);

#endif
