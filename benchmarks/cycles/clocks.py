"""The CPU time of another process."""

import time


def cpu_seconds(pid: int) -> float:
    """User and system time of all threads, in nanosecond steps where /proc and psutil count in hundredths."""
    return time.clock_gettime(~pid << 3 | 2)  # the id that Linux's clock_getcpuclockid(3) returns
