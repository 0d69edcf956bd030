"""Random functions in arith, math, scf and cf that end, and that have no undefined result.

Operands are mostly recent values and neutral constants, so that folds and patterns apply often.
"""

import random
from collections.abc import Callable

from harness import words

WIDTHS = {"i1": 1, "i8": 8, "i32": 32, "i64": 64, "index": 64, "f16": 16, "f32": 32, "f64": 64}
TYPES = list(WIDTHS)
INTS, FLOATS = TYPES[:4], TYPES[5:]
CMPI = words("eq ne eq ne slt sle sgt sge ult ule ugt uge")
CMPF = words("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true")

RESULTS = 16  # of each function

Value = tuple[str, str]  # name and type


def names(values: list[Value]) -> str:
    return ", ".join(name for name, _ in values)


def types(values: list[Value]) -> str:
    return ", ".join(type for _, type in values)


def typed(values: list[Value]) -> str:
    return f"{names(values)} : {types(values)}" if values else ""


def declared(values: list[Value]) -> str:
    return ", ".join(f"{name}: {type}" for name, type in values)


def assigned(arguments: list[Value], inits: list[Value]) -> str:
    return ", ".join(f"{a} = {b}" for (a, _), (b, _) in zip(arguments, inits, strict=True))


class Generator:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        self.scope: list[Value] = []
        self.count = 0
        self.depth = 0
        self.favourites = rng.sample(TYPES, 2)

    def fresh(self, type: str) -> Value:
        self.count += 1
        return f"%v{self.count}", type

    def define(self, type: str, text: str) -> str:
        value = self.fresh(type)
        self.lines.append(f"{value[0]} = {text}")
        self.scope.append(value)
        return value[0]

    def constant(self, type: str, *choices: object) -> str:
        usual = ["0.0", "-0.0", "1.0", "2.5", "-3.0"] if type in FLOATS else [0, 1, -1, 2, 5, -7]
        literal = self.rng.choice(choices or (usual[:2] if type == "i1" else usual))
        return self.define(type, f"arith.constant {literal} : {type}")

    def pick(self, type: str) -> str:
        found = [name for name, each in self.scope if each == type]
        if self.rng.random() < 0.2:
            return self.constant(type)
        return found[-min(1 + int(self.rng.expovariate(0.6)), len(found))]

    def pick_all(self, like: list[Value]) -> list[Value]:
        return [(self.pick(type), type) for _, type in like]

    def any_type(self) -> str:
        return self.rng.choice(self.favourites * 4 + TYPES)

    def some_values(self) -> list[Value]:
        return [self.fresh(self.any_type()) for _ in range(self.rng.randrange(4))]

    def compare(self) -> None:
        type = self.any_type()
        op = f"cmpf {self.rng.choice(CMPF)}" if type in FLOATS else f"cmpi {self.rng.choice(CMPI)}"
        self.define("i1", f"arith.{op}, {self.pick(type)}, {self.pick(type)} : {type}")

    def select(self) -> None:
        type = self.any_type()
        operands = f"{self.pick('i1')}, {self.pick(type)}, {self.pick(type)}"
        self.define(type, f"arith.select {operands} : {type}")

    def cast(self) -> None:
        source, target, sign = self.any_type(), self.any_type(), self.rng.choice("su")
        widens = WIDTHS[source] < WIDTHS[target]
        if source == target or (source in FLOATS and target not in FLOATS):
            return
        if "index" in (source, target):
            op = None if target in FLOATS else self.rng.choice(["index_cast", "index_castui"])
        elif source in FLOATS:
            op = "extf" if widens else "truncf"
        else:
            op = f"{sign}itofp" if target in FLOATS else f"ext{sign}i" if widens else "trunci"
        if op:
            self.define(target, f"arith.{op} {self.pick(source)} : {source} to {target}")

    def arithmetic(self) -> None:
        type, choice = self.any_type(), self.rng.choice
        left, right = self.pick(type), self.pick(type)
        if type in FLOATS:
            binary = choice(
                ["addf", "subf", "mulf", "divf", "maximumf", "minimumf", "maxnumf", "minnumf"]
            )
            unary = choice(["arith.negf", "arith.negf", "math.absf", "math.floor"])
            text = choice([f"arith.{binary} {left}, {right}"] * 2 + [f"{unary} {left}"])
        elif type != "i1" and self.rng.random() < 0.2:
            op = choice(words("divsi divui ceildivsi floordivsi remsi remui shli shrsi shrui"))
            right = self.constant(type, 1, 3, 0 if op.startswith("sh") else 1)
            text = f"arith.{op} {left}, {right}"
        else:
            op = choice(
                words("addi subi addi subi muli andi ori xori xori maxsi minsi maxui minui")
            )
            text = f"arith.{op} {left}, {right}"
        self.define(type, f"{text} : {type}")

    def ops(self, most: int) -> None:
        simple = [self.arithmetic] * 12 + [self.compare, self.select, self.cast] * 3
        nesting = [self.if_, self.if_, self.for_, self.while_, self.switch, self.parallel, self.cfg]
        for _ in range(self.rng.randrange(most + 1)):
            self.rng.choice(simple + nesting * (self.depth < 2))()

    def region(self, header: str, arguments: list[Value], end: Callable[[], str]) -> None:
        """Add `header`, some ops, and the terminator that `end` returns."""
        outer = self.scope
        self.scope, self.depth = outer + arguments, self.depth + 1
        self.lines.append(header)
        self.ops(self.rng.choice([0, 2, 5]))
        self.lines.append(end())
        self.scope, self.depth = outer, self.depth - 1

    def yielding(self, like: list[Value]) -> Callable[[], str]:
        return lambda: f"scf.yield {typed(self.pick_all(like))}\n}}"

    def opening(self, results: list[Value], text: str) -> str:
        return f"{names(results)} = {text}" if results else text

    def if_(self) -> None:
        results = self.some_values()
        header = f"scf.if {self.pick('i1')} -> ({types(results)}) {{"
        self.region(self.opening(results, header), [], self.yielding(results))
        self.region("else {", [], self.yielding(results))
        self.scope += results

    def bound(self) -> str:
        if self.rng.random() < 0.5:
            return self.constant("index", 0, 1, 2, 3)
        return self.define("index", f"arith.andi {self.pick('index')}, %three : index")

    def for_(self) -> None:
        results, index = self.some_values() or [self.fresh("i32")], self.fresh("index")
        carried = [self.fresh(type) for _, type in results]
        bounds = f"{self.bound()} to {self.bound()} step {self.constant('index', 1, 2)}"
        inits = f"iter_args({assigned(carried, self.pick_all(results))}) -> ({types(results)})"
        header = self.opening(results, f"scf.for {index[0]} = {bounds} {inits} {{")
        self.region(header, [index, *carried], self.yielding(results))
        self.scope += results

    def count_down(self, counter: str) -> tuple[str, str]:
        """Return the counter's next value, and whether to go on."""
        less = self.define("index", f"arith.subi {counter}, %one : index")
        return less, self.define("i1", f"arith.cmpi sgt, {counter}, %one : index")

    def while_(self) -> None:
        before = [self.fresh("index"), *self.some_values()]
        results = [self.fresh("index"), *self.some_values()]
        after = [self.fresh(type) for _, type in results]
        inits = [(self.bound(), "index"), *self.pick_all(before[1:])]

        def test() -> str:
            less, goes_on = self.count_down(before[0][0])
            passed = [(less, "index"), *self.pick_all(results[1:])]
            return f"scf.condition({goes_on}) {typed(passed)}\n}}"

        signature = f"({types(before)}) -> ({types(results)})"
        header = f"scf.while ({assigned(before, inits)}) : {signature} {{"
        self.region(self.opening(results, header), before, test)
        self.region(
            f"do {{\n^bb0({declared(after)}):",
            after,
            lambda: f"scf.yield {typed([after[0], *self.pick_all(before[1:])])}\n}}",
        )
        self.scope += results

    def switch(self) -> None:
        results = self.some_values() or [self.fresh("i32")]
        self.lines.append(
            self.opening(results, f"scf.index_switch {self.bound()} -> {types(results)}")
        )
        for label in ("case 0", "case 2", "default"):
            self.region(f"{label} {{", [], self.yielding(results))
        self.scope += results

    def parallel(self) -> None:
        result, indices = self.fresh("i32"), [self.fresh("index"), self.fresh("index")]
        lower, upper = (f"({self.bound()}, {self.bound()})" for _ in range(2))
        grid = f"({names(indices)}) = {lower} to {upper} step (%one, %three)"
        header = self.opening([result], f"scf.parallel {grid} init ({self.pick('i32')}) -> i32 {{")
        a, b, total = (self.fresh("i32") for _ in range(3))
        combine = f"^bb0({declared([a, b])}):\n{total[0]} = arith.addi {typed([a, b])[:-5]}"
        tail = f"{{\n{combine}\nscf.reduce.return {typed([total])}\n}}\n}}"
        self.region(header, indices, lambda: f"scf.reduce({self.pick('i32')} : i32) {tail}")
        self.scope.append(result)

    def cfg(self) -> None:
        """Blocks that branch forward, and back to the first while a counter lasts."""
        results = self.some_values()
        blocks = [[self.fresh("index"), *self.some_values()] for _ in range(self.rng.randint(1, 4))]
        label = f"^b{self.count}_"

        def jump(to: int, counter: str) -> str:
            return f"{label}{to}({typed([(counter, 'index'), *self.pick_all(blocks[to][1:])])})"

        def branch(at: int) -> str:
            counter = blocks[at][0][0]
            if at + 1 == len(blocks):
                less, goes_on = self.count_down(counter)
                return f"cf.cond_br {goes_on}, {jump(0, less)}, {label}end"
            a, b, c = (jump(self.rng.randrange(at + 1, len(blocks)), counter) for _ in range(3))
            conditional = f"cf.cond_br {self.pick('i1')}, {a}, {b}"
            switch = f"cf.switch {self.pick('i8')} : i8, [default: {a}, 1: {b}, -1: {c}]"
            return self.rng.choice([f"cf.br {a}", conditional, conditional, switch])

        header = self.opening(results, f"scf.execute_region -> ({types(results)}) {{")
        self.region(header, [], lambda: f"cf.br {jump(0, self.bound())}")
        for at, arguments in enumerate(blocks):
            self.region(f"{label}{at}({declared(arguments)}):", arguments, lambda at=at: branch(at))
        self.region(f"{label}end:", blocks[-1], self.yielding(results))
        self.scope += results

    def function(self, size: int) -> str:
        arguments = [self.fresh(type) for type in TYPES + self.favourites]
        self.scope = list(arguments)
        self.lines = ["%one = arith.constant 1 : index", "%three = arith.constant 3 : index"]
        self.ops(size)
        results = self.rng.choices(self.scope[len(arguments) - 1 :], k=RESULTS)
        header = f"func.func @main({declared(arguments)}) -> ({types(results)}) {{"
        return "\n".join([header, *self.lines, f"return {typed(results)}", "}"])
