"""Seeded random programs in which views, mutation and custom ops meet.

A program is Python source. Each candidate statement is tried in eager, and kept if it runs. Values
are small integers in floats, so that results are exact.
"""

import copy
import random

import custom_ops
import torch

VIEWS = [
    "{a}.transpose(0, -1)",
    "{a}[{i}:]",
    "{a}[..., :{j}]",
    "{a}[::2]",
    "{a}[{i}]",
    "{a}[..., -1]",
    "{a}.unsqueeze({i})",
    "{a}.reshape(-1)",
    "{a}.diagonal()",
    "{a}.split(2, -1)[{i}]",
    "{a}.detach()",
]
VALUES = [
    "{a} + {b}",
    "{a} * {j}",
    "{a} - {b}.sum()",
    "{a}.clone()",
    "{a}.contiguous()",
    "{a}.flip(0)",
    "{a}.sum(0)",
    "{a}.amax(-1, keepdim=True)",
    "{a}.cumsum(-1)",
    "{a}.sort(0).values",
    "{a}.clamp(-2, 2) @ {b}.clamp(-2, 2).mT",
    "{a}[rows]",
    "torch.zeros_like({a})",
    "torch.cat([{a}, {b}])",
    "torch.where({a} > 0, {a}, {b})",
    "{a}.slice_scatter({b}, 0, {i})",
    "{a}.index_add(0, rows, {b}[:2])",
    "torch.cond({b}.sum() > 0, lambda t: t + 1, lambda t: t * 2, ({a},))",
    "bump({a})",
    "weigh_by_strides({a})",
]
STATEMENTS = [
    "{a}.add_({b})",
    "{a}.mul_(-1)",
    "{a}.copy_({b})",
    "{a}.copy_({a}.flip(-1))",
    "{a}[{i}].fill_({j})",
    "{a}[rows] = {b}[:2].clone()",
    "{a}[1:] = {a}[:-1].clone()",
    "scale_({a}, -2.0)",
    "double_then_add_({a}, {b})",
    "count_up_([{a}, {b}])",
]
SHAPES = [(4, 4), (4, 4), (4,), (3, 4), (2, 4, 4), (4, 1), (5, 3)]


def _scope(device):
    return {**vars(custom_ops), "rows": torch.tensor([1, 0], device=device)}


def _is_defined(statement, variables, scope):
    """Runs the statement on `variables`, unless eager refuses it or leaves its result open."""
    trial = copy.deepcopy(variables)
    try:
        exec(statement.replace("torch.cond", "_cond"), {**scope, **trial}, trial)
    except (RuntimeError, IndexError):
        return False
    if any(x.numel() and x.abs().max() > 2**16 for x in trial.values()):
        return False
    variables.update(trial)
    return True


def _races(template, a, b):
    """An elementwise write whose source shares its storage may see its own writes, or not."""
    shared = a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()
    return shared and template in ("{a}.add_({b})", "{a}.copy_({b})")


def _choose(rng, variables, count):
    """Favours late variables, so that views of views and of temporaries are common."""
    return rng.choices(list(variables), [i * i + 1 for i in range(len(variables))], k=count)


def generate(seed, device):
    """The source of a function, the function, and its arguments."""
    # Statements are tried on the CPU, since a GPU does not recover from an index out of range.
    rng, scope = random.Random(seed), _scope("cpu")
    scope["_cond"] = lambda flag, yes, no, operands: (yes if flag else no)(*operands)
    numbers = torch.Generator().manual_seed(seed)
    args = [torch.randint(-3, 4, rng.choice(SHAPES), generator=numbers).float() for _ in range(3)]
    variables = {f"x{i}": x.clone() for i, x in enumerate(args)}
    lines, length = [f"def program({', '.join(variables)}):"], rng.randint(4, 14)
    while len(lines) <= length:
        group = rng.choice([VIEWS, VALUES, STATEMENTS])
        template, (a, b) = rng.choice(group), _choose(rng, variables, 2)
        statement = template.format(a=a, b=b, i=rng.randint(0, 1), j=rng.randint(1, 3))
        if group is not STATEMENTS:
            statement = f"x{len(variables)} = {statement}"
        if not _races(template, variables[a], variables[b]) and _is_defined(
            statement, variables, scope
        ):
            lines.append(f"    {statement}")
    lines.append(f"    return {', '.join(_choose(rng, variables, 4))}")
    source = "\n".join(lines)
    scope = _scope(device)
    exec(source, scope)
    return source, scope["program"], [x.to(device) for x in args]
