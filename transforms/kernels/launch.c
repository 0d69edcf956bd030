#include "launch.h"

#include <weft/dialect/scf.h>

//===--- Recognizing equal code ------------------------------------------------------------===//

typedef struct {
  WeftMap numbers; // of values, in the order of their definitions
  WEFT_ARRAY(const void *) words;
} Spelling;

static void spell_definition(Spelling *s, const WeftValue *value) {
  int64_t number = s->numbers.count;
  weft_map_put_int(&s->numbers, value, number);
  WEFT_PUSH(&s->words, value->type);
}

static void spell_block(Spelling *s, const WeftBlock *block) {
  WEFT_FOR_EACH (argument, weft_block_arguments(block)) spell_definition(s, *argument);
  WEFT_FOR_OPS (op, block) {
    WEFT_PUSH(&s->words, op->info);
    WEFT_FOR_EACH (use, weft_op_operands(op))
      WEFT_PUSH(&s->words, weft_map_get(&s->numbers, use->value));
    for (size_t i = 0; i < op->info->attr_count; i++) WEFT_PUSH(&s->words, weft_op_attr(op, i));
    for (size_t i = 0; i < op->num_regions; i++)
      if (weft_op_body(op, i)) spell_block(s, weft_op_body(op, i));
    WEFT_FOR_EACH (result, weft_op_results(op)) spell_definition(s, result);
  }
  WEFT_PUSH(&s->words, &weft_kernel_dialect); // like no other word, so that it ends the block
}

static WeftDigest digest_kernel(const Kernel *k) {
  Spelling s = {{k->host->arena}, {k->host->arena}};
  WEFT_PUSH(&s.words, WEFT_KEY(k->max_threads));
  WEFT_PUSH(&s.words, WEFT_KEY(k->min_blocks));
  WEFT_FOR_EACH (parameter, k->parameters) WEFT_PUSH(&s.words, WEFT_KEY(parameter->is_written));
  spell_block(&s, k->body);
  return weft_digest_bytes(s.words.items, s.words.count * sizeof(void *));
}

typedef struct {
  WeftDigest digest;
  WeftOp *func;
} Entry;

static bool same_digest(const void *a, const void *b) { return !memcmp(a, b, sizeof(WeftDigest)); }

//===--- Functions and launches ------------------------------------------------------------===//

void kernel_discard(Kernel *k) { weft_block_erase(k->body); }

// Moves the kernel's ops to the builder. `arguments` stand for the block's number and parameters.
static void splice(Kernel *k, WeftBuilder *b, WeftValue *const *arguments) {
  for (size_t i = 0; i < k->body->num_arguments; i++)
    weft_value_replace_uses(weft_block_argument(k->body, i), arguments[i]);
  WEFT_FOR_OPS_SAFE (op, k->body) weft_op_move(op, b->block, b->before);
}

static unsigned launch_field(const Parameter *parameter) {
  if (!parameter->value || !weft_type_is_memref(parameter->value->type)) return WEFT_LAUNCH_SCALARS;
  return parameter->is_written ? WEFT_LAUNCH_WRITES : WEFT_LAUNCH_READS;
}

static const WeftAttr *optional_count(WeftContext *ctx, int count) {
  return count ? weft_attr_i64(ctx, count) : NULL;
}

static WeftOp *build_func(Kernel *k) {
  Host *host = k->host;
  WeftContext *ctx = host->ctx;
  WeftBuilder b = weft_builder_before(host->library->user);
  b.loc = k->b.loc;
  WeftOp *func = WEFT_BUILD(
      &b, weft_kernel_func_op,
      .attrs = {[WEFT_KERNEL_NAME] = weft_symbol_unique_name(host->library->module, host->name),
                [WEFT_KERNEL_MAX_THREADS] = optional_count(ctx, k->max_threads),
                [WEFT_KERNEL_MIN_BLOCKS] = optional_count(ctx, k->min_blocks),
                [WEFT_KERNEL_LAZY] = weft_attr_unit(ctx)});
  b = weft_builder_in_new_block(&b, weft_op_region(func, 0), (WeftTypes){0});
  WeftValue **arguments = WEFT_NEW_ARRAY(host->arena, WeftValue *, k->body->num_arguments);
  arguments[0] = WEFT_BUILD_VALUE(&b, weft_kernel_block_id_op, .type = code_i32(k));
  for (unsigned field = WEFT_LAUNCH_READS; field <= WEFT_LAUNCH_SCALARS; field++)
    for (size_t i = 1; i < k->body->num_arguments; i++)
      if (launch_field(&k->parameters.items[i - 1]) == field)
        arguments[i] = weft_block_add_argument(b.block, k->body->arguments[i]->type, b.loc);
  splice(k, &b, arguments);
  weft_build(&b, &weft_kernel_return_op, &(WeftOpSpec){0});
  return func;
}

static WeftOp *find_func(Kernel *k) {
  WeftTable *kernels = &k->host->library->kernels;
  WeftDigest digest = digest_kernel(k);
  Entry *entry = weft_table_find(kernels, digest.low, same_digest, &digest);
  if (entry) {
    kernel_discard(k);
    return entry->func;
  }
  entry = weft_arena_copy(kernels->arena, &(Entry){digest, build_func(k)}, sizeof(Entry));
  weft_table_insert(kernels, digest.low, entry);
  return entry->func;
}

