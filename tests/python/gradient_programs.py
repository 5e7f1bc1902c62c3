"""Random programs of floats, for the tests of derivatives.

Each takes the numbers `a` and `b`, the vector `w` of m elements and the matrix `W` of n by m. Its
values stay moderate, so that central differences are accurate.
"""

import random
import re

# The variables of each shape: a scalar, (m,), (n,), (n, m) and (m, m).
VARIABLES = {"S": ["s", "r"], "V": ["v", "u"], "P": ["p", "q"], "M": ["x", "y"], "Q": ["c"]}
PARAMETERS = {"S": ["a", "b", "0.7"], "V": ["w"], "P": ["randn(n)"], "M": ["W"], "Q": ["eye(m)"]}

# In a form, $X is an expression of the form's own shape, $S to $Q one of that shape, $I an index
# below m, and $T a number that grows with the steps of the loops around it.
ELEMENTWISE = """
$X + $X; $X - $X; $X * $X; $X * $S; $S - $X; $X / (1.5 + sin($X)); -$X; sin($X); tanh($X)
exp(cos($X)); log(2 + sin($X)); sqrt(1 + $X ** 2); abs($X + 0.1); maximum($X, $S + 0.01)
minimum($X, 0.3); where($X > 0.05, $X, $X); fma($X, $X, $S); (2 + sin($X)) ** sin($S)
sqrt(maximum(sin($X), 0)) ** 3; hypot($X, 1); expit($X); normal($X, 2 + sin($S)); f64($X)
"""
FORMS = {
    "S": """
np.sum($V); mean($P); mean($M); np.max($V); np.min($P); prod(1 + 0.3 * sin($V))
var($P); var($M, ddof=1)
$V[$I]; $M[-1, $I]; $V @ $V; $P[$T % n]; np.sum($V[: $I]); quantile($P, 0.3); logsumexp($V)
np.sum($M[1:, ::2]); np.trace($Q); log(2 + mean(sin($P))); $T * $S / 9; np.sum(diff($P) ** 2)
np.sum($P[randint(0, n, 4)]); np.sum(np.convolve($V, $P) ** 2); np.sum($M.reshape(m, n)[0])
np.linalg.det(sin($Q) + m * eye(m)) / m**m; np.sum(sin(concatenate([$V, $P])) * arange(m + n))
""",
    "V": """
mean($M, axis=0); np.max($M, axis=0); $M[$T % n]; $Q @ $V; $P @ $M / n; cumsum($V)
sort($V); flip($V)
roll($V, $I); cumprod(sin($V)); cummax($V); $V[permutation(m)]; $V[randint(0, m, m)]; diag($Q)
solve(sin($Q) + m * eye(m), $V); softmax($V); $V * randn(m); full(m, $S); var($M, axis=0)
concatenate([$V[1:], $V[:1]]); bincount(randint(0, m, n), $P, m)
""",
    "P": """
np.sum($M, axis=1); np.min($M, axis=1); $M[:, $I]; $M @ $V; $V[randint(0, m, n)]; $P * randn(n)
$M[arange(n), randint(0, m, n)]; $P - mean($P); $Q[randint(0, m, n), randint(0, m, n)]; $P[::-1]
$Q[$I][randint(0, m, n)]; $P * $V[$I]; sort($P); interp($P, linspace(-2, 2, m), $V); $P * $S
prod(cos($M), axis=1); var($M, axis=1); $Q[$I, randint(0, m, n)]
""",
    "M": """
$M * $V; $P[:, None] + $V; $M @ $Q; cumsum($M, axis=1); cummin($M, axis=0); sort($M, axis=1)
$M.T.reshape(n, m); $M * randn(n, m); $M[:, ::-1]; $M[randint(0, n, n)]; $V[randint(0, m, (n, m))]
softmax($M, axis=1); outer($P, $V); roll($M, 1, axis=0); broadcast_to($V, (n, m))
""",
    "Q": """
outer($V, $V); $Q.T; $M.T @ $M / n; $Q @ $Q; tril($Q); diag($V); inv(sin($Q) + m * eye(m))
cholesky(eye(m) + outer(*[$V] * 2))
""",
}
WRITES = """
v[$I] = $S; v[$I] += $S; x[:, $I] = $P; x[$T % n, $I] = $S; p[1:] = $P[:-1]; c[$I] *= sin($V)
v[randint(0, m, 3)] = $P[:3]; np.add.at(u, randint(0, m, n), $P)
y[arange(n), randint(0, m, n)] = $P
np.multiply.at(u, randint(0, m, n), cos($P)); np.maximum.at(v, randint(0, m, n), $P); q[::2] = $S
"""

