"""The cost of refusals and of larger jobs: python benchmarks/limits.py [refusals] [growth]."""

import json
import tempfile
import zipfile
from pathlib import Path

from harness import GRIDEXPLORE, Scorecard, timed

OLD_REPLAY = Path(__file__).parents[1] / "tests/formats/version-1.replay"


def _bomb(path: Path, member: str) -> Path:
    """A replay in which one member unpacks to a gigabyte."""
    with (
        zipfile.ZipFile(OLD_REPLAY) as old,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            with new.open(name, "w") as stream:
                for part in [bytes(10**7)] * 100 if name == member else [old.read(name)]:
                    stream.write(part)
    return path


def refusals(card: Scorecard) -> None:
    card.section("Refusals, within 2 s and 500 MB", "Input", "Seconds", "MB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def file(name: str, contents: str | bytes) -> Path:
            (folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
            return folder / name

        def open_map(side: int) -> str:
            return "S" + "\n".join(["." * side] * side)[1:-1] + "G"

        cases: dict[str, list[object]] = {
            "a 20 MB file": ["solve", file("huge.txt", b"." * 20_000_000)],
            "a 1,000 × 1,000 map": ["solve", file("wide.txt", open_map(1000))],
            "a 2,000 × 2,000 map": ["solve", file("wider.txt", open_map(2000))],
            "a 500 × 500 map at its default horizon": ["solve", file("long.txt", open_map(500))],
            "60 coins": ["solve", file("coins.txt", "S" + "\n".join(["$" * 10] * 6) + "G")],
            "9,998 coins": ["solve", file("hoard.txt", open_map(100).replace(".", "$"))],
            "a 700 × 700 maze": ["solve", "maze:size=700"],
            "ucb-vi on 256 × 256, horizon 1,000": [
                "bench",
                "-a",
                "ucb-vi",
                "-l",
                f"{file('big.txt', open_map(256))}:horizon=1000",
            ],
            "a replay cut short": ["replay", "--csv", file("cut.replay", OLD_REPLAY.read_bytes()[:-40])],
            "a replay whose steps unpack to 1 GB": [
                "replay",
                "--csv",
                _bomb(folder / "steps.replay", "0/reward"),
            ],
            "a replay whose header does": ["replay", "--csv", _bomb(folder / "header.replay", "replay.json")],
        }
        for title, words in cases.items():
            done = timed(*GRIDEXPLORE, *words, may_fail=True)
            met = done.status == 2 and done.wall <= 2 and done.megabytes <= 500
            card.row(title, f"{done.wall:.2f}", f"{done.megabytes:.0f}", met=met)


def growth(card: Scorecard) -> None:
    title = "Ten times the job, over start-up: CPU time within 15 times, and memory within 100 MB more"
    card.section(title, "Agent", "Ten times the", "Time", "Extra MB")

    def cost(agent: str, size: int, episodes: int, seeds: int) -> tuple[float, float]:
        name = f"rooms:size={size},rooms=1,slip=0.1,horizon=100"
        sizes = "--episodes", episodes, "--seeds", seeds, "--jobs", 1
        done = timed(*GRIDEXPLORE, "bench", "--json", "-l", name, "-a", agent, *sizes)
        assert json.loads(done.output)["results"][0]["finished"] == seeds
        return done.cpu, done.megabytes

    for agent, episodes in (("ucb-vi", 1000), ("q-learning", 40_000)):
        start_up = min(cost(agent, 11, 1, 2)[0] for _ in range(3))
        usual, megabytes = cost(agent, 11, episodes, 10)
        for what, sizes in {
            "states": (35, episodes, 10),
            "episodes": (11, 10 * episodes, 10),
            "seeds": (11, episodes, 100),
        }.items():
            cpu, peak = cost(agent, *sizes)
            ratio = (cpu - start_up) / (usual - start_up)
            card.row(
                agent,
                what,
                f"{ratio:.1f}×",
                f"{peak - megabytes:.0f}",
                met=ratio <= 15 and peak - megabytes <= 100,
            )


if __name__ == "__main__":
    Scorecard().run({"refusals": refusals, "growth": growth})
