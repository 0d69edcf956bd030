// Two views share a byte if some indices make their addresses equal. That is a linear equation in
// bounded integers, which a search solves at once for the layouts that slicing produces.
#include "program/overlap.h"

enum { SEARCH_BUDGET = 1 << 22, MAX_TERMS = 2 * WEFT_MAX_TENSOR_RANK + 1 };

// step * x, for x in [0, limit]. `reach` and `divisor` describe the sum of this and all later
// terms.
typedef struct {
  int64_t step, limit;
  int64_t reach, divisor;
} Term;

typedef struct {
  Term terms[MAX_TERMS]; // by decreasing step
  int count;
  int64_t budget;
} Equation;

static void add_term(Equation *equation, int64_t step, int64_t limit) {
  if (!step || !limit) return;
  int at = 0;
  while (at < equation->count && equation->terms[at].step > step) at++;
  Term *term = &equation->terms[at];
  if (at == equation->count || term->step != step) {
    memmove(term + 1, term, (equation->count++ - at) * sizeof *term);
    *term = (Term){step};
  }
  term->limit += limit;
}

static void add_view(Equation *equation, const WeftTensor *tensor) {
  const DLTensor *view = &tensor->view;
  int64_t bytes = weft_dtype_bytes(view->dtype);
  if (!view->strides) {
    add_term(equation, 1, weft_tensor_element_count(tensor) * bytes - 1);
    return;
  }
  add_term(equation, 1, bytes - 1);
  for (int i = 0; i < view->ndim; i++)
    if (view->shape[i] > 1) add_term(equation, view->strides[i] * bytes, view->shape[i] - 1);
}

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
  return b ? greatest_common_divisor(b, a % b) : a;
}

static void summarize_terms(Equation *equation) {
  int64_t reach = 0, divisor = 0;
  for (int i = equation->count - 1; i >= 0; i--) {
    Term *term = &equation->terms[i];
    term->reach = reach += term->step * term->limit;
    term->divisor = divisor = greatest_common_divisor(term->step, divisor);
  }
}

// Whether the terms from `first` on can add up to `target`. Says yes when the budget is spent.
static bool is_solvable(Equation *equation, int first, int64_t target) {
  if (first == equation->count) return target == 0;
  const Term *term = &equation->terms[first];
  if (target > term->reach || target % term->divisor) return false;
  int64_t rest = term->reach - term->step * term->limit;
  for (int64_t x = WEFT_MIN(term->limit, target / term->step);
       x >= 0 && target - x * term->step <= rest; x--)
    if (--equation->budget < 0 || is_solvable(equation, first + 1, target - x * term->step))
      return true;
  return false;
}

// Counts up from a's first byte and down from b's last, so that all terms are positive.
static WeftStatus check_pair(Frame *frame, const ArgumentSpan *a, const ArgumentSpan *b) {
  const WeftTensor *first = &frame->run->arguments[a->argument].tensor;
  const WeftTensor *second = &frame->run->arguments[b->argument].tensor;
  Equation equation;
  equation.count = 0;
  equation.budget = SEARCH_BUDGET;
  add_view(&equation, first);
  add_view(&equation, second);
  summarize_terms(&equation);
  if (!is_solvable(&equation, 0, b->end - 1 - a->begin)) return WEFT_OK;
  return weft_run_fail(
      frame->error, "argument %u is written, but %s memory with argument %u; pass a copy of one",
      a->written ? a->argument : b->argument, equation.budget < 0 ? "may share" : "shares",
      a->written ? b->argument : a->argument);
}

// Each stride steps past all that the smaller ones reach. That holds for most views that slicing
// and permuting give, so the search runs only for the rest.
static bool has_nested_strides(const DLTensor *view) {
  for (int i = 0; i < view->ndim; i++) {
    if (view->shape[i] == 1) continue;
    int64_t reach = 0;
    for (int j = 0; j < view->ndim; j++)
      if (j != i && view->shape[j] > 1 && view->strides[j] <= view->strides[i])
        reach += view->strides[j] * (view->shape[j] - 1);
    if (view->strides[i] <= reach) return false;
  }
  return true;
}

// Two index tuples meet if their differences d solve sum(stride * d) = 0. Take the first axis where
// d is not 0 to have d >= 1, and shift the later ones to start from 0.
static bool overlaps_itself(const DLTensor *view) {
  if (!view->strides || has_nested_strides(view)) return false;
  for (int first = 0; first < view->ndim; first++) {
    if (view->shape[first] == 1) continue;
    Equation equation = {.budget = SEARCH_BUDGET};
    int64_t target = -view->strides[first];
    add_term(&equation, view->strides[first], view->shape[first] - 2);
    for (int i = first + 1; i < view->ndim; i++) {
      add_term(&equation, view->strides[i], 2 * (view->shape[i] - 1));
      target += view->strides[i] * (view->shape[i] - 1);
    }
    summarize_terms(&equation);
    if (target >= 0 && is_solvable(&equation, 0, target)) return true;
  }
  return false;
}

static WeftStatus measure_span(Frame *frame, ArgumentSpan *span) {
  const WeftRunValue *value = &frame->run->arguments[span->argument];
  span->begin = span->end = 0;
  span->written = frame->program->plan->arguments.items[span->argument].pattern.written;
  int64_t last = has_tensor(value->kind) ? weft_tensor_element_count(&value->tensor) - 1 : -1;
  if (last < 0) return WEFT_OK;
  const DLTensor *view = &value->tensor.view;
  __int128 reach = view->strides ? 0 : last;
  for (int i = 0; view->strides && i < view->ndim; i++)
    reach += (__int128)view->strides[i] * (view->shape[i] - 1);
  if (reach >> 56)
    return weft_run_fail(frame->error, "argument %u: its extent overflows", span->argument);
  if (span->written && overlaps_itself(view))
    return weft_run_fail(frame->error,
                         "argument %u is written, but some of its elements share memory",
                         span->argument);
  span->begin = (uintptr_t)weft_tensor_address(&value->tensor);
  span->end = span->begin + (reach + 1) * weft_dtype_bytes(view->dtype);
  return WEFT_OK;
}

// Shell sort, which takes no memory as qsort may, and one pass if nothing moved since the last run.
static void sort_spans(ArgumentSpan *spans, size_t count) {
  size_t sorted = 1;
  while (sorted < count && spans[sorted - 1].begin <= spans[sorted].begin) sorted++;
  for (size_t gap = sorted < count ? count : 1; gap > 1;) {
    gap = gap < 5 ? 1 : gap * 5 / 11;
    for (size_t i = gap; i < count; i++) {
      ArgumentSpan span = spans[i];
      size_t at = i;
      for (; at >= gap && spans[at - gap].begin > span.begin; at -= gap)
        spans[at] = spans[at - gap];
      spans[at] = span;
    }
  }
}

WeftStatus check_overlap(Frame *frame) {
  ArgumentSpan *spans = frame->spans;
  size_t count = frame->run->argument_count;
  for (size_t i = 0; i < count; i++) WEFT_TRY(measure_span(frame, &spans[i]));
  sort_spans(spans, count);
  for (size_t i = 0; i < count; i++)
    for (size_t j = i + 1; j < count && spans[j].begin < spans[i].end; j++)
      if (spans[i].written || spans[j].written) WEFT_TRY(check_pair(frame, &spans[i], &spans[j]));
  return WEFT_OK;
}
