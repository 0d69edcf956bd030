"""Rules for the ATen ops that become weft's own. Importing a module registers its rules."""

from . import attention, creation, indexing, losses, matmul, norms, pointwise, reductions, views

__all__ = [
    "attention",
    "creation",
    "indexing",
    "losses",
    "matmul",
    "norms",
    "pointwise",
    "reductions",
    "views",
]
