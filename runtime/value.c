#include <stdio.h>
#include <weft/runtime/value.h>

WeftStatus weft_run_fail(WeftRunError *error, const char *format, ...) {
  va_list args;
  va_start(args, format);
  vsnprintf(error->message, sizeof error->message, format, args);
  va_end(args);
  return WEFT_FAILED;
}

WeftDTypeName weft_dtype_name(DLDataType dtype) {
  static const char *const prefixes[] = {
      [kDLInt] = "i", [kDLUInt] = "u", [kDLFloat] = "f", [kDLBfloat] = "bf", [kDLComplex] = "c"};
  WeftDTypeName name = {"bool"};
  if (dtype.code < WEFT_COUNT(prefixes) && prefixes[dtype.code])
    snprintf(name.text, sizeof name.text, "%s%d", prefixes[dtype.code], dtype.bits);
  else if (dtype.code != WEFT_DL_BOOL)
    snprintf(name.text, sizeof name.text, "dtype %d (%d bits)", dtype.code, dtype.bits);
  return name;
}

int64_t weft_tensor_element_count(const WeftTensor *tensor) {
  uint64_t count = 1;
  for (int i = 0; i < tensor->view.ndim; i++) count *= tensor->view.shape[i];
  return count;
}
