// Memrefs, custom ops and collectives.
#include "writer.h"

#include <inttypes.h>

#define TYPE(tensor) tensor_type(w, tensor)

// Memrefs

static const char *strides_text(Writer *w, Memref memref) {
  return ints_text(w, memref.strides, memref.contents.shape.rank);
}

static Memref retyped(Writer *w, Memref memref) {
  memref.type =
      memref_type(w, memref.contents, memref.is_row_major ? NULL : strides_text(w, memref));
  return memref;
}

Memref random_layout(Writer *w, Tensor contents) {
  Shape shape = contents.shape;
  Memref memref = {contents, .is_writable = true};
  memref.is_row_major = !is_static(shape) || !shape.rank || !one_in(w, 3);
  int64_t order[MAX_RANK] = {0, 1, 2, 3}, stride = 1;
  if (!memref.is_row_major) shuffle(w, order, shape.rank);
  for (size_t i = shape.rank; i--;) {
    if (!memref.is_row_major && one_in(w, 6)) stride++; // leaves gaps
    memref.strides[order[i]] = stride;
    stride *= shape.sizes[order[i]].value;
  }
  return retyped(w, memref);
}

static const char *strides_clause(Writer *w, Memref memref) {
  return memref.is_row_major ? "" : TEXT(w, " strides [%s]", strides_text(w, memref));
}

Memref write_to_memref(Writer *w, Tensor tensor) {
  Memref memref = random_layout(w, tensor);
  memref.contents.name = op(w, memref.type, "nd.to_memref %s%s : %s -> %s", tensor.name,
                            strides_clause(w, memref), TYPE(tensor), memref.type);
  WEFT_PUSH(&w->memrefs, memref);
  return memref;
}

Tensor write_read(Writer *w, Memref memref) {
  memref.contents.is_small = false;
  WEFT_PUSH(&w->reads, memref);
  return define(w, memref.contents, "nd.read %s : %s", memref.contents.name, memref.type);
}

static void write_write(Writer *w, Tensor tensor, Memref memref) {
  op(w, NULL, "nd.write %s to %s : %s", tensor.name, memref.contents.name, memref.type);
}

typedef struct {
  Memref memref;
  Size offset;
} Window;

// A slice, with its axes in any order.
static Window random_window(Writer *w, Memref whole) {
  Slice part = random_slice(w, whole.contents.shape, 0);
  Window window = {whole};
  int64_t order[MAX_RANK] = {0, 1, 2, 3}, offset = 0;
  if (one_in(w, 3)) shuffle(w, order, part.shape.rank);
  for (size_t i = 0; i < part.shape.rank; i++) {
    window.memref.contents.shape.sizes[i] = part.shape.sizes[order[i]];
    window.memref.strides[i] = whole.strides[order[i]] * part.steps[order[i]];
    offset += whole.strides[i] * part.starts.sizes[i].value;
  }
  window.offset = some_size(w, element_count(part.shape) ? offset : 0);
  window.memref.is_row_major = false;
  window.memref = retyped(w, window.memref);
  return window;
}

// The same bytes as narrower integers, or else the first element repeated.
static Window reinterpreted(Writer *w, Memref whole) {
  Window window = {whole};
  Tensor *contents = &window.memref.contents;
  int64_t count = element_count(contents->shape);
  window.memref.is_row_major = false;
  if (whole.is_row_major && contents->element > I8 && contents->element <= I64) {
    *contents = (Tensor){.element = contents->element - 1, {1, {some_size(w, 2 * count)}}};
    window.memref.strides[0] = 1;
  } else if (contents->shape.rank) {
    window.memref.strides[below(w, contents->shape.rank)] = 0;
    window.memref.is_writable = false;
  }
  window.memref = retyped(w, window.memref);
  return window;
}

static const char *window_text(Writer *w, Window window) {
  return TEXT(w, "offset %s sizes [%s] strides [%s]", size_text(w, window.offset),
              sizes_text(w, window.memref.contents.shape), strides_text(w, window.memref));
}

static Memref write_view(Writer *w, Memref whole) {
  Window window = one_in(w, 5) ? reinterpreted(w, whole) : random_window(w, whole);
  Memref view = window.memref;
  view.contents.name = op(w, view.type, "nd.view %s %s : %s -> %s", whole.contents.name,
                          window_text(w, window), whole.type, view.type);
  WEFT_PUSH(&w->memrefs, view);
  return view;
}

// Custom ops

typedef struct {
  const char *parameters; // as the declaration has them
  const char *arguments;  // as the call has them
  const char *types;      // of the call's operands
} Signature;