# The function that a vmap runs for each path, given a number z and a vector e.
PATHS = [
    "for j in range(k):\n  z = sin(z * $S + e[j % m] * randn())\n  if z > 0.5:\n    break",
    "while rand() < 0.7:\n  z = cos(z * w[randint(0, m)] + $S)\n  e = sin(e + z)",
    "if z > 0.1:\n  z = z * $S\nelse:\n  e[randint(0, m)] = z",
    "for j in range(randint(0, 4)):\n  e[j % m] = tanh(z + a)\n  z = z + e @ w",
]


def choices(text: str) -> list[str]:
    return [form.strip() for form in re.split(r"[;\n]", text) if form.strip()]


def indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.steps: list[str] = []
        self.names = 0

    def filled(self, form: str, shape: str, depth: int) -> str:
        def part(match: re.Match[str]) -> str:
            step = self.random.choice(self.steps or ["2"])
            if match[1] in "IT":
                return step if match[1] == "T" else f"({step} + {self.random.randrange(3)}) % m"
            return self.expression(shape if match[1] == "X" else match[1], depth)

        return re.sub(r"\$(\w)", part, form)

    def expression(self, shape: str, depth: int) -> str:
        if depth <= 0 or self.random.random() < 0.25:
            return self.random.choice(VARIABLES[shape] * 2 + PARAMETERS[shape][:2])
        form = self.random.choice(choices(self.random.choice([ELEMENTWISE, FORMS[shape]])))
        return f"({self.filled(form, shape, depth - 1)})"

    def block(self, count: int, nesting: int) -> list[str]:
        return [line for _ in range(count) for line in self.statement(nesting)]

    def statement(self, nesting: int) -> list[str]:
        luck = self.random.random()
        if luck < 0.3 and nesting > 0:
            return self.compound(nesting - 1)
        if luck < 0.45:
            return [self.filled(self.random.choice(choices(WRITES)), "S", 1)]
        shape = self.random.choice("SVPPMQ")
        name = self.random.choice(VARIABLES[shape])
        return [f"{name} = sin({name} / 2 + {self.expression(shape, 2)})"]

    def compound(self, nesting: int) -> list[str]:
        self.names += 1
        name, kind = f"t{self.names}", self.random.choice(["for"] * 3 + ["if", "while", "vmap"])
        test = f"{self.expression('S', 1)} > {self.random.uniform(-0.5, 0.5):.3f}"
        if kind == "vmap":
            body = self.filled(self.random.choice(PATHS), "S", 0).split("\n")
            head = [f"def {name}(z, e):", *indented([*body, "return z + np.sum(e)"])]
            return [*head, f"p = sin(vmap({name})(q, x))"]
        if kind == "if":
            sides = [indented(self.block(count, nesting)) for count in (2, 1)]
            return [f"if {test}:", *sides[0], "else:", *sides[1]]
        count = self.random.choice(["k", "k", "3", "randint(0, 5)", *self.steps])
        if kind == "for":
            head = [f"for {name} in range({count}):"]
            self.steps += [] if "rand" in count else [name]
        else:
            head = ["while rand() < 0.7:"]
        body = self.block(self.random.randint(1, 3), nesting)
        self.steps = [step for step in self.steps if step != name]
        if self.random.random() < 0.2:
            body += [f"if {test}:", "  break"]
        return [*head, *indented(body)]


def program(seed: int) -> str:
    writer = Writer(seed)
    lines = [
        "s, r, v, u = f64(a), f64(b), w * b, randn(m)",
        "p, q, x, y, c = a * randn(n), sin(b + randn(n)), W + a, randn(n, m), outer(w, randn(m))",
        *writer.block(writer.random.randint(2, 4), 2),
        "z = s * r + v @ u + mean(p * q + p) + mean(x * y + x) + np.sum(sin(c))",
        f"return z + {writer.expression('S', 2)}",
    ]
    return "\n".join(["import numpy as np", "def main(a, b, w, W, n, m, k):", *indented(lines), ""])
