// Ops on tensors alone.
#include "writer.h"

#include <inttypes.h>

#define TYPE(tensor) tensor_type(w, tensor)

static Tensor with_element(Tensor tensor, Element element) {
  tensor.element = element;
  return tensor;
}

static const char *scalar(Writer *w, Element element, int64_t value) {
  const char *name = new_name(w);
  if (element == I1)
    line(w, "%s = arith.constant %s", name, value & 1 ? "true" : "false");
  else
    line(w, "%s = arith.constant %" PRId64 "%s : %s", name, value, is_float(element) ? ".0" : "",
         element_text(element));
  return name;
}

static Tensor splat(Writer *w, Tensor like, int64_t value) {
  like.is_small = true;
  return define(w, like, "nd.broadcast %s [] to [%s] : %s -> %s", scalar(w, like.element, value),
                sizes_text(w, like.shape), element_text(like.element), TYPE(like));
}

static Tensor binary(Writer *w, const char *name, Tensor a, Tensor b) {
  a.is_small = false;
  return define(w, a, "arith.%s %s, %s : %s", name, a.name, b.name, TYPE(a));
}

Tensor made_small(Writer *w, Tensor tensor) {
  if (tensor.is_small || !is_float(tensor.element)) return tensor;
  tensor = binary(w, "minnumf", tensor, splat(w, tensor, 4));
  tensor = binary(w, "maxnumf", tensor, splat(w, tensor, -4));
  WEFT_LAST(&w->tensors).is_small = tensor.is_small = true;
  return tensor;
}

static Tensor compare(Writer *w, Tensor a, Tensor b) {
  return define(w, with_element(a, I1), "arith.%s, %s, %s : %s",
                is_float(a.element) ? "cmpf olt" : "cmpi slt", a.name, b.name, TYPE(a));
}

static const char *cast_name(Element from, Element to) {
  if (is_float(from) && is_float(to))
    return element_bytes(from) < element_bytes(to) ? "extf" : "truncf";
  if (is_float(from)) return "fptosi";
  if (is_float(to)) return from == I1 ? "uitofp" : "sitofp";
  return from > to ? "trunci" : from == I1 ? "extui" : "extsi";
}

static Tensor cast(Writer *w, Tensor tensor, Element to) {
  Element from = tensor.element;
  if (from == to) return tensor;
  if (to == I1) return compare(w, splat(w, tensor, 0), tensor);
  if (is_float(from) && is_float(to) && element_bytes(from) == element_bytes(to))
    return cast(w, cast(w, tensor, F32), to);
  if (!is_float(to)) tensor = made_small(w, tensor);
  Tensor result = with_element(tensor, to);
  result.is_small = is_float(from) ? tensor.is_small : from == I1;
  return define(w, result, "arith.%s %s : %s to %s", cast_name(from, to), tensor.name, TYPE(tensor),
                TYPE(result));
}

static Tensor iota(Writer *w, Tensor like, size_t axis) {
  like = (Tensor){.element = like.element == I32 ? I32 : I64, like.shape};
  return define(w, like, "nd.iota %zu [%s] : %s", axis, sizes_text(w, like.shape), TYPE(like));
}

static Tensor literal(Writer *w, Tensor like) {
  const char *list = "";
  for (int64_t i = 0; i < like.shape.sizes[0].value; i++)
    list =
        joined(w, list, TEXT(w, "%" PRId64 "%s", below(w, 5), is_float(like.element) ? ".0" : ""));
  like.is_small = true;
  return define(w, like, "arith.constant dense<[%s]> : %s", list, TYPE(like));
}

Tensor tensor_like(Writer *w, Tensor like) {
  size_t count = w->tensors.count, start = below(w, count);
  for (size_t i = 0; i < count; i++) {
    Tensor found = w->tensors.items[(start + i) % count];
    if (same_type(found, like) && !one_in(w, 4)) return found;
  }
  int64_t elements = element_count(like.shape);
  if (like.shape.rank == 1 && is_static(like.shape) && elements && elements <= 8 &&
      like.element != I1 && one_in(w, 2))
    return literal(w, like);
  if (!like.shape.rank || one_in(w, 3)) return splat(w, like, below(w, 7) - 3);
  return cast(w, iota(w, like, below(w, like.shape.rank)), like.element);
}

Tensor write_elementwise(Writer *w, Tensor tensor) {
  static const char *const floats[] = {"addf", "addf", "subf", "mulf", "maximumf"};
  static const char *const integers[] = {"addi", "addi", "subi", "muli", "xori", "maxsi"};
  static const char *const bools[] = {"xori", "xori", "ori", "andi"};
  Tensor other = tensor_like(w, tensor);
  if (tensor.element == I1) return binary(w, PICK(w, bools), tensor, other);
  if (!one_in(w, 6))
    return binary(w, is_float(tensor.element) ? PICK(w, floats) : PICK(w, integers), tensor, other);
  Tensor condition = compare(w, tensor, tensor_like(w, tensor));
  tensor.is_small &= other.is_small;
  return define(w, tensor, "arith.select %s, %s, %s : %s, %s", condition.name, tensor.name,
                other.name, TYPE(condition), TYPE(tensor));
}

