// Statements, regions and whole programs.
#include "writer.h"

#include <inttypes.h>

#define TYPE(tensor) tensor_type(w, tensor)

enum { MOST_CARRIED = 3 };

// What a region's op gives back is a tuple of these.
typedef struct {
  Tensor items[MOST_CARRIED];
  const char *types[MOST_CARRIED];
  size_t count;
} Carried;

typedef struct {
  size_t tensors, memrefs;
  Named previous;
  const char *iteration;
} Scope;

static Scope open_scope(Writer *w) {
  Scope scope = {w->tensors.count, w->memrefs.count, w->previous, w->iteration};
  w->previous = (Named){0};
  w->depth++;
  return scope;
}

static void close_scope(Writer *w, Scope scope) {
  w->tensors.count = scope.tensors;
  w->memrefs.count = scope.memrefs;
  w->previous = scope.previous;
  w->iteration = scope.iteration;
  w->depth--;
}

void adopt_results(Writer *w, const Statement *statement, Tensor *results, size_t count) {
  for (size_t i = 0; i < count; i++) {
    results[i].name = op_result(w, statement, i);
    results[i].is_small = false;
    WEFT_PUSH(&w->tensors, results[i]);
  }
}

// Returns the first result.
static Tensor end_region_op(Writer *w, const Statement *statement, Carried *carried) {
  line(w, "}");
  end_op(w, statement);
  adopt_results(w, statement, carried->items, carried->count);
  return carried->items[0];
}

static Carried choose_carried(Writer *w, Tensor first) {
  Carried carried = {{first}, .count = 1};
  while (carried.count < MOST_CARRIED && one_in(w, 3))
    carried.items[carried.count++] = one_in(w, 2) ? tensor_like(w, first) : pick_tensor(w);
  for (size_t i = 0; i < carried.count; i++) carried.types[i] = TYPE(carried.items[i]);
  return carried;
}

static const char *names_text(Writer *w, const Carried *carried) {
  const char *list = "";
  for (size_t i = 0; i < carried->count; i++) list = joined(w, list, carried->items[i].name);
  return list;
}

static const char *types_text(Writer *w, const Carried *carried) {
  const char *list = "";
  for (size_t i = 0; i < carried->count; i++) list = joined(w, list, carried->types[i]);
  return list;
}

// Writes the inside of a block, up to its terminator.
static Carried write_body(Writer *w, Carried carried) {
  size_t pending = w->futures.count;
  if (w->budget > 0) write_statements(w, below(w, 2));
  for (size_t i = 0; i < carried.count; i++) {
    int64_t kind = below(w, 8);
    // Only the name changes: the new sizes may be named by values of this block.
    if (kind == 0)
      carried.items[i].name = tensor_like(w, carried.items[i]).name;
    else if (kind > 1)
      carried.items[i].name = evolve(w, carried.items[i]).name;
  }
  if (w->budget > 0) write_statements(w, below(w, 2));
  while (w->futures.count > pending) write_wait(w);
  return carried;
}

static void write_yield(Writer *w, const char *dialect, Carried carried) {
  carried = write_body(w, carried);
  line(w, "%s.yield %s : %s", dialect, names_text(w, &carried), types_text(w, &carried));
}

// Branches

static const char *is_below(Writer *w, const char *index, int64_t bound) {
  const char *limit = hidden(w, bound), *name = new_name(w);
  line(w, "%s = arith.cmpi slt, %s, %s : index", name, index, limit);
  return name;
}

const char *write_condition(Writer *w) {
  const char *condition = new_name(w);
  line(w, "%s_c = arith.constant %" PRId64 " : index", condition, w->key + below(w, 2));
  line(w, "%s = arith.cmpi slt, %%key, %s_c : index", condition, condition);
  return condition;
}

static Tensor write_branch(Writer *w, Tensor tensor) {
  Carried carried = choose_carried(w, tensor);
  const char *condition = write_condition(w), *type = "i1";
  bool is_hop = one_in(w, 2);
  if (is_hop && one_in(w, 3)) {
    condition = tensor_like(w, (Tensor){.element = I1}).name;
    type = "tensor<i1>";
  }
  Statement statement = begin_op(w, carried.types, carried.count);
  line(w, "%s%s %s%s -> (%s) {", statement.left_side, is_hop ? "hop.cond" : "scf.if", condition,
       is_hop ? TEXT(w, " : %s", type) : "", types_text(w, &carried));
  for (int side = 0; side < 2; side++) {
    Scope scope = open_scope(w);
    write_yield(w, is_hop ? "hop" : "scf", carried);
    close_scope(w, scope);
    if (!side) line(w, "} else {");
  }
  return end_region_op(w, &statement, &carried);
}

// Loops

