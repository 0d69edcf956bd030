// Symbols: ops that are named by a string attribute `sym_name`, and referred to as @name. Each
// block indexes its symbols as they come and go, so a lookup takes constant time and is never
// stale.
#ifndef WEFT_SYMBOLS_H
#define WEFT_SYMBOLS_H

#include <weft/op.h>

WEFT_BEGIN_DECLS

// The name, as a string attribute or as text; NULL if the op is no symbol.
const WeftAttr *weft_symbol_attr(const WeftOp *op);
const char *weft_symbol_name(const WeftOp *op);
// Whether its `sym_visibility` is absent or "public".
bool weft_symbol_is_public(const WeftOp *op);

// `op` or the nearest op around it that is a symbol table; NULL if none is.
WeftOp *weft_symbol_table_around(const WeftOp *op);

// Each takes a symbol reference or a string, and returns NULL if it names nothing.
WeftOp *weft_symbol_lookup_in(const WeftOp *table, const WeftAttr *name);
// Looks in the nearest table around `from`.
WeftOp *weft_symbol_lookup(const WeftOp *from, const WeftAttr *name);

// A string attribute that names nothing in `table`: `stem`, or `stem` and a number.
const WeftAttr *weft_symbol_unique_name(WeftOp *table, const char *stem);

// Calls `visit` for each symbol reference among the attributes of `op`, however deep in them.
void weft_op_visit_references(const WeftOp *op, void (*visit)(void *user, const WeftAttr *ref),
                              void *user);

WEFT_END_DECLS

#endif
