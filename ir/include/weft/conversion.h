// Rewriting all illegal ops into legal ones, while types change. Where converted and unconverted
// code meet, builtin.unrealized_conversion_cast bridges them, and casts that cancel are removed.
#ifndef WEFT_CONVERSION_H
#define WEFT_CONVERSION_H

#include <weft/rewriter.h>

WEFT_BEGIN_DECLS

typedef struct WeftConversion WeftConversion;

typedef struct WeftConverter {
  const WeftConversion *conversion;
  WeftRewriter *rw; // its builder stands before the op; replacements may have other types
  void *user;
} WeftConverter;

// `operands` are those of `op`, in their converted types. A pattern that returns false has changed
// nothing, since there is no undo. Illegal ops that it builds are converted in their turn.
typedef bool WeftConversionPattern(WeftConverter *converter, WeftOp *op, WeftValues operands);

typedef struct WeftConversionRule {
  const WeftOpDef *root; // NULL matches every illegal op
  WeftConversionPattern *pattern;
} WeftConversionRule;

typedef enum { WEFT_LEGALITY_UNSTATED, WEFT_LEGAL, WEFT_ILLEGAL } WeftLegality;

// The lists end with NULL, or {0}.
struct WeftConversion {
  // The target. The first of these that speaks of an op decides. Failing that, an op is illegal if
  // it has a type that converts to another, or if `full` is set.
  WeftLegality (*legality)(const WeftOp *op, void *user);
  const WeftOpDef *const *legal_ops, *const *illegal_ops;
  const WeftDialectDef *const *illegal_dialects;
  const WeftDialectDef *const *legal_dialects; // whose ops are legal once their types are
  bool full;

  // Returns the type itself if it stays. NULL keeps all types.
  const WeftType *(*convert_type)(const WeftType *type, void *user);
  // Builds a real conversion for a cast that remains, or returns NULL to leave the cast, which is
  // an error if `full` is set.
  WeftValue *(*materialize)(WeftBuilder *b, WeftValue *value, const WeftType *type, void *user);

  const WeftConversionRule *rules;
};

// Converts the ops inside `root`. An illegal op that no rule converts is a located error.
WeftStatus weft_convert(WeftOp *root, const WeftConversion *conversion, void *user);

// Function types are converted part by part.
const WeftType *weft_converter_type(WeftConverter *converter, const WeftType *type);

// The pattern for ops that only carry values, such as functions, calls, returns and loops: the same
// op, with its operands, results, block arguments and type attributes converted.
bool weft_convert_structure(WeftConverter *converter, WeftOp *op, WeftValues operands);

WEFT_END_DECLS

#endif
