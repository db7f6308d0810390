"""The Linux calls behind the two upper levels of containment."""

import _socket
import ctypes
import fcntl
import os
import sys

NEW_MOUNTS, NEW_USERS, NEW_PIDS, NEW_NETWORK = 0x20000, 0x10000000, 0x20000000, 0x40000000
READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC, REMOUNT = 1, 2, 4, 8, 32
BIND, RECURSIVE, SLAVE = 0x1000, 0x4000, 0x80000
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, PR_SET_CHILD_SUBREAPER = 24, 1, 36
SIOCSIFFLAGS, IFF_UP = 0x8914, 1

libc = ctypes.CDLL(None, use_errno=True)


def check(result: int, what: str) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")


def adopt_orphans() -> None:
    check(libc.prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0))), "prctl")


def obey_file_modes() -> None:
    """Take from the programs started hereafter root's right to write what is write-protected."""
    # It fails only for a root that may not change capabilities. The cache's seal then tells of a write.
    libc.prctl(PR_CAPBSET_DROP, *map(ctypes.c_ulong, (CAP_DAC_OVERRIDE, 0, 0, 0)))


def unshare_processes(isolated: bool) -> None:
    """Make the next child PID 1 of a namespace of its own, under the same user."""
    user, group = os.geteuid(), os.getegid()
    # In a user namespace root loses its right to other users' files, which a bare Terminal should keep.
    if user == 0 and not isolated and libc.unshare(NEW_PIDS) == 0:
        return
    check(libc.unshare(NEW_USERS | NEW_PIDS), "unshare")
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        descriptor = os.open(f"/proc/self/{name}", os.O_WRONLY)
        os.write(descriptor, text.encode())
        os.close(descriptor)


def unshare_mounts() -> None:
    check(libc.unshare(NEW_MOUNTS), "unshare")
    mount("none", "/", RECURSIVE | SLAVE)
    mount("proc", "/proc", NO_SUID | NO_DEVICES | NO_EXEC, "proc")


def unshare_network() -> None:
    check(libc.unshare(NEW_NETWORK), "unshare")
    handle = _socket.socket()
    request = b"lo".ljust(16, b"\0") + IFF_UP.to_bytes(2, sys.byteorder)
    fcntl.ioctl(handle.fileno(), SIOCSIFFLAGS, request.ljust(40, b"\0"))
    handle.close()


def make_tmp_private(writable: str, read_only: list[str]) -> None:
    """Put an empty /tmp over the real one, and show the given paths through it."""
    # Sorted, so that no mount hides one that lies below it.
    sources = {path: os.open(path, os.O_RDONLY) for path in sorted([writable, *read_only])}
    mount("tmpfs", "/tmp", NO_SUID | NO_DEVICES, "tmpfs")
    for path, descriptor in sources.items():
        source = f"/proc/self/fd/{descriptor}"
        if os.path.isdir(source):
            os.makedirs(path, exist_ok=True)
        elif not os.path.exists(path):
            os.makedirs(path.rpartition("/")[0], exist_ok=True)
            os.close(os.open(path, os.O_CREAT))
        mount(source, path, BIND | RECURSIVE)
        os.close(descriptor)
        if path != writable:
            # A user namespace may not drop a restriction that the mount came with.
            kept = os.statvfs(path).f_flag & (NO_SUID | NO_DEVICES | NO_EXEC)
            mount("none", path, REMOUNT | BIND | READ_ONLY | kept)


def mount(source: str, target: str, flags: int, kind: str = "") -> None:
    arguments = os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), None
    check(libc.mount(*arguments), f"mount {target}")
