"""The two streams that tuilab parses may be split at any byte."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from tuilab.terminal.control import Reply, ReplyParser
from tuilab.terminal.scanner import OutputScanner

seeded = settings(derandomize=True, deadline=None, database=None)
cuts = st.none() | st.lists(st.integers(0, 400))
rows = st.sampled_from(
    [b"", b"%end 1 2 1", b"%begin 7 0 1", b"%error 7 1", b"%exit", b"%end 7 0 11"]
) | st.binary(max_size=20).map(lambda row: row.replace(b"\n", b""))


def pieces(stream, places):
    """With no places given, byte by byte."""
    edges = range(len(stream) + 1) if places is None else sorted({0, len(stream), *places})
    return [stream[start:end] for start, end in pairwise(edges)]


@seeded
@given(st.lists(st.tuples(st.lists(rows, max_size=4), st.booleans(), st.booleans()), max_size=5), cuts)
def test_replies_survive_any_split(blocks, places):
    stream, expected = b"", []
    for number, (lines, failed, notified) in enumerate(blocks):
        tag, output = b" 7 %d 1\n" % number, b"".join(line + b"\n" for line in lines)
        stream += b"%sessions-changed\n" * notified + b"%begin" + tag + output
        stream += (b"%error" if failed else b"%end") + tag
        expected.append(Reply(output, failed))
    parser = ReplyParser()
    assert [reply for piece in pieces(stream, places) for reply in parser.feed(piece)] == expected


OPENS = {b"\x1b[?2026h": True, b"\x1b[?2026l": False, b"\x1b[?25;2026h": True, b"\x1b[?2026;1l": False}
OTHERS = [b"text", b"\x1b[?2026$p", b"\x1b[?12026h", b"[?2026h", b"\x1b]7770;another;3\x07", b"x" * 70]
EXIT = b"\x1b]7770;token;-9\x07"


@seeded
@given(st.lists(st.sampled_from([*OPENS, *OTHERS, EXIT, b"\x1b(0"]), max_size=12), cuts)
def test_frames_and_the_exit_are_found_across_any_split(parts, places):
    scanner = OutputScanner("token")
    for piece in pieces(b"".join(parts), places):
        scanner.feed(piece)
    marks = [OPENS[part] for part in parts if part in OPENS]
    assert scanner.in_frame == (bool(marks) and marks[-1])
    assert scanner.uses_frames == bool(marks)
    assert scanner.exit_status == (-9 if EXIT in parts else None)
    assert scanner.draws_lines == (b"\x1b(0" in parts)
