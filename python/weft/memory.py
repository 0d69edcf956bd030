"""Layout and identity: where the tensors of a graph lie when somebody else can see them.

Values in the IR have neither. So each tensor that a node yields remembers how it was traced, and
becomes a memref with those strides, in the storage of what it views, at a boundary.
"""

from __future__ import annotations

from typing import Any

import sympy
import torch
from torch.fx.experimental.symbolic_shapes import statically_known_true

from . import sizes
from .builder import ELEMENT_TYPES, Builder, Shape, Size, Value, extent, shaped
from .sizes import mixed, plain, plain_shape
from .tensor import Tensor


class Traced(Tensor):
    """The tensor of a node. It has a storage of its own, unless it is a view of `base`."""

    __slots__ = ("base", "fake")

    def __init__(self, value: Tensor, fake: torch.Tensor, parent: Traced | None = None) -> None:
        self.builder, self.name, self.type = value.builder, value.name, value.type
        self.shape, self.dtype = value.shape, value.dtype
        self.fake = fake
        # Offsets count in elements, so a chain of views is shortened only within one dtype.
        if parent and parent.base and self.dtype == parent.dtype == parent.base.dtype:
            parent = parent.base
        self.base: Traced | None = parent

    @property
    def strides(self) -> Shape:
        return strides_of(self.fake)

    @property
    def offset(self) -> Size:
        return plain(self.fake.storage_offset())


class Opaque(Value):
    """A Python object that the program passes on unread, such as a complex or a remote tensor.

    It travels as the storage of an empty memref.
    """

    __slots__ = ("fake",)
    TYPE = "memref<0xi8>"

    def __init__(self, name: str, fake: Any) -> None:
        super().__init__(name, self.TYPE)
        self.fake = fake


def owner(x: Traced) -> Traced:
    """The tensor in whose storage `x` lies, counting in the same elements."""
    return x.base if x.base and x.base.dtype == x.dtype else x


def storage_of(fake: Any) -> int | None:
    """A number that tensors have in common if they share a storage."""
    is_strided = isinstance(fake, torch.Tensor) and fake.layout == torch.strided
    return fake.untyped_storage()._cdata if is_strided and torch._C._has_storage(fake) else None


def reach(x: torch.Tensor) -> Any:
    """How many elements its last lies past its first."""
    return sum((size - 1) * stride for size, stride in zip(x.shape, x.stride(), strict=True))


def is_native(fake: Any, device: torch.device) -> bool:
    """Whether a program on `device` can compute with this traced value."""
    return (
        isinstance(fake, torch.Tensor)
        and fake.dtype in ELEMENT_TYPES
        and fake.device == device
        and fake.layout == torch.strided
        and not (fake.is_neg() or fake.is_nested)
    )


def is_host_scalar(fake: Any) -> bool:
    """A CPU tensor without axes, which eager lets mix with the tensors of any device."""
    return is_native(fake, torch.device("cpu")) and fake.dim() == 0


def may_be_seed(fake: Any) -> bool:
    """The attention ops trace their generator's state as on the GPU, and keep it on the CPU."""
    return isinstance(fake, torch.Tensor) and fake.dtype == torch.int64 and fake.dim() == 0


def shape_of(fake: torch.Tensor) -> Shape:
    return tuple([size if type(size) is int else _symbolic_size(size) for size in fake.shape])


def _symbolic_size(size: Any) -> Size:
    """An axis broadcasts if a guard says that it has size 1, even if its expression does not."""
    return 1 if size.node.hint == 1 and statically_known_true(size == 1) else plain(size)


def strides_of(fake: torch.Tensor) -> Shape:
    return tuple(map(_ignoring_emptiness, plain_shape(fake.stride())))


