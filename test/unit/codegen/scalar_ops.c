// RUN: unit-codegen-scalar_ops cpu
//
// Compiles each op of arith and math for each type that it takes, and compares the results with the
// interpreter's arithmetic: bit for bit, or within the bounds of docs/numerics.md. It prints the
// worst error of each inexact op. With the argument "kernels" it prints the cases as kernels.
#include "embedder.h"

#include <inttypes.h>
#include <math.h>
#include <weft/ir.h>
#include <weft/registry.h>
#include <weft/scalar.h>

// Each value of a 16-bit type occurs, and the last vector is partial.
enum { COUNT = (1 << 16) + 1027, MAX_ARITY = WEFT_SCALAR_MAX_OPERANDS };

typedef struct {
  WeftScalarOp op;
  const WeftType *operands[MAX_ARITY], *results[WEFT_SCALAR_MAX_RESULTS];
  size_t arity, result_count;
} Case;

typedef struct {
  WeftContext *ctx;
  WeftArena arena;
  WeftDevice *device; // NULL to print kernels
  bool is_gpu;
  uint64_t random;
  size_t cases, failures;
} Suite;

// Inputs

static uint64_t next_random(Suite *s) { return weft_hash_mix(0, s->random++); }

static const double SPECIAL_FLOATS[] = {0,
                                        -0.0,
                                        1,
                                        -1,
                                        0.5,
                                        -0.5,
                                        1.5,
                                        2.5,
                                        -2.5,
                                        2,
                                        3,
                                        6,
                                        -3,
                                        8,
                                        10,
                                        0.49999997,
                                        88.7,
                                        89,
                                        -87.4,
                                        -103,
                                        -104,
                                        709.7,
                                        -745,
                                        65504,
                                        65520,
                                        0x1p-24,
                                        0x1p-25,
                                        0x1p-126,
                                        0x1p-149,
                                        0x1p-1074,
                                        0x1.fffffep127,
                                        0x1.fffffffffffffp1023,
                                        0x1.0100000001p0,
                                        0x1.0020000001p0,
                                        INFINITY,
                                        -INFINITY,
                                        NAN};
static const int64_t SPECIAL_INTS[] = {0,
                                       1,
                                       -1,
                                       2,
                                       -2,
                                       3,
                                       7,
                                       -7,
                                       8,
                                       31,
                                       63,
                                       64,
                                       INT8_MIN,
                                       INT8_MAX,
                                       INT16_MIN,
                                       INT16_MAX,
                                       INT32_MIN,
                                       INT32_MAX,
                                       INT64_MIN,
                                       INT64_MAX,
                                       0x40400001,
                                       0x4040000000000001,
                                       -0x4040000000000001};

static WeftBits special_value(const WeftType *type, size_t index) {
  if (weft_type_is_float(type))
    return weft_float_from_double(type->format, SPECIAL_FLOATS[index % WEFT_COUNT(SPECIAL_FLOATS)]);
  return (uint64_t)SPECIAL_INTS[index % WEFT_COUNT(SPECIAL_INTS)];
}

// Any bits at all, or a value of a size at which functions do something.
static WeftBits random_value(Suite *s, const WeftType *type) {
  uint64_t bits = next_random(s), kind = next_random(s);
  if (kind % 4 == 0) return bits;
  if (!weft_type_is_float(type)) return (uint64_t)((int64_t)bits >> (kind >> 8) % 64);
  return weft_float_from_double(type->format, ldexp((int64_t)bits, (int)((kind >> 8) % 12) - 67));
}

// All pairs of special values come first.
static WeftBits input_value(Suite *s, const Case *c, size_t operand, size_t index) {
  const WeftType *type = c->operands[operand];
  size_t specials = WEFT_COUNT(SPECIAL_FLOATS);
  WeftBits bits;
  if (c->arity == 1 && type->width == 16)
    bits = index;
  else if (index >= specials * specials)
    bits = random_value(s, type);
  else
    bits = special_value(type, operand == 0 ? index % specials : index / specials + operand - 1);
  return weft_bits_truncate(bits, type->width);
}

// Bounds

