// The tables from which authors define types and attributes. Each parameter is stored as an
// attribute, so interning, parsing and printing need no code of the author's.
//
//   const WeftTypeDef future_type = {
//       .name = "coll.future",
//       .params = {{.name = "value", .kind = &weft_type_attr}},
//       .format = "`<` $value `>`",
//   };
//   weft_type_custom(ctx, &future_type, WEFT_ATTRS(weft_attr_type(tensor)));
#ifndef WEFT_PARAMS_H
#define WEFT_PARAMS_H

#include <weft/attrs.h>

WEFT_BEGIN_DECLS

typedef struct WeftAttrConstraint WeftAttrConstraint;
typedef struct WeftParser WeftParser;
typedef struct WeftPrinter WeftPrinter;
typedef struct WeftValue WeftValue;

enum { WEFT_MAX_PARAMS = 8 };

typedef struct WeftParamDef {
  const char *name;
  const WeftAttrConstraint *kind; // NULL admits any attribute
  bool optional;
} WeftParamDef;

struct WeftTypeDef {
  const char *name; // "dialect.type"
  const char *doc;
  WeftParamDef params[WEFT_MAX_PARAMS];
  const char *format; // what follows the name; see <weft/format.h>
  // Checks what the table cannot say, and returns what is wrong or NULL.
  const char *(*verify)(const WeftType *type);
  // Checks how a value of this type is used, once the structure of all IR is verified.
  WeftStatus (*verify_uses)(WeftValue *value);
  // The escape from `format`; give both or neither.
  const WeftType *(*parse)(WeftParser *parser);
  void (*print)(WeftPrinter *printer, const WeftType *type);
};

struct WeftAttrDef {
  const char *name; // "dialect.attribute"
  const char *doc;
  WeftParamDef params[WEFT_MAX_PARAMS];
  const char *format;
  const char *(*verify)(const WeftAttr *attr);
  const WeftAttr *(*parse)(WeftParser *parser);
  void (*print)(WeftPrinter *printer, const WeftAttr *attr);
};

static inline size_t weft_params_count(const WeftParamDef params[WEFT_MAX_PARAMS]) {
  size_t count = 0;
  while (count < WEFT_MAX_PARAMS && params[count].name) count++;
  return count;
}

WEFT_END_DECLS

#endif
