import contextlib
import csv
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import gridexplore
from gridexplore.errors import InputError
from gridexplore.recording import file as replay_file
from gridexplore.recording.file import Replay, ReplaySaver, read_replay
from gridexplore.recording.frame import Keyframe
from gridexplore.recording.playhead import Playhead
from gridexplore.recording.tape import Tape
from gridexplore.runs.record import record
from gridexplore.support import limits

FIRST = Path(__file__).parents[1] / "formats" / "version-1.replay"


def recorded(cli, level, agent="ucb-vi", more=""):
    assert (
        cli(f"bench -l {level} -a {agent} --episodes 30 --seeds 1 --seed 4 --record out {more}").status == 0
    )
    return next(Path("out").iterdir())


def rewritten(**changes):
    """The stored replay with some members replaced, or some keys of its header."""
    with zipfile.ZipFile(FIRST) as old, zipfile.ZipFile("changed.replay", "w", zipfile.ZIP_DEFLATED) as new:
        members = {name: old.read(name) for name in old.namelist()}
        header = json.loads(members["replay.json"]) | {k: v for k, v in changes.items() if k not in members}
        for name, contents in (members | {"replay.json": json.dumps(header)}).items():
            new.writestr(name, changes.get(name, contents))
    return Path("changed.replay")


@pytest.mark.parametrize("level", ["key-door:slip=0.1", "testbed", "river-swim", "deep-sea"])
@pytest.mark.parametrize("shuffles", [False, True])
def test_a_replay_holds_the_run_and_its_level(cli, level, shuffles):
    replay = read_replay(recorded(cli, level, more="--shuffle" * shuffles))
    run = gridexplore.start(gridexplore.load(level).shuffling() if shuffles else level, "ucb-vi", 30, 4)
    assert np.array_equal(replay.tapes[0].steps(), run.trace(10_000))
    assert all(map(np.array_equal, replay.level.world.dynamics, run.level.world.dynamics))
    assert (replay.seed, replay.episodes, replay.tapes[0].options["bonus"]) == (4, 30, "adaptive")


def test_csv_gives_the_cell_of_each_action_after_the_level_is_gone(cli, grid):
    grid("##S#.", "##..G")
    path = recorded(cli, "grid.toml")
    Path("grid.toml").unlink()
    text = cli("replay --csv", path).out
    rows = list(csv.DictReader(io.StringIO(text)))
    assert text.startswith("episode,step,state,row,col,action,reward,regret\n0,0,0,0,2,")
    assert {(row["row"], row["col"], row["action"]) for row in rows if row["reward"] == "1.0"} == {
        ("1", "3", "1")
    }


def test_csv_has_no_cell_off_a_grid(cli):
    assert cli("replay --csv", recorded(cli, "two-arms")).out.splitlines()[1].startswith("0,0,0,,,")


@pytest.mark.parametrize("level", ["four-rooms", "contexts", "river-swim"])
def test_a_gif_has_frames_that_differ(cli, level):
    assert cli("replay --gif run.gif", recorded(cli, level)).status == 0
    with Image.open("run.gif") as image:
        assert image.n_frames > 10


@pytest.mark.parametrize("name", ["x.html", "x.png", "x"])
def test_a_gif_is_not_written_under_another_formats_name(cli, name):
    done = cli(f"replay --gif {name}", FIRST)
    assert (done.status, Path(name).exists()) == (2, False)
    assert "must end in .gif" in done.err


@pytest.mark.parametrize("name", ["x.gif", "x.CSV"])
def test_a_replay_is_not_recorded_under_another_formats_name(cli, name):
    done = cli(f"watch two-arms --record {name}")
    assert done.status == 2
    assert "x.replay" in done.err


@pytest.mark.parametrize("output", ["--csv", "--gif x.gif"])
def test_a_recording_that_was_cut_off_says_where(cli, monkeypatch, output):
    monkeypatch.setattr(limits, "REPLAY_STEPS", 25)
    done = cli(f"replay {output}", recorded(cli, "deep-sea:size=10", "random"))
    assert done.status == 0
    assert "stops after 2 of 30 episodes and 5 steps of the next" in done.err
    assert "at most 25 steps" in done.err


