"""A map that could mean two things is refused, and the option that the message names reads it."""

import pytest

import gridexplore
from gridexplore.errors import InputError

DIGITS = "wall=1,floor=0,start=2,goal=3"


def toml(rows):
    return f'kind = "grid"\nstep_reward = -0.1\nmap = """\n{rows}\n"""\n'


def load(write, name, text, *options):
    given = ",".join(filter(None, options))
    return gridexplore.load(write(name, text) + (f":{given}" if given else ""))


def rows_of(level):
    return "/".join(level.world.scene.rows).replace(" ", ".")


@pytest.mark.parametrize(
    "text", ["grid = " + str([list("    "), list("S  G"), list("HHHH")]), '["    ", "S  G", "HHHH"]']
)
def test_the_cells_of_a_list_are_never_trimmed(write, text):
    level = load(write, "a.py", text, "slip=0.2,horizon=30")
    assert level.world.states == 7
    assert level.solution.optimal_value() == pytest.approx(0.9999996, abs=1e-7)


@pytest.mark.parametrize(
    ("name", "text", "options", "cure", "rows"),
    [
        ("a.csv", "S,#,,\n,#,,\n,,G,\n,,,\n", "", 'floor=" "', "S#../.#../..G./...."),
        ("a.tsv", "\tS\t#\n\t\tG\n", "", 'floor=" "', ".S#/..G"),
        ("a.csv", "S,,G\n.,.,.\n", "", 'floor=". "', "S.G/..."),
        ("a.txt", "S   G\n.....\n", "", 'floor=". "', "S...G/....."),
        ("a.txt", "S   G\n.....\n", "", 'wall=" "', "S###G/....."),
        ("a.txt", "S..G\nF#..\n", "", 'floor="F."', "S..G/.#.."),
        ("a.txt", "S..G\nF#..\n", "", 'wall="F"', "S..G/##.."),
        ("a.txt", "S FG\nFFFF\n", "", 'wall=" "', "S#FG/FFFF"),
        ("a.txt", "S- G\n----\n", "floor=-", 'wall=" "', "S.#G/...."),
        ("a.json", '[["S", " ", "G"], [".", ".", "."]]', "", 'wall=" "', "S#G/..."),
        ("a.toml", toml("S . .\n# # .\nG . ."), "", "spaced=true", "S../##./G.."),
        ("a.toml", toml("S F F\n# # F\nG F F"), "", "spaced=true", "SFF/##F/GFF"),
        ("a.toml", toml("#######\n# S . #\n# G . #\n#######"), "", "spaced=true", "####/#S.#/#G.#/####"),
        ("a.toml", toml("# # # #\n# S   #\n#   G #\n# # # #"), "", "spaced=true", "####/#S.#/#.G#/####"),
        ("a.toml", toml("S G\n# #"), "", "spaced=false", "S.G/#.#"),
        ("a.txt", "1 1 1\n2 0 3\n", DIGITS, "spaced=true", "###/S.G"),
        ("a.txt", "2 3\n1 1 1\n2 0 3\n", DIGITS, "spaced=true", "###/S.G"),
        ("a.txt", "2.000e+00 0.000e+00\n1.000e+00 3.000e+00\n", DIGITS, "spaced=true", "S./#G"),
        ("a.txt", "SS..GG\n####..\n", "", "spaced=false", "SS..GG/####.."),
    ],
)
def test_a_doubt_is_refused_and_the_named_option_settles_it(write, cli, name, text, options, cure, rows):
    with pytest.raises(InputError) as raised:
        load(write, name, text, options)
    assert cure in str(raised.value)
    for typed in (cure, cure.replace('"', "")):  # a shell takes the quotes away
        level = load(write, name, text, options, typed)
        assert rows_of(level) == rows
    cli("export --out copy.toml", level.label)
    assert rows_of(gridexplore.load("copy.toml")) == rows


def test_a_spaced_matrix_under_its_size_has_no_gaps_in_its_walls(write):
    rows = ["2" + "0" * 10, "1" * 10 + "0", "3" + "0" * 10, *["0" * 11] * 8]
    text = "11 11\n" + "\n".join(map(" ".join, rows))
    with pytest.raises(InputError, match="spaced=true"):
        load(write, "a.txt", text, DIGITS)
    assert load(write, "a.txt", text, DIGITS, "spaced=true,step_reward=-1").solution.optimal_value() == -21


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.txt", "WGWGWGWG\nWG>>  WG\nWG  GGWG\nWGWGWGWG", "wall=W,start=>", "two characters wide"),
        ("a.txt", "########\n##S   ##\n##  G ##\n########", "", "two characters wide"),
        ("a.txt", "4 3\n2 0 0\n1 0 3\n", DIGITS + ",spaced=true", "but 2 rows of 3 cells follow"),
        ("a.txt", "2 0 0\n1 -1 3\n", DIGITS + ",spaced=true", "one character, not '-1'"),
        ("a.txt", "S . .\n## .\n", "spaced=true", "this row has 2 cells"),
        ("a.txt", "S.G", "spaced=yes", "true or false"),
        ("a.txt", "    \nS  G\nHHHH\n", "", "line 1, column 1: map: it is ambiguous"),
        ("a.txt", "# my map\nS..G\n", "", "unknown tile 'm'"),
        ("a.csv", "S,,\n,\n,,G\n", "", "line 2, column 3: map: this row is short"),
        ("a.csv", "0,1,2,3\n2,0,0,1\n1,0,0,3\n", DIGITS, "numbers the columns"),
        ("a.csv", "0.2\n0.7\n", "", "a bandit's means"),
        ("a.py", "grid = [['S', ' ', 1], [' ', ' ', -1]]", "", "row 2, column 3: .* reward under"),
    ],
)
def test_a_map_that_would_be_misread_is_refused(write, name, text, options, message):
    with pytest.raises(InputError, match=message):
        load(write, name, text, options)


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("a.csv", ",,,,,\n,#,#,#,#,\n,#,S,,G,\n,#,#,#,#,\n,,,,,\n", "####/#S.G/####"),
        ("a.csv", ",,,\n,S,.,\n,.,G,\n,,,\n", "S./.G"),
        ("a.txt", "  ###\n###.#\n#S.G#\n#####", "..###/###.#/#S.G#/#####"),
        ("a.txt", "     \n#####\n#S G#\n#####\n", "#####/#S.G#/#####"),
        ("a.json", '["   ", "S G", "   "]', ".../S.G/..."),
        ("a.toml", toml("S   G\n..F.."), "S...G/..F.."),
        ("a.toml", toml("S   G\n# # #").replace("map", "spaced = false\nmap"), "S...G/#.#.#"),
    ],
)
def test_a_map_without_a_doubt_needs_no_option(write, name, text, rows):
    assert rows_of(load(write, name, text)) == rows
