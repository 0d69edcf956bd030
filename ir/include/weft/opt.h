// The main function of weft-opt, for tools that bring their own dialects and passes.
//
//   int main(int argc, char **argv) { return weft_opt_main(argc, argv, register_mine); }
#ifndef WEFT_OPT_H
#define WEFT_OPT_H

#include <weft/context.h>

WEFT_BEGIN_DECLS

// Being a program, this alone of the library's functions prints, and may handle signals. `setup`
// registers dialects and passes. Returns the exit status.
int weft_opt_main(int argc, char **argv, WeftStatus (*setup)(WeftContext *ctx));

WEFT_END_DECLS

#endif
