// The containers and conventions that every layer shares.
#ifndef WEFT_SUPPORT_H
#define WEFT_SUPPORT_H

#include <weft/support/arena.h>
#include <weft/support/array.h>
#include <weft/support/base.h>
#include <weft/support/buffer.h>
#include <weft/support/file.h>
#include <weft/support/hash.h>
#include <weft/support/ints.h>
#include <weft/support/map.h>
#include <weft/support/string.h>

#endif
