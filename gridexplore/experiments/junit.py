"""JUnit XML, the test report that CI services display."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from gridexplore.errors import printable
from gridexplore.support.files import atomic_write, is_file, is_stream


class Case(NamedTuple):
    subject: str
    name: str
    fault: Literal["error", "failure"] | None = None
    text: str = ""  # explains the fault


def junit_xml(cases: Sequence[Case]) -> bytes:
    """Cases that share a subject and a name are numbered, since GitLab would show only one of them."""
    faults = Counter(case.fault for case in cases)
    counts = {"tests": str(len(cases)), "errors": str(faults["error"]), "failures": str(faults["failure"])}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", counts, name="gridexplore")
    uses = Counter[tuple[str, str]]()
    for case in cases:
        subject, name = key = printable(case.subject), printable(case.name)
        uses[key] += 1
        name += f" ({uses[key]})" if uses[key] > 1 else ""
        element = ElementTree.SubElement(suite, "testcase", classname=subject, name=name)
        if case.fault:
            lines = [printable(line) for line in case.text.split("\n")]
            ElementTree.SubElement(element, case.fault, message=lines[0]).text = "\n".join(lines)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document


def is_bench_report(path: Path) -> bool:
    """Whether the file is a report that an earlier bench wrote."""
    if not is_file(str(path)) or is_stream(path):
        return False
    with path.open("rb") as file:
        return bool(re.search(rb'<testsuite [^>]*name="gridexplore"', file.read(300)))


def mark_unfinished(path: Path) -> None:
    """Replace an earlier bench's report with an error, so that CI cannot show it as this bench's result."""
    if is_bench_report(path):
        case = Case("bench", "finishes", "error", "the bench did not finish; its output says why")
        with atomic_write(path, overwrite=True) as file:
            file.write(junit_xml([case]))