// Views

static Tensor permute(Writer *w, Tensor tensor, const int64_t *order) {
  Tensor result = tensor;
  for (size_t i = 0; i < tensor.shape.rank; i++)
    result.shape.sizes[i] = tensor.shape.sizes[order[i]];
  return define(w, result, "nd.permute %s [%s] : %s -> %s", tensor.name,
                ints_text(w, order, tensor.shape.rank), TYPE(tensor), TYPE(result));
}

static Tensor reshape(Writer *w, Tensor tensor, Shape shape) {
  Tensor result = tensor;
  result.shape = shape;
  return define(w, result, "nd.reshape %s to [%s] : %s -> %s", tensor.name, sizes_text(w, shape),
                TYPE(tensor), TYPE(result));
}

static Shape without_axis(Shape shape, size_t axis) {
  shape.rank--;
  memmove(shape.sizes + axis, shape.sizes + axis + 1, (shape.rank - axis) * sizeof(Size));
  return shape;
}

static Shape with_axis(Shape shape, size_t axis, Size size) {
  memmove(shape.sizes + axis + 1, shape.sizes + axis, (shape.rank++ - axis) * sizeof(Size));
  shape.sizes[axis] = size;
  return shape;
}

static Size combine(Writer *w, const char *name, Size a, Size b, int64_t value) {
  if (!a.name && !b.name) return (Size){value};
  Size result = {value, new_name(w)};
  Size constant = a.name ? b : a;
  if (!constant.name)
    line(w, "%s_c = arith.constant %" PRId64 " : index", result.name, constant.value);
  line(w, "%s = arith.%s %s, %s : index", result.name, name,
       a.name ? a.name : TEXT(w, "%s_c", result.name),
       b.name ? b.name : TEXT(w, "%s_c", result.name));
  return result;
}

// Merges two axes, splits one, or adds one of size 1.
static Shape regrouped(Writer *w, Shape shape) {
  if (shape.rank > 1 && (shape.rank == MAX_RANK || one_in(w, 2))) {
    size_t axis = below(w, shape.rank - 1);
    Size a = shape.sizes[axis], b = shape.sizes[axis + 1];
    shape.sizes[axis] = combine(w, "muli", a, b, a.value * b.value);
    return without_axis(shape, axis + 1);
  }
  size_t axis = below(w, shape.rank + 1);
  Size size = axis < shape.rank ? shape.sizes[axis] : (Size){1};
  if (size.value % 2) return with_axis(shape, axis, (Size){1});
  shape.sizes[axis] = combine(w, "divsi", size, (Size){2}, size.value / 2);
  return with_axis(shape, axis + below(w, 2), (Size){2});
}

static Size moving_start(Writer *w, int64_t bound) {
  return combine(w, "remui", (Size){.name = w->iteration}, (Size){bound}, 0);
}

Slice random_slice(Writer *w, Shape whole, unsigned freedom) {
  Slice slice = {{whole.rank}, whole};
  for (size_t i = 0; i < whole.rank; i++) {
    int64_t size = whole.sizes[i].value, step = slice.steps[i] = 1;
    if (!size || one_in(w, 2)) continue;
    if (one_in(w, 4)) step = 2;
    int64_t count = one_in(w, 40) ? 0 : 1 + below(w, (size + step - 1) / step);
    int64_t span = count ? (count - 1) * step : 0, start = below(w, size - span);
    bool reverses = freedom & MAY_REVERSE && one_in(w, 6);
    bool moves = freedom & MAY_MOVE && w->iteration && !reverses && one_in(w, 2);
    slice.steps[i] = reverses ? -step : step;
    slice.starts.sizes[i] =
        moves ? moving_start(w, size - span) : some_size(w, reverses ? start + span : start);
    slice.shape.sizes[i] = some_size(w, count);
  }
  return slice;
}

static Tensor slice(Writer *w, Tensor tensor, Slice part) {
  Tensor result = tensor;
  result.shape = part.shape;
  return define(w, result, "nd.slice %s starts [%s] sizes [%s] steps [%s] : %s -> %s", tensor.name,
                sizes_text(w, part.starts), sizes_text(w, part.shape),
                ints_text(w, part.steps, part.shape.rank), TYPE(tensor), TYPE(result));
}

