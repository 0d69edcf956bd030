// The orders of a block's tasks that would force a copy. This is a forecast for choosing an order;
// --reinplace and --bufferize make the decisions.
#include "block.h"
#include "placement/contracts.h"

#include <weft/dialect/nd.h>

// A tensor, together with its views and other reads of the same memory.
typedef struct Version {
  WeftValue *value;
  const struct Version *origin; // what it is made from in place, through any number of updates
  TaskId maker;                 // the first task that would store where it is, if any does
  Ids readers;
  TaskId updater;    // the last task that would change it in place
  TaskId overwriter; // the task that stores something else in the memref that holds it
  TaskId displacer;  // the maker of that, which would like to store it there itself
  bool escapes;
} Version;

typedef WEFT_ARRAY(Version *) Versions;

// A root memref.
typedef struct {
  Ids users;         // its last writer, and the ops that have been given it since
  Versions contents; // since that write
} Store;

typedef struct {
  const CostModel *model;
  Problem *problem;
  WeftMap versions; // by tensor; and by memref, the last that was read from it
  WeftMap stores;
  Versions all;
  TaskId foreign_wait; // the last for a collective from outside, which may be reading any memref
} Finder;

static Version *create_version(Finder *f, WeftValue *tensor, TaskId maker) {
  Version *version = WEFT_NEW(f->model->arena, Version);
  *version = (Version){tensor, version, maker, {f->model->arena}, NO_TASK, NO_TASK, NO_TASK};
  weft_map_put(&f->versions, tensor, version);
  WEFT_PUSH(&f->all, version);
  return version;
}

static Version *version_of(Finder *f, WeftValue *tensor) {
  Version *version = weft_map_get(&f->versions, tensor);
  return version ? version : create_version(f, tensor, NO_TASK);
}

static Store *store_of(Finder *f, WeftValue *memref) {
  void **slot = weft_map_slot(&f->stores, weft_nd_view_root(memref));
  WeftArena *arena = f->model->arena;
  if (!*slot) *slot = weft_arena_copy(arena, &(Store){{arena}, {arena}}, sizeof(Store));
  return *slot;
}

static void add_hazard(Finder *f, WeftValue *copied, Ids readers, TaskId writer) {
  if (writer == NO_TASK) return;
  Hazard hazard = {writer, {f->model->arena}};
  WEFT_FOR_EACH (reader, readers)
    if (*reader != writer) WEFT_PUSH(&hazard.readers, *reader);
  if (!hazard.readers.count) return;
  hazard.cost = cost_of_copy(f->model, copied);
  WEFT_PUSH(&f->problem->hazards, hazard);
}

// Tensors

static void note_reads(Finder *f, TaskId id) {
  if (weft_nd_is_tensor_view(f->problem->tasks.items[id].op)) return;
  WEFT_FOR_EACH (input, schedule_task_inputs(f->model->arena, f->problem, id))
    if (weft_type_is_tensor((*input)->type)) WEFT_PUSH(&version_of(f, *input)->readers, id);
}

static void define(Finder *f, TaskId id, WeftValue *result) {
  const Task *task = &f->problem->tasks.items[id];
  const WeftUse *base = contract_updated_operand(result);
  if (base) {
    Version *old = version_of(f, base->value);
    old->updater = id;
    create_version(f, result, old->maker == NO_TASK ? id : old->maker)->origin = old->origin;
  } else if (weft_nd_is_tensor_view(task->op)) {
    weft_map_put(&f->versions, result, version_of(f, weft_op_operand(task->op, 0)));
  } else if (!weft_op_has_trait(task->op, WEFT_CONSTANT)) {
    create_version(f, result, task->kind == TASK_WAIT ? task->start : id);
  }
}

// A branch or a loop may update in place what it captures, and what it carries.
static void note_inner_updates(Finder *f, TaskId id, WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op))
    if (weft_type_is_tensor(use->value->type) && weft_use_targets(f->model->arena, use).count)
      version_of(f, use->value)->updater = id;
  WEFT_FOR_NESTED_OPS (inner, op) {
    WEFT_FOR_EACH (result, weft_op_results(inner)) {
      const WeftUse *base = contract_updated_operand(result);
      if (base && !weft_value_is_inside(base->value, op)) version_of(f, base->value)->updater = id;
    }
  }
}

// Memrefs

