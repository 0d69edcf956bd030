// The context owns all IR, and knows the dialects and passes. It belongs to one thread at a time,
// except inside weft_context_parallel_for. Contexts share nothing.
#ifndef WEFT_CONTEXT_H
#define WEFT_CONTEXT_H

#include <weft/attrs.h>

WEFT_BEGIN_DECLS

typedef struct WeftBlock WeftBlock;
typedef struct WeftBuilder WeftBuilder;
typedef struct WeftDialectDef WeftDialectDef;
typedef struct WeftOp WeftOp;
typedef struct WeftOpDef WeftOpDef;
typedef struct WeftOpInfo WeftOpInfo;
typedef struct WeftRegion WeftRegion;
typedef struct WeftRewriter WeftRewriter;
typedef struct WeftUse WeftUse;
typedef struct WeftValue WeftValue;

// The new context knows the builtin dialect alone. Returns NULL if memory runs out.
WeftContext *weft_context_create(void);
void weft_context_destroy(WeftContext *ctx);

typedef struct WeftContextOptions {
  bool allow_unregistered; // ops, types and attributes that no table defines
  unsigned max_threads;    // 0 means one for each processor
  // An open input, or NULL. Parsing its text evicts what lies behind, so that it need not fit in
  // memory beside its IR.
  const struct WeftInput *input;
} WeftContextOptions;

WeftContextOptions *weft_context_options(WeftContext *ctx);

// Memory

// The calling thread's share of the memory that lives as long as the context.
WeftArena *weft_context_arena(WeftContext *ctx);

// Lends an empty arena for temporaries, cheaply. Ending one also ends those begun after it on the
// same thread, so unwinding leaks none.
WeftArena *weft_scratch_begin(WeftContext *ctx);
void weft_scratch_end(WeftContext *ctx, WeftArena *scratch);

// Runs `body`; if memory runs out within it, reports that and fails. The context stays usable, but
// IR that `body` was changing does not. Parsing, verifying, printing and running passes do this
// themselves; wrap other calls in it to survive their running out.
WeftStatus weft_context_guard(WeftContext *ctx, WeftStatus (*body)(void *data), void *data);

// Threads

// Runs `task` under a guard for each index below `count`, on several threads if that can help, and
// fails if any task does. Tasks may create types, attributes and ops, and change IR that no other
// task reads. Their diagnostics come out in the order of the indices. Once memory has run out, no
// further task starts.
WeftStatus weft_context_parallel_for(WeftContext *ctx, size_t count,
                                     WeftStatus (*task)(void *data, size_t index), void *data);

// Interning, on which types and attributes are built

typedef enum {
  WEFT_INTERN_TYPE,
  WEFT_INTERN_ATTR,
  WEFT_INTERN_AFFINE,
  WEFT_INTERN_KINDS
} WeftInternKind;

// Returns the item of this kind that equals `key`, first having `construct` make it in the given
// arena if there is none. No lock is held while `construct` runs.
const void *weft_context_intern(WeftContext *ctx, WeftInternKind kind, uint64_t hash,
                                const void *key, WeftEqualFn *equal,
                                const void *(*construct)(WeftArena *arena, const void *key));

WEFT_END_DECLS

#endif