static Tensor broadcast(Writer *w, Tensor tensor) {
  if (tensor.shape.rank == MAX_RANK || element_count(tensor.shape) > MOST_ELEMENTS / 4)
    return tensor;
  size_t axis = below(w, tensor.shape.rank + 1);
  int64_t dims[MAX_RANK];
  for (size_t i = 0; i < tensor.shape.rank; i++) dims[i] = i + (i >= axis);
  Tensor result = tensor;
  result.shape = with_axis(tensor.shape, axis, some_size(w, 1 + below(w, 4)));
  return define(w, result, "nd.broadcast %s [%s] to [%s] : %s -> %s", tensor.name,
                ints_text(w, dims, tensor.shape.rank), sizes_text(w, result.shape), TYPE(tensor),
                TYPE(result));
}

Tensor write_view_round_trip(Writer *w, Tensor tensor) {
  if (one_in(w, 2))
    return reshape(w, evolve(w, reshape(w, tensor, regrouped(w, tensor.shape))), tensor.shape);
  int64_t order[MAX_RANK], inverse[MAX_RANK];
  shuffle(w, order, tensor.shape.rank);
  for (size_t i = 0; i < tensor.shape.rank; i++) inverse[order[i]] = i;
  return permute(w, evolve(w, permute(w, tensor, order)), inverse);
}

// Updates

// The same part, moved to the start of one axis.
static Slice shifted(Writer *w, Slice part) {
  if (part.shape.rank) part.starts.sizes[below(w, part.shape.rank)] = (Size){0};
  return part;
}

Tensor write_update(Writer *w, Tensor tensor) {
  Slice part = random_slice(w, tensor.shape, MAY_MOVE);
  Tensor source = {.element = tensor.element, part.shape};
  if (one_in(w, 4))
    source = tensor_like(w, source);
  else
    source = slice(w, tensor, one_in(w, 4) ? shifted(w, part) : part);
  if (!one_in(w, 5)) source = evolve(w, source);
  tensor.is_small &= source.is_small;
  return define(w, tensor, "nd.update %s, %s starts [%s] steps [%s] : %s, %s", tensor.name,
                source.name, sizes_text(w, part.starts), ints_text(w, part.steps, part.shape.rank),
                TYPE(tensor), TYPE(source));
}

// Positions below `bound` that advance along `axis`, and so repeat only after `bound` of them.
static Tensor positions(Writer *w, Shape shape, size_t axis, int64_t bound) {
  Tensor indices = iota(w, (Tensor){.element = one_in(w, 2) ? I32 : I64, shape}, axis);
  indices = binary(w, "addi", indices, splat(w, indices, below(w, bound)));
  return binary(w, "remui", indices, splat(w, indices, bound));
}

static const char *indices_text(Writer *w, size_t rank, size_t axis, Tensor indices) {
  const char *list = "";
  for (size_t i = 0; i < rank; i++)
    list = joined(w, list, i == axis ? indices.name : TEXT(w, "%zu", i));
  return list;
}

Tensor write_scatter(Writer *w, Tensor tensor) {
  static const char *const kinds[] = {"set", "set", "add", "max", "min"};
  if (!tensor.shape.rank || !element_count(tensor.shape)) return write_elementwise(w, tensor);
  const char *kind = tensor.element == I1 ? "set" : PICK(w, kinds);
  bool is_set = !strcmp(kind, "set");
  size_t axis = below(w, tensor.shape.rank);
  int64_t bound = tensor.shape.sizes[axis].value;
  Tensor source = tensor;
  if (!one_in(w, 3))
    source.shape.sizes[axis] = some_size(w, 1 + below(w, is_set ? bound : bound + 3));
  source = tensor_like(w, source);
  if (!is_set) {
    tensor = made_small(w, tensor);
    source = made_small(w, source);
  }
  Tensor indices = positions(w, source.shape, axis, bound);
  tensor.is_small = false;
  return define(w, tensor, "nd.scatter %s %s [%s], %s : %s, %s, %s", kind, tensor.name,
                indices_text(w, tensor.shape.rank, axis, indices), source.name, TYPE(tensor),
                TYPE(indices), TYPE(source));
}

// Ops that change the type

static Tensor gather(Writer *w, Tensor tensor) {
  if (!tensor.shape.rank || !element_count(tensor.shape)) return tensor;
  size_t axis = below(w, tensor.shape.rank);
  int64_t bound = tensor.shape.sizes[axis].value;
  Tensor result = tensor;
  result.shape.sizes[axis] = some_size(w, below(w, bound + 2));
  Tensor indices = positions(w, result.shape, axis, bound);
  return define(w, result, "nd.gather %s [%s] : %s, %s -> %s", tensor.name,
                indices_text(w, tensor.shape.rank, axis, indices), TYPE(tensor), TYPE(indices),
                TYPE(result));
}

