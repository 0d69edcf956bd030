"""Schedules seeded random graphs, and checks what the scheduler promises of every result."""

import random
import re
import subprocess

HEADER = """
coll.group @g0 {size = 2, weft.latency = 20.0}
coll.group @g1 {size = 2, weft.latency = 5.0}
"""
MIB = [1, 4, 16]
EXTRA_MIB = 8


def tensor(mib):
    return f"tensor<{mib << 20}xi8>"


def function(rng, name):
    values = [(f"%arg{i}", mib) for i, mib in enumerate(MIB)]
    arguments = ", ".join(f"{value}: {tensor(mib)}" for value, mib in values)
    lines, futures, updated = [], [], set()

    def wait():
        future, mib = futures.pop(rng.randrange(len(futures)))
        lines.append(f"{future}w = coll.wait_tensor {future} : !coll.future<{tensor(mib)}>")
        values.append((f"{future}w", mib))

    for i in range(rng.randrange(5, 60)):
        (a, a_mib), (b, b_mib) = (rng.choice(values[-6:]) for _ in "ab")
        cost, kind = f"{{weft.cost = {rng.randrange(25, 200)}.0", rng.random()
        if kind < 0.35:
            lines.append(
                f"%v{i} = coll.all_reduce sum {a} group @g{rng.randrange(2)} {cost}, id = {i}}} "
                f": {tensor(a_mib)} -> !coll.future<{tensor(a_mib)}>"
            )
            futures.append((f"%v{i}", a_mib))
        elif kind < 0.45 and a not in updated:
            updated.add(a)
            lines.append(
                f"%v{i} = hop.auto_functionalized_v2 @bump{a_mib}(x = base 0) bases({a}) {cost}}} "
                f": ({tensor(a_mib)}) -> {tensor(a_mib)}"
            )
            values.append((f"%v{i}", a_mib))
        else:
            mib = rng.choice(MIB)
            lines.append(
                f"%v{i} = hop.call @f{a_mib}_{b_mib}_{mib}(a = {a}, b = {b}) {cost}}} "
                f": ({tensor(a_mib)}, {tensor(b_mib)}) -> {tensor(mib)}"
            )
            values.append((f"%v{i}", mib))
        while futures and rng.random() < 0.7:
            wait()
    while futures:
        wait()
    last, mib = values[-1]
    body = "\n".join([*lines, f"return {last} : {tensor(mib)}"])
    return f"func.func @{name}({arguments}) -> {tensor(mib)} {{\n{body}\n}}\n"


def module(rng):
    text = HEADER
    for a in MIB:
        text += f"hop.custom_op @bump{a}(x = mut memref<{a << 20}xi8>)\n"
        for b, c in ((b, c) for b in MIB for c in MIB):
            text += (
                f"hop.custom_op @f{a}_{b}_{c}(a = {tensor(a)}, b = {tensor(b)}) -> {tensor(c)}\n"
            )
    return text + "".join(function(rng, f"graph{i}") for i in range(300))


def schedule(text, options):
    flag = f"--schedule-overlap=report extra-mb={EXTRA_MIB} extra-ratio=0 {options}"
    done = subprocess.run(["weft-opt", flag], input=text, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr[-2000:]
    remarks = re.findall(r"remark: .*predicted (.*)", done.stderr)
    return done.stdout, [[float(n) for n in re.findall(r"[\d.]+", remark)] for remark in remarks]


def main():
    text = module(random.Random(1))
    for options in ("", "spmd"):
        output, reports = schedule(text, options)
        assert output == schedule(text, options)[0], "the order differs from run to run"
        _, rated_again = schedule(output, f"reorder=false {options}")
        assert len(reports) == len(rated_again) == 300
        for report, again in zip(reports, rated_again, strict=True):
            step, step_before, bound, _, _, peak, peak_before = report[:7]
            assert bound <= step <= step_before, report
            assert peak <= peak_before + EXTRA_MIB, report
            assert (step, peak) == (again[0], again[5]), (
                f"the IR is not what was rated: {again}, {report}"
            )
        assert sum(report[0] for report in reports) < 0.95 * sum(report[1] for report in reports)
        if not options:
            assert re.findall(r"id = (\d+)", output) == re.findall(r"id = (\d+)", text)


main()
