"""Programs from text, and the same bits from the command, C++ and Python."""

import pickle
import subprocess
import sys
from typing import Any

import numpy as np
import pytest
from support import SOURCE, assert_same, built, command, output_of, python

import catenc as ct


def test_the_command_cpp_and_python_give_the_same_bits() -> None:
    text = """spot = 100 * exp(0.05 - sigma * sigma / 2 + sigma * randn(paths))
payoff = exp(-0.05) * maximum(spot - 100, 0)
mean(payoff), std(payoff) / sqrt(paths)"""

    @ct.jit
    def price(paths: ct.Tensor, sigma: ct.Tensor) -> Any:
        spot = 100 * ct.exp(0.05 - sigma * sigma / 2 + sigma * ct.randn(paths))
        payoff = ct.exp(-0.05) * ct.maximum(spot - 100, 0)
        return ct.mean(payoff), ct.std(payoff) / ct.sqrt(paths)

    _, _, value, _, error, *_ = output_of(built("tests/python/price_option")).split()
    from_cpp = np.array(value, np.float32), np.array(error, np.float32)
    assert abs(from_cpp[0] - 10.4505836) < 5 * from_cpp[1]
    for program in price, ct.compile(text):
        assert_same(program(paths=10**6, sigma=0.2, generator=ct.Generator(42)), from_cpp)
    printed = command("-e", text, "paths=1000000", "sigma=0.2", "--seed", "42")
    assert (printed["0"], printed["1"]) == from_cpp


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("asian", {"paths": 1e3, "sigma": 0.3}),
        ("gemm_inputs", {"l": 2, "gaussian": True}),
        ("sample_tokens", {"logits": [[2, 1.1, 0.3, -1], [0.7, 0.1, 0.2, 3]]}),
    ],
)
def test_a_file_gives_the_commands_bits_and_counter(name: str, arguments: dict[str, Any]) -> None:
    file = SOURCE / "examples" / f"{name}.ctn"
    bindings = [f"{key}={value}" for key, value in arguments.items()]
    expected = command(file, *bindings, "--seed", "3", "--generator", "philox")
    generator = ct.Generator(3, "philox")
    results = ct.compile_file(file)(**arguments, generator=generator)
    results = results if isinstance(results, dict) else {"0": results}
    np.testing.assert_equal(results | {"counter": generator.counter}, expected)


def test_a_pickled_program_keeps_its_text_its_syntax_and_its_name() -> None:
    stem = SOURCE / "tests/data/stablehlo/jax_bernoulli"
    program = pickle.loads(pickle.dumps(ct.compile_file(f"{stem}.mlir", threads=1)))
    inputs = [np.load(f"{stem}.in{k}.npy") for k in range(2)]
    assert_same(program(*inputs), np.load(f"{stem}.out0.npy"))

    program = pickle.loads(pickle.dumps(ct.compile("x = arange(3)\nx[i]", name="pick.ctn")))
    assert (program.parameters, program(i=2)) == (("i",), 2)
    with pytest.raises(ct.Error, match=r"^pick\.ctn:2:"):
        program(3)


def test_a_remark_is_a_warning() -> None:
    text = "u32(f32(x) * 2**-19)"
    x = np.array([0xFFFFFFFF], np.uint32)
    with pytest.warns(RuntimeWarning, match="intent"):
        assert ct.compile(text)(x) == 8192
    with pytest.warns(RuntimeWarning):
        assert ct.compile(text, float_shifts="intent")(x) == 8191


def test_the_package_brings_the_command_which_starts_without_numpy() -> None:
    module = sys.executable, "-m", "catenc"
    assert output_of(*module, "-e", "bits(2)") == f"[{0x6B200159} {0x99BA4EFE}]\n"
    for arguments, status in (["-e", "1 +"], 1), (["--no-such-flag"], 2):
        assert subprocess.run([*module, *arguments], capture_output=True).returncode == status
    assert python("import sys; print('numpy' in sys.modules)") == "False"
