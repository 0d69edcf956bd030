// Kernels, and the host's side of running them.
#include "constraints.h"

WeftBlock *weft_kernel_body(const WeftOp *op) { return weft_op_body(op, 0); }

static void parse_func(WeftParser *p) {
  weft_parse_attr_field(p, WEFT_KERNEL_NAME);
  weft_parse_arguments(p);
  weft_parse_attr_dict_with_keyword(p);
  weft_parse_region(p, 0);
}

static void print_func(WeftPrinter *p, const WeftOp *op) {
  weft_print(p, " ");
  weft_print_attr_field(p, WEFT_KERNEL_NAME);
  weft_print_arguments(p, weft_kernel_body(op));
  weft_print_attr_dict_with_keyword(p, 1 << WEFT_KERNEL_NAME);
  weft_print(p, " ");
  weft_print_region(p, weft_op_region(op, 0), WEFT_HIDE_ARGUMENTS);
}

static WeftStatus verify_func(WeftOp *op) {
  WEFT_FOR_EACH (it, weft_block_arguments(weft_kernel_body(op))) {
    const WeftType *type = (*it)->type;
    if (!weft_type_is(type, &weft_kernel_ptr_def) && !weft_type_satisfies(type, &kernel_number))
      return weft_op_error(op, "takes pointers, integers and floats, not %s", weft_type_text(type));
  }
  return WEFT_OK;
}

const WeftOpDef weft_kernel_func_op = {
    .name = "kernel.func",
    .doc = "What each thread of a launch does.",
    .attrs = {[WEFT_KERNEL_NAME] = {"sym_name", &weft_symbol_name_attr},
              [WEFT_KERNEL_MAX_THREADS] = {"max_threads", &weft_i64_attr, WEFT_OPTIONAL},
              [WEFT_KERNEL_MIN_BLOCKS] = {"min_blocks", &weft_i64_attr, WEFT_OPTIONAL},
              [WEFT_KERNEL_LAZY] = {"lazy", &weft_unit_attr, WEFT_OPTIONAL}},
    .regions = {{"body", &weft_kernel_return_op, WEFT_IMPLICIT_TERMINATOR}},
    .traits = WEFT_ISOLATED | WEFT_SINGLE_BLOCK | WEFT_SYMBOL,
    .parse = parse_func,
    .print = print_func,
    .verify = verify_func,
};

const WeftOpDef weft_kernel_return_op = {
    .name = "kernel.return",
    .doc = "Ends the thread.",
    .traits = WEFT_TERMINATOR | WEFT_PURE,
    .parents = {&weft_kernel_func_op},
    .format = "attr-dict",
};

static bool can_pass(const WeftType *argument, const WeftType *parameter) {
  if (weft_type_is_memref(argument)) return weft_type_is(parameter, &weft_kernel_ptr_def);
  if (weft_type_is_index(argument)) return weft_type_satisfies(parameter, &kernel_offset);
  return argument == parameter;
}

static WeftStatus verify_launch(WeftOp *op) {
  const WeftAttr *name = weft_op_attr(op, WEFT_LAUNCH_KERNEL);
  const WeftOp *kernel = weft_symbol_lookup(op, name);
  if (!weft_op_is(kernel, &weft_kernel_func_op))
    return weft_op_error(op, "%s is not a 'kernel.func'", weft_attr_text(name));
  WeftValues parameters = weft_block_arguments(weft_kernel_body(kernel));
  size_t count = op->num_operands - WEFT_LAUNCH_READS;
  if (count != parameters.count)
    return weft_op_error(op, "passes %zu arguments, but %s takes %zu", count, weft_attr_text(name),
                         parameters.count);
  for (size_t i = 0; i < count; i++) {
    const WeftType *argument = weft_op_operand_type(op, WEFT_LAUNCH_READS + i);
    if (!can_pass(argument, parameters.items[i]->type))
      return weft_op_error(op, "passes %s as parameter %zu, which is %s", weft_type_text(argument),
                           i, weft_type_text(parameters.items[i]->type));
  }
  return WEFT_OK;
}

const WeftOpDef weft_kernel_launch_op = {
    .name = "kernel.launch",
    .doc = "Runs a kernel in `blocks` blocks of `threads` threads, on memrefs and then scalars.",
    .operands = {[WEFT_LAUNCH_BLOCKS] = {"blocks", &weft_only_index},
                 [WEFT_LAUNCH_THREADS] = {"threads", &weft_only_index},
                 [WEFT_LAUNCH_CLUSTER] = {"cluster", &weft_only_index},
                 [WEFT_LAUNCH_SHARED_BYTES] = {"shared_bytes", &weft_only_index},
                 [WEFT_LAUNCH_WORK] = {"work", &weft_only_index},
                 [WEFT_LAUNCH_READS] = {"reads", &weft_any_memref, WEFT_VARIADIC, WEFT_READ},
                 [WEFT_LAUNCH_WRITES] = {"writes", &weft_any_memref, WEFT_VARIADIC,
                                         WEFT_READ | WEFT_WRITE},
                 [WEFT_LAUNCH_SCALARS] = {"scalars", &weft_any_scalar, WEFT_VARIADIC}},
    .attrs = {[WEFT_LAUNCH_KERNEL] = {"kernel", &weft_flat_symbol_ref_attr}},
    .format = "$kernel `blocks` $blocks `threads` $threads `cluster` $cluster "
              "`shared` $shared_bytes `work` $work "
              "(`reads` `(` $reads^ `:` type($reads) `)`)? "
              "(`writes` `(` $writes^ `:` type($writes) `)`)? "
              "(`scalars` `(` $scalars^ `:` type($scalars) `)`)? attr-dict",
    .verify_symbols = verify_launch,
};

const WeftOpDef weft_kernel_address_op = {
    .name = "kernel.address",
    .doc = "The address of a memref's first element, for choosing a kernel by alignment.",
    .operands = {{"memref", &weft_any_memref}},
    .results = {{"address", &weft_only_index}},
    .traits = WEFT_PURE,
    .format = "$memref attr-dict `:` type($memref)",
};