static bool is_exact(WeftScalarCode code) {
  switch (code) {
  case WEFT_MATH_CEIL:
  case WEFT_MATH_FLOOR:
  case WEFT_MATH_ROUND:
  case WEFT_MATH_ROUNDEVEN:
  case WEFT_MATH_SQRT:
  case WEFT_MATH_TRUNC: return true;
  case WEFT_MATH_ATAN2:
  case WEFT_MATH_POWF:
  case WEFT_MATH_FPOWI:
  case WEFT_MATH_SINCOS: return false;
  default: return code < WEFT_MATH_ACOS || code > WEFT_MATH_RSQRT;
  }
}

static uint64_t allowed_ulps(const Suite *s, const Case *c) {
  WeftScalarCode code = c->op.code;
  const WeftType *type = c->op.result;
  if (code == WEFT_MATH_FMA) return type->format == WEFT_FLOAT_BF16;
  if (code == WEFT_ARITH_DIVF) return s->is_gpu && type->format == WEFT_FLOAT_F32;
  if (is_exact(code)) return 0;
  if (type->width == 16) return 1;
  if (code == WEFT_MATH_EXP && type->width == 32) return s->is_gpu ? 2 : 1;
  return s->is_gpu && code == WEFT_MATH_ERFC && type->width == 64 ? 5 : 4;
}

// Counts up through the floats of a type, with a step between the two zeros.
static WeftSignedBits ordinal(const WeftType *type, WeftBits bits) {
  WeftSignedBits magnitude = (WeftSignedBits)weft_bits_truncate(bits, type->width - 1);
  return bits >> (type->width - 1) ? -magnitude - 1 : magnitude;
}

static uint64_t distance(const Case *c, const WeftType *type, WeftBits actual, WeftBits expected) {
  if (actual == expected) return 0;
  if (!weft_type_is_float(type)) return UINT64_MAX;
  double x = weft_float_to_double(type->format, actual);
  double y = weft_float_to_double(type->format, expected);
  if (isnan(x) || isnan(y)) return isnan(x) && isnan(y) ? 0 : UINT64_MAX;
  bool picks_either_zero = c->op.code == WEFT_ARITH_MAXNUMF || c->op.code == WEFT_ARITH_MINNUMF;
  if (x == y) return picks_either_zero ? 0 : UINT64_MAX;
  WeftSignedBits steps = ordinal(type, actual) - ordinal(type, expected);
  return (uint64_t)(steps < 0 ? -steps : steps);
}

// Programs

static const char *case_name(Suite *s, const Case *c) {
  return weft_arena_printf(&s->arena, "%s %s -> %s", weft_scalar_def(c->op.code)->name,
                           weft_type_text(c->op.last), weft_type_text(c->op.result));
}

// `shape` is the start of a shaped type, such as "tensor<?x". With `name`, each has a value.
static const char *type_list(Suite *s, const WeftType *const *types, size_t count, const char *name,
                             const char *shape) {
  WeftBuffer text = {&s->arena};
  for (size_t i = 0; i < count; i++) {
    if (i) weft_buffer_puts(&text, ", ");
    if (name) weft_buffer_printf(&text, "%%%s%zu: ", name, i);
    weft_buffer_printf(&text, "%s%s>", shape, weft_type_text(types[i]));
  }
  return weft_buffer_string(&text).data;
}

static const char *op_text(Suite *s, const Case *c, const char *shape) {
  bool compares = c->op.code == WEFT_ARITH_CMPI || c->op.code == WEFT_ARITH_CMPF;
  return weft_arena_printf(
      &s->arena, "%%r:%zu = \"%s\"(%.*s) %s : (%s) -> (%s)", c->result_count,
      weft_scalar_def(c->op.code)->name, 5 * (int)c->arity - 2, "%x0, %x1, %x2",
      compares ? weft_arena_printf(&s->arena, "{predicate = %d}", c->op.mode) : "",
      type_list(s, c->operands, c->arity, NULL, shape),
      type_list(s, c->results, c->result_count, NULL, shape));
}

static const char *program_text(Suite *s, const Case *c) {
  const char *shape = weft_arena_printf(&s->arena, "tensor<%dx", COUNT);
  const char *results = type_list(s, c->results, c->result_count, NULL, shape);
  return weft_arena_printf(&s->arena, "func.func @main(%s) -> (%s) {\n  %s\n  return %s : %s\n}\n",
                           type_list(s, c->operands, c->arity, "x", shape), results,
                           op_text(s, c, shape), c->result_count == 1 ? "%r" : "%r#0, %r#1",
                           results);
}

