// The printer's state, and what its files share. print_module.c drives the others.
#ifndef WEFT_TEXT_PRINT_H
#define WEFT_TEXT_PRINT_H

#include "text/format.h"
#include "text/preamble.h"

#include <weft/text.h>

// The next numbers for values. Sibling regions start from the same ones.
typedef struct Counters {
  uint32_t value, argument, conflict;
  uint32_t names; // how many are in use
} Counters;

typedef struct PrintedName {
  WeftString text;
  bool is_taken; // in the current scope
} PrintedName;

typedef enum { ALIAS_MAP, ALIAS_SET, ALIAS_LOC, ALIAS_DISTINCT, ALIAS_KINDS } AliasKind;

struct WeftPrinter {
  WeftContext *context;
  WeftPrintOptions options;
  WeftArena arena;    // lives as long as the printer
  WeftArena *scratch; // for what is printed at once; the next op or region resets it
  WeftBuffer out;
  WeftTextSink sink; // NULL keeps all text in `out`
  void *user;
  size_t flushed;
  bool failed;
  // Rises with all output that depends on the printer's state or options, and so cannot be cached.
  size_t contextual;

  const WeftOp *op;
  const char *default_dialect; // of the op around `op`
  bool is_custom;              // whether `op` is being printed in its custom form
  unsigned indent, location_depth;

  Counters next;
  WEFT_ARRAY(PrintedName *) names; // those that are taken
  WeftStringMap known_names;

  WeftMap visited;     // the types and attributes that were searched for aliases
  WeftMap alias_index; // from an attribute to its place in `aliases`
  WEFT_ARRAY(KeptAlias) aliases;
  size_t defined_aliases; // how many of them have been printed
  WeftStringMap kept_names;
  unsigned alias_counts[ALIAS_KINDS];

  WeftMap distinct_numbers;
  WeftMap resource_names;
  WeftStringMap taken_resource_names;
  WEFT_ARRAY(const WeftResource *) resources;
};

static inline void put_char(WeftPrinter *p, char c) { weft_buffer_putc(&p->out, c); }
static inline void put(WeftPrinter *p, const char *text) { weft_buffer_puts(&p->out, text); }
static inline void put_string(WeftPrinter *p, WeftString s) { weft_buffer_put_string(&p->out, s); }
static inline void put_uint(WeftPrinter *p, uint64_t n) { weft_buffer_put_uint(&p->out, n); }
static inline size_t printed_size(const WeftPrinter *p) { return p->flushed + p->out.size; }

// What goes before item `index` of a list.
static inline void put_separator(WeftPrinter *p, size_t index) {
  if (index) put(p, ", ");
}

// Hands the text so far to the sink, if there is enough of it.
void printer_flush(WeftPrinter *p);

// `field` may be ALL_OPERANDS or ALL_RESULTS.
static inline WeftUses operands_of(const WeftOp *op, unsigned field) {
  return field == ALL_OPERANDS ? weft_op_operands(op) : weft_op_operand_group(op, field);
}

static inline WeftResults results_of(const WeftOp *op, unsigned field) {
  return field == ALL_RESULTS ? weft_op_results(op) : weft_op_result_group(op, field);
}

// print_type.c

// The text of a type or an attribute that is the same wherever it is printed.
typedef struct CachedText {
  size_t size;
  char data[];
} CachedText;

static inline const CachedText *cached_text(const void *const *cache) {
  return __atomic_load_n(cache, __ATOMIC_ACQUIRE);
}

// Prints the cached text, or calls `print` and caches what it prints if it can.
void print_cached(WeftPrinter *p, const void *const *cache, const void *item,
                  void (*print)(WeftPrinter *p, const void *item));
// What follows `->`: `a` or `(a, b)`.
void print_after_arrow(WeftPrinter *p, WeftTypes types);
void print_size(WeftPrinter *p, int64_t size);
void print_opaque(WeftPrinter *p, char sigil, WeftString dialect, WeftString body);

// print_attr.c, print_elements.c, print_affine.c

void print_quoted(WeftPrinter *p, WeftString text);
void print_keyword_or_string(WeftPrinter *p, WeftString text);
void print_entry(WeftPrinter *p, WeftString name, const WeftAttr *value);
// Without `: i64` and `: f64`.
void print_attr_briefly(WeftPrinter *p, const WeftAttr *attr);
// Never as an alias.
void print_attr_definition(WeftPrinter *p, const WeftAttr *attr);
// What follows the name of an author's attribute.
void print_attr_body(WeftPrinter *p, const WeftAttr *attr);
// ` loc(...)`, if locations are wanted.
void print_trailing_location(WeftPrinter *p, WeftLoc loc);

// Returns whether it was printed in hex.
bool print_number(WeftPrinter *p, const WeftType *type, const uint64_t *words);
void print_array_elements(WeftPrinter *p, const WeftAttr *array);
// Dense or sparse data, or a resource, without the type.
void print_elements_attr(WeftPrinter *p, const WeftAttr *attr);
void print_hex(WeftPrinter *p, const void *data, size_t size);

void print_affine(WeftPrinter *p, const WeftAttr *map_or_set);

// print_aliases.c

void collect_aliases(WeftPrinter *p, const WeftOp *root);
// Those that were collected since the last call.
void print_alias_definitions(WeftPrinter *p);
// Prints nothing, and returns false, unless `attr` has an alias that is defined by now.
bool print_alias(WeftPrinter *p, const WeftAttr *attr);
// The location of an op or an argument may use an alias that is defined at the end.
void print_deferred_alias(WeftPrinter *p, const WeftAttr *location);

// print_metadata.c

void print_resource_name(WeftPrinter *p, const WeftResource *resource);
void print_file_metadata(WeftPrinter *p, const Preamble *preamble);

// print_names.c, print_op.c

// Names the values and blocks that stand directly in `region`, until the counters are restored.
void name_region(WeftPrinter *p, const WeftRegion *region);
void restore_names(WeftPrinter *p, Counters saved);
// Names the arguments that a custom form may print before their region.
void name_entry_arguments(WeftPrinter *p, const WeftOp *op);
// Names all that `op` can use or defines.
void name_surroundings(WeftPrinter *p, const WeftOp *op);
// `%a = `, `%a:2 = ` or nothing.
void print_result_names(WeftPrinter *p, const WeftOp *op);

void print_op(WeftPrinter *p, const WeftOp *op);
WeftTypes result_types_of(WeftPrinter *p, unsigned field);

#endif
