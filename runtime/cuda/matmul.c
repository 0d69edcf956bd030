// Matrix products on a GPU, through cuBLASLt.
#include "cuda/cuda.h"

#include <cublasLt.h>
#include <inttypes.h>
#include <weft/support/hash.h>

// clang-format off
#define CUBLAS_FUNCTIONS(X)                                                                        \
  X(Create) X(Destroy) X(GetStatusString) X(Matmul) X(MatmulAlgoGetHeuristic) X(MatmulDescCreate)  \
  X(MatmulDescDestroy) X(MatmulDescSetAttribute) X(MatrixLayoutCreate) X(MatrixLayoutDestroy)      \
  X(MatrixLayoutSetAttribute) X(MatmulPreferenceCreate) X(MatmulPreferenceDestroy)                 \
  X(MatmulPreferenceSetAttribute)
// clang-format on

typedef struct {
#define DECLARE(name) __typeof__(cublasLt##name) *(name);
  CUBLAS_FUNCTIONS(DECLARE)
} CublasApi;

#define SYMBOL(name) {"cublasLt" #name, offsetof(CublasApi, name)},
#define QUOTE(text) #text
#define LIBRARY_NAME(major) "libcublasLt.so." QUOTE(major)
static const LibrarySymbol cublas_symbols[] = {CUBLAS_FUNCTIONS(SYMBOL)};
static const LibrarySpec cublas_library = {"cuBLASLt", LIBRARY_NAME(CUBLAS_VER_MAJOR),
                                           "install cuBLAS and add its folder to LD_LIBRARY_PATH",
                                           cublas_symbols, WEFT_COUNT(cublas_symbols)};

