"""weft, but it is an error to leave an ATen op to PyTorch."""

import weft


def refuse_aten_calls(report):
    left = [name for name in report.names("call") if not name.startswith("cases::")]
    assert not left, f"left to PyTorch: {left}"


def backend(module, inputs):
    return weft.backend(module, inputs, options={"report": refuse_aten_calls})
