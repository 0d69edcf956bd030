from typing import Any

def open_device(gpu: int, blas_library: str, /) -> object: ...

class Executable:
    def __init__(
        self,
        *,
        text: str,
        device: object,
        custom_ops: tuple[tuple[Any, ...], ...],
        groups: tuple[tuple[str, int, int, object], ...],
        constants: tuple[Any, ...],
        arguments: tuple[int, ...],
        argument_kinds: str,
        result_kinds: str,
        outputs: tuple[int, ...],
        input_count: int,
        pass_options: str,
        dump_dir: str | None,
        cache_dir: str | None,
        spmd: bool,
        cuda_graphs: bool,
    ) -> None: ...
    def __call__(self, inputs: list[Any], /) -> list[Any]: ...
    def writes(self, position: int, /) -> bool: ...
    def summary(self) -> tuple[list[tuple[str, str, str]], int, str]: ...
