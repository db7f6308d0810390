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


def make_tmp_private(root: str) -> int:
    """Put an empty /tmp over the real one, and return a descriptor of the real one."""
    real_tmp = os.open("/tmp", os.O_PATH)
    mount("tmpfs", "/tmp", NO_SUID | NO_DEVICES, "tmpfs")
    show(root, True, real_tmp)
    return real_tmp


def show(path: str, writable: bool, real_tmp: int | None) -> None:
    """Mount the real `path` in its own place."""
    source = path
    if real_tmp is not None and f"{path}/".startswith("/tmp/"):
        source = f"/proc/self/fd/{real_tmp}{path.removeprefix('/tmp')}"
    # The private /tmp is itself a mount on the real one, and must not come along.
    _bind(source, path, 0 if path == "/tmp" else RECURSIVE)
    # A user namespace may not drop a restriction that the mount came with.
    flags = os.statvfs(path).f_flag
    if writable == bool(flags & READ_ONLY):
        kept = flags & (NO_SUID | NO_DEVICES | NO_EXEC)
        mount("none", path, REMOUNT | BIND | kept | (0 if writable else READ_ONLY))


def hide(path: str) -> None:
    """A folder becomes empty. A file is gone, since an empty one would not parse."""
    if os.path.isdir(path):
        mount("tmpfs", path, READ_ONLY, "tmpfs")
        return
    if not os.path.lexists(path):
        return
    folder, name = os.path.split(path)
    others = set(os.listdir(folder)) - {name}
    real = os.open(folder, os.O_PATH)
    try:
        mount("tmpfs", folder, 0, "tmpfs")
        os.chmod(folder, os.stat(real).st_mode & 0o7777)
        for other in others:
            if os.path.islink(source := f"/proc/self/fd/{real}/{other}"):
                os.symlink(os.readlink(source), f"{folder}/{other}")
            else:
                _bind(source, f"{folder}/{other}", RECURSIVE)
    finally:
        os.close(real)


def _bind(source: str, target: str, flags: int) -> None:
    if os.path.isdir(source):
        os.makedirs(target, exist_ok=True)
    elif not os.path.exists(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.close(os.open(target, os.O_CREAT))
    mount(source, target, BIND | flags)


def mount(source: str, target: str, flags: int, kind: str = "") -> None:
    arguments = os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), None
    check(libc.mount(*arguments), f"mount {target}")
