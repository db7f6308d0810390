"""JUnit XML, as CI services read it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from tuilab.files import write_output
from tuilab.report.markdown import printable


class JunitCase(NamedTuple):
    group: str
    name: str
    seconds: float
    outcome: str
    element: str | None
    """`failure`, `error` or `skipped`, or None for a pass."""
    message: str = ""
    details: str = ""
    """Of a pass, its `system-out`."""


def write_suite(path: Path, name: str, cases: Sequence[JunitCase]) -> None:
    suite = ElementTree.Element("testsuite", name=name, tests=str(len(cases)))
    for case in cases:
        names = {"classname": case.group, "name": printable(case.name)}
        node = ElementTree.SubElement(suite, "testcase", names, time=str(case.seconds))
        if case.element:
            problem = {"type": case.outcome, "message": printable(case.message)}
            ElementTree.SubElement(node, case.element, problem).text = printable(case.details)
        elif case.details:
            ElementTree.SubElement(node, "system-out").text = printable(case.details)
    for attribute, element in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(sum(case.element == element for case in cases)))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    write_output(path, ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")
