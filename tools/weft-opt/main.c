#include <weft/opt.h>
#include <weft/registry.h>

int main(int argc, char **argv) { return weft_opt_main(argc, argv, weft_register_all); }
