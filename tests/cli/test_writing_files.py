import os
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

BENCH = "bench -l lake -a random --episodes 2 --seeds 1"
REPLAY = "replays/1_lake_random_seed0.replay"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, modes and devices")


@posix_only
@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("export lake --out a.toml", "a.toml"),
        ("new agent a.py", "a.py"),
        ("plot out --out a.svg", "a.svg"),
        (f"replay {REPLAY} --gif a.gif", "a.gif"),
        (f"{BENCH} --junit a.xml", "a.xml"),
        (f"{BENCH} --out out", "out/summary.csv"),
        (f"{BENCH} --record replays", REPLAY),
    ],
)
def test_every_writer_follows_a_link_and_keeps_permissions(cli, write, line, name):
    cli(f"{BENCH} --out out --record replays")
    link, target = Path(name), Path(write("elsewhere/target", "old")).absolute()
    target.chmod(0o640)
    link.unlink(missing_ok=True)
    link.symlink_to(target)
    assert cli(line, "--force").status == 0
    assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode)) == (True, 0o640)
    assert target.stat().st_size > len("old")


@posix_only
def test_a_link_to_nothing_is_followed_and_a_loop_is_refused(cli):
    Path("link").symlink_to("new.toml")
    Path("loop").symlink_to("loop")
    assert (cli("export lake --out link").status, Path("new.toml").is_file()) == (0, True)
    assert (cli("export lake --out loop --force").status, Path("loop").is_symlink()) == (2, True)


@posix_only
def test_a_named_pipe_is_written_to_and_not_replaced(cli):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_bytes()), daemon=True)
    reader.start()
    assert cli(f"{BENCH} --junit pipe").status == 0
    reader.join()
    assert (Path("pipe").is_fifo(), b"<testsuite" in received[0]) == (True, True)


@posix_only
def test_standard_output_is_appended_to_where_it_is_redirected(write):
    Path("stdout.toml").symlink_to("/dev/stdout")  # so that a fault here could replace only the link
    with Path(write("log", "before\n")).open("ab") as log:
        subprocess.run([sys.executable, "-m", "gridexplore", "new", "suite", "./stdout.toml"], stdout=log)
    assert Path("log").read_bytes().startswith(b"before\n#")


def test_the_null_device_needs_no_force(cli):
    assert cli("export lake --out", os.devnull).status == 0
