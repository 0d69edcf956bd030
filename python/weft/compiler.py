"""Turns a graph into something to call: translates it, and hands the text to the C library."""

from __future__ import annotations

import functools
import itertools
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import torch
from torch import fx

from . import _C
from .groups import Group
from .options import Options, Report, Step
from .ownership import take_over
from .translator import Translator


def compile_graph(
    module: fx.GraphModule, options: Options | None = None, *, expendable: Collection[int] = ()
) -> Callable[[list[Any]], list[Any]]:
    """Compiles a functional ATen graph whose nodes have `meta["val"]`, as AOTAutograd makes them.

    The result takes one list of inputs, which it empties, and returns a list of outputs. It may
    reuse the memory of the inputs at the positions in `expendable`, and first copies any of those
    that something besides the list still holds.
    """
    options = options or Options()
    translation = Translator(module, options.cost, expendable).translate()
    groups = [Group(name, translation.device) for name in translation.groups]
    executable = _C.Executable(
        text=translation.text,
        device=_device(translation.device),
        custom_ops=translation.custom_ops,
        groups=tuple(group.describe() for group in groups if not group.is_alone()),
        constants=translation.constants,
        arguments=translation.arguments,
        argument_kinds=translation.argument_kinds,
        result_kinds=translation.result_kinds,
        outputs=translation.outputs,
        input_count=len(module.graph.find_nodes(op="placeholder")),
        pass_options=options.passes,
        dump_dir=_new_folder(Path(options.dump)) if options.dump else None,
        cache_dir=None if options.cache_dir is None else os.fspath(options.cache_dir),
        spmd=options.spmd,
        cuda_graphs=options.cuda_graphs,
    )
    if options.report:
        options.report(_report(translation.text, executable))
    # The mark tells AOTAutograd to pass a list. Its wrappers copy it only from an instance.
    boxed: Any = functools.partial(executable)
    if overwritten := [position for position in expendable if executable.writes(position)]:
        boxed = functools.partial(_call_on_own_inputs, executable, overwritten)
    boxed._boxed_call = True
    boxed.calls_pytorch = bool(translation.custom_ops or translation.groups)
    return boxed


def _call_on_own_inputs(
    executable: _C.Executable, overwritten: list[int], inputs: list[Any]
) -> list[Any]:
    for position in overwritten:
        take_over(inputs, position)
    return executable(inputs)


@functools.cache
def _device(device: torch.device) -> object:
    """Matmuls go to the BLAS or the cuBLASLt that PyTorch has loaded, which its library finds."""
    library = Path(torch.__path__[0], "lib", f"libtorch_{device.type}.so")
    if device.type == "cuda":
        torch.cuda.init()
    return _C.open_device(-1 if device.index is None else device.index, str(library))


def _new_folder(parent: Path) -> str:
    """The first of parent/graph0, parent/graph1, ... that no compile, of any rank, has taken."""
    for number in itertools.count():
        folder = parent / f"graph{number}"
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return str(folder)


def _report(text: str, executable: _C.Executable) -> Report:
    steps, compiled, summary = executable.summary()
    return Report(
        ir=text,
        # The target of a call is the op's name, and a number that tells its signatures apart.
        steps=tuple(Step(kind, name.partition("#")[0], where) for kind, name, where in steps),
        kernels_compiled=compiled,
        summary=summary,
    )
