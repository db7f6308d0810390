from tuilab.report.alignment import aligned


def differing(left, right, volatile=()):
    return [(pair.left, pair.right) for pair in aligned(left, right, volatile) if pair.differs]


def test_only_changed_and_added_rows_differ():
    assert differing("a\nb\nc", "a\nB\nc\nd") == [(1, 1), (None, 3)]


def test_rows_that_moved_across_blank_ones_still_face_each_other():
    assert differing("a\n\n\n\n\nb", "a\nb\n\n\n\n") == []


def test_a_mask_may_depend_on_the_rows_above_or_reach_over_them():
    assert differing("head\nhello\nend", "head\nhi\nEND", [r"(?<=head\n).*"]) == [(2, 2)]
    assert differing("<a\nb>\nend", "<c\nd>\nEND", [r"<[^>]*>"]) == [(2, 2)]
