"""Times one job in PyTorch: in_torch.py JOB SIZE CALLS. It prints the best seconds and the result.

It has a process of its own, so that a crash or a hang in PyTorch ends nothing else.
"""

import sys
import time

from gpu_jobs import JOBS, torch


def main() -> None:
    number, size, calls = map(int, sys.argv[1:])
    job, times = JOBS[number], []
    for _ in range(1 + calls):
        start = time.perf_counter()
        result = job.in_torch(size)
        torch().cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(min(times[1:]), float(result) if job.deviation else 0)


if __name__ == "__main__":
    try:
        main()
    except Exception as error:  # a traceback would bury the reason
        sys.exit(f"{type(error).__name__}: {error}")
