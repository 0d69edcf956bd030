#include "cpu/widen.h"

#include <math.h>

static float widen_bf16(uint16_t half) {
  uint32_t bits = (uint32_t)half << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static uint16_t narrow_bf16(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#define KEEP(value) (value)
#define IS_SET(value) ((value) != 0)

// code, bits, narrow type, wide type, widening, narrowing
#define ELEMENT_TYPES(X)                                                                           \
  X(kDLFloat, 64, double, double, KEEP, KEEP)                                                      \
  X(kDLFloat, 32, float, float, KEEP, KEEP)                                                        \
  X(kDLFloat, 16, _Float16, float, KEEP, KEEP)                                                     \
  X(kDLBfloat, 16, uint16_t, float, widen_bf16, narrow_bf16)                                       \
  X(kDLInt, 64, int64_t, int64_t, KEEP, KEEP)                                                      \
  X(kDLInt, 32, int32_t, int64_t, KEEP, KEEP)                                                      \
  X(kDLInt, 16, int16_t, int64_t, KEEP, KEEP)                                                      \
  X(kDLInt, 8, int8_t, int64_t, (int64_t), KEEP)                                                   \
  X(kDLUInt, 64, uint64_t, uint64_t, KEEP, KEEP)                                                   \
  X(kDLUInt, 32, uint32_t, uint64_t, KEEP, KEEP)                                                   \
  X(kDLUInt, 16, uint16_t, uint64_t, KEEP, KEEP)                                                   \
  X(kDLUInt, 8, uint8_t, uint64_t, KEEP, KEEP)                                                     \
  X(WEFT_DL_BOOL, 8, uint8_t, uint64_t, KEEP, IS_SET)

#define DTYPE_KEY(code, bits) ((code) << 8 | (bits))

DLDataType wide_dtype(DLDataType dtype) {
  bool is_float = dtype.code == kDLFloat || dtype.code == kDLBfloat;
  uint8_t wide_code = is_float ? kDLFloat : dtype.code == kDLInt ? kDLInt : kDLUInt;
  switch (DTYPE_KEY(dtype.code, dtype.bits)) {
#define WIDE_DTYPE(code, bits, Narrow, Wide, widen, narrow)                                        \
  case DTYPE_KEY(code, bits): return (DLDataType){wide_code, 8 * sizeof(Wide), 1};
    ELEMENT_TYPES(WIDE_DTYPE)
  default: return (DLDataType){0};
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types and casts.
void widen_elements(DLDataType dtype, void *wide, const void *narrow, int64_t stride,
                    int64_t count) {
  switch (DTYPE_KEY(dtype.code, dtype.bits)) {
#define WIDEN(code, bits, Narrow, Wide, widen, unused)                                             \
  case DTYPE_KEY(code, bits):                                                                      \
    _Pragma("omp simd") for (int64_t i = 0; i < count; i++)((Wide *)wide)[i] =                     \
        widen(((const Narrow *)narrow)[i * stride]);                                               \
    break;
    ELEMENT_TYPES(WIDEN)
  default: assert(false);
  }
}

void narrow_elements(DLDataType dtype, void *narrow, int64_t stride, const void *wide,
                     int64_t count) {
  switch (DTYPE_KEY(dtype.code, dtype.bits)) {
#define NARROW(code, bits, Narrow, Wide, unused, round)                                            \
  case DTYPE_KEY(code, bits):                                                                      \
    _Pragma("omp simd") for (int64_t i = 0; i < count; i++)((Narrow *)narrow)[i * stride] =        \
        round(((const Wide *)wide)[i]);                                                            \
    break;
    ELEMENT_TYPES(NARROW)
  default: assert(false);
  }
}
// NOLINTEND(bugprone-macro-parentheses)
