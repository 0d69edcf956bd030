// Numbers, alone and as the elements of dense and sparse data and of dense arrays.
#include "text/hex.h"
#include "text/print.h"

// As in MLIR, more numbers than this are printed in hex.
enum { MAX_DECIMAL_ELEMENTS = 100 };

bool print_number(WeftPrinter *p, const WeftType *type, const uint64_t *words) {
  if (weft_type_is_float(type)) {
    WeftBits bits = type->width > 64 ? (WeftBits)words[1] << 64 | words[0] : words[0];
    char *text = weft_buffer_reserve(&p->out, WEFT_FLOAT_TEXT_SIZE);
    p->out.size += weft_float_format(text, type->format, bits);
    return text[1] == 'x';
  }
  if (weft_type_is_i1(type)) {
    put(p, words[0] ? "true" : "false");
  } else {
    char *text = weft_buffer_reserve(&p->out, weft_bigint_text_size(type->width));
    p->out.size += weft_bigint_format(text, words, type->width, type->signedness != WEFT_UNSIGNED);
  }
  return false;
}

static void print_stored_number(WeftPrinter *p, const WeftType *type, const char *data) {
  uint64_t small[2] = {0}, *words = small;
  if (type->width > 128)
    words = WEFT_NEW_ARRAY(p->scratch, uint64_t, weft_bigint_words(type->width));
  memcpy(words, data, weft_type_element_bytes(type));
  if (type->width == 1)
    put(p, words[0] ? "true" : "false");
  else
    print_number(p, type, words);
}

void print_array_elements(WeftPrinter *p, const WeftAttr *array) {
  size_t size = weft_type_element_bytes(array->type);
  for (size_t i = 0; i < array->dense.count; i++) {
    put_separator(p, i);
    print_stored_number(p, array->type, (const char *)array->dense.data + i * size);
  }
}

// Hex

void print_hex(WeftPrinter *p, const void *data, size_t size) {
  enum { PIECE = 32 << 10 };
  for (size_t done = 0, piece; done < size; done += piece) {
    if (done) printer_flush(p);
    piece = WEFT_MIN(size - done, PIECE);
    hex_encode((const uint8_t *)data + done, piece, weft_buffer_reserve(&p->out, 2 * piece));
    p->out.size += 2 * piece;
  }
}

// Hex data holds eight i1 to a byte.
static const void *pack_bits(WeftPrinter *p, const uint8_t *bools, size_t count) {
  uint8_t *bytes = WEFT_NEW_ARRAY(p->scratch, uint8_t, (count + 7) / 8);
  for (size_t i = 0; i < count; i++) bytes[i / 8] |= bools[i] << i % 8;
  return bytes;
}

static void print_dense_hex(WeftPrinter *p, const WeftAttr *attr) {
  const WeftType *element = attr->type->element;
  size_t count = attr->dense.count;
  put(p, "\"0x");
  if (element->width == 1)
    print_hex(p, pack_bits(p, attr->dense.data, count), (count + 7) / 8);
  else
    print_hex(p, attr->dense.data, count * weft_type_element_bytes(element));
  put_char(p, '"');
}

// Dense data

static size_t stored_count(const WeftAttr *attr) {
  return attr->kind == WEFT_ATTR_DENSE_STRINGS ? attr->elements.count : attr->dense.count;
}

static void print_element(WeftPrinter *p, const WeftAttr *attr, size_t index) {
  if (attr->kind == WEFT_ATTR_DENSE_STRINGS) {
    print_quoted(p, attr->elements.items[index]->string);
    return;
  }
  const WeftType *type = attr->type->element;
  size_t size = weft_type_element_bytes(type);
  const char *data = (const char *)attr->dense.data + index * size;
  if (type->kind != WEFT_TYPE_COMPLEX) {
    print_stored_number(p, type, data);
    return;
  }
  put_char(p, '(');
  print_stored_number(p, type->element, data);
  put_char(p, ',');
  print_stored_number(p, type->element, data + size / 2);
  put_char(p, ')');
}

// How many of the innermost lists start at element `index`.
static size_t lists_starting_at(WeftInts shape, size_t index) {
  size_t count = 0;
  while (count < shape.count && index % shape.items[shape.count - 1 - count] == 0)
    index /= shape.items[shape.count - 1 - count++];
  return count;
}

static void put_repeated(WeftPrinter *p, char c, size_t count) {
  while (count--) put_char(p, c);
}

static void print_nested(WeftPrinter *p, const WeftAttr *attr) {
  WeftInts shape = attr->type->shaped.shape;
  for (size_t i = 0; i < stored_count(attr); i++) {
    put_separator(p, i);
    put_repeated(p, '[', lists_starting_at(shape, i));
    print_element(p, attr, i);
    put_repeated(p, ']', lists_starting_at(shape, i + 1));
  }
}

static void print_dense(WeftPrinter *p, const WeftAttr *attr, bool allows_hex) {
  size_t count = stored_count(attr);
  if (count == 1)
    print_element(p, attr, 0);
  else if (allows_hex && attr->kind == WEFT_ATTR_DENSE && count > MAX_DECIMAL_ELEMENTS)
    print_dense_hex(p, attr);
  else
    print_nested(p, attr);
}

static void print_sparse(WeftPrinter *p, const WeftAttr *attr) {
  put(p, "sparse<");
  if (stored_count(attr->sparse.indices)) {
    print_dense(p, attr->sparse.indices, false);
    put(p, ", ");
    print_dense(p, attr->sparse.values, true);
  }
  put_char(p, '>');
}

static bool is_elided(const WeftPrinter *p, const WeftAttr *attr) {
  if (!p->options.elide_elements || attr->kind == WEFT_ATTR_DENSE_RESOURCE) return false;
  if (attr->kind == WEFT_ATTR_SPARSE)
    return is_elided(p, attr->sparse.indices) || is_elided(p, attr->sparse.values);
  return stored_count(attr) > 1 && (int64_t)stored_count(attr) > p->options.max_elements;
}

void print_elements_attr(WeftPrinter *p, const WeftAttr *attr) {
  p->contextual++;
  if (is_elided(p, attr)) {
    put(p, "dense_resource<__elided__>");
  } else if (attr->kind == WEFT_ATTR_SPARSE) {
    print_sparse(p, attr);
  } else if (attr->kind == WEFT_ATTR_DENSE_RESOURCE) {
    put(p, "dense_resource<");
    print_resource_name(p, attr->resource);
    put_char(p, '>');
  } else {
    put(p, "dense<");
    print_dense(p, attr, true);
    put_char(p, '>');
  }
}
