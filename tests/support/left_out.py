"""A pytest plugin: name at the end the tests that did not run, and why. With TEST_EVERYTHING, fail them."""

import os
from collections import Counter, defaultdict

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_everything_must_run((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_everything_must_run((yield))


def _failed_if_everything_must_run(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("TEST_EVERYTHING"):
        report.outcome, report.longrepr = "failed", f"TEST_EVERYTHING is set, but {_reason(report)}"
    return report


def pytest_terminal_summary(terminalreporter):
    files_by_reason = defaultdict(Counter)
    for report in terminalreporter.stats.get("skipped", []):
        files_by_reason[_reason(report)][report.nodeid.partition("::")[0]] += 1
    if files_by_reason:
        terminalreporter.section("left out", yellow=True)
    for reason, files in sorted(files_by_reason.items()):
        terminalreporter.line(f"{reason}:")
        for path, count in sorted(files.items()):
            terminalreporter.line(f"{count:6} in {path}")


def _reason(report):
    _path, _line, message = report.longrepr
    return message.removeprefix("Skipped: ")
