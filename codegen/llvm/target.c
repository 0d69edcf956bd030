#include "llvm/target.h"

LLVMValueRef access_address(const Build *b, const Access *access) {
  LLVMValueRef offset = access->offset;
  return LLVMBuildGEP2(b->ir, lane_type(access->type), access->pointer, &offset, 1, "");
}

LLVMTypeRef param_word_type(const Build *b, LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMPointerTypeKind ? type : int_type(b, 64);
}

LLVMValueRef param_from_word(const Build *b, LLVMValueRef word, LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMPointerTypeKind: return word;
  case LLVMIntegerTypeKind: return LLVMBuildTruncOrBitCast(b->ir, word, type, "");
  default:
    word = LLVMBuildTruncOrBitCast(b->ir, word, int_type(b, 8 * lane_bytes(b, type)), "");
    return LLVMBuildBitCast(b->ir, word, type, "");
  }
}

LLVMValueRef aligned_load(const Build *b, LLVMTypeRef type, LLVMValueRef address,
                          unsigned alignment) {
  LLVMValueRef load = LLVMBuildLoad2(b->ir, type, address, "");
  LLVMSetAlignment(load, alignment);
  return load;
}

LLVMValueRef aligned_store(const Build *b, LLVMValueRef value, LLVMValueRef address,
                           unsigned alignment) {
  LLVMValueRef store = LLVMBuildStore(b->ir, value, address);
  LLVMSetAlignment(store, alignment);
  return store;
}