static void note_snapshot(Finder *f, const WeftOp *read) {
  WeftValue *memref = weft_op_operand(read, 0), *tensor = weft_op_result(read, 0);
  Version *version = weft_map_get(&f->versions, memref);
  if (!version) {
    version = create_version(f, tensor, NO_TASK);
    weft_map_put(&f->versions, memref, version);
    WEFT_PUSH(&store_of(f, memref)->contents, version);
  }
  weft_map_put(&f->versions, tensor, version);
}

// `heir` is what is stored, if that is known. Its own origin has been updated, not overwritten.
static void overwrite(Finder *f, Store *store, TaskId id, const Version *heir) {
  store->users.count = 0;
  WEFT_PUSH(&store->users, id);
  while (store->contents.count) {
    Version *version = WEFT_POP(&store->contents);
    const WeftOp *read = weft_value_defined_by(version->value, &weft_nd_read_op);
    if (read) weft_map_put(&f->versions, weft_op_operand(read, 0), NULL);
    if (f->foreign_wait != NO_TASK) WEFT_PUSH(&version->readers, f->foreign_wait);
    if (heir && heir->origin == version) continue;
    version->overwriter = id;
    version->displacer = heir ? heir->maker : NO_TASK;
  }
}

// A write is free if the task that makes its value can store it there directly, so that task is the
// one to come after whatever needs the memory before.
static void note_write(Finder *f, TaskId id, const WeftOp *write) {
  Version *version = version_of(f, weft_op_operand(write, WEFT_WRITE_VALUE));
  Store *store = store_of(f, weft_op_operand(write, WEFT_WRITE_TO));
  add_hazard(f, version->value, store->users, version->maker);
  overwrite(f, store, id, version);
}

static void note_accesses(Finder *f, TaskId id, const WeftOp *op) {
  WEFT_FOR_EACH (effect, weft_op_effects(f->model->arena, op)) {
    if (!effect->value || !weft_type_is_memref(effect->value->type)) continue;
    Store *store = store_of(f, effect->value);
    if (effect->kinds & WEFT_WRITE)
      overwrite(f, store, id, NULL);
    else if (effect->kinds & WEFT_READ)
      WEFT_PUSH(&store->users, id);
  }
}

// The block

static void visit(Finder *f, TaskId id) {
  const Task *task = &f->problem->tasks.items[id];
  WeftOp *op = task->op;
  note_reads(f, id);
  if (weft_op_is(op, &weft_nd_read_op)) {
    note_snapshot(f, op);
    return;
  }
  if (weft_op_is(op, &weft_nd_to_memref_op)) // which takes over the tensor's memory, if it can
    WEFT_PUSH(&store_of(f, weft_op_result(op, 0))->contents, version_of(f, weft_op_operand(op, 0)));
  if (task->kind == TASK_WAIT && task->start == NO_TASK) f->foreign_wait = id;
  if (weft_op_has_flows(op)) note_inner_updates(f, id, op);
  if (weft_op_is(op, &weft_nd_write_op))
    note_write(f, id, op);
  else if (weft_op_effect_kinds(op) & (WEFT_READ | WEFT_WRITE))
    note_accesses(f, id, op);
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (weft_type_is_tensor(result->type)) define(f, id, result);
}

// One copy serves all late readers, but each collective that still holds the value needs its own.
static void add_hazards_before(Finder *f, const Version *version, TaskId writer) {
  if (writer == NO_TASK) return;
  Ids readers = {f->model->arena};
  WEFT_FOR_EACH (reader, version->readers) {
    if (f->problem->tasks.items[*reader].kind == TASK_WAIT)
      add_hazard(f, version->value, (Ids){.items = reader, .count = 1}, writer);
    else if (!version->escapes) // or it is copied in any order
      WEFT_PUSH(&readers, *reader);
  }
  add_hazard(f, version->value, readers, writer);
}

static void add_hazards_of(Finder *f, const Version *version) {
  add_hazards_before(f, version, version->updater);
  if (version->overwriter != version->updater) add_hazards_before(f, version, version->overwriter);
  if (!version->escapes && version->displacer != version->updater)
    add_hazard(f, version->value, version->readers, version->displacer);
}

void schedule_find_hazards(const CostModel *model, Problem *problem, WeftBlock *block) {
  WeftArena *arena = model->arena;
  Finder f = {model, problem, {arena}, {arena}, {arena}, NO_TASK};
  for (TaskId id = 0; id < problem->tasks.count; id++) visit(&f, id);
  WEFT_FOR_EACH (use, weft_op_operands(block->last))
    if (weft_type_is_tensor(use->value->type)) version_of(&f, use->value)->escapes = true;
  WEFT_FOR_EACH (version, f.all) add_hazards_of(&f, *version);
}
