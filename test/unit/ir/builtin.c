// RUN: unit-ir-builtin
#include "check.h"

#include <math.h>
#include <weft/ir.h>

static void equal_parts_give_one_pointer(WeftContext *ctx) {
  const WeftType *f32 = weft_type_f32(ctx);
  int64_t shape[] = {2, WEFT_DYNAMIC};
  const WeftType *tensor = weft_type_tensor(weft_ints(shape, 2), f32);
  shape[0] = 3;
  CHECK(tensor == weft_type_from_text(ctx, weft_string("tensor<2x?xf32>")));
  CHECK(tensor != weft_type_memref(weft_type_shape(tensor), f32));
  CHECK(weft_type_function(ctx, WEFT_TYPES(f32), (WeftTypes){0}) !=
        weft_type_function(ctx, (WeftTypes){0}, WEFT_TYPES(f32)));
  CHECK(weft_attr_int(weft_type_int(ctx, 8), -1) == weft_attr_int(weft_type_int(ctx, 8), 255));
  CHECK(weft_attr_int(weft_type_int(ctx, 200), -2) ==
        weft_attr_from_text(ctx, weft_string("-2 : i200")));
  CHECK(weft_attr_float(f32, 0.0) != weft_attr_float(f32, -0.0));
  CHECK(weft_attr_distinct(weft_attr_unit(ctx)) != weft_attr_distinct(weft_attr_unit(ctx)));
}

static void dense_data_has_one_form(WeftContext *ctx) {
  const WeftType *i32 = weft_type_i32(ctx), *type = weft_type_tensor(WEFT_INTS(3), i32);
  CHECK(weft_attr_dense(type, (int32_t[]){7, 7, 7}, 3) ==
        weft_attr_splat(type, weft_attr_int(i32, 7)));
  static const _Alignas(8) int32_t data[] = {7, 7, 8};
  const WeftAttr *adopted = weft_attr_dense_adopt(type, data, 3);
  CHECK(adopted->dense.data == data && adopted == weft_attr_dense(type, (int32_t[]){7, 7, 8}, 3));
  CHECK(weft_attr_element_bits(adopted, 2) == 8 && !weft_attr_as_splat(adopted));
  CHECK(weft_attr_problem(weft_attr_dense(type, data, 2)));
}

static void dictionaries_are_sorted(WeftContext *ctx) {
  const WeftAttr *a = weft_attr_cstring(ctx, "a"), *b = weft_attr_cstring(ctx, "b");
  const WeftAttr *dict =
      weft_attr_dict(ctx, WEFT_SPAN(WeftNamedAttrs, WeftNamedAttr, {b, a}, {a, a}, {b, b}));
  CHECK(dict == weft_attr_dict_with(weft_attr_dict_with(NULL, a, a), b, b));
  CHECK(weft_attr_dict_find(dict, b->string) == b);
  CHECK(!weft_attr_dict_find(weft_attr_dict_with(dict, b, NULL), b->string));
}

static void strides_follow_the_shape(WeftContext *ctx) {
  int64_t strides[3], offset;
  CHECK(weft_type_strides(weft_type_memref(WEFT_INTS(2, WEFT_DYNAMIC, 5), weft_type_f32(ctx)),
                          strides, &offset));
  CHECK(weft_ints_equal(weft_ints(strides, 3), WEFT_INTS(WEFT_DYNAMIC, 5, 1)) && offset == 0);
}

static void shared_locations_are_searched_once(WeftContext *ctx) {
  WeftLoc position = weft_loc_position(weft_attr_cstring(ctx, "a.mlir"), 3, 4), nowhere = {0};
  for (int i = 0; i < 100000; i++) nowhere = weft_loc_call_site(ctx, nowhere, nowhere);
  CHECK(
      weft_loc_equal(weft_loc_find_position(weft_loc_call_site(ctx, nowhere, position)), position));
  CHECK(
      weft_loc_equal(weft_loc_fused(ctx, (WeftLoc[]){position, {0}, position}, 3, NULL), position));
  CHECK(weft_loc_equal(weft_loc_from_attr(weft_loc_to_attr(ctx, position)), position));
}

static bool reads_back(WeftFloatFormat format, WeftBits bits) {
  char text[WEFT_FLOAT_TEXT_SIZE];
  WeftString literal = {text, weft_float_format(text, format, bits)};
  double value = weft_float_to_double(format, bits);
  if (weft_string_starts_with(literal, "0x")) {
    uint64_t word;
    return weft_bigint_parse(&word, 64, WEFT_UNSIGNED, literal, false) && word == bits;
  }
  double magnitude = weft_float_parse(weft_string_slice(literal, text[0] == '-', literal.size));
  return weft_float_from_double(format, copysign(magnitude, value)) == bits;
}

// All values of the small formats, and as many of the others, spread over their bits.
static void floats_read_back(void) {
  for (WeftFloatFormat format = 0; format < WEFT_FLOAT_FORMAT_COUNT; format++) {
    uint32_t width = weft_float_info(format)->width;
    for (uint64_t i = 0; width <= 64 && i < UINT64_C(1) << WEFT_MIN(width, 16); i++)
      CHECK(reads_back(format, weft_bits_truncate(width > 16 ? weft_hash_mix(0, i) : i, width)));
  }
}

// The processor's conversion is the reference for the one that serves every format.
static void rounding_matches_the_processor(void) {
  for (uint64_t i = 0; i < 100000; i++) {
    uint64_t random = weft_hash_mix(0, i), ties = i % 2 ? ~UINT64_C(0) << 28 : ~UINT64_C(0);
    uint64_t bits = (random & ~(UINT64_C(0x7FF) << 52) & ties) | (1023 - 155 + i % 290) << 52;
    double value = weft_float_to_double(WEFT_FLOAT_F64, bits);
    CHECK(weft_float_convert(WEFT_FLOAT_F32, WEFT_FLOAT_F64, bits) ==
          weft_float_from_double(WEFT_FLOAT_F32, value));
  }
  CHECK(weft_float_from_double(WEFT_FLOAT_F8E8M0FNU, -0.0) == 0);
}

int main(void) {
  WeftContext *ctx = weft_context_create();
  equal_parts_give_one_pointer(ctx);
  dense_data_has_one_form(ctx);
  dictionaries_are_sorted(ctx);
  strides_follow_the_shape(ctx);
  shared_locations_are_searched_once(ctx);
  floats_read_back();
  rounding_matches_the_processor();
  weft_context_destroy(ctx);
}
