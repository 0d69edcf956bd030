#include <weft/pass.h>

enum { FOLDED, REWRITTEN, ERASED }; // statistics

static WeftStatus canonicalize(WeftPass *pass, WEFT_UNUSED const void *options) {
  WeftGreedyCounts counts = {0};
  WEFT_TRY(weft_rewrite_greedily(pass->op, (WeftGreedyOptions){.canonicalize = true}, &counts));
  pass->statistics[FOLDED] += counts.folded;
  pass->statistics[REWRITTEN] += counts.rewritten;
  pass->statistics[ERASED] += counts.erased;
  return WEFT_OK;
}

const WeftPassDef weft_canonicalize_pass = {
    .name = "canonicalize",
    .doc = "Applies the folds and patterns of all ops until none applies, and erases dead code.",
    .is_local = true,
    .statistics = {[FOLDED] = {"folded", "folds applied, and constants merged"},
                   [REWRITTEN] = {"rewritten", "patterns applied"},
                   [ERASED] = {"erased", "dead ops and unreachable blocks"}},
    .run = canonicalize,
    .ignored_options = "max-iterations=10 max-num-rewrites=-1 region-simplify=normal top-down=true "
                       "test-convergence=false disable-patterns= enable-patterns=",
};
