import csv
import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import gridexplore

SMALL = "bench --headless -l lake -l two-arms -a q-learning -a ucb-vi --episodes 60 --seeds 4"


def test_json_has_the_contracts_keys_level_by_level(cli):
    results = cli(SMALL + " --seed 7 --json").json["results"]
    assert [(r["level"], r["agent"]) for r in results] == [
        (a, b) for a in ("lake", "two-arms") for b in ("q-learning", "ucb-vi")
    ]
    alone = [gridexplore.figures(gridexplore.run("lake", "ucb-vi", 60, seed)) for seed in range(7, 11)]
    for key in ("regret", "realised_regret", "final_regret"):
        assert results[1][key] == [getattr(figures, key) for figures in alone]
    assert (results[1]["episodes"], results[1]["steps"]) == (60, sum(figures.steps for figures in alone))
    assert results[3]["optimal_value"] == pytest.approx(0.9)


def test_intervals_are_students(cli):
    report = cli(SMALL + " --json").json
    learner, planner = report["results"][:2]
    interval = stats.ttest_1samp(learner["regret"], 0).confidence_interval()
    assert (learner["interval_low"], learner["interval_high"]) == pytest.approx(interval)
    paired = stats.ttest_rel(learner["regret"], planner["regret"]).confidence_interval()
    assert report["comparisons"][0]["interval"] == pytest.approx(paired)
    assert learner["worst_seed"] == np.argmax(learner["regret"])


def test_one_seed_has_no_interval_and_is_valid_json(cli):
    text = cli("bench -l two-arms -a ucb1 -a random --seeds 1 --json").out
    assert json.loads(text, parse_constant=pytest.fail)["results"][0]["interval_low"] is None


def test_jobs_change_nothing(cli, write):
    methods = ["__init__(s, p, rng): pass", "act(s, h, x): return random.randrange(2)", "learn(s, *a): pass"]
    write("mine.py", "import random\nclass A:\n" + "".join(f" def {method}\n" for method in methods))
    line = SMALL + " -a mine.py::A --shuffle --json --jobs"
    assert cli(line, 1).json == cli(line, 4).json


def test_a_failed_gate_says_by_how_much_and_how_to_watch(cli):
    done = cli(
        "bench -l four-rooms -a q-learning -a ucb-vi --episodes 100 --seeds 2 --max-regret 70 --junit j.xml"
    )
    assert done.status == 1
    assert "mean regret is 100, over by 30" in done.err
    assert "gridexplore watch four-rooms -a q-learning --episodes 100 --seed 0" in done.err
    suite = ElementTree.parse("j.xml").getroot()[0]
    assert (suite.get("tests"), suite.get("failures"), len(suite.findall("testcase/failure"))) == (
        "4",
        "1",
        1,
    )


@pytest.mark.parametrize(
    ("gate", "agent", "status"),
    [
        ("max_growth = 0.8", "thompson", 0),
        ("max_growth = 0.8", "random", 1),
        ('beats = "random"', "thompson", 0),
        ('beats = "thompson"', "ucb1", 1),
        ("max_final_regret = 0.02", "thompson", 0),
        ("max_final_regret = 0.02", "eps-greedy", 1),
    ],
)
def test_gates(cli, write, gate, agent, status):
    assert (
        cli("bench", write("s.toml", f'levels = ["three-arms"]\n[[gates]]\n{gate}'), "-a", agent).status
        == status
    )


def test_a_suite_sweeps_options_and_finds_paths_from_its_own_folder(cli, write):
    write("é dir/map.txt", "S.G")
    suite = '\ufeffLevels = [{ name = "map.txt", slip = [0, 0.5] }]\r\nepisodes = 5.0\r\n'
    suite += 'agents = [{ name = "SARSA:gamma=1", epsilon = [0, 1] }]'
    results = cli("bench --json", write("é dir/s.toml", suite)).json["results"]
    assert [(r["level"], r["options"]["epsilon"]) for r in results] == [
        (f"map.txt:slip={s}", e) for s in (0, 0.5) for e in (0, 1)
    ]


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ('levels = ["lake"]\nseds = 3', "s.toml, line 2: seds: unknown key; did you mean 'seeds'?"),
        (
            'agents = ["ucb-vi"]\n[[gates]]\nbeats = "random"\n[[gates]]\nagent = "ucb-iv"\nmax_regret = 1',
            "line 5: gates[1].agent",
        ),
        ('agents = ["ucb-vi"]\n[[gates]]\nagent = "ucb-vi"', "a gate needs one of"),
        ('agents = ["ucb-vi"]\n[[gates]]\nmax_regret = nan', "must be finite"),
        ('kind = "grid"', "this is a level"),
        ("", "neither levels nor agents"),
    ],
)
def test_a_bad_suite_is_refused(cli, write, suite, message):
    done = cli("bench", write("s.toml", suite))
    assert (done.status, message in done.err) == (2, True)