static Tensor concat(Writer *w, Tensor tensor) {
  if (!tensor.shape.rank || element_count(tensor.shape) > MOST_ELEMENTS / 2) return tensor;
  size_t axis = below(w, tensor.shape.rank);
  Tensor other = tensor_like(w, tensor), result = tensor;
  Size size = tensor.shape.sizes[axis];
  result.shape.sizes[axis] = combine(w, "addi", size, size, 2 * size.value);
  result.is_small &= other.is_small;
  return define(w, result, "nd.concat %zu %s, %s : %s, %s -> %s", axis, tensor.name, other.name,
                TYPE(tensor), TYPE(other), TYPE(result));
}

static Tensor pad(Writer *w, Tensor tensor) {
  if (!tensor.shape.rank || element_count(tensor.shape) > MOST_ELEMENTS / 4) return tensor;
  size_t axis = below(w, tensor.shape.rank), rank = tensor.shape.rank;
  int64_t low[MAX_RANK] = {0}, high[MAX_RANK] = {0};
  low[axis] = below(w, 2);
  high[axis] = below(w, 3);
  Tensor result = tensor;
  Size size = tensor.shape.sizes[axis], more = {low[axis] + high[axis]};
  result.shape.sizes[axis] = combine(w, "addi", size, more, size.value + more.value);
  return define(w, result, "nd.pad %s, %s low [%s] high [%s] : %s -> %s", tensor.name,
                scalar(w, tensor.element, 1), ints_text(w, low, rank), ints_text(w, high, rank),
                TYPE(tensor), TYPE(result));
}

static Tensor reduce(Writer *w, Tensor tensor) {
  static const char *const kinds[] = {"sum", "sum", "max", "min", "argmax"};
  if (!tensor.shape.rank) return tensor;
  size_t axis = below(w, tensor.shape.rank);
  const char *kind = tensor.shape.sizes[axis].value ? PICK(w, kinds) : "sum";
  if (tensor.element == I1) kind = "or";
  Tensor result = tensor = made_small(w, tensor);
  result.is_small = false;
  bool is_position = !strcmp(kind, "argmax");
  if (!is_position && one_in(w, 5))
    return define(w, result, "nd.scan %s %s %zu : %s", kind, tensor.name, axis, TYPE(tensor));
  result.shape = without_axis(tensor.shape, axis);
  if (is_position) result.element = I64;
  return define(w, result, "nd.reduce %s %s [%zu] : %s -> %s", kind, tensor.name, axis,
                TYPE(tensor), TYPE(result));
}

static Tensor multiply(Writer *w, Tensor left, Size columns) {
  size_t rank = left.shape.rank;
  if (rank < 2 || rank > 3 || !is_float(left.element) ||
      columns.value * left.shape.sizes[rank - 1].value > MOST_ELEMENTS)
    return write_elementwise(w, left);
  left = made_small(w, left);
  Tensor right = left, result = left;
  right.shape.sizes[rank - 2] = left.shape.sizes[rank - 1];
  right.shape.sizes[rank - 1] = result.shape.sizes[rank - 1] = columns;
  right = made_small(w, tensor_like(w, right));
  result.is_small = false;
  if (!one_in(w, 4))
    return define(w, result, "nd.matmul %s, %s : %s, %s -> %s", left.name, right.name, TYPE(left),
                  TYPE(right), TYPE(result));
  Tensor bias = made_small(w, tensor_like(w, (Tensor){.element = left.element, {1, {columns}}}));
  return define(w, result, "nd.matmul %s, %s bias %s : %s, %s, %s -> %s", left.name, right.name,
                bias.name, TYPE(left), TYPE(right), TYPE(bias), TYPE(result));
}

Tensor write_square_product(Writer *w, Tensor tensor) {
  return multiply(w, tensor, tensor.shape.sizes[tensor.shape.rank ? tensor.shape.rank - 1 : 0]);
}

Tensor write_pure_op(Writer *w, Tensor tensor) {
  int64_t order[MAX_RANK];
  switch (below(w, 14)) {
  case 0: return cast(w, tensor, below(w, ELEMENT_COUNT));
  case 1:
  case 2: shuffle(w, order, tensor.shape.rank); return permute(w, tensor, order);
  case 3: return reshape(w, tensor, regrouped(w, tensor.shape));
  case 4:
  case 5: return slice(w, tensor, random_slice(w, tensor.shape, MAY_REVERSE | MAY_MOVE));
  case 6: return broadcast(w, tensor);
  case 7: return gather(w, tensor);
  case 8: return one_in(w, 2) ? concat(w, tensor) : pad(w, tensor);
  case 9:
  case 10: return reduce(w, tensor);
  case 11: return multiply(w, tensor, some_size(w, 1 + below(w, 5)));
  default: return write_elementwise(w, tensor);
  }
}