// Gives the carried values new names, and returns "%new = %old, ..." or "%new: type, ...".
static const char *rename_carried(Writer *w, Carried *carried, bool with_types) {
  const char *list = "";
  for (size_t i = 0; i < carried->count; i++) {
    Tensor *item = &carried->items[i];
    const char *name = new_name(w);
    list = joined(w, list,
                  with_types ? TEXT(w, "%s: %s", name, carried->types[i])
                             : TEXT(w, "%s = %s", name, item->name));
    *item = (Tensor){name, item->element, item->shape};
  }
  return list;
}

static Scope open_loop_scope(Writer *w, const Carried *carried) {
  Scope scope = open_scope(w);
  for (size_t i = 0; i < carried->count; i++) WEFT_PUSH(&w->tensors, carried->items[i]);
  return scope;
}

static Tensor write_for(Writer *w, Tensor tensor) {
  Carried carried = choose_carried(w, tensor);
  const char *trips = hidden(w, below(w, 4)), *inits = rename_carried(w, &carried, false);
  const char *iteration = new_name(w);
  Statement statement = begin_op(w, carried.types, carried.count);
  line(w, "%sscf.for %s = %%zero to %s step %%one iter_args(%s) -> (%s) {", statement.left_side,
       iteration, trips, inits, types_text(w, &carried));
  Scope scope = open_loop_scope(w, &carried);
  w->iteration = iteration;
  write_yield(w, "scf", carried);
  close_scope(w, scope);
  return end_region_op(w, &statement, &carried);
}

// The counter is carried last.
static Tensor write_while(Writer *w, Tensor tensor) {
  Carried carried = choose_carried(w, tensor);
  const char *count = new_name(w), *inits = rename_carried(w, &carried, false);
  const char *types = TEXT(w, "%s, index", types_text(w, &carried)), *all_types[MOST_CARRIED + 1];
  memcpy(all_types, carried.types, sizeof carried.types);
  all_types[carried.count] = "index";
  Statement statement = begin_op(w, all_types, carried.count + 1);
  line(w, "%shop.while_loop (%s, %s = %%zero) : (%s) {", statement.left_side, inits, count, types);

  Scope scope = open_loop_scope(w, &carried);
  if (one_in(w, 4)) carried = write_body(w, carried);
  line(w, "hop.condition %s, %s, %s : i1, %s", is_below(w, count, below(w, 4)),
       names_text(w, &carried), count, types);
  close_scope(w, scope);
  line(w, "} do { ^bb0(%s, %s_1: index):", rename_carried(w, &carried, true), count);

  scope = open_loop_scope(w, &carried);
  carried = write_body(w, carried);
  line(w, "%s_2 = arith.addi %s_1, %%one : index", count, count);
  line(w, "hop.yield %s, %s_2 : %s", names_text(w, &carried), count, types);
  close_scope(w, scope);
  return end_region_op(w, &statement, &carried);
}

// Appends a tensor to itself a few times, so that the carried value changes its size.
static void write_growing_loop(Writer *w, Tensor tensor) {
  if (!tensor.shape.rank || !tensor.shape.sizes[0].name ||
      element_count(tensor.shape) > MOST_ELEMENTS / 4)
    return;
  int64_t trips = below(w, 3);
  const char *type = TYPE(tensor), *bound = hidden(w, trips), *name = new_name(w);
  Tensor grown = tensor;
  grown.shape.sizes[0].value *= trips + 1;
  grown.shape.sizes[0].name = hidden(w, grown.shape.sizes[0].value);
  define(w, grown,
         "scf.for %s_i = %%zero to %s step %%one iter_args(%s = %s) -> (%s) {\n"
         "    %s_1 = nd.concat 0 %s, %s : %s, %s -> %s\n"
         "    scf.yield %s_1 : %s }",
         name, bound, name, tensor.name, type, name, name, tensor.name, type, type, type, name,
         type);
}

// Statements

Tensor evolve(Writer *w, Tensor tensor) {
  typedef Tensor Change(Writer *, Tensor);
  static Change *const changes[] = {
      // These nest nothing.
      write_elementwise, write_elementwise, write_elementwise, write_auto_functionalized,
      write_auto_functionalized, write_auto_functionalized, write_scatter, write_square_product,
      // These nest other changes.
      write_update, write_update, write_view_round_trip, write_memory_round_trip, write_collective,
      // These nest regions.
      write_branch, write_branch, write_for, write_while};
  enum { FLAT = 8, WITHOUT_REGIONS = 13 };
  do {
    size_t choices = w->depth < MOST_DEPTH ? WEFT_COUNT(changes) : WITHOUT_REGIONS;
    tensor = changes[below(w, --w->budget > 0 ? choices : FLAT)](w, tensor);
    if (w->budget > 0 && one_in(w, 6)) write_pure_op(w, pick_tensor(w));
  } while (w->budget > 0 && one_in(w, 3));
  return tensor;
}

