"""Calls beside other threads and signals. A test that could hang has a process of its own."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import SOURCE, python

import catenc as ct

# A call that would take many seconds, already compiled.
LONG_CALL = """
        import signal, threading, time
        generator = ct.Generator(0)
        total = ct.compile("sum(rand(n))")
        total(2)
        def long_call():
            total(2**37, generator=generator)
"""


def test_threads_that_share_a_new_function_and_a_generator_get_disjoint_draws() -> None:
    generator = ct.Generator(1)
    draw = ct.jit(lambda n: ct.bits(n, ct.u64))
    with ThreadPoolExecutor(8) as pool:
        parts = list(pool.map(lambda _: draw(100, generator=generator), range(400)))
    expected = ct.Generator(1).bits(40_000, ct.u64)
    assert (np.sort(np.concatenate(parts)) == np.sort(expected)).all()


def test_python_runs_during_a_call_and_exits_without_waiting_for_a_daemon() -> None:
    script = """
        def short_calls():
            while True: total(2)
        for target in long_call, short_calls:
            threading.Thread(target=target, daemon=True).start()
        time.sleep(0.2)
        print(generator.counter)
    """
    assert python(LONG_CALL + script) == "0"


@pytest.mark.parametrize(
    "call",
    [
        "ct.jit(lambda x: x)(Slow())",
        "ct.jit(lambda x: 0, static='x')(Slow())",
        "ct.jit(lambda x: 0)(Word())",
        "ct.compile('x')(Slow())",
        "ct.compile('1')(out=Slow())",
    ],
)
def test_python_exits_while_a_daemon_is_in_the_code_of_an_argument(call: str) -> None:
    script = f"""
        import sys, threading, time
        inside = threading.Event()
        class Slow:
            def __hash__(self, *_, **__):
                inside.set()
                while True: time.sleep(0.001)
            __array__ = __hash__
        class Word(str):
            __hash__ = Slow.__hash__
        class Lingering:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)  # so that the daemon asks for the GIL during the exit
        sys.lingering = Lingering()
        threading.Thread(target=lambda: {call}, daemon=True).start()
        print(inside.wait())
    """
    assert python(script) == "True"


def test_ctrl_c_stops_a_call_and_leaves_the_generator_as_it_was() -> None:
    script = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        try:
            long_call()
        except KeyboardInterrupt:
            print(generator.counter, hex(generator.bits()))
    """
    assert python(LONG_CALL + script) == "0 0x6b200159"


def test_a_handler_can_save_the_generator_of_the_call_that_it_interrupts() -> None:
    script = """
        import tempfile
        def handler(*_):
            with tempfile.TemporaryDirectory() as folder:
                generator.save(folder + "/state")
                print(ct.Generator.load(folder + "/state").seed)
            generator.rand(1)
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            long_call()
        except ct.Error as error:
            print(error)
    """
    assert python(LONG_CALL + script).startswith("0\na signal handler")


# Runs `call` until a SIGINT, which comes once `wait()` returns, stops it.
INTERRUPTED = """
        import os, signal, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupted(call, wait=lambda: time.sleep(0.2)):
            def interrupt():
                wait()
                os.kill(os.getpid(), signal.SIGINT)
            try:
                threading.Thread(target=interrupt, daemon=True).start()
                call()
            except KeyboardInterrupt:
                return "stopped"
"""


@pytest.mark.parametrize("backend", ["llvm", "c", "interp"])
def test_ctrl_c_stops_a_loop_that_never_ends(backend: str) -> None:
    script = f"""
        generator = ct.Generator(0)
        spin = ct.compile("while x > 0: y = rand()\\nx", backend="{backend}")
        spin(0.0)
        print(interrupted(lambda: spin(1.0, generator=generator)), generator.counter, spin(-1.0))
    """
    assert python(INTERRUPTED + script) == "stopped 0 -1.0"


def test_ctrl_c_stops_the_threads_that_are_each_in_a_long_piece() -> None:
    script = f"""
        asian = ct.compile_file({str(SOURCE / "examples/asian.ctn")!r}, threads=3)
        asian(paths=2)
        print(interrupted(lambda: asian(paths=10**10, steps=10**9)))
    """
    assert python(INTERRUPTED + script) == "stopped"


def test_ctrl_c_stops_a_wait_for_the_turn_of_a_generator() -> None:
    script = """
        generator = ct.Generator(0)
        spin = ct.compile("while x > 0: y = rand()\\nx")
        spin(0.0)
        generator.rand(2)
        threading.Thread(target=lambda: spin(1.0, generator=generator), daemon=True).start()
        def draws():
            while True: generator.rand(2)
        print(interrupted(draws), interrupted(lambda: setattr(generator, "counter", 0)))
    """
    assert python(INTERRUPTED + script) == "stopped stopped"


def test_a_process_forks_compiles_and_exits_after_ctrl_c_has_stopped_llvm() -> None:
    # A joined thread may still be listed for a moment, so a count of the threads would mislead.
    script = """
        def threads():
            return set(os.listdir("/proc/self/task"))
        def wait_for_llvm():  # until this thread, the passes' and LLVM's are all there, and stay
            lasting = set()
            while len(lasting) < 3:
                new = threads() - old
                time.sleep(0.02)
                lasting = new & threads()
        def sums(count):
            return ct.compile(", ".join(f"sum(f64(arange(n)) + {k})" for k in range(count)))
        sums(2)(3)  # so that the fork cannot catch LLVM setting itself up
        slow_to_compile = sums(300)
        old = threads()
        print(interrupted(lambda: slow_to_compile(3), wait_for_llvm), flush=True)
        if os.fork() == 0:
            os._exit(int(ct.compile("sum(arange(n))")(4)))
        print(os.waitstatus_to_exitcode(os.wait()[1]), ct.compile("sum(arange(n))")(5))
    """
    assert python(INTERRUPTED + script, CATENC_CACHE="0") == "stopped\n6 10"


def test_text_and_functions_compile_and_run_in_a_thread_with_a_small_stack() -> None:
    script = f"""
        import threading
        import numpy as np
        def work():
            ct.compile_file({str(SOURCE / "examples/heston.ctn")!r})(paths=100)
            print(ct.compile("abs(" * 199 + "n" + ")" * 199)(-7))
            spreads = ct.jit(lambda x: tuple(ct.std(x * k) for k in range(1, 13)))
            print(*(round(float(each)) for each in spreads(np.tile([1.0, -1.0], 5000))))
        threading.stack_size(128 << 10)
        threading.Thread(target=work).start()
    """
    assert python(script, CATENC_CACHE="0") == "7\n1 2 3 4 5 6 7 8 9 10 11 12"