void kernel_launch(Kernel *k) {
  Host *host = k->host;
  WeftOp *func = find_func(k);
  if (!host->is_unlikely) weft_op_set_attr(func, WEFT_KERNEL_LAZY, NULL);

  Values fields[WEFT_MAX_OPERANDS];
  for (size_t i = 0; i < WEFT_COUNT(fields); i++) fields[i] = (Values){host->arena};
  const WeftSize *grid[] = {k->blocks, k->threads, k->cluster, k->shared_bytes, k->work};
  for (size_t i = 0; i < WEFT_COUNT(grid); i++)
    WEFT_PUSH(&fields[i], weft_size_build(host->sizes, &host->b, grid[i]));
  WEFT_FOR_EACH (it, k->parameters)
    WEFT_PUSH(&fields[launch_field(it)],
              it->value ? it->value : weft_size_build(host->sizes, &host->b, it->size));

  WeftOpSpec spec = {
      .attrs = {[WEFT_LAUNCH_KERNEL] = weft_attr_symbol_ref(weft_symbol_attr(func))}};
  for (size_t i = 0; i < WEFT_COUNT(fields); i++)
    spec.groups[i] = (WeftValues){fields[i].items, fields[i].count};
  weft_build(&host->b, &weft_kernel_launch_op, &spec);
  host->library->launches++;
}

//===--- Batches ---------------------------------------------------------------------------===//

typedef struct {
  Kernel *kernel;
  WeftDigest digest;
  WeftValue *first_block;
} Member;

static WeftValue *forward_parameter(Kernel *batch, const Kernel *member, size_t index) {
  const Parameter *parameter = &member->parameters.items[index];
  if (parameter->size)
    return code_opaque_size(batch, parameter->size, member->body->arguments[index + 1]->type);
  if (launch_field(parameter) == WEFT_LAUNCH_SCALARS) return code_scalar(batch, parameter->value);
  return code_pointer(batch, parameter->value, parameter->is_written);
}

typedef WeftValues Branch(Kernel *batch, Member *members, size_t count);

// Does `branch` for the members before `middle`, or for the others, whichever has this block.
static WeftValues bisect(Kernel *batch, Member *members, size_t count, size_t middle,
                         WeftTypes types, Branch *branch) {
  WeftValue *is_low = code_less(batch, code_block_id(batch), members[middle].first_block);
  WeftBuilder outside = batch->b;
  WeftOp *op = weft_scf_if(&batch->b, is_low, types, true);
  batch->b = weft_scf_body(&outside, op, WEFT_IF_THEN);
  weft_scf_yield(&batch->b, branch(batch, members, middle));
  batch->b = weft_scf_body(&outside, op, WEFT_IF_ELSE);
  weft_scf_yield(&batch->b, branch(batch, members + middle, count - middle));
  batch->b = outside;
  return weft_op_result_values(batch->host->arena, op);
}

// The first block and the parameters of the member, among some with equal code, that has this one.
static WeftValues select_arguments(Kernel *batch, Member *members, size_t count) {
  const Kernel *first = members->kernel;
  WeftArena *arena = batch->host->arena;
  if (count > 1)
    return bisect(batch, members, count, count / 2,
                  weft_values_types(arena, weft_block_arguments(first->body)), select_arguments);
  Values arguments = {arena};
  WEFT_PUSH(&arguments, members->first_block);
  for (size_t i = 0; i < first->parameters.count; i++)
    WEFT_PUSH(&arguments, forward_parameter(batch, first, i));
  return (WeftValues){arguments.items, arguments.count};
}

static WeftValues dispatch(Kernel *batch, Member *members, size_t count) {
  size_t alike = 1;
  while (alike < count && same_digest(&members[alike].digest, &members->digest)) alike++;
  if (alike < count) return bisect(batch, members, count, alike, (WeftTypes){0}, dispatch);
  WeftValues selected = select_arguments(batch, members, count);
  WeftValue **arguments =
      weft_arena_copy(batch->host->arena, selected.items, selected.count * sizeof(WeftValue *));
  arguments[0] = code_sub(batch, code_block_id(batch), arguments[0]);
  splice(members->kernel, &batch->b, arguments);
  for (size_t i = 1; i < count; i++) kernel_discard(members[i].kernel);
  return (WeftValues){0};
}

// Puts the member right after the last one with the same code, or else at the end.
static void insert_member(Member *members, size_t count, Member member) {
  size_t place = count;
  while (place && !same_digest(&members[place - 1].digest, &member.digest)) place--;
  if (!place) place = count;
  memmove(members + place + 1, members + place, (count - place) * sizeof(Member));
  members[place] = member;
}

Kernel *kernel_batch(Kernels kernels) {
  if (kernels.count == 1) return kernels.items[0];
  Host *host = kernels.items[0]->host;
  Member *members = WEFT_NEW_ARRAY(host->arena, Member, kernels.count);
  for (size_t i = 0; i < kernels.count; i++)
    insert_member(members, i, (Member){kernels.items[i], digest_kernel(kernels.items[i])});

  Kernel *batch = kernel_create(host, true);
  batch->is_batch = true;
  batch->threads = members->kernel->threads;
  batch->max_threads = members->kernel->max_threads;
  batch->blocks = size_of(host, 0);
  for (Member *member = members; member != members + kernels.count; member++) {
    member->first_block = member == members
                              ? code_int(batch, code_i32(batch), 0)
                              : code_opaque_size(batch, batch->blocks, code_i32(batch));
    batch->blocks = weft_size_add(host->sizes, batch->blocks, member->kernel->blocks);
    batch->work = weft_size_add(host->sizes, batch->work, member->kernel->work);
  }
  dispatch(batch, members, kernels.count);
  return batch;
}
