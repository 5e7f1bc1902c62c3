"""Calls beside other threads and signals. A test that could hang has a process of its own."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from support import python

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
