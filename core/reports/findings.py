"""`rootpart check`: the findings of a run, as text, JSON, JUnit or GitHub annotations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..checks.registry import Finding
from ..checks.tools import Contender
from ..wording import as_json, counted, lines, plain


@dataclass
class FileReport:
    file: str
    #: Why the file could not be read.
    error: str | None = None
    findings: list[Finding] = field(default_factory=list)
    #: For the rule that looks across files.
    tools: list[Contender] = field(default_factory=list)
    characters: list[Contender] = field(default_factory=list)
    #: Its rigs, drawn, if the report is to be HTML.
    drawing: str = ""


@dataclass
class Run:
    files: list[FileReport]
    #: Each file that was passed over, and why.
    skipped: list[tuple[str, str]] = field(default_factory=list)
    #: How many findings the baseline had already.
    known: int = 0
    strict: bool = False

    def fails(self, finding: Finding) -> bool:
        return finding.severity == "error" or (self.strict and finding.severity == "warning")

    def summary(self) -> str:
        levels = Counter(finding.severity for report in self.files for finding in report.findings)
        counts = [counted(levels[level], level) for level in ("error", "warning", "note")]
        for count, word in (
            (sum(report.error is not None for report in self.files), "unreadable"),
            (len(self.skipped), "skipped"),
            (self.known, "known from the baseline"),
        ):
            counts += [f"{count:,} {word}"] if count else []
        return f"Checked {counted(len(self.files), 'file')}: {', '.join(counts)}."


def text(run: Run) -> str:
    return lines(_text(run))


def _text(run: Run) -> Iterator[str]:
    for report in run.files:
        if report.error:
            yield from (f"{report.file}: {report.error}", "")
        elif report.findings:
            yield report.file
            for finding in report.findings:
                yield f"  {finding.severity}[{finding.rule}] {finding.path}"
                yield from (f"    {finding.message}", f"    Fix: {finding.fix}")
            yield ""
    yield from (f"Skipped {file}: {reason}" for file, reason in run.skipped)
    yield run.summary()


def json(run: Run) -> str:
    fields = ("rule", "severity", "path", "message", "fix")
    files = [
        {
            "file": report.file,
            "error": report.error,
            "findings": [
                {name: getattr(finding, name) for name in fields} for finding in report.findings
            ],
        }
        for report in run.files
    ]
    skipped = [{"file": file, "reason": reason} for file, reason in run.skipped]
    return as_json({"files": files, "skipped": skipped})


def junit(run: Run) -> str:
    """A suite for each file, and a case for each finding. Those that fail the run fail here."""
    from xml.etree import ElementTree as xml

    def add(parent: xml.Element, tag: str, text: str = "", **attributes: object) -> xml.Element:
        element = xml.SubElement(parent, tag, {k: plain(str(v)) for k, v in attributes.items()})
        element.text = plain(text)
        return element

    suites = xml.Element("testsuites", name="rootpart")
    for report in run.files:
        suite = add(
            suites,
            "testsuite",
            name=report.file,
            tests=len(report.findings) or 1,
            failures=sum(map(run.fails, report.findings)),
            errors=int(report.error is not None),
        )
        if not report.findings:
            case = add(suite, "testcase", classname=report.file, name="check")
            if report.error:
                add(case, "error", message=report.error)
        for finding in report.findings:
            case = add(
                suite, "testcase", classname=report.file, name=f"{finding.rule}: {finding.path}"
            )
            if run.fails(finding):
                add(
                    case,
                    "failure",
                    f"Fix: {finding.fix}",
                    message=finding.message,
                    type=finding.rule,
                )
            else:
                add(case, "system-out", f"{finding.severity}: {finding.message} Fix: {finding.fix}")
    for file, reason in run.skipped:
        suite = add(suites, "testsuite", name=file, tests=1, skipped=1)
        add(add(suite, "testcase", classname=file, name="check"), "skipped", message=reason)
    xml.indent(suites)
    return xml.tostring(suites, encoding="unicode", xml_declaration=True) + "\n"


def github(run: Run) -> str:
    rows = []
    for report in run.files:
        if report.error:
            rows.append(_annotation("error", report.file, "unreadable", report.error))
        for finding in report.findings:
            level = "notice" if finding.severity == "note" else finding.severity
            message = f"{finding.path}: {finding.message} Fix: {finding.fix}"
            rows.append(_annotation(level, report.file, finding.rule, message))
    rows += [_annotation("notice", file, "skipped", reason) for file, reason in run.skipped]
    return lines([*rows, run.summary()])


def _annotation(level: str, file: str, title: str, message: str) -> str:
    def data(text: str) -> str:
        return plain(text).replace("%", "%25")

    def value(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    return f"::{level} file={value(file)},title={value(title)}::{data(message)}"
