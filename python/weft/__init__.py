"""weft's backend for torch.compile: `torch.compile(model, backend="weft")`."""

from .backend import backend
from .compiler import compile_graph
from .options import Options, Report, Step

__all__ = ["Options", "Report", "Step", "backend", "compile_graph"]