def test_the_default_suite_passes_with_all_four_headline_agents(cli):
    done = cli("bench --headless --json --device cpu")
    assert done.status == 0
    assert {result["agent"] for result in done.json["results"]} == {
        "q-learning",
        "ucb-vi",
        "ps-vi",
        "rnd-dqn",
    }
    assert len(done.json["gates"]) > 3


def test_out_has_tidy_curves_a_summary_and_a_manifest(cli, write):
    write("=sum $x$.txt", "S..G")
    result = cli("bench -a random --episodes 3000 --seeds 2 --out out --json -l", "=sum $x$.txt").json[
        "results"
    ][0]
    rows = list(csv.DictReader(Path("out/curves.csv").read_text("utf-8").splitlines()))
    assert len(rows) == 2 * 1000
    assert (rows[-1]["level"], rows[-1]["episode"], rows[-1]["coverage"]) == ("'=sum $x$.txt", "3000", "1.0")
    assert float(rows[-1]["regret"]) == result["regret"][1]
    (summary,) = csv.DictReader(Path("out/summary.csv").read_text("utf-8").splitlines())
    assert float(summary["mean_regret"]) == result["mean_regret"]
    manifest = json.loads(Path("out/manifest.json").read_text("utf-8"))
    assert {"numpy", "gridexplore"} < manifest["versions"].keys()
    assert cli("plot out --out figure.svg").status == 0
    assert ">=sum $x$.txt<" in Path("figure.svg").read_text("utf-8")


@pytest.mark.parametrize("change", ["--episodes 6", "--seeds 3", "--seed 1", "-a sarsa", "--shuffle", "edit"])
def test_a_different_experiment_is_refused_and_nothing_is_touched(cli, write, change):
    line = f"bench -l {write('map.txt', 'S.G')} -a random --episodes 5 --out out "
    cli(line)
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    done = cli(line + change) if change != "edit" else write("map.txt", "S..G") and cli(line)
    assert (done.status, "different experiment" in done.err) == (2, True)
    assert {path: path.read_bytes() for path in Path("out").rglob("*.*")} == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_resume_after_a_kill_gives_the_same_results(cli, how):
    line = "bench -l four-rooms -a q-learning --episodes 20000 --seeds 40 --jobs 1 --json --out"
    whole = cli(line, "whole")
    with subprocess.Popen([sys.executable, "-m", "gridexplore", *line.split(), "cut"]) as process:
        while len(list(Path("cut/runs").glob("*.npz"))) < 2 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(getattr(signal, how))
    finished = sorted(Path("cut/runs").glob("*.npz"))
    assert 2 <= len(finished) < 40
    finished[0].write_bytes(b"damaged")
    resumed = cli(line, "cut")
    assert f"resuming: {len(finished) - 1} of 40" in resumed.err
    assert resumed.json == whole.json
    assert Path("cut/curves.csv").read_bytes() == Path("whole/curves.csv").read_bytes()


def test_a_report_replaces_only_an_earlier_report(cli, write):
    line = "bench -l two-arms -a random --episodes 5 --junit"
    assert [cli(line, path).status for path in ("j.xml", "j.xml", write("other.xml", "<a/>"))] == [0, 0, 2]


def test_the_csv_of_a_shuffled_run_has_the_levels_own_numbers(cli, write):
    cli("bench -a random --episodes 9 --seeds 1 --shuffle --record out -l", write("line.txt", "S...G"))
    rows = list(csv.DictReader(cli("replay --csv", next(Path("out").iterdir())).out.splitlines()))
    assert {row["action"] for row in rows if float(row["reward"])} == {"1"}
    assert all(row["state"] == row["col"] for row in rows)


def test_a_resume_neither_replaces_nor_adopts_another_experiments_replays(cli):
    cli("bench -l two-arms -a random --seeds 1 --episodes 50 --record kept")
    line = "bench -l two-arms -a random --seeds 1 --episodes 5 --out out"
    assert [
        cli(line + more).status for more in (" --record kept", " --record kept", "", " --record kept")
    ] == [2, 2, 0, 2]
    assert [cli(line + " --record new").status for _ in range(2)] == [0, 0]


def test_a_gate_never_passes_for_want_of_a_run(cli, write):
    write("typo.toml", 'levels = ["two-arms"]\n[[gates]]\nagent = "ucb-1"\nmax_regret = 0')
    assert "meets no run" in cli("bench typo.toml -a ucb1").err
    gates = "".join(f'[[gates]]\nagent = "{agent}"\nmax_regret = 0\n' for agent in ("ucb1", "ucb"))
    write("two.toml", 'levels = ["two-arms"]\nagents = ["ucb1", "ucb"]\n' + gates)
    assert [cli(f"bench two.toml -a {agent}").status for agent in ("ucb1", "random")] == [1, 2]


def test_python_takes_levels_and_numpy_numbers():
    report = gridexplore.bench([gridexplore.load("lake")], "random", episodes=np.int64(5), seeds=2)
    assert report.results[0].summary()["episodes"] == 5
