"""Reads Linux's /proc. Asking for one process's children is far cheaper than psutil's scan of them all."""

import os


def entries(path: str) -> list[str]:
    """A folder under /proc; empty if its process is gone."""
    try:
        return os.listdir(f"/proc/{path}")
    except OSError:
        return []


def threads(process: int | str) -> list[str]:
    return entries(f"{process}/task")


def children(pid: int) -> list[int]:
    return [int(child) for thread in threads(pid) for child in read(f"{pid}/task/{thread}/children").split()]


def read(path: str) -> bytes:
    """A file under /proc; empty if its process is gone."""
    # Bare descriptors: a file object costs as much again, and a case reads thousands of these.
    content = b""
    try:
        descriptor = os.open(f"/proc/{path}", os.O_RDONLY)
        try:
            while piece := os.read(descriptor, 4096):
                content += piece
        finally:
            os.close(descriptor)
    except OSError:
        return b""
    return content