static void print_kernel(Suite *s, const Case *c) {
  printf("kernel.func @case%zu(%%p: !kernel.ptr, %%i: i32) {\n", s->cases);
  for (size_t i = 0; i < c->arity; i++)
    printf("  %%at%zu = arith.constant %zu : i32\n  %%x%zu = kernel.load %%p[%%at%zu] align 16 : "
           "!kernel.ptr, i32 -> vector<2x%s>\n",
           i, 16 * i, i, i, weft_type_text(c->operands[i]));
  size_t last = c->result_count - 1;
  printf("  %s\n  kernel.store %%r#%zu to %%p[%%i] align 16 : !kernel.ptr, i32, vector<2x%s>\n}\n",
         op_text(s, c, "vector<2x"), last, weft_type_text(c->results[last]));
}

// Running

static DLDataType dtype_for(const WeftType *type) {
  if (type->width == 1) return (DLDataType){WEFT_DL_BOOL, 8, 1};
  if (!weft_type_is_float(type)) return (DLDataType){kDLInt, type->width, 1};
  return (DLDataType){type->format == WEFT_FLOAT_BF16 ? kDLBfloat : kDLFloat, type->width, 1};
}

static char *new_column(Suite *s) { return weft_arena_alloc(&s->arena, COUNT * sizeof(uint64_t)); }

static WeftBits element(const char *column, const WeftType *type, size_t index) {
  size_t size = weft_type_element_bytes(type);
  uint64_t bits = 0;
  memcpy(&bits, column + index * size, size);
  return bits;
}

static void run_case(Suite *s, const Case *c, char **inputs, char **outputs) {
  int64_t count = COUNT;
  WeftRunValue arguments[MAX_ARITY];
  for (size_t i = 0; i < c->arity; i++) {
    size_t size = weft_type_element_bytes(c->operands[i]);
    inputs[i] = new_column(s);
    for (size_t j = 0; j < COUNT; j++)
      memcpy(inputs[i] + j * size, &(uint64_t){input_value(s, c, i, j)}, size);
    arguments[i] = upload(s->device, dtype_for(c->operands[i]), &count, inputs[i]);
    arguments[i].donated = true;
  }
  WeftExecutable *executable =
      compile(program_text(s, c), (WeftCompileOptions){.load.device = s->device, .cache_dir = ""});
  Results results;
  run(executable, arguments, c->arity, &results);
  for (size_t i = 0; i < c->result_count; i++)
    collect(s->device, &results.values[i], outputs[i] = new_column(s));
  weft_executable_destroy(executable);
}

// A signalling NaN may make maxnumf and its like give either a NaN or the other operand.
static bool has_signalling_nan(const Case *c, const WeftBits *operands) {
  for (size_t i = 0; i < c->arity; i++) {
    const WeftType *type = c->operands[i];
    if (!weft_type_is_float(type) || !isnan(weft_float_to_double(type->format, operands[i])))
      continue;
    if (!(operands[i] >> (weft_float_info(type->format)->precision - 2) & 1)) return true;
  }
  return false;
}

static void check_case(Suite *s, const Case *c) {
  char *inputs[MAX_ARITY], *outputs[WEFT_SCALAR_MAX_RESULTS];
  run_case(s, c, inputs, outputs);
  uint64_t worst = 0, allowed = allowed_ulps(s, c), defined = 0;
  for (size_t j = 0; j < COUNT && worst <= allowed; j++) {
    WeftBits operands[MAX_ARITY] = {0}, expected[WEFT_SCALAR_MAX_RESULTS];
    for (size_t i = 0; i < c->arity; i++) operands[i] = element(inputs[i], c->operands[i], j);
    if (c->arity > 1 && has_signalling_nan(c, operands)) continue;
    if (!weft_scalar_evaluate(&c->op, operands, expected)) continue;
    defined++;
    for (size_t i = 0; i < c->result_count; i++) {
      WeftBits actual = element(outputs[i], c->results[i], j);
      worst = WEFT_MAX(worst, distance(c, c->results[i], actual, expected[i]));
      if (worst <= allowed) continue;
      printf("WRONG %s (mode %d) of %#" PRIx64 " %#" PRIx64 " %#" PRIx64 " is %#" PRIx64
             ", not %#" PRIx64 "\n",
             case_name(s, c), c->op.mode, (uint64_t)operands[0], (uint64_t)operands[1],
             (uint64_t)operands[2], (uint64_t)actual, (uint64_t)expected[i]);
      s->failures++;
    }
  }
  CHECK(defined);
  if (allowed && worst <= allowed) printf("%s: %" PRIu64 " ulp\n", case_name(s, c), worst);
}

