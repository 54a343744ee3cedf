"""When `--out` reuses runs, when it sets them aside, and what a kill or a locked file can cost."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gridexplore
from gridexplore.experiments.store import Store
from gridexplore.recording.file import read_replay

READS_A_FILE = """from pathlib import Path
class A:
    def __init__(self, problem, rng): self.arm = int(Path("arm.txt").read_text())
    def act(self, step, state): return self.arm
    def learn(self, *step): pass
"""
BUILT_IN = "bench -l two-arms -a random -a ucb1 --episodes 5 --seeds 2 --jobs 1 --out out"


def regrets(folder, row=0):
    return [round(outcome.figures.regret, 6) for outcome in Store.open(Path(folder)).load(row)]


def replay_regrets(folder):
    return [read_replay(path).tapes[0].steps()["regret"].sum().round(6) for path in Path(folder).glob("1_*")]


def pretend_other_code_made(folder):
    path = Path(folder, "manifest.json")
    manifest = json.loads(path.read_bytes())
    manifest["experiment"]["package_digest"] = "0" * 16
    path.write_text(json.dumps(manifest), "utf-8")


def contents(folder, pattern="*.*"):
    return {path: path.read_bytes() for path in Path(folder).rglob(pattern)}


def test_a_users_runs_are_made_again_unless_resumed(cli, write):
    write("a.py", READS_A_FILE), write("arm.txt", "1")
    line = (
        "bench -l two-arms -a a.py::A -a ucb1 --episodes 100 --seeds 1 --max-regret 9 --out out --record rec"
    )
    assert cli(line).status == 0
    write("arm.txt", "0")
    again = cli(line)
    assert (again.status, "set aside" in again.err, "1 of 2 runs are done" in again.err) == (1, True, True)
    assert (regrets("out"), replay_regrets("rec")) == ([10], [10])
    assert (regrets("out/earlier/1"), replay_regrets("out/earlier/1/replays")) == ([0], [0])

    write("arm.txt", "1")
    assert cli(line, "--resume").status == 1
    report = gridexplore.bench("two-arms", ["a.py::A", "ucb1"], episodes=100, seeds=1, out="out", resume=True)
    assert report.results[0].regret == pytest.approx([10])

    write("a.py", READS_A_FILE + "# edited")
    before, refused = contents("out"), cli(line, "--resume")
    assert (refused.status, "a.py::A has changed" in refused.err, contents("out")) == (2, True, before)


def test_a_replay_of_older_code_is_never_adopted(cli, write):
    write("a.py", READS_A_FILE), write("arm.txt", "1")
    line = "bench -l two-arms -a a.py::A --episodes 100 --seeds 1 --out out"
    cli(line, "--record", "rec")
    write("arm.txt", "0")
    cli(line)
    assert cli(line, "--record", "rec", "--resume").status == 0
    assert (replay_regrets("rec"), replay_regrets("out/earlier/2/replays")) == ([10], [0])


def test_built_in_runs_are_reused_only_by_the_same_package(cli):
    cli(BUILT_IN)
    assert "4 of 4 runs are done" in cli(BUILT_IN).err
    pretend_other_code_made("out")
    done = cli(BUILT_IN)
    assert (done.status, "resuming" in done.err, "gridexplore has changed" in done.err) == (0, False, True)
    assert len(regrets("out/earlier/1", row=1)) == 2
    assert cli("plot out/earlier/1 --out old.svg").status == 0


def test_the_package_hash_follows_edits_but_not_line_endings_or_place(tmp_path):
    from gridexplore.support import fingerprint

    copy = shutil.copytree(
        Path(gridexplore.__file__).parent, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__")
    )

    def digest():
        script = "import runpy, sys; print(runpy.run_path(sys.argv[1])['package_digest']())"
        command = [sys.executable, "-c", script, copy / "support/fingerprint.py"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    edited = copy / "errors.py"
    edited.write_text(edited.read_text("utf-8"), "utf-8", newline="\r\n")
    assert digest() == fingerprint.package_digest()
    edited.write_bytes(edited.read_bytes() + b"#")
    assert digest() != fingerprint.package_digest()


def test_a_kill_at_any_moment_loses_no_run_and_leaves_no_stale_one_in_use(cli, monkeypatch):
    cli(BUILT_IN)
    for path in Path("out/runs").iterdir():  # a zip archive may have anything after it
        path.write_bytes(path.read_bytes() + b"old")
    pretend_other_code_made("out")
    old_runs = set(contents("out", "*.npz").values())
    Path("out").rename("original")

    def dying(rename, countdown):
        def die_when_due(*paths):
            if next(countdown) <= 0:
                raise KeyboardInterrupt
            rename(*paths)

        return die_when_due

    for moment in itertools.count():
        shutil.copytree("original", "out")
        countdown = itertools.count(moment, -1)
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", dying(os.replace, countdown))
            patch.setattr(os, "rename", dying(os.rename, countdown))
            if cli(BUILT_IN).status == 0:
                break
        assert old_runs <= set(contents("out", "*.npz").values())
        assert cli(BUILT_IN).status == 0
        assert set(contents("out/earlier", "*.npz").values()) == old_runs
        assert not old_runs.intersection(contents("out/runs").values())
        shutil.rmtree("out")
    assert moment > 8


def test_resume_needs_a_folder(cli):
    done = cli("bench -l two-arms -a random --resume")
    assert (done.status, "needs --out" in done.err) == (2, True)


def lock(monkeypatch, prefix):
    """Refuse to replace these files, as Windows does while Excel has one open."""
    replace = os.replace

    def refuse(source, target):
        if Path(target).name.startswith(prefix):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse)


def test_a_table_that_is_open_elsewhere_is_written_beside_it(cli, monkeypatch):
    first = cli(BUILT_IN)
    lock(monkeypatch, "summary.csv")
    done = cli(BUILT_IN, "--max-regret", 0, "--junit", "j.xml")
    assert (done.status, done.out, "summary-2.csv" in done.err) == (1, first.out, True)
    assert Path("out/summary-2.csv").read_bytes() == Path("out/summary.csv").read_bytes()
    assert b"<failure" in Path("j.xml").read_bytes()


@pytest.mark.parametrize("name", ["summary", "j.xml"])
def test_a_file_that_cannot_be_written_loses_no_report(cli, monkeypatch, name):
    lock(monkeypatch, name)
    done = cli(BUILT_IN, "--junit", "j.xml")
    assert (done.status, "ucb1" in done.out, "cannot write" in done.err) == (2, True, True)
