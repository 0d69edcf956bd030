// RUN: unit-runtime-matmul
// Random shapes, layouts and types. The elements are small integers, so every type is exact.
#include "fixture.h"

enum { ROOM = 8192, UNTOUCHED = 99 };

static const DLDataType dtypes[] = {{kDLFloat, 32, 1},  {kDLFloat, 64, 1}, {kDLFloat, 16, 1},
                                    {kDLBfloat, 16, 1}, {kDLInt, 8, 1},    {kDLInt, 32, 1},
                                    {kDLInt, 64, 1}};
enum { FLOAT_DTYPES = 4 };

static void encode(DLDataType dtype, char *data, int64_t index, int value) {
  union {
    int64_t integer;
    double f64;
    float f32;
    _Float16 f16;
  } bits = {value};
  if (dtype.code != kDLInt && dtype.bits == 64) bits.f64 = value;
  if (dtype.code == kDLBfloat || (dtype.code == kDLFloat && dtype.bits == 32)) bits.f32 = value;
  if (dtype.code == kDLFloat && dtype.bits == 16) bits.f16 = value;
  memcpy(data + index * dtype.bits / 8, (char *)&bits + (dtype.code == kDLBfloat ? 2 : 0),
         dtype.bits / 8);
}

typedef struct {
  DLDataType dtype;
  int64_t offset, batch, row, column;
  int values[ROOM];
} Matrix;

static int *at(Matrix *matrix, int batch, int row, int column) {
  return &matrix->values[matrix->offset + batch * matrix->batch + row * matrix->row +
                         column * matrix->column];
}

static void choose_layout(Matrix *matrix, int rows, int columns, bool is_result) {
  int step = !on_gpu && pick(4) == 0 ? 2 : 1, padding = pick(2) * 3;
  bool row_major = pick(3);
  matrix->offset = pick(3) ? 0 : 1 + pick(3);
  matrix->row = row_major ? columns * step + padding : step;
  matrix->column = row_major ? step : rows * step + padding;
  matrix->batch = !is_result && pick(3) == 0 ? 0 : rows * matrix->row + columns * matrix->column;
  for (int i = 0; i < ROOM; i++) matrix->values[i] = is_result ? UNTOUCHED : 1 + pick(3);
}

static const char *encode_all(const Matrix *matrix) {
  static char data[8 * ROOM];
  for (int i = 0; i < ROOM; i++) encode(matrix->dtype, data, i, matrix->values[i]);
  return data;
}

static WeftPlanMatrix declare(WeftPlan *plan, const Matrix *matrix) {
  WeftPlace place = vector_argument(plan, matrix->dtype).tensor.place;
  place.offset = weft_plan_constant(plan, matrix->offset * weft_dtype_bytes(matrix->dtype));
  return (WeftPlanMatrix){place, weft_plan_constant(plan, matrix->batch),
                          weft_plan_constant(plan, matrix->row),
                          weft_plan_constant(plan, matrix->column)};
}

static int random_size(void) { return (int[]){0, 1, 1, 2, 3, 5, 8, 8, 13, 16, 16, 24}[pick(12)]; }

static WeftStatus test_random_product(int round) {
  static Matrix matrices[4];
  Matrix *lhs = &matrices[0], *rhs = &matrices[1], *bias = &matrices[2], *out = &matrices[3];
  DLDataType dtype = dtypes[pick(on_gpu ? FLOAT_DTYPES : WEFT_COUNT(dtypes))];
  lhs->dtype = rhs->dtype = dtype;
  bias->dtype = out->dtype = dtype.bits == 16 && pick(4) == 0 ? dtypes[0] : dtype;
  int batch = 1 + pick(2) * 2, m = random_size(), n = random_size(), k = random_size();
  bool has_bias = pick(2);
  choose_layout(lhs, m, k, false);
  choose_layout(rhs, k, n, false);
  choose_layout(bias, 1, n, false);
  choose_layout(out, m, n, true);

  WeftPlan *plan = weft_plan_create();
  WeftPlanMatmul matmul = {dtype,
                           out->dtype,
                           weft_plan_constant(plan, batch),
                           weft_plan_constant(plan, m),
                           weft_plan_constant(plan, n),
                           weft_plan_constant(plan, k)};
  matmul.lhs = declare(plan, lhs);
  matmul.rhs = declare(plan, rhs);
  matmul.bias = declare(plan, bias).place;
  matmul.out = declare(plan, out);
  if (!has_bias) matmul.bias = (WeftPlace){0};
  weft_plan_matmul(plan, &matmul);
  weft_plan_return(plan, NULL, 0);
  WeftProgram *program = load(plan);
  int64_t room = ROOM;
  WeftRunValue arguments[4];
  for (int i = 0; i < 4; i++)
    arguments[i] = upload(matrices[i].dtype, encode_all(&matrices[i]), &room);
  WeftStatus status = run_on(NULL, program, arguments, &(Results){0});

  for (int i = 0; i < batch * m * n; i++) {
    int b = i / (m * n), row = i / n % m, column = i % n;
    int sum = has_bias ? bias->values[bias->offset + column] : 0;
    for (int j = 0; j < k; j++) sum += *at(lhs, b, row, j) * *at(rhs, b, j, column);
    *at(out, b, row, column) = sum;
  }
  static char actual[8 * ROOM];
  int64_t bytes = ROOM * weft_dtype_bytes(out->dtype);
  if (status == WEFT_OK)
    MUST(weft_device_download(device, actual, arguments[3].tensor.view.data, bytes, NULL, &error));
  if (status == WEFT_OK && memcmp(actual, encode_all(out), bytes) != 0)
    status = weft_run_fail(&error, "wrong result");
  if (status != WEFT_OK)
    fprintf(stderr, "round %d: %s to %s, %d x (%d, %d, %d), bias %d: %s\n", round,
            weft_dtype_name(dtype).text, weft_dtype_name(out->dtype).text, batch, m, n, k, has_bias,
            error.message);
  for (int i = 0; i < 4; i++) release(arguments[i].tensor.storage);
  weft_program_destroy(program);
  return status;
}

static void test_missing_library(void) {
  WeftDeviceOptions options = {weft_device_info(device)->id, "libabsent.so"};
  WeftDevice *bare = weft_device_create(&options, &error);
  WeftPlan *plan = weft_plan_create();
  WeftReg one = weft_plan_constant(plan, 1);
  WeftPlanMatrix matrix = {{weft_plan_allocate(plan, weft_plan_constant(plan, 4))}, one, one, one};
  weft_plan_matmul(
      plan, &(WeftPlanMatmul){dtypes[0], dtypes[0], one, one, one, one, matrix, matrix, matrix});
  weft_plan_return(plan, NULL, 0);
  WeftProgram *program = weft_program_load(plan, &(WeftLoadOptions){bare}, &error);
  MUST_FAIL(run_on(NULL, program, NULL, &(Results){0}), "libabsent.so");
  MUST_EXIST(strstr(error.message, "; install"));
  weft_program_destroy(program);
  weft_device_destroy(bare);
}

int main(int argc, char **argv) {
  open_device(argc, argv);
  int failures = 0;
  for (int round = 0; round < 600; round++) failures += test_random_product(round) != WEFT_OK;
  CHECK(failures == 0);
  test_missing_library();
  return close_device();
}