def _ignoring_emptiness(stride: Size) -> Size:
    """Turns Max(1, n) into n: if they differ, the tensor is empty and strides address nothing."""
    if isinstance(stride, int):
        return stride
    return plain(
        stride.replace(
            lambda x: x.func.__name__ == "Max" and len(x.args) == 2 and x.args[0] == 1,
            lambda x: x.args[1],
        )
    )


def row_major(shape: Shape) -> Shape:
    return tuple(sizes.product(shape[axis + 1 :]) for axis in range(len(shape)))


def memref_type(shape: Shape, strides: Shape, dtype: torch.dtype) -> str:
    if strides == row_major(shape):
        return f"memref<{shaped(shape, dtype)}>"
    return f"memref<{shaped(shape, dtype)}, strided<[{', '.join(map(extent, strides))}]>>"


def traced_type(fake: torch.Tensor) -> str:
    return memref_type(shape_of(fake), strides_of(fake), fake.dtype)


def read(builder: Builder, memref: Value, fake: torch.Tensor) -> Tensor:
    name = builder.define(f"nd.read {memref} : {memref.type}")
    return Tensor(builder, name, shape_of(fake), fake.dtype)


def write(x: Tensor, memref: Value) -> None:
    x.builder.statement(f"nd.write {x} to {memref} : {memref.type}")


def bind_shape(builder: Builder, value: Value, shape: Shape) -> None:
    for axis, size in enumerate(shape):
        if not isinstance(size, int):
            actual = builder.value(f"nd.dim {value}, {axis} : {value.type}", "index")
            sizes.bind(builder, size, actual)


def adopt(builder: Builder, memref: Value, fake: torch.Tensor) -> Traced:
    """The tensor in a memref that comes from outside, whose sizes and strides give symbols."""
    shape, strides = shape_of(fake), strides_of(fake)
    bind_shape(builder, memref, shape)
    if strides != row_major(shape):
        for axis, stride in enumerate(strides):
            addresses = shape[axis] != 1 and 0 not in shape
            if isinstance(stride, sympy.Expr) and (addresses or stride.is_Symbol):
                actual = builder.value(f"nd.stride {memref}, {axis} : {memref.type}", "index")
                if addresses or not sizes.is_bound(builder, stride):
                    sizes.bind(builder, stride, actual)
    x = Traced(read(builder, memref, fake), fake)
    builder.known[x] = memref
    return x


def materialize(x: Tensor, strides: Shape) -> Value:
    """A fresh memref that holds `x`."""
    type = memref_type(x.shape, strides, x.dtype)
    text = f"nd.to_memref {x} strides {mixed(x.builder, strides)} : {x.type} -> {type}"
    return x.builder.value(text, type)


def view_text(builder: Builder, offset: Size, shape: Shape, strides: Shape) -> str:
    start = sizes.index(builder, offset)
    return f"offset {start} sizes {mixed(builder, shape)} strides {mixed(builder, strides)}"


def view(
    builder: Builder, memref: Value, offset: Size, shape: Shape, strides: Shape, dtype: torch.dtype
) -> Value:
    type = memref_type(shape, strides, dtype)
    where = view_text(builder, offset, shape, strides)
    return builder.value(f"nd.view {memref} {where} : {memref.type} -> {type}", type)


def memref_of(x: Traced) -> Value:
    """`x` as eager would hold it. Tensors that share a storage there share one here."""
    builder, base = x.builder, x.base
    if x not in builder.known:
        if base is None:
            builder.known[x] = materialize(x, x.strides)
        else:
            offset = x.offset - base.offset if x.dtype == base.dtype else 0
            memref = view(builder, memref_of(base), offset, x.shape, x.strides, x.dtype)
            builder.known[x] = memref
    return builder.known[x]


def read_view(parent: Traced, fake: torch.Tensor) -> Tensor:
    """The value of any view of `parent`, from its traced offset, sizes and strides alone."""
    unread = Tensor(parent.builder, "", shape_of(fake), fake.dtype)
    return read(parent.builder, memref_of(Traced(unread, fake, parent)), fake)
