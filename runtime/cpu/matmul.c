// Matrix products on the CPU. A matrix that BLAS cannot take as it is, because of its type or its
// strides, goes through a packed copy of wide elements.
#include "cpu/cpu.h"
#include "cpu/widen.h"

#include <limits.h>

// Up to this many multiplications, BLAS leaves a product to one thread.
enum { SMALL_PRODUCT = 64 * 64 * 64 };

static const LibrarySymbol blas_symbols[] = {{"sgemm_", offsetof(Blas, sgemm)},
                                             {"dgemm_", offsetof(Blas, dgemm)}};
static const LibrarySpec blas_library = {"BLAS", "libblas.so.3",
                                         "install one, such as Debian's libopenblas0", blas_symbols,
                                         WEFT_COUNT(blas_symbols)};

// A batch of matrices of the wide type.
typedef struct {
  char *data;
  MatrixStrides strides;
  int64_t rows, columns;
  void *storage; // of a packed copy
} Matrix;

typedef struct {
  CpuDevice *cpu;
  const Matmul *matmul;
  DLDataType wide;
  Matrix lhs, rhs, out;
  WeftRunError *error;
} Product;

static WeftStatus load_blas(CpuDevice *cpu, WeftRunError *error) {
  pthread_mutex_lock(&cpu->lock);
  WeftStatus status = WEFT_OK;
  if (!cpu->blas.dgemm)
    status = load_library(&blas_library, cpu->base.blas_library, &cpu->blas, error);
  pthread_mutex_unlock(&cpu->lock);
  return status;
}

static char *element_at(const Matrix *matrix, DLDataType dtype, int64_t batch, int64_t row) {
  int64_t index = batch * matrix->strides.batch + row * matrix->strides.row;
  return matrix->data + index * weft_dtype_bytes(dtype);
}

static Matrix transposed(Matrix matrix) {
  MatrixStrides strides = {matrix.strides.batch, matrix.strides.column, matrix.strides.row};
  return (Matrix){matrix.data, strides, matrix.columns, matrix.rows, matrix.storage};
}

static bool is_usable(const Product *product, const Matrix *matrix, DLDataType dtype) {
  BlasLayout layout;
  return dtypes_equal(dtype, product->wide) &&
         find_blas_layout(matrix->strides, matrix->rows, matrix->columns, &layout) &&
         layout.leading <= INT_MAX;
}

// Turns `matrix` into uninitialized row-major memory for `batch` matrices.
static WeftStatus allocate_packed(Product *product, Matrix *matrix, int64_t batch) {
  WeftDevice *device = &product->cpu->base;
  int64_t elements = matrix->rows * matrix->columns, bytes;
  if (__builtin_mul_overflow(elements, batch * weft_dtype_bytes(product->wide), &bytes))
    return fail_out_of_memory(product->error);
  WeftTensor memory;
  WEFT_TRY(
      allocate_bytes(device->allocator, device->info.id, bytes, NULL, &memory, product->error));
  matrix->data = memory.view.data;
  matrix->storage = memory.storage;
  matrix->strides = (MatrixStrides){batch > 1 ? elements : 0, matrix->columns, 1};
  return WEFT_OK;
}

static WeftStatus prepare_input(Product *product, Matrix *matrix) {
  const MatmulShape *shape = &product->matmul->shape;
  if (is_usable(product, matrix, shape->dtype)) return WEFT_OK;
  // Packing follows the order of the memory.
  bool flip = llabs(matrix->strides.row) < llabs(matrix->strides.column);
  Matrix source = flip ? transposed(*matrix) : *matrix, packed = source;
  int64_t batch = source.strides.batch ? shape->batch : 1, rows = batch * source.rows;
  WEFT_TRY(allocate_packed(product, &packed, batch));
#pragma omp parallel for if (cpu_thread_count(rows, rows * source.columns) > 1)
  for (int64_t i = 0; i < rows; i++)
    widen_elements(shape->dtype, element_at(&packed, product->wide, 0, i),
                   element_at(&source, shape->dtype, i / source.rows, i % source.rows),
                   source.strides.column, source.columns);
  *matrix = flip ? transposed(packed) : packed;
  return WEFT_OK;
}

static void multiply_floats(const Product *product, int64_t batch, bool accumulate) {
  Matrix a = product->lhs, b = product->rhs, c = product->out;
  BlasLayout la, lb, lc;
  find_blas_layout(c.strides, c.rows, c.columns, &lc);
  if (lc.transposed) {
    a = transposed(product->rhs);
    b = transposed(product->lhs);
    c = transposed(c);
  }
  find_blas_layout(a.strides, a.rows, a.columns, &la);
  find_blas_layout(b.strides, b.rows, b.columns, &lb);
  static const float floats[] = {0, 1};
  static const double doubles[] = {0, 1};
  bool single = product->wide.bits == 32;
  const void *alpha = single ? (const void *)&floats[1] : &doubles[1];
  const void *beta = single ? (const void *)&floats[accumulate] : &doubles[accumulate];
  int m = c.rows, n = c.columns, k = a.columns;
  int lda = la.leading, ldb = lb.leading, ldc = lc.leading;
  Gemm *gemm = single ? product->cpu->blas.sgemm : product->cpu->blas.dgemm;
  gemm(la.transposed ? "T" : "N", lb.transposed ? "T" : "N", &m, &n, &k, alpha,
       element_at(&a, product->wide, batch, 0), &lda, element_at(&b, product->wide, batch, 0), &ldb,
       beta, element_at(&c, product->wide, batch, 0), &ldc, 1, 1);
}