// Calls cublasLtNAME, and gives a status. `error` must be in scope.
#define LT_CALL(cublas, name, ...)                                                                 \
  check(cublas, (cublas)->api.name(__VA_ARGS__), "cublasLt" #name, error)
#define LT_SET(cublas, Kind, object, attribute, value)                                             \
  LT_CALL(cublas, Kind##SetAttribute, object, attribute, &(value), sizeof(value))

// Each thread sets 16 bits of the result, so that one kernel serves all float types.
static const char fill_ptx[] =
    ".version 7.0\n"
    ".target sm_70\n"
    ".address_size 64\n"
    ".visible .entry fill(.param .u64 out, .param .u64 bias, .param .u64 total,\n"
    "    .param .u64 halves, .param .u64 n, .param .u64 m,\n"
    "    .param .u64 column_step, .param .u64 row_step, .param .u64 batch_step) {\n"
    "  .reg .u32 %block, %width, %thread;\n"
    "  .reg .u64 %i, %x, %part, %size, %to, %from;\n"
    "  .reg .u16 %half;\n"
    "  .reg .pred %p;\n"
    "  mov.u32 %block, %ctaid.x; mov.u32 %width, %ntid.x; mov.u32 %thread, %tid.x;\n"
    "  cvt.u64.u32 %x, %thread; mad.wide.u32 %i, %block, %width, %x;\n"
    "  ld.param.u64 %size, [total]; setp.ge.u64 %p, %i, %size; @%p ret;\n"
    "  ld.param.u64 %to, [out]; ld.param.u64 %from, [bias]; setp.ne.u64 %p, %from, 0;\n"
    "  ld.param.u64 %size, [halves]; rem.u64 %part, %i, %size; div.u64 %i, %i, %size;\n"
    "  mad.lo.u64 %to, %part, 2, %to; mad.lo.u64 %from, %part, 2, %from;\n"
    "  mul.lo.u64 %x, %size, 2;\n"
    "  ld.param.u64 %size, [n]; rem.u64 %part, %i, %size; div.u64 %i, %i, %size;\n"
    "  mad.lo.u64 %from, %part, %x, %from;\n"
    "  ld.param.u64 %x, [column_step]; mad.lo.u64 %to, %part, %x, %to;\n"
    "  ld.param.u64 %size, [m]; rem.u64 %part, %i, %size; div.u64 %i, %i, %size;\n"
    "  ld.param.u64 %x, [row_step]; mad.lo.u64 %to, %part, %x, %to;\n"
    "  ld.param.u64 %x, [batch_step]; mad.lo.u64 %to, %i, %x, %to;\n"
    "  mov.u16 %half, 0; @%p ld.u16 %half, [%from];\n"
    "  st.u16 [%to], %half;\n"
    "  ret;\n"
    "}\n";

enum {
  TABLE_SIZE = 4096,
  FILL_THREADS = 256,
  // No kernel needs more than the 16 bytes of a vector. Telling larger alignments apart would let
  // the choice of algorithm, and with it the result's bits, depend on the allocator.
  MAX_ALIGNMENT = 16,
};

// All that the choice of an algorithm depends on. It has no padding.
typedef struct {
  MatmulShape shape; // with a column-major result
  uint32_t lhs_alignment, rhs_alignment, out_alignment;
  uint32_t bias_alignment; // 0 without a bias
} Problem;

typedef struct {
  Problem problem;
  cublasLtMatmulDesc_t operation;
  cublasLtMatrixLayout_t lhs, rhs, out;
  cublasLtMatmulAlgo_t algorithm;
} Solution;

struct Cublas {
  CublasApi api;
  cublasLtHandle_t handle;
  WeftDevice *device;
  Kernel fill;
  size_t count;
  Solution *table[TABLE_SIZE]; // probed linearly, and emptied when half full
};

static WeftStatus check(const Cublas *cublas, cublasStatus_t status, const char *name,
                        WeftRunError *error) {
  if (status == CUBLAS_STATUS_SUCCESS) return WEFT_OK;
  return weft_run_fail(error, "%s failed: %s", name, cublas->api.GetStatusString(status));
}

static void destroy_solution(const Cublas *cublas, Solution *solution) {
  if (solution->operation) cublas->api.MatmulDescDestroy(solution->operation);
  if (solution->lhs) cublas->api.MatrixLayoutDestroy(solution->lhs);
  if (solution->rhs) cublas->api.MatrixLayoutDestroy(solution->rhs);
  if (solution->out) cublas->api.MatrixLayoutDestroy(solution->out);
  free(solution);
}

static void empty_table(Cublas *cublas) {
  for (size_t i = 0; i < TABLE_SIZE; i++) {
    if (cublas->table[i]) destroy_solution(cublas, cublas->table[i]);
    cublas->table[i] = NULL;
  }
  cublas->count = 0;
}

Cublas *cublas_create(WeftDevice *device, WeftRunError *error) {
  Cublas *cublas = allocate_zeroed(1, sizeof *cublas, error);
  if (!cublas) return NULL;
  cublas->device = device;
  cublas->fill.name = "fill";
  if (load_library(&cublas_library, device->blas_library, &cublas->api, error) == WEFT_OK &&
      LT_CALL(cublas, Create, &cublas->handle) == WEFT_OK)
    return cublas;
  free(cublas);
  return NULL;
}

void cublas_destroy(Cublas *cublas) {
  if (!cublas) return;
  empty_table(cublas);
  if (cublas->fill.module) cublas->device->gpu->unload_kernel(cublas->device, &cublas->fill);
  cublas->api.Destroy(cublas->handle);
  free(cublas);
}

//===--- Choosing an algorithm -------------------------------------------------------------===//

static WeftStatus find_type(DLDataType dtype, cudaDataType *type, WeftRunError *error) {
  if (dtype.code != kDLFloat && dtype.code != kDLBfloat)
    return weft_run_fail(error, "cuBLASLt cannot multiply matrices of %s",
                         weft_dtype_name(dtype).text);
  if (dtype.bits == 16)
    *type = dtype.code == kDLBfloat ? CUDA_R_16BF : CUDA_R_16F;
  else
    *type = dtype.bits == 32 ? CUDA_R_32F : CUDA_R_64F;
  return WEFT_OK;
}

typedef struct {
  DLDataType dtype;
  MatrixStrides strides;
  int64_t batch, rows, columns;
} Operand;

static WeftStatus describe_matrix(const Cublas *cublas, Operand operand,
                                  cublasLtMatrixLayout_t *layout, int32_t *operation,
                                  WeftRunError *error) {
  BlasLayout blas;
  cudaDataType type = CUDA_R_32F;
  WEFT_TRY(find_type(operand.dtype, &type, error));
  if (!find_blas_layout(operand.strides, operand.rows, operand.columns, &blas))
    return weft_run_fail(error,
                         "cuBLASLt cannot address a matrix with strides %" PRId64 " and %" PRId64,
                         operand.strides.row, operand.strides.column);
  if (operand.batch > INT32_MAX) return weft_run_fail(error, "the batch is too large for cuBLASLt");
  *operation = blas.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  WEFT_TRY(LT_CALL(cublas, MatrixLayoutCreate, layout, type,
                   blas.transposed ? operand.columns : operand.rows,
                   blas.transposed ? operand.rows : operand.columns, blas.leading));
  int32_t batch = operand.batch;
  if (batch == 1) return WEFT_OK;
  WEFT_TRY(LT_SET(cublas, MatrixLayout, *layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch));
  return LT_SET(cublas, MatrixLayout, *layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                operand.strides.batch);
}

static WeftStatus describe_operation(const Cublas *cublas, Solution *solution, const void *bias,
                                     WeftRunError *error) {
  const MatmulShape *shape = &solution->problem.shape;
  Operand a = {shape->dtype, shape->lhs, shape->batch, shape->m, shape->k};
  Operand b = {shape->dtype, shape->rhs, shape->batch, shape->k, shape->n};
  Operand c = {shape->out_dtype, shape->out, shape->batch, shape->m, shape->n};
  int32_t lhs, rhs, out;
  WEFT_TRY(describe_matrix(cublas, a, &solution->lhs, &lhs, error));
  WEFT_TRY(describe_matrix(cublas, b, &solution->rhs, &rhs, error));
  WEFT_TRY(describe_matrix(cublas, c, &solution->out, &out, error));
  bool doubles = shape->dtype.bits == 64, tf32 = shape->allow_tf32 && shape->dtype.bits == 32;
  cublasComputeType_t compute = doubles ? CUBLAS_COMPUTE_64F
                                : tf32  ? CUBLAS_COMPUTE_32F_FAST_TF32
                                        : CUBLAS_COMPUTE_32F;
  WEFT_TRY(LT_CALL(cublas, MatmulDescCreate, &solution->operation, compute,
                   doubles ? CUDA_R_64F : CUDA_R_32F));
  WEFT_TRY(LT_SET(cublas, MatmulDesc, solution->operation, CUBLASLT_MATMUL_DESC_TRANSA, lhs));
  WEFT_TRY(LT_SET(cublas, MatmulDesc, solution->operation, CUBLASLT_MATMUL_DESC_TRANSB, rhs));
  if (!bias) return WEFT_OK;
  uint32_t epilogue = CUBLASLT_EPILOGUE_BIAS;
  WEFT_TRY(
      LT_SET(cublas, MatmulDesc, solution->operation, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue));
  return LT_SET(cublas, MatmulDesc, solution->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
}

static WeftStatus ask_heuristic(const Cublas *cublas, Solution *solution,
                                cublasLtMatmulPreference_t wishes, uint64_t workspace_bytes,
                                WeftRunError *error) {
  const Problem *problem = &solution->problem;
  const struct {
    cublasLtMatmulPreferenceAttributes_t name;
    uint32_t value;
  } limits[] = {
      // Partial sums must not be rounded to 16 bits.
      {CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE},
      {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, problem->lhs_alignment},
      {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, problem->rhs_alignment},
      {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, problem->out_alignment},
      {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, problem->out_alignment},
  };
  for (size_t i = 0; i < WEFT_COUNT(limits); i++)
    WEFT_TRY(LT_SET(cublas, MatmulPreference, wishes, limits[i].name, limits[i].value));
  WEFT_TRY(LT_SET(cublas, MatmulPreference, wishes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                  workspace_bytes));
  cublasLtMatmulHeuristicResult_t best;
  int found = 0;
  WEFT_TRY(LT_CALL(cublas, MatmulAlgoGetHeuristic, cublas->handle, solution->operation,
                   solution->lhs, solution->rhs, solution->out, solution->out, wishes, 1, &best,
                   &found));
  if (!found || best.state != CUBLAS_STATUS_SUCCESS)
    return weft_run_fail(error, "cuBLASLt has no algorithm for this product");
  solution->algorithm = best.algo;
  return WEFT_OK;
}

static WeftStatus solve(const Cublas *cublas, Solution *solution, const void *bias,
                        size_t workspace_bytes, WeftRunError *error) {
  cublasLtMatmulPreference_t wishes;
  WEFT_TRY(describe_operation(cublas, solution, bias, error));
  WEFT_TRY(LT_CALL(cublas, MatmulPreferenceCreate, &wishes));
  WeftStatus status = ask_heuristic(cublas, solution, wishes, workspace_bytes, error);
  cublas->api.MatmulPreferenceDestroy(wishes);
  return status;
}

// That of every matrix in the batch.
static uint32_t alignment_of(const void *address, int64_t batch, int64_t stride, DLDataType dtype) {
  uintptr_t bits =
      (uintptr_t)address | MAX_ALIGNMENT | (batch > 1 ? stride * weft_dtype_bytes(dtype) : 0);
  return bits & -bits;
}

static Solution *find_solution(Cublas *cublas, const Matmul *matmul, size_t workspace_bytes,
                               WeftRunError *error) {
  const MatmulShape *shape = &matmul->shape;
  Problem problem = {
      *shape,
      alignment_of(matmul->lhs, shape->batch, shape->lhs.batch, shape->dtype),
      alignment_of(matmul->rhs, shape->batch, shape->rhs.batch, shape->dtype),
      alignment_of(matmul->out, shape->batch, shape->out.batch, shape->out_dtype),
      matmul->bias ? alignment_of(matmul->bias, 1, 0, shape->out_dtype) : 0,
  };
  if (cublas->count == TABLE_SIZE / 2) empty_table(cublas);
  size_t at = weft_hash_bytes(&problem, sizeof problem, 0) % TABLE_SIZE;
  for (; cublas->table[at]; at = (at + 1) % TABLE_SIZE)
    if (memcmp(&cublas->table[at]->problem, &problem, sizeof problem) == 0)
      return cublas->table[at];
  Solution *solution = allocate_zeroed(1, sizeof *solution, error);
  if (!solution) return NULL;
  solution->problem = problem;
  if (solve(cublas, solution, matmul->bias, workspace_bytes, error)) {
    destroy_solution(cublas, solution);
    return NULL;
  }
  cublas->count++;
  return cublas->table[at] = solution;
}

//===--- Multiplying -----------------------------------------------------------------------===//

// Adds the product to the result if `accumulate`. The result must be column-major.
static WeftStatus multiply(Cublas *cublas, const Matmul *matmul, bool accumulate,
                           Workspace workspace, void *stream, WeftRunError *error) {
  static const float floats[] = {0, 1};
  static const double doubles[] = {0, 1};
  bool wide = matmul->shape.dtype.bits == 64;
  const void *alpha = wide ? (const void *)&doubles[1] : &floats[1];
  const void *beta = wide ? (const void *)&doubles[accumulate] : &floats[accumulate];
  const Solution *solution = find_solution(cublas, matmul, workspace.bytes, error);
  if (!solution) return WEFT_FAILED;
  if (matmul->bias)
    WEFT_TRY(LT_SET(cublas, MatmulDesc, solution->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                    matmul->bias));
  return LT_CALL(cublas, Matmul, cublas->handle, solution->operation, alpha, matmul->lhs,
                 solution->lhs, matmul->rhs, solution->rhs, beta, matmul->out, solution->out,
                 matmul->out, solution->out, &solution->algorithm, workspace.data, workspace.bytes,
                 stream);
}

// Sets each row of the result to the bias, or to zeros.
static WeftStatus fill_result(Cublas *cublas, const Matmul *matmul, void *stream,
                              WeftRunError *error) {
  WeftDevice *device = cublas->device;
  if (!cublas->fill.module)
    WEFT_TRY(device->gpu->load_kernel(device, fill_ptx, "fill", &cublas->fill, error));
  const MatmulShape *shape = &matmul->shape;
  int64_t halves = weft_dtype_bytes(shape->out_dtype) / 2, bytes = 2 * halves;
  int64_t total = shape->batch * shape->m * shape->n * halves;
  int64_t args[] = {(intptr_t)matmul->out,
                    (intptr_t)matmul->bias,
                    total,
                    halves,
                    shape->n,
                    shape->m,
                    shape->out.column * bytes,
                    shape->out.row * bytes,
                    shape->out.batch * bytes};
  Launch launch = {&cublas->fill,
                   {(total + FILL_THREADS - 1) / FILL_THREADS, 1, 1},
                   {FILL_THREADS, 1, 1},
                   .cluster = 1,
                   .arg_count = WEFT_COUNT(args),
                   .args = args};
  return device->ops->submit(device, &(Command){COMMAND_LAUNCH, .launch = launch}, stream, error);
}

WeftStatus cublas_matmul(Cublas *cublas, const Matmul *matmul, Workspace workspace, void *stream,
                         WeftRunError *error) {
  // cuBLASLt adds a bias to each column, so a row-major result is computed as its transpose.
  Matmul flipped = transpose_matmul(matmul);
  BlasLayout layout;
  bool row_major = find_blas_layout(flipped.shape.out, flipped.shape.m, flipped.shape.n, &layout) &&
                   !layout.transposed;
  Matmul plain = row_major ? flipped : *matmul;
  bool has_epilogue = row_major && plain.shape.out_dtype.bits == plain.shape.dtype.bits &&
                      (uintptr_t)plain.bias % MAX_ALIGNMENT == 0;
  if (plain.shape.k && (!plain.bias || has_epilogue))
    return multiply(cublas, &plain, false, workspace, stream, error);
  WEFT_TRY(fill_result(cublas, matmul, stream, error));
  plain.bias = NULL;
  return plain.shape.k ? multiply(cublas, &plain, true, workspace, stream, error) : WEFT_OK;
}
