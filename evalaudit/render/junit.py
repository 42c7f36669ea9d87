"""A gate as JUnit XML, which any CI system can show: a test case for each rule."""

from xml.etree import ElementTree

from evalaudit.errors import InputError
from evalaudit.render.gate_table import name_of
from evalaudit.render.text import harmless
from evalaudit.results.types import Result


def as_junit(result: Result) -> str:
    """A rule that blocks is a failure. One that is inconclusive, but allowed, is skipped."""
    if result.gate is None:
        raise InputError(
            "JUnit XML has a test case for each rule of a gate. Use compare with --gate, or "
            "summarize with --gate-at."
        )
    gate, root = result.gate, ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=f"evalaudit {result.command}")
    for rule in gate.rules:
        reason, name = harmless(rule.reason), harmless(name_of(rule, with_candidate=True))
        case = ElementTree.SubElement(
            suite, "testcase", classname=f"evalaudit.{gate.rule}", name=name, time="0"
        )
        if rule.blocks:
            ElementTree.SubElement(case, "failure", message=reason, type=rule.outcome).text = reason
        elif rule.outcome == "inconclusive":
            ElementTree.SubElement(case, "skipped", message=reason)
        else:
            ElementTree.SubElement(case, "system-out").text = reason
    failures, skipped = (len(suite.findall(f"*/{tag}")) for tag in ("failure", "skipped"))
    for element in (root, suite):
        element.attrib |= {"tests": str(len(gate.rules)), "failures": str(failures), "errors": "0"}
    suite.attrib |= {"skipped": str(skipped), "time": "0"}
    ElementTree.indent(root)
    # In ASCII, so that it is right whatever the encoding of standard output.
    content: bytes = ElementTree.tostring(root, "us-ascii", xml_declaration=True)
    return content.decode() + "\n"
