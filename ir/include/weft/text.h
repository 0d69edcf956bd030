// Reading and writing MLIR's text format. Hooks for custom syntax use parser.h and printer.h.
#ifndef WEFT_TEXT_H
#define WEFT_TEXT_H

#include <stdio.h>
#include <weft/op.h>

WEFT_BEGIN_DECLS

// The deepest nesting of regions, types, attributes, locations and affine expressions, taken
// together, that the parser accepts. docs/text-format.md lists the other limits.
enum { WEFT_MAX_NESTING = 1000 };
// The widest integer type, in bits, of which text may hold a number.
enum { WEFT_MAX_NUMBER_WIDTH = 16384 };

// Parses `text`, which is only read during the call, into a module that `ctx` owns. Top-level ops
// other than a single `builtin.module` are wrapped in one. Locations name `file` and count lines
// from `first_line`, 1 for a whole file. Does not verify. On bad input, reports an error and
// returns NULL.
WeftOp *weft_parse_module(WeftContext *ctx, WeftString text, const char *file, unsigned first_line);

// Each parses all of `text`, or reports an error and returns NULL.
const WeftType *weft_type_from_text(WeftContext *ctx, WeftString text);
const WeftAttr *weft_attr_from_text(WeftContext *ctx, WeftString text);

// All zero is the default: custom syntax, aliases, no locations, every element.
typedef struct WeftPrintOptions {
  bool generic;        // also the safe choice for IR that has not passed the verifier
  bool locations;      // --mlir-print-debuginfo
  bool local_scope;    // no aliases and no resource section, so that the text stands on its own
  bool skip_regions;   // `{...}` for each region
  bool elide_elements; // drops the data of constants with more than `max_elements` elements
  int64_t max_elements;
} WeftPrintOptions;

// Receives the text piece by piece. WEFT_FAILED ends the output.
typedef WeftStatus (*WeftTextSink)(void *user, WeftString piece);

// Prints `op` and a newline. `options` may be NULL. Custom syntax needs verified IR; the generic
// form takes any. Fails if the sink does or if memory runs out.
WeftStatus weft_op_print(const WeftOp *op, const WeftPrintOptions *options, WeftTextSink sink,
                         void *user);
WeftStatus weft_op_write(const WeftOp *op, const WeftPrintOptions *options, FILE *file);

// Text for messages, valid as long as the context. These accept NULL and invalid IR.
const char *weft_type_text(const WeftType *type);
const char *weft_attr_text(const WeftAttr *attr);
const char *weft_op_text(const WeftOp *op); // generic, without the contents of regions

WEFT_END_DECLS

#endif