static void multiply_integer_row(const Product *product, int64_t batch, int64_t row) {
  const Matrix *a = &product->lhs, *b = &product->rhs, *c = &product->out;
  const uint64_t *factors = (const uint64_t *)element_at(a, product->wide, batch, row);
  uint64_t *sums = (uint64_t *)element_at(c, product->wide, batch, row);
  for (int64_t k = 0; k < a->columns; k++) {
    const uint64_t *terms = (const uint64_t *)element_at(b, product->wide, batch, k);
    uint64_t factor = factors[k * a->strides.column];
    for (int64_t j = 0; j < c->columns; j++) sums[j] += factor * terms[j * b->strides.column];
  }
}

// Sets each row of the result, which must be contiguous, to the bias or to zeros.
static void initialize_sums(const Product *product) {
  const MatmulShape *shape = &product->matmul->shape;
  int64_t rows = shape->batch * shape->m;
#pragma omp parallel for if (cpu_thread_count(rows, rows * shape->n) > 1)
  for (int64_t i = 0; i < rows; i++) {
    char *row = element_at(&product->out, product->wide, i / shape->m, i % shape->m);
    if (product->matmul->bias)
      widen_elements(shape->out_dtype, row, product->matmul->bias, 1, shape->n);
    else
      memset(row, 0, shape->n * weft_dtype_bytes(product->wide));
  }
}

static void store_packed_sums(const Product *product, const Matrix *out) {
  const MatmulShape *shape = &product->matmul->shape;
  int64_t rows = shape->batch * shape->m;
#pragma omp parallel for if (cpu_thread_count(rows, rows * shape->n) > 1)
  for (int64_t i = 0; i < rows; i++)
    narrow_elements(shape->out_dtype, element_at(out, shape->out_dtype, i / shape->m, i % shape->m),
                    out->strides.column, element_at(&product->out, product->wide, 0, i), shape->n);
}

static void multiply(const Product *product, bool accumulate) {
  const MatmulShape *shape = &product->matmul->shape;
  int64_t rows = shape->batch * shape->m, each = shape->m * shape->n * shape->k;
  if (product->wide.code != kDLFloat) {
#pragma omp parallel for if (cpu_thread_count(rows, shape->batch * each) > 1)
    for (int64_t i = 0; i < rows; i++) multiply_integer_row(product, i / shape->m, i % shape->m);
  } else if (each <= SMALL_PRODUCT && cpu_thread_count(shape->batch, shape->batch * each / 8) > 1) {
#pragma omp parallel for
    for (int64_t i = 0; i < shape->batch; i++) multiply_floats(product, i, accumulate);
  } else {
    // Not in a parallel region, where BLAS would keep to one thread.
    for (int64_t i = 0; i < shape->batch; i++) multiply_floats(product, i, accumulate);
  }
}

static WeftStatus compute(Product *product) {
  const MatmulShape *shape = &product->matmul->shape;
  bool floats = product->wide.code == kDLFloat;
  bool accumulate = product->matmul->bias || !floats || !shape->k;
  if (floats) WEFT_TRY(load_blas(product->cpu, product->error));
  WEFT_TRY(prepare_input(product, &product->lhs));
  WEFT_TRY(prepare_input(product, &product->rhs));
  Matrix out = product->out;
  if (!is_usable(product, &out, shape->out_dtype) || (accumulate && out.strides.column != 1))
    WEFT_TRY(allocate_packed(product, &product->out, shape->batch));
  if (accumulate) initialize_sums(product);
  if (shape->k) multiply(product, accumulate);
  if (product->out.storage) store_packed_sums(product, &out);
  return WEFT_OK;
}

WeftStatus cpu_matmul(CpuDevice *cpu, const Matmul *matmul, WeftRunError *error) {
  const MatmulShape *shape = &matmul->shape;
  DLDataType wide = wide_dtype(shape->dtype);
  if (!wide.bits || !dtypes_equal(wide, wide_dtype(shape->out_dtype)))
    return weft_run_fail(error, "the CPU cannot multiply matrices of %s into %s",
                         weft_dtype_name(shape->dtype).text,
                         weft_dtype_name(shape->out_dtype).text);
  if (shape->m > INT_MAX || shape->n > INT_MAX || shape->k > INT_MAX)
    return weft_run_fail(error, "BLAS takes matrices of at most %d rows and columns", INT_MAX);
  Product product = {cpu,
                     matmul,
                     wide,
                     .lhs = {(char *)matmul->lhs, shape->lhs, shape->m, shape->k},
                     .rhs = {(char *)matmul->rhs, shape->rhs, shape->k, shape->n},
                     .out = {matmul->out, shape->out, shape->m, shape->n},
                     .error = error};
  WeftStatus status = compute(&product);
  WeftAllocator *allocator = cpu->base.allocator;
  void *copies[] = {product.lhs.storage, product.rhs.storage, product.out.storage};
  for (size_t i = 0; i < WEFT_COUNT(copies); i++)
    if (copies[i]) allocator->release(allocator, copies[i]);
  return status;
}
