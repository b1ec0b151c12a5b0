"""Runs the `dae` command as a user would, and measures it."""

import os
import sys
import time
from subprocess import PIPE, CalledProcessError, Popen
from threading import Timer
from typing import NamedTuple

from dae.tools.run import find_tool

_TIME_LIMIT = 900


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process: the command, or any tool that it started
    output: str


def measure(arguments: list[str], **environment: str) -> Measured:
    began = time.perf_counter()
    with Popen([find_tool("dae"), *arguments], stdout=PIPE, text=True, env=os.environ | environment) as process:
        alarm = Timer(_TIME_LIMIT, process.kill)
        alarm.start()
        output = "".join(process.stdout or ())
        _, status, usage = os.wait4(process.pid, 0)  # `Popen.wait` would not tell its memory
        alarm.cancel()
    if status:
        raise CalledProcessError(os.waitstatus_to_exitcode(status), process.args)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measured(time.perf_counter() - began, peak_bytes / 1e6, output)
