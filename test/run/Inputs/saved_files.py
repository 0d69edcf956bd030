"""Check that files give the same result however they were saved, and that names stay text."""

import json
import re
import shutil
import subprocess
from pathlib import Path

# It would end a string, a label, a comment or a line, start a format, or leave a folder.
NAME = '../é 名"; } */ %n\n.entry x'
QUOTED = '"' + NAME.replace('"', '\\"').replace("\n", "\\n") + '"'

PROGRAM = f"""// Größe: 2 mal 3
!m = tensor<2x3xf32>
coll.group @{QUOTED}
func.func @main(%x: !m) -> !m {{
  %f = coll.all_reduce sum %x group @{QUOTED} : !m -> !coll.future<!m> loc({QUOTED}:1:2)
  %y = coll.wait_tensor %f : !coll.future<!m>
  %z = arith.addf %y, %x : !m loc({QUOTED}:3:4)
  return %z : !m
}}
"""
RESULT = "result 0: dense<[[2.0, 4.0, 6.0], [8.0, 10.0, 13.0]]> : tensor<2x3xf32>\n"

KERNELS = "\n".join(
    f"kernel.func @{name}(%bad: i1) attributes {{max_threads = 1}} {{\n"
    f"  kernel.report {QUOTED} if %bad\n}}"
    for name in (QUOTED, QUOTED.replace("é", "ü"))
)

FORMS = {
    "plain.mlir": PROGRAM,
    "windows.MLIR": "\ufeff" + PROGRAM.replace("\n", "\r\n"),
    "tabs and no last newline.mlir": PROGRAM.replace("  ", "\t").rstrip(),
    "模型 (copy 2).mlir": PROGRAM,
}


def output(*command: str, text: str = "") -> str:
    return subprocess.check_output(command, input=text, encoding="utf-8")


for array, source in ("données sizes 2.npy", "matrix.npy"), ("X.NPY", "fortran.npy"):
    shutil.copy(Path(__file__).parent / source, array)
    for file, text in FORMS.items():
        Path(file).write_bytes(text.encode())
        assert output("weft-run", file, "-i", array) == RESULT, (file, array)

# A marker counts only on a line of its own, with any line end.
parts = f"{PROGRAM}// ----- a rule\n// -----\n{PROGRAM}".replace("\n", "\r\n")
assert output("weft-run", "--split-input-file", "-i", "X.NPY", text=parts) == 2 * RESULT

before = set(Path().rglob("*"))
output("weft-run", "plain.mlir", "--trace=trace.json", "--dump-dir=dump", "-o", "out")
expected = r"trace.json|out(/result0.npy)?|dump(/[\w-]+\.(mlir|txt))?"
for path in set(Path().rglob("*")) - before:
    assert re.fullmatch(expected, str(path)), path

events = json.loads(Path("trace.json").read_bytes())["traceEvents"]
assert f"all_reduce on group '{NAME}' at {NAME}:1:2" in [event["name"] for event in events]

ptx = output("weft-translate", "--to-ptx", text=KERNELS)
entries = re.findall(r"\.entry (.*)\(", ptx)
assert len(set(entries)) == ptx.count(".entry") == 2 and ptx.isascii(), ptx
assert all(re.fullmatch(r"weft_\w+", entry) for entry in entries), entries
