#include "bufferize/memrefs.h"

#include <weft/dialect/kernel.h>

typedef struct {
  const Storage *storage;
  const Layout *layout;
  const WeftType *type;
  const WeftBlock *block;
  WeftValue *value;
} View;

WeftMixedList memrefs_build_list(const Geometry *g, WeftBuilder *b, const WeftSize *const *sizes,
                                 size_t count) {
  WeftMixed *entries = WEFT_NEW_ARRAY(g->arena, WeftMixed, count);
  for (size_t i = 0; i < count; i++) entries[i] = weft_size_build_mixed(g->sizes, b, sizes[i]);
  return (WeftMixedList){entries, count};
}

static WeftInts constants_of(const Geometry *g, const WeftSize *const *sizes, size_t count) {
  int64_t *constants = WEFT_NEW_ARRAY(g->arena, int64_t, count);
  for (size_t i = 0; i < count; i++)
    if (!weft_size_is_constant(sizes[i], &constants[i])) constants[i] = WEFT_DYNAMIC;
  return weft_ints(constants, count);
}

// Picks the type for `*layout`. One without strides needs the usual ones even on axes of size 1.
static const WeftType *choose_type(const Geometry *g, const Layout **layout, WeftInts shape) {
  const WeftType *element = (*layout)->element;
  if (layout_is_row_major(g, *layout)) {
    *layout = layout_with_row_major_strides(g, *layout);
    return weft_type_memref(shape, element);
  }
  return weft_type_strided_memref(shape, element, constants_of(g, (*layout)->strides, shape.count),
                                  0);
}

void memrefs_allocate(Memrefs *memrefs, WeftBuilder *b, Storage *storage) {
  const Geometry *g = memrefs->g;
  const Layout *layout = storage->layout;
  WeftInts shape = constants_of(g, layout->sizes, layout->rank);
  const WeftType *type = storage->type;
  if (!type || !weft_nd_layout_fits(type, shape, constants_of(g, layout->strides, layout->rank)))
    type = choose_type(g, &layout, shape);
  WeftMixedList sizes = memrefs_build_list(g, b, layout->sizes, layout->rank);
  WeftMixedList strides = memrefs_build_list(g, b, layout->strides, layout->rank);
  storage->memref = weft_nd_alloc(b, sizes, strides, type);
  storage->layout = layout;
}

static bool is_identical(const Layout *a, const Layout *b) {
  return a->offset == b->offset && layout_same_sizes(a, b) &&
         memcmp(a->strides, b->strides, a->rank * sizeof *a->strides) == 0;
}

static bool is_same_view(const void *item, const void *key) {
  const View *a = item, *b = key;
  return a->storage == b->storage && a->type == b->type && a->block == b->block &&
         is_identical(a->layout, b->layout);
}

static uint64_t hash_view(const View *view) {
  uint64_t hash = weft_hash_pointer(weft_hash_pointer(0, view->storage), view->block);
  hash = weft_hash_pointer(weft_hash_pointer(hash, view->type), view->layout->offset);
  for (size_t i = 0; i < view->layout->rank; i++)
    hash = weft_hash_pointer(hash, view->layout->sizes[i]);
  return hash;
}

static WeftValue *build_view(const Geometry *g, WeftBuilder *b, const View *view) {
  const Layout *layout = view->layout;
  WeftMixed offset = weft_size_build_mixed(g->sizes, b, layout->offset);
  WeftMixedList sizes = memrefs_build_list(g, b, layout->sizes, layout->rank);
  WeftMixedList strides = memrefs_build_list(g, b, layout->strides, layout->rank);
  return weft_nd_view(b, view->storage->memref, offset, sizes, strides, view->type);
}

WeftValue *memrefs_view(Memrefs *memrefs, WeftBuilder *b, const Place *place,
                        const WeftType *type) {
  const Geometry *g = memrefs->g;
  const Storage *storage = place->storage;
  View view = {storage, place->layout, type, b->block};
  if (weft_type_is_tensor(type)) view.type = choose_type(g, &view.layout, weft_type_shape(type));
  if (view.type == storage->memref->type && is_identical(view.layout, storage->layout))
    return storage->memref;

  uint64_t hash = hash_view(&view);
  const View *known = weft_table_find(&memrefs->views, hash, is_same_view, &view);
  if (known) return known->value;
  view.value = build_view(g, b, &view);
  weft_table_insert(&memrefs->views, hash, weft_arena_copy(g->arena, &view, sizeof view));
  return view.value;
}

// The type of what is copied says no more than both ends can show.
static const WeftType *copied_type(const Geometry *g, const Layout *from, const Layout *to) {
  int64_t *shape = WEFT_NEW_ARRAY(g->arena, int64_t, to->rank);
  for (size_t i = 0; i < to->rank; i++)
    if (from->sizes[i] != to->sizes[i] || !weft_size_is_constant(to->sizes[i], &shape[i]))
      shape[i] = WEFT_DYNAMIC;
  return weft_type_tensor(weft_ints(shape, to->rank), to->element);
}

WeftOp *memrefs_copy(Memrefs *memrefs, WeftBuilder *b, const Copy *copy) {
  const WeftType *type = copied_type(memrefs->g, copy->from->layout, copy->to->layout);
  WeftValue *from = memrefs_view(memrefs, b, copy->from, type);
  WeftOp *kernel = weft_kernel_copy(b, from, memrefs_view(memrefs, b, copy->to, type));
  weft_op_set_named_attr(kernel, "weft.copy", weft_attr_cstring(b->ctx, copy->reason));
  return kernel;
}