static void write_statement(Writer *w, size_t older_futures) {
  int64_t kind = below(w, 20);
  if (kind < 7)
    write_memory_op(w);
  else if (kind < 12)
    write_pure_op(w, pick_tensor(w));
  else if (kind < 16)
    evolve(w, pick_tensor(w));
  else if (kind < 17)
    write_start(w, pick_tensor(w));
  else if (kind < 18)
    write_growing_loop(w, pick_tensor(w));
  else if (w->futures.count > older_futures)
    write_wait(w);
  else if (!w->depth)
    write_stamp(w);
}

void write_statements(Writer *w, int64_t count) {
  size_t older_futures = w->futures.count;
  while (count--) write_statement(w, older_futures);
}

// Programs

static const char *write_argument(Writer *w, Program *program, Element element, Shape shape) {
  const char *name = new_name(w);
  for (size_t i = 0; i < shape.rank; i++)
    if (w->hides_sizes && one_in(w, 3)) shape.sizes[i].name = TEXT(w, "%s_%zu", name, i);
  Memref memref = random_layout(w, (Tensor){name, element, shape});
  bool is_tensor = w->memrefs.count && memref.is_row_major && one_in(w, 6);
  if (!memref.is_row_major && one_in(w, 3))
    memref.type = memref_type(w, memref.contents, unknown_strides(w, shape.rank));
  const char *type = is_tensor ? TYPE(memref.contents) : memref.type;

  Input input = {shape.rank};
  for (size_t i = 0; i < shape.rank; i++) {
    input.sizes[i] = shape.sizes[i].value;
    input.strides[i] = memref.strides[i];
    if (shape.sizes[i].name)
      line(w, "%s = nd.dim %s, %zu : %s", shape.sizes[i].name, name, i, type);
  }
  WEFT_PUSH(&program->inputs, input);
  memref.contents.is_small = true;
  if (is_tensor) {
    WEFT_PUSH(&w->tensors, memref.contents);
  } else {
    WEFT_PUSH(&w->memrefs, memref);
    write_read(w, memref);
    WEFT_LAST(&w->tensors).is_small = true;
  }
  return TEXT(w, "%s: %s%s", name, type, !is_tensor && one_in(w, 4) ? " {weft.expendable}" : "");
}

static const char *write_arguments(Writer *w, Program *program) {
  const char *list = "%key: index";
  Element element = F32;
  Shape shape = {0};
  for (int64_t i = 0, count = 1 + below(w, 3); i < count; i++) {
    if (!i || one_in(w, 2)) {
      element = one_in(w, 3) ? F32 : below(w, ELEMENT_COUNT);
      shape = random_shape(w);
    }
    list = joined(w, list, write_argument(w, program, element, shape));
  }
  return list;
}

static Named choose_result(Writer *w) {
  int64_t kind = below(w, 8);
  if (kind > 2) {
    Tensor tensor = pick_tensor(w);
    return (Named){tensor.name, TYPE(tensor)};
  }
  Memref memref = kind ? write_to_memref(w, pick_tensor(w)) : pick_memref(w);
  return (Named){memref.contents.name, memref.type};
}

// Returns the types of the results.
static const char *write_return(Writer *w) {
  while (w->futures.count) write_wait(w);
  const char *names = "", *types = "";
  for (int64_t count = 1 + below(w, 5); count--;) {
    Named result = choose_result(w);
    names = joined(w, names, result.name);
    types = joined(w, types, result.type);
  }
  WEFT_FOR_EACH (stamp, w->stamps) {
    names = joined(w, names, stamp->name);
    types = joined(w, types, TYPE(*stamp));
  }
  line(w, "return %s : %s", names, types);
  return types;
}

Program generate_program(WeftArena *arena, uint64_t seed, Wrapping wrapping) {
  Writer writer = {arena,
                   seed,
                   ~seed,
                   wrapping,
                   {arena},
                   {arena},
                   .tensors = {arena},
                   .memrefs = {arena},
                   .futures = {arena},
                   .reads = {arena},
                   .stamps = {arena}};
  Writer *w = &writer;
  w->key = 1 + below(w, 5);
  w->hides_sizes = one_in(w, 3);
  w->budget = 8 + (int)below(w, one_in(w, 4) ? 150 : 50);
  Program program = {.key = w->key, .inputs = {arena}};
  line(w, "%%zero = arith.constant 0 : index");
  line(w, "%%one = arith.constant 1 : index");
  const char *arguments = write_arguments(w, &program);
  while (w->budget > 0) write_statement(w, 0);
  const char *results = write_return(w);
  weft_buffer_printf(&w->declarations,
                     "coll.group @group {size = 1}\nfunc.func @main(%s) -> (%s) {\n%s}\n",
                     arguments, results, weft_buffer_string(&w->body).data);
  program.text = weft_buffer_string(&w->declarations);
  return program;
}
