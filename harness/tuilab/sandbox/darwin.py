"""Asks macOS what psutil cannot tell there, where it calls every live process running."""

import ctypes
import functools

PROC_PIDTASKINFO = 4


class TaskInfo(ctypes.Structure):
    """`proc_taskinfo` of <sys/proc_info.h>."""

    _fields_ = (
        ("sizes_and_times", ctypes.c_uint64 * 6),
        ("counters", ctypes.c_int32 * 10),
        ("running_threads", ctypes.c_int32),
        ("priority", ctypes.c_int32),
    )


@functools.cache
def _system() -> ctypes.CDLL:
    return ctypes.CDLL(None)


def is_working(pid: int) -> bool:
    """Whether a thread of it runs, or waits for a processor. False if it is gone."""
    info = TaskInfo()
    _system().proc_pidinfo(pid, PROC_PIDTASKINFO, ctypes.c_uint64(0), ctypes.byref(info), ctypes.sizeof(info))
    return bool(info.running_threads)
