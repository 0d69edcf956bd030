// Maps strided matrices to the column-major ones of BLAS and cuBLASLt.
#include "device/device.h"

// The stride of an extent of 1 steps over nothing, so it can be whatever suits.
static bool is_column_major(int64_t row_stride, int64_t column_stride, int64_t rows,
                            int64_t columns, int64_t *leading) {
  int64_t least = WEFT_MAX(rows, 1);
  *leading = columns > 1 && rows > 0 ? column_stride : least;
  return (row_stride == 1 || rows <= 1 || !columns) && *leading >= least;
}

bool find_blas_layout(MatrixStrides strides, int64_t rows, int64_t columns, BlasLayout *layout) {
  layout->transposed =
      !is_column_major(strides.row, strides.column, rows, columns, &layout->leading);
  return !layout->transposed ||
         is_column_major(strides.column, strides.row, columns, rows, &layout->leading);
}

static MatrixStrides transpose(MatrixStrides strides) {
  return (MatrixStrides){strides.batch, strides.column, strides.row};
}

Matmul transpose_matmul(const Matmul *matmul) {
  const MatmulShape *shape = &matmul->shape;
  Matmul result = *matmul;
  result.lhs = matmul->rhs;
  result.rhs = matmul->lhs;
  result.shape.m = shape->n;
  result.shape.n = shape->m;
  result.shape.lhs = transpose(shape->rhs);
  result.shape.rhs = transpose(shape->lhs);
  result.shape.out = transpose(shape->out);
  return result;
}
