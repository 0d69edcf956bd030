// Random choices, names, types, and the writing of single ops.
#include "writer.h"

#include <inttypes.h>

uint64_t random_next(uint64_t *state) {
  uint64_t bits = *state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

int64_t below(Writer *w, int64_t bound) { return (int64_t)(random_next(&w->random) % bound); }
bool one_in(Writer *w, int64_t odds) { return below(w, odds) == 0; }

void shuffle(Writer *w, int64_t *order, size_t count) {
  for (size_t i = 0; i < count; i++) {
    int64_t other = below(w, i + 1);
    order[i] = i;
    order[i] = order[other];
    order[other] = i;
  }
}

// Text

const char *joined(Writer *w, const char *list, const char *item) {
  return *list ? TEXT(w, "%s, %s", list, item) : item;
}

const char *new_name(Writer *w) { return TEXT(w, "%%v%u", w->names++); }

static void vline(Writer *w, const char *format, va_list args) {
  weft_buffer_printf(&w->body, "%*s", 2 * (int)w->depth + 2, "");
  weft_buffer_vprintf(&w->body, format, args);
  weft_buffer_putc(&w->body, '\n');
}

void line(Writer *w, const char *format, ...) {
  va_list args;
  va_start(args, format);
  vline(w, format, args);
  va_end(args);
}

// Ops

static unsigned count_wrappers(Writer *w) {
  if (w->wrapping != WRAP_SOME) return w->wrapping == WRAP_ALL;
  uint64_t draw = random_next(&w->wrap_random) % 32;
  return (draw < 5) + (draw < 1);
}

static const char *result_name(Writer *w, const Statement *s, unsigned level, size_t index) {
  const char *name = level ? TEXT(w, "%s_%u", s->name, level) : s->name;
  return s->count > 1 ? TEXT(w, "%s#%zu", name, index) : name;
}

static const char *left_side(Writer *w, const Statement *s, unsigned level) {
  const char *name = level ? TEXT(w, "%s_%u", s->name, level) : s->name;
  return s->count > 1 ? TEXT(w, "%s:%zu = ", name, s->count) : TEXT(w, "%s = ", name);
}

Statement begin_op(Writer *w, const char *const *types, size_t count) {
  Statement s = {new_name(w), types, count, count_wrappers(w)};
  w->budget--;
  for (unsigned level = 0; level < s.wrappers; level++) {
    Named after = w->previous;
    line(w, "%shop.control_deps after(%s) {", count || !level ? left_side(w, &s, level) : "",
         after.name ? TEXT(w, "%s : %s", after.name, after.type) : "");
  }
  s.left_side = count ? left_side(w, &s, s.wrappers) : "";
  return s;
}

void end_op(Writer *w, const Statement *s) {
  const char *types = "";
  for (size_t i = 0; i < s->count; i++) types = joined(w, types, s->types[i]);
  for (unsigned level = s->wrappers; level; level--) {
    const char *names = "";
    for (size_t i = 0; i < s->count; i++) names = joined(w, names, result_name(w, s, level, i));
    if (s->count)
      line(w, "hop.yield %s : %s } : %s", names, types, types);
    else
      line(w, "}%s", level == 1 ? " : !hop.token" : "");
  }
  if (s->count)
    w->previous = (Named){result_name(w, s, 0, 0), s->types[0]};
  else if (s->wrappers)
    w->previous = (Named){s->name, "!hop.token"};
}

const char *op_result(Writer *w, const Statement *s, size_t index) {
  return result_name(w, s, 0, index);
}

static const char *vop(Writer *w, const char *type, const char *format, va_list args) {
  Statement s = begin_op(w, &type, type != NULL);
  line(w, "%s%s", s.left_side, weft_arena_vprintf(w->arena, format, args));
  end_op(w, &s);
  return s.name;
}

const char *op(Writer *w, const char *type, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *name = vop(w, type, format, args);
  va_end(args);
  return name;
}

Tensor define(Writer *w, Tensor like, const char *format, ...) {
  va_list args;
  va_start(args, format);
  like.name = vop(w, tensor_type(w, like), format, args);
  va_end(args);
  WEFT_PUSH(&w->tensors, like);
  return like;
}

Tensor pick_tensor(Writer *w) {
  size_t count = w->tensors.count, reach = one_in(w, 3) ? count : WEFT_MIN(count, 5);
  return w->tensors.items[count - 1 - below(w, reach)];
}

// Types

static const struct {
  const char *text;
  int bytes;
} elements[] = {{"i1", 1},  {"i8", 1},   {"i16", 2}, {"i32", 4}, {"i64", 8},
                {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}};

const char *element_text(Element element) { return elements[element].text; }
int element_bytes(Element element) { return elements[element].bytes; }

const char *hidden(Writer *w, int64_t value) {
  const char *name = new_name(w);
  line(w, "%s_c = arith.constant %" PRId64 " : index", name, value - w->key);
  line(w, "%s = arith.addi %%key, %s_c : index", name, name);
  return name;
}

Size some_size(Writer *w, int64_t value) {
  return (Size){value, w->hides_sizes && one_in(w, 4) ? hidden(w, value) : NULL};
}

const char *size_text(Writer *w, Size size) {
  return size.name ? size.name : TEXT(w, "%" PRId64, size.value);
}

Shape random_shape(Writer *w) {
  static const size_t ranks[] = {0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3};
  static const int64_t sizes[] = {1, 2, 2, 3, 3, 4, 4, 4, 5, 6, 7, 8, 8, 16, 33, 130};
  for (;;) {
    Shape shape = {PICK(w, ranks)};
    for (size_t i = 0; i < shape.rank; i++)
      shape.sizes[i].value = one_in(w, 60) ? 0 : PICK(w, sizes);
    if (element_count(shape) <= MOST_ELEMENTS / 4) return shape;
  }
}

int64_t element_count(Shape shape) {
  int64_t count = 1;
  for (size_t i = 0; i < shape.rank; i++) count *= shape.sizes[i].value;
  return count;
}

bool is_static(Shape shape) {
  for (size_t i = 0; i < shape.rank; i++)
    if (shape.sizes[i].name) return false;
  return true;
}

bool same_type(Tensor a, Tensor b) {
  if (a.element != b.element || a.shape.rank != b.shape.rank) return false;
  for (size_t i = 0; i < a.shape.rank; i++) {
    Size x = a.shape.sizes[i], y = b.shape.sizes[i];
    if (x.value != y.value || !x.name != !y.name) return false;
  }
  return true;
}

const char *sizes_text(Writer *w, Shape shape) {
  const char *list = "";
  for (size_t i = 0; i < shape.rank; i++) list = joined(w, list, size_text(w, shape.sizes[i]));
  return list;
}

const char *ints_text(Writer *w, const int64_t *ints, size_t count) {
  const char *list = "";
  for (size_t i = 0; i < count; i++) list = joined(w, list, TEXT(w, "%" PRId64, ints[i]));
  return list;
}

static const char *shape_text(Writer *w, Tensor tensor) {
  const char *text = element_text(tensor.element);
  for (size_t i = tensor.shape.rank; i--;) {
    Size size = tensor.shape.sizes[i];
    text = TEXT(w, "%sx%s", size.name ? "?" : size_text(w, size), text);
  }
  return text;
}

const char *tensor_type(Writer *w, Tensor tensor) {
  return TEXT(w, "tensor<%s>", shape_text(w, tensor));
}

const char *memref_type(Writer *w, Tensor contents, const char *strides) {
  if (!strides || !contents.shape.rank) return TEXT(w, "memref<%s>", shape_text(w, contents));
  return TEXT(w, "memref<%s, strided<[%s]>>", shape_text(w, contents), strides);
}

const char *unknown_strides(Writer *w, size_t rank) {
  const char *list = "";
  while (rank--) list = joined(w, list, "?");
  return list;
}