// The cases

static void discard_diagnostic(WEFT_UNUSED void *user,
                               WEFT_UNUSED const WeftDiagnostic *diagnostic) {}

// The verifier knows which types each op takes.
static bool try_case(Suite *s, const Case *c) {
  weft_arena_reset(&s->arena);
  WeftOp *module = weft_parse_module(s->ctx, weft_string(program_text(s, c)), "case", 1);
  if (!module || weft_verify(module) != WEFT_OK) return false;
  s->cases++;
  if (s->device)
    check_case(s, c);
  else
    print_kernel(s, c);
  return true;
}

static size_t count_fields(const WeftValueField *fields) {
  size_t count = 0;
  while (fields[count].name) count++;
  return count;
}

// Of `type`, with `other` for the result, or for the operand that may differ.
static Case make_case(WeftScalarCode code, const WeftType *type, const WeftType *other) {
  const WeftOpDef *def = weft_scalar_def(code);
  Case c = {.operands = {type, type, type},
            .results = {other, other},
            .arity = count_fields(def->operands),
            .result_count = count_fields(def->results)};
  if (code == WEFT_ARITH_SELECT) c.operands[0] = weft_type_i1(type->context);
  if (code == WEFT_ARITH_ADDUI_EXTENDED) c.results[1] = weft_type_i1(type->context);
  if (code == WEFT_MATH_FPOWI) c.operands[1] = other, c.results[0] = type;
  c.op = (WeftScalarOp){code, 0, c.operands[0], c.operands[c.arity - 1], c.results[0]};
  return c;
}

static void test_op(Suite *s, WeftScalarCode code, WeftTypes types) {
  int modes = code == WEFT_ARITH_CMPI   ? WEFT_CMPI_UGE + 1
              : code == WEFT_ARITH_CMPF ? WEFT_CMPF_TRUE + 1
                                        : 1;
  size_t before = s->cases;
  WEFT_FOR_EACH (type, types)
    WEFT_FOR_EACH (other, types) {
      Case c = make_case(code, *type, *other);
      while (c.op.mode < modes && try_case(s, &c)) c.op.mode++;
    }
  CHECK(s->cases > before);
}

// Tensors hold neither indices nor the 8-bit floats that scale.
static bool applies_to_tensors(WeftScalarCode code) {
  return code != WEFT_ARITH_INDEX_CAST && code != WEFT_ARITH_INDEX_CASTUI &&
         code != WEFT_ARITH_SCALING_EXTF && code != WEFT_ARITH_SCALING_TRUNCF;
}

int main(int argc, char **argv) {
  CHECK(argc >= 2);
  Suite s = {weft_context_create(), .is_gpu = strcmp(argv[1], "cuda") == 0};
  CHECK(s.ctx && weft_register_all(s.ctx) == WEFT_OK);
  weft_context_set_handler(s.ctx, (WeftDiagnosticHandler){discard_diagnostic});
  if (strcmp(argv[1], "kernels") != 0) s.device = open_device(argv[1]);

  static const char *const NAMES[] = {"i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"};
  const WeftType *types[WEFT_COUNT(NAMES)];
  for (size_t i = 0; i < WEFT_COUNT(NAMES); i++)
    types[i] = weft_type_from_text(s.ctx, weft_string(NAMES[i]));
  // A further argument keeps to the ops whose names contain it.
  for (WeftScalarCode code = WEFT_NOT_SCALAR_OP + 1; code < WEFT_SCALAR_CODE_COUNT; code++)
    if (applies_to_tensors(code) && strstr(weft_scalar_def(code)->name, argc > 2 ? argv[2] : ""))
      test_op(&s, code, (WeftTypes){types, WEFT_COUNT(types)});

  fprintf(stderr, "%zu cases, %zu wrong\n", s.cases, s.failures);
  if (s.device) weft_device_destroy(s.device);
  weft_arena_destroy(&s.arena);
  weft_context_destroy(s.ctx);
  return s.failures != 0;
}
