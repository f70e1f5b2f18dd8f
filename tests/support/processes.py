"""Waiting for what another process does."""

import time

import psutil


def until(condition, seconds=60):
    """The condition's first true value, or else its last."""
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return value


def ended(pid):
    """Whether the process ends soon. If it does not, it is killed."""
    try:
        process = psutil.Process(pid)
        if until(lambda: process.status() == psutil.STATUS_ZOMBIE, 30):
            return True
        process.kill()
    except psutil.NoSuchProcess:
        return True
    return False