static void add_parameter(Writer *w, Signature *s, const char *name, const char *declared,
                          const char *argument) {
  s->parameters = joined(w, s->parameters, TEXT(w, "%s = %s", name, declared));
  s->arguments = joined(w, s->arguments, TEXT(w, "%s = %s", name, argument));
}

static void add_operand(Writer *w, Signature *s, const char *name, const char *value,
                        const char *type) {
  add_parameter(w, s, name, type, value);
  s->types = joined(w, s->types, type);
}

// "mix" is told how many of its arrays, which come first, it mutates.
static Signature begin_mix(Writer *w, size_t mutated) {
  Signature s = {"", "", ""};
  const char *count = new_name(w);
  line(w, "%s = arith.constant %zu : i64", count, mutated);
  add_operand(w, &s, "mutated", count, "i64");
  return s;
}

static void add_read_only(Writer *w, Signature *s, Tensor likely) {
  if (one_in(w, 4)) add_parameter(w, s, "unused", "none", "none");
  if (one_in(w, 3)) return;
  Tensor tensor = one_in(w, 3) ? likely : pick_tensor(w);
  if (!one_in(w, 3)) {
    add_operand(w, s, "source", tensor.name, TYPE(tensor));
    return;
  }
  Memref memref = one_in(w, 2) ? write_to_memref(w, tensor) : pick_memref(w);
  add_operand(w, s, "source", memref.contents.name, memref.type);
}

static const Tensor checksum = {.element = I32, .shape = {1, {{2}}}};

static const char *declare_mix(Writer *w, const Signature *s, bool has_result) {
  const char *symbol = TEXT(w, "@mix%u", w->names++);
  weft_buffer_printf(&w->declarations, "hop.custom_op %s(%s)%s attributes {target = \"mix\"}\n",
                     symbol, s->parameters, has_result ? TEXT(w, " -> %s", TYPE(checksum)) : "");
  return symbol;
}

// Overwrites `target` before it reads `source`, which must therefore not alias it.
static const char *declare_with_body(Writer *w, Memref target) {
  const char *symbol = TEXT(w, "@add%u", w->names++), *tensor = TYPE(target.contents);
  const char *add = is_float(target.contents.element) ? "addf" : "xori";
  weft_buffer_printf(&w->declarations,
                     "hop.custom_op %s(target = mut %%x: %s, source = %%y: %s) {\n"
                     "  %%old = nd.read %%x : %s\n"
                     "  %%twice = arith.%s %%old, %%old : %s\n"
                     "  nd.write %%twice to %%x : %s\n"
                     "  %%new = arith.%s %%old, %%y : %s\n"
                     "  nd.write %%new to %%x : %s\n"
                     "}\n",
                     symbol, target.type, tensor, target.type, add, tensor, target.type, add,
                     tensor, target.type);
  return symbol;
}

// A base has the strides of the memref that it was read from, more often than not.
static Memref base_layout(Writer *w, Tensor tensor) {
  WEFT_FOR_EACH (read, w->reads) {
    Memref memref = *read;
    if (!same_type(memref.contents, tensor) || !memref.is_writable || one_in(w, 8)) continue;
    if (!memref.is_row_major && !is_static(tensor.shape)) continue;
    memref.contents = tensor;
    return retyped(w, memref);
  }
  return random_layout(w, tensor);
}

typedef struct {
  const char *text;
  Memref memref;
} BaseView;

static BaseView slice_view(Writer *w, Memref base, size_t index) {
  size_t axis = below(w, base.contents.shape.rank);
  int64_t size = base.contents.shape.sizes[axis].value, count = below(w, size) + 1;
  Size start = some_size(w, below(w, size - count + 1)), end = some_size(w, start.value + count);
  const char *strides = is_static(base.contents.shape)
                            ? strides_text(w, base)
                            : unknown_strides(w, base.contents.shape.rank);
  base.contents.shape.sizes[axis] = (Size){count, start.name || end.name ? hidden(w, count) : NULL};
  base.type = memref_type(w, base.contents, strides);
  return (BaseView){TEXT(w, "base %zu slice %zu from %s to %s", index, axis, size_text(w, start),
                         size_text(w, end)),
                    base};
}

static BaseView base_view(Writer *w, Memref base, size_t index) {
  int64_t kind = base.contents.shape.rank && element_count(base.contents.shape) ? below(w, 6) : 0;
  if (kind < 3) return (BaseView){TEXT(w, "base %zu%s", index, kind == 1 ? " alias" : ""), base};
  if (kind < 5) return slice_view(w, base, index);
  Window window = random_window(w, base);
  return (BaseView){TEXT(w, "base %zu view %s", index, window_text(w, window)), window.memref};
}

