"""What a sandbox's processes carry, so that the portable level can tell them from the user's own."""

VARIABLE = "TUILAB_ENCLOSURE"
FILE = "mark"
"""In the sandbox's folder, at the portable level alone. macOS hides the environment of Apple's programs."""
DESCRIPTOR = 99
"""Programs start with that file open under this number, which shell scripts do not use."""


def carry(root: bytes) -> None:
    """Open the file for the program that this process is about to become."""
    import posix

    try:
        posix.dup2(posix.open(b"%s/%s" % (root, FILE.encode()), posix.O_RDONLY), DESCRIPTOR)
    except OSError:
        pass