def test_a_whole_recording_gets_no_note(cli):
    assert cli("replay --csv", recorded(cli, "lake", "random")).err == ""


@pytest.mark.parametrize("names", [("é", "ñ"), ("λ", "π"), ("ж", "я")])
def test_a_gif_draws_latin_greek_and_cyrillic_letters(cli, grid, names):
    """A font draws the same box for every letter that it lacks."""
    titles = set()
    for name in names:
        grid("SG", name=name)
        path = recorded(cli, "grid.toml", "random", "--force --episodes 1")
        assert cli("replay --force --gif run.gif", path).status == 0
        with Image.open("run.gif") as image:
            titles.add(image.convert("RGB").crop((0, 0, 100, 30)).tobytes())
    assert len(titles) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "other"}, "not a replay"),
        ({"runs": [{"agent": "a", "options": {}, "steps": 10**9, "keyframes": []}]}, "too large"),
        ({"0/reward": bytes(10**7)}, "too large"),
        ({"0/keyframes/0/0": bytes(10**7)}, "too large"),
        ({"0/reward": b""}, "damaged"),
        ({"level": {"kind": "grid", "map": "SG"}}, "damaged"),
        ({"labels": [[0, 0], [[0]]]}, "labels do not fit"),
    ],
)
def test_a_bad_replay_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        read_replay(rewritten(**changes))


def check_plays(path):
    with contextlib.suppress(InputError):
        replay = read_replay(path)
        playhead = Playhead(replay.level.world, replay.tapes)
        assert playhead.seek(playhead.ticks // 2).snapshots


@given(st.data(), st.binary(max_size=4), st.booleans())
def test_fuzz_replay_bytes(data, junk, cut_short):
    whole = FIRST.read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    Path("fuzzed.replay").write_bytes(whole[:at] + junk + (b"" if cut_short else whole[at + len(junk) :]))
    check_plays(Path("fuzzed.replay"))


@given(
    st.sampled_from(["episode", "step", "state", "action", "successor", "regret"]),
    st.data(),
    st.binary(min_size=1, max_size=4),
)
def test_fuzz_replay_steps(column, data, junk):
    with zipfile.ZipFile(FIRST) as archive:
        whole = archive.read(f"0/{column}")
    at = data.draw(st.integers(0, len(whole) - 4))
    check_plays(rewritten(**{f"0/{column}": whole[:at] + junk + whole[at + len(junk) :]}))


def test_a_full_disk_leaves_the_last_save_whole(monkeypatch):
    run, tape = gridexplore.start("two-arms", "random"), Tape("random", {})
    tape.append(run.trace(10))
    saver = ReplaySaver(Path("run.replay"), Replay(run.level, 1000, 0, [tape]))
    tape.append(run.trace(10))

    def fill_up(replay, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(replay_file, "write_replay", fill_up)
    with pytest.raises(InputError, match="No space left"):
        saver.save()
    assert read_replay(Path("run.replay")).tapes[0].held == 10
    assert [path.name for path in Path().iterdir()] == ["run.replay"]


def test_keyframes_stay_within_their_count_and_size():
    run, tape = gridexplore.start("two-arms", "ucb1", episodes=300_000), Tape("ucb1", {})
    while not run.finished:
        record(run, [tape], 10**5, run.episodes)
    assert limits.KEYFRAMES // 2 <= len(tape.keyframes) <= limits.KEYFRAMES
    assert tape.keyframes[-1].episode > 200_000

    small = Tape("a", {}, keyframe_bytes=8000)
    for episode in range(100):
        small.add_keyframe(Keyframe(episode, episode, 0, {"value": np.zeros(100)}))
    assert 0 < sum(keyframe.size for keyframe in small.keyframes) <= 8000
