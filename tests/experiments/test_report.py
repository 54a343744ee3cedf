from pathlib import Path
from xml.etree import ElementTree

import pytest

import gridexplore

PASSING = "bench -l two-arms -a random --episodes 5 --junit j.xml"


def cases():
    return ElementTree.parse("j.xml").getroot().findall("testsuite/testcase")


def test_every_junit_case_has_a_name_of_its_own(cli, write):
    gates = "[[gates]]\nmax_regret = 1\n" + "[[gates]]\nrate = [0, 2]\n" * 2
    suite = write("s.toml", f'levels = ["two-arms"]\nagents = ["random"]\nepisodes = [2, 200]\n{gates}')
    done = cli("bench --junit j.xml --max-regret 1", suite)
    assert len({(case.get("classname"), case.get("name")) for case in cases()}) == len(cases()) == 8
    failed = {case.get("classname") for case in cases() if case.find("failure") is not None}
    assert failed == {"random on two-arms, 200 episodes"}
    assert "gate failed: random on two-arms, 200 episodes" in done.err


@pytest.mark.parametrize(
    "line",
    [
        PASSING + " -l nowhere",
        PASSING + " --seeds 0",
        PASSING + " --seeds",
        "bench --nonsense --junit=j.xml",
        "--device abacus " + PASSING,
    ],
)
def test_no_passing_report_survives_bad_input(cli, line):
    assert (cli(PASSING).status, cli(line).status) == (0, 2)
    assert [case.find("error") is not None for case in cases()] == [True]
    assert (cli(PASSING).status, [len(case) for case in cases()]) == (0, [0])


def test_help_and_bad_input_leave_other_files_alone(cli, write):
    cli(PASSING)
    report = Path("j.xml").read_bytes()
    assert (cli(PASSING, "--help").status, Path("j.xml").read_bytes()) == (0, report)
    assert cli("bench --seeds 0 --force --junit", write("mine.xml", "<a/>")).status == 2
    assert Path("mine.xml").read_bytes() == b"<a/>"


def test_a_displayed_report_says_all_that_the_command_line_says(cli, write):
    write("a.py", "def A(problem, rng): raise KeyError('lost')")
    level = write("flat.toml", 'kind = "grid"\nmap = "S.."\nhorizon = 3')
    done = cli(f"bench -l two-arms -l {level} -a random -a a.py::A --episodes 50 --seeds 1 --max-regret 1")
    report = gridexplore.bench(["two-arms", level], ["random", "a.py::A"], episodes=50, seeds=1, max_regret=1)
    assert sorted(repr(report).splitlines()) == sorted((done.out + done.err).splitlines())
    assert all(text in repr(report) for text in ("gate failed", "KeyError: 'lost'", "regret is always 0"))


def test_a_table_lines_up_wide_letters_and_keeps_text_as_it_is(cli, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    names = [write(name, "S.G") for name in ("迷路迷路.txt", "[bold]" + "long " * 20 + ".txt")]
    _, wide, long = cli("bench -a random --episodes 2 -l", names[0], "-l", names[1]).out.splitlines()
    assert long.startswith(f"{names[1]}  random")
    assert wide.index("random") + 4 == long.index("random")  # four letters take two cells each
