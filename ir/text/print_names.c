// The names of values and blocks: %0, %arg0, what an op suggests, and ^bb0.
#include "core/rules.h"
#include "text/print.h"

// A value's print_id is a number, and in its low bits what the number means. Of an op's results,
// the first has it for all.
typedef enum { ID_NONE, ID_NUMBER, ID_ARGUMENT, ID_NAME } IdKind;
enum { ID_KIND_BITS = 2 };

static uint32_t make_id(IdKind kind, uint32_t number) { return number << ID_KIND_BITS | kind; }

// Suggested names

// Whether it could be mistaken for %0 or %arg0.
static bool looks_numbered(WeftString name) {
  size_t start = weft_string_starts_with(name, "arg") ? strlen("arg") : 0;
  return start < name.size && char_is(name.data[start], CHAR_DIGIT);
}

// The hook prints the name, which is then taken back out of the output.
static WeftBuffer ask_for_name(WeftPrinter *p, const WeftOp *op) {
  size_t start = p->out.size;
  op->info->def->suggest_name(op, p);
  WeftString text = {p->out.data + start, p->out.size - start};
  p->out.size = start;
  WeftBuffer name = {p->scratch};
  if (looks_numbered(text)) weft_buffer_putc(&name, '_');
  for (size_t i = 0; i < text.size; i++)
    weft_buffer_putc(&name, char_is(text.data[i], CHAR_NAME) ? text.data[i] : '_');
  return name;
}

static bool try_name(WeftPrinter *p, WeftString text) {
  PrintedName *name = weft_string_map_get(&p->known_names, text);
  if (!name) {
    name = WEFT_NEW(&p->arena, PrintedName);
    name->text = weft_string_copy(&p->arena, text);
    *weft_string_map_slot(&p->known_names, name->text) = name;
  }
  if (name->is_taken) return false;
  name->is_taken = true;
  WEFT_PUSH(&p->names, name);
  return true;
}

static uint32_t take_name(WeftPrinter *p, WeftBuffer name) {
  for (size_t stem = name.size; !try_name(p, weft_buffer_string(&name));) {
    name.size = stem;
    weft_buffer_putc(&name, '_');
    weft_buffer_put_uint(&name, p->next.conflict++);
  }
  return make_id(ID_NAME, p->next.names++);
}

// Scopes

static void name_results(WeftPrinter *p, const WeftOp *op) {
  if (!op->num_results) return;
  WeftBuffer name = {0};
  if (op->info->def->suggest_name && !p->options.generic) name = ask_for_name(p, op);
  weft_op_result(op, 0)->print_id =
      name.size ? take_name(p, name) : make_id(ID_NUMBER, p->next.value++);
  if (name.size) weft_arena_reset(p->scratch);
}

static void number_arguments(const WeftBlock *block, IdKind kind, uint32_t *next) {
  WEFT_FOR_EACH (argument, weft_block_arguments(block))
    (*argument)->print_id = make_id(kind, (*next)++);
}

void name_region(WeftPrinter *p, const WeftRegion *region) {
  uint32_t next_block = 0;
  WEFT_FOR_BLOCKS (block, region) {
    if (next_block)
      number_arguments(block, ID_NUMBER, &p->next.value);
    else
      number_arguments(block, ID_ARGUMENT, &p->next.argument);
    block->print_id = next_block++;
    WEFT_FOR_OPS (op, block) {
      prefetch_following_ops(op);
      name_results(p, op);
    }
  }
}

void restore_names(WeftPrinter *p, Counters saved) {
  while (p->names.count > saved.names) WEFT_POP(&p->names)->is_taken = false;
  p->next = saved;
}

void name_entry_arguments(WeftPrinter *p, const WeftOp *op) {
  for (size_t i = 0; i < op->num_regions; i++)
    if (weft_op_body(op, i))
      number_arguments(weft_op_body(op, i), ID_ARGUMENT, &(uint32_t){p->next.argument});
}

// It stops at an isolated op, since another thread may be working on what lies outside.
static void name_enclosing_regions(WeftPrinter *p, const WeftOp *op) {
  const WeftOp *parent = weft_op_parent(op);
  if (parent && !weft_op_has_trait(parent, WEFT_ISOLATED)) name_enclosing_regions(p, parent);
  if (parent) name_region(p, op->block->region);
}

void name_surroundings(WeftPrinter *p, const WeftOp *op) {
  bool stands_alone = weft_op_has_trait(op, WEFT_ISOLATED) && !op->num_operands;
  if (weft_op_parent(op) && !stands_alone)
    name_enclosing_regions(p, op);
  else
    name_results(p, op);
}

// Uses

static void print_id(WeftPrinter *p, uint32_t id) {
  IdKind kind = id & ((1 << ID_KIND_BITS) - 1);
  uint32_t number = id >> ID_KIND_BITS;
  put_char(p, '%');
  if (kind == ID_ARGUMENT) put(p, "arg");
  if (kind == ID_NUMBER || kind == ID_ARGUMENT)
    put_uint(p, number);
  else if (kind == ID_NAME && number < p->names.count)
    put_string(p, p->names.items[number]->text);
  else
    put(p, "<<unknown>>");
}

void weft_print_value(WeftPrinter *p, const WeftValue *value) {
  const WeftOp *op = value ? weft_value_op(value) : NULL;
  if (!value || (op && weft_op_is_erased(op))) {
    put(p, value ? "%<<erased>>" : "%<<none>>");
    return;
  }
  print_id(p, (op ? weft_op_result(op, 0) : value)->print_id);
  if (!op || op->num_results == 1) return;
  put_char(p, '#');
  put_uint(p, value->index);
}

void print_result_names(WeftPrinter *p, const WeftOp *op) {
  if (!op->num_results) return;
  print_id(p, weft_op_result(op, 0)->print_id);
  if (op->num_results > 1) {
    put_char(p, ':');
    put_uint(p, op->num_results);
  }
  put(p, " = ");
}

void weft_print_successor(WeftPrinter *p, const WeftBlock *block) {
  put(p, "^bb");
  if (block && block->region)
    put_uint(p, block->print_id);
  else
    put(p, "<<unknown>>");
}