static const char *call_with_body(Writer *w, Memref base, Signature *s) {
  BaseView view = base_view(w, base, 0);
  Tensor source = tensor_like(w, view.memref.contents);
  *s = (Signature){"", TEXT(w, "target = %s", view.text), ""};
  add_operand(w, s, "source", source.name, TYPE(source));
  return declare_with_body(w, view.memref);
}

static const char *call_mix(Writer *w, const Memref *bases, size_t count, bool has_result,
                            Signature *s) {
  size_t views = count + one_in(w, 4);
  bool is_list = one_in(w, 4);
  *s = begin_mix(w, views);
  const char *types = "", *texts = "";
  for (size_t i = 0; i < views; i++) {
    BaseView view = base_view(w, bases[i % count], i % count);
    types = joined(w, types, view.memref.type);
    texts = joined(w, texts, view.text);
    if (!is_list)
      add_parameter(w, s, TEXT(w, "target%zu", i), TEXT(w, "mut %s", view.memref.type), view.text);
  }
  if (is_list) add_parameter(w, s, "targets", TEXT(w, "mut [%s]", types), TEXT(w, "[%s]", texts));
  add_read_only(w, s, bases[0].contents);
  return declare_mix(w, s, has_result);
}

Tensor write_auto_functionalized(Writer *w, Tensor tensor) {
  Memref bases[2] = {base_layout(w, tensor)};
  size_t count = 1 + one_in(w, 4);
  if (count > 1) bases[1] = base_layout(w, pick_tensor(w));
  bool has_body = count == 1 && one_in(w, 3), has_result = !has_body && one_in(w, 3);
  Signature s;
  const char *symbol =
      has_body ? call_with_body(w, bases[0], &s) : call_mix(w, bases, count, has_result, &s);

  Tensor results[3] = {checksum};
  const char *types[3] = {TYPE(checksum)}, *names = "", *result_types = has_result ? types[0] : "";
  for (size_t i = 0; i < count; i++) {
    Tensor base = results[has_result + i] = bases[i].contents;
    const char *type = types[has_result + i] = TYPE(base);
    names = joined(w, names, TEXT(w, "%s%s", base.name, strides_clause(w, bases[i])));
    s.types = joined(w, s.types, type);
    result_types = joined(w, result_types, type);
  }
  Statement statement = begin_op(w, types, has_result + count);
  line(w, "%shop.auto_functionalized_v2 %s(%s) bases(%s) : (%s) -> (%s)", statement.left_side,
       symbol, s.arguments, names, s.types, result_types);
  end_op(w, &statement);
  adopt_results(w, &statement, results, statement.count);
  return results[has_result];
}

static void write_call(Writer *w, Memref target) {
  Signature s = begin_mix(w, 1);
  add_parameter(w, &s, "target", TEXT(w, "mut %s", target.type),
                TEXT(w, "mut %s", target.contents.name));
  s.types = joined(w, s.types, target.type);
  add_read_only(w, &s, pick_tensor(w));
  op(w, NULL, "hop.call %s(%s) : (%s) -> ()", declare_mix(w, &s, false), s.arguments, s.types);
}

static void write_reading_call(Writer *w, Memref source) {
  Signature s = begin_mix(w, 0);
  add_operand(w, &s, "first", source.contents.name, source.type);
  add_read_only(w, &s, pick_tensor(w));
  define(w, checksum, "hop.call %s(%s) : (%s) -> %s", declare_mix(w, &s, true), s.arguments,
         s.types, TYPE(checksum));
}

// Only order edges keep these calls in order, and each says whether they did.
void write_stamp(Writer *w) {
  const char *type = TYPE(checksum), *name = new_name(w);
  if (!w->stamps.count)
    weft_buffer_printf(&w->declarations, "hop.custom_op @stamp(number = i64) -> %s\n", type);
  line(w, "%s_n = arith.constant %zu : i64", name, w->stamps.count);
  line(w, "%s = hop.control_deps after(%s) {", name,
       w->stamps.count ? TEXT(w, "%s : %s", WEFT_LAST(&w->stamps).name, type) : "");
  line(w, "%s_1 = hop.call @stamp(number = %s_n) : (i64) -> %s", name, name, type);
  line(w, "hop.yield %s_1 : %s } : %s", name, type, type);
  WEFT_PUSH(&w->stamps, (Tensor){name, checksum.element, checksum.shape});
}

// Statements

Memref pick_memref(Writer *w) { return w->memrefs.items[below(w, w->memrefs.count)]; }

static void mutate(Writer *w, Memref memref) {
  if (one_in(w, 4))
    write_call(w, memref);
  else if (one_in(w, 5))
    write_write(w, tensor_like(w, memref.contents), memref);
  else
    write_write(w, evolve(w, write_read(w, memref)), memref);
}

Tensor write_memory_round_trip(Writer *w, Tensor tensor) {
  Memref memref = write_to_memref(w, tensor),
         target = one_in(w, 2) ? write_view(w, memref) : memref;
  if (target.is_writable) mutate(w, target);
  return write_read(w, memref);
}

// One of two memrefs, as only the run decides.
static void write_choice(Writer *w, Memref memref) {
  Memref other = memref;
  if (memref.is_row_major)
    other.contents.name =
        op(w, memref.type, "nd.to_memref %s : %s -> %s", tensor_like(w, memref.contents).name,
           TYPE(memref.contents), memref.type);
  const char *type = memref.type, *condition = write_condition(w);
  memref.contents.name =
      op(w, type, "scf.if %s -> %s { scf.yield %s : %s } else { scf.yield %s : %s }", condition,
         type, memref.contents.name, type, other.contents.name, type);
  WEFT_PUSH(&w->memrefs, memref);
}

void write_memory_op(Writer *w) {
  Memref memref = pick_memref(w);
  int64_t kind = below(w, 12);
  if (one_in(w, 30))
    write_choice(w, memref);
  else if (kind < 2)
    write_view(w, memref);
  else if (kind < 3)
    write_to_memref(w, pick_tensor(w));
  else if (kind < 4)
    write_reading_call(w, memref);
  else if (kind < 6 || !memref.is_writable)
    write_read(w, memref);
  else
    mutate(w, memref);
}

// Collectives, in a group of one rank

static const char *future_type(Writer *w, Tensor tensor) {
  return TEXT(w, "!coll.future<%s>", TYPE(tensor));
}

// Starts on two tensors; the future of the first is then the last in scope.
static void write_pair(Writer *w, Tensor first, Tensor second, const char *name,
                       const char *details) {
  const char *types[] = {future_type(w, first), future_type(w, second)};
  Statement statement = begin_op(w, types, 2);
  line(w, "%scoll.%s %s, %s %s : %s, %s -> %s, %s", statement.left_side, name, first.name,
       second.name, details, TYPE(first), TYPE(second), types[0], types[1]);
  end_op(w, &statement);
  first.name = op_result(w, &statement, 0);
  second.name = op_result(w, &statement, 1);
  first.is_small = second.is_small = false;
  WEFT_PUSH(&w->futures, second);
  WEFT_PUSH(&w->futures, first);
}

static void write_single(Writer *w, Tensor tensor) {
  static const char *const starts[][2] = {{"all_reduce max", ""},
                                          {"all_reduce max", ""},
                                          {"broadcast", " root [0]"},
                                          {"all_gather_into_tensor", ""},
                                          {"reduce_scatter_tensor max", ""},
                                          {"all_to_all_single", ""}};
  const char *const *start = starts[below(w, tensor.shape.rank ? WEFT_COUNT(starts) : 3)];
  const char *type = future_type(w, tensor);
  tensor.name = op(w, type, "coll.%s %s%s group @group : %s -> %s", start[0], tensor.name, start[1],
                   TYPE(tensor), type);
  WEFT_PUSH(&w->futures, tensor);
}

void write_start(Writer *w, Tensor tensor) {
  int64_t kind = below(w, 8);
  if (kind == 0)
    write_pair(w, tensor, pick_tensor(w), "all_reduce max", "group @group");
  else if (kind == 1)
    write_pair(w, tensor_like(w, tensor), tensor, "batch_p2p_ops",
               "peers [0, 0] group @group {receives = array<i1: true, false>}");
  else
    write_single(w, tensor);
}

Tensor write_wait(Writer *w) {
  Tensor future = WEFT_POP(&w->futures);
  return define(w, future, "coll.wait_tensor %s : %s", future.name, future_type(w, future));
}

Tensor write_collective(Writer *w, Tensor tensor) {
  write_start(w, tensor);
  size_t started = w->futures.count;
  if (w->budget > 0) write_statements(w, below(w, 3));
  while (w->futures.count > started) write_wait(w);
  return write_wait(w);
}
