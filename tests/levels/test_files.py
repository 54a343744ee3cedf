"""Files as people really save them give the clean file's result, or a message that names the cause."""

import json
import zipfile

import pytest

import gridexplore
from gridexplore.errors import InputError

ROWS = ["S..#.", ".H...", "..#.G"]
MAP = "\n".join(ROWS) + "\n"
TOML = f'kind = "grid"\nslip = 0.0\nmap = """\n{MAP}"""\n'


def rows_of(text):
    return [row.upper() for row in gridexplore.load(text).world.scene.rows]


def cells(delimiter):
    return "".join(delimiter.join(row.replace(".", " ")) + "\r\n" for row in ROWS).replace(" ", "")


@pytest.mark.parametrize("suffix", ["txt", "toml"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(MAP, f"\n  \n{MAP}\n\n"),
        lambda text: text.replace(MAP, "".join(f"    {row}\n" for row in ROWS)),
        lambda text: text.replace(MAP, "".join(f"\t{row}\n" for row in ROWS)),
        lambda text: text.replace(MAP, "".join(f"{row}  \n" for row in ROWS)),
        str.rstrip,
        str.lower,
        str.upper,
        lambda text: text.replace("0.0", "0"),
    ],
)
def test_ordinary_habits_change_nothing(write, suffix, change):
    assert rows_of(write(f"my lévels/é 1.{suffix}", change(TOML if suffix == "toml" else MAP))) == ROWS


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("list.txt", json.dumps(ROWS), ""),
        ("list.json", json.dumps([list(row) for row in ROWS], indent=2), ""),
        ("list.py", "desc = [\n" + "".join(f"    {row!r},  # a row\n" for row in ROWS) + "]\n", ""),
        ("sheet.csv", cells(","), ""),
        (
            "sheet.csv",
            "\ufeff;;;;;\r\n" + "".join(f";{';'.join(row)};\r\n" for row in ROWS) + ";;;;;\r\n",
            "",
        ),
        ("list.py", f"# A maze\n\n# of mine\nmaze = {ROWS}", ""),
        ("list.py", str([list(row.replace(".", " ")) for row in ROWS]), ""),
        ("sized.txt", "3 5\n" + MAP, ""),
        ("spaced.txt", "\n".join("  ".join(row) for row in ROWS), ":spaced=true"),
        ("spaced.toml", TOML.replace(MAP, "\n".join(" ".join(row) for row in ROWS)), ":spaced=true"),
        ("spaced.json", json.dumps([" ".join(row) for row in ROWS]), ":spaced=true"),
        ("own.txt", "S..1.\n.H...\n..7.G", ":wall=[1,7]"),
        ("sheet.csv", "sep=;\n" + cells(";"), ""),
        ("sheet.tsv", cells("\t"), ""),
        ("sheet.txt", "\n".join("\t".join(row) for row in ROWS), ""),
        ("numbers.csv", "2,0,0,1,0\n0,H,0,0,0\n0.0,0,1.0,0,3\n", ":wall=1,floor=0,start=2,goal=3"),
        ("own.txt", "a--w-\n-H---\n--W-g", ":wall=w,start=a,goal=g,floor=-"),
        ("own.txt", "...□.\n.H...\n..□.O", ":wall=□,goal=O,start=0/0"),
        ("own.txt", "S..D.\n.H...\n..D.G", ":wall=d"),
        ("moved.txt", "G..#.\n.H...\n..#.S", ":start=0/0,goal=2/4"),
        ("toml.txt", TOML, ""),
        ("odd:name=1.txt", MAP, ""),
    ],
)
def test_other_formats_give_the_same_map(write, name, text, options):
    assert rows_of(write(name, text) + options) == ROWS


@pytest.mark.parametrize(
    "header", ["type octile\nheight 2\nwidth 4\nmap\n", "height 2\r\nwidth 4\r\nmap\r\n"]
)
def test_movingai_letters_have_their_own_meanings(write, header):
    assert rows_of(write("city.map", header + ".GS.\n@TOW\n") + ":start=0/0,goal=0/3") == ["S..G", "####"]


@pytest.mark.parametrize("name", ["maze.xlsx", "renamed.csv"])
def test_a_workbook_is_named_as_one(cli, name):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    done = cli("solve", name)
    assert done.status == 2
    assert "a spreadsheet" in done.err and "save it as CSV" in done.err


def test_an_existing_file_wins_over_a_name(write):
    assert rows_of(write("cliff", MAP)) == ROWS


def test_solve_shows_the_horizon_and_slip_that_it_used(write, cli):
    shown = cli("solve", write("lake.txt", MAP) + ":slip=0.25").out.split()
    assert (shown[shown.index("horizon") + 1], shown[shown.index("slip") + 1]) == ("24", "0.25")


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.txt", "\n  S..\n  .?G", "", "a.txt, line 3, column 4: map: unknown tile '?'"),
        ("a.toml", TOML.replace("H", "Z"), "", "a.toml, line 5, column 2: map: unknown tile 'Z'"),
        (
            "a.toml",
            TOML.replace("slip", "slipp"),
            "",
            "a.toml, line 2: slipp: unknown key; did you mean 'slip'?",
        ),
        (
            "a.toml",
            TOML + "[tiles]\nx = { rewrd = 1 }",
            "",
            "line 9: tiles.x.rewrd: unknown key; did you mean 'reward'?",
        ),
        ("a.toml", TOML.replace("0.0", "1.5"), "", "line 2: slip: expected a number <= 1.0, got 1.5"),
        ("a.toml", TOML.replace("0.0", "nan"), "", "line 2: slip: must be finite"),
        ("a.toml", TOML.replace("0.0", "0,1"), "", "not valid TOML"),
        ("a.toml", TOML, ":step_reward=inf", "a.toml:step_reward=inf: step_reward: must be finite"),
        ("a.toml", TOML, ":horizen=9", "did you mean 'horizon'?"),
        ("a.toml", TOML, ":slip=0.1,slip=0.2", "given twice"),
        ("a.toml", TOML, ":slip", "options are written"),
        ("a.toml", TOML.replace("= 0.0", "=\xa00.0"), "", "line 2 has a no-break space"),
        ("a.toml", TOML.replace('"grid"', "“grid”"), "", "line 1 has a left double quotation mark"),
        ("a.txt", MAP.encode("utf-16"), "", "this is UTF-16"),
        ("a.txt", MAP.encode("utf-32"), "", "this is UTF-32"),
        pytest.param(
            "a.txt", MAP.encode("utf-16-le"), "", "binary file or UTF-16", id="UTF-16 without a mark"
        ),
        ("a.toml", (TOML + "# café").encode("latin-1"), "", "line 8 is not UTF-8"),
        ("a.txt", "{\\rtf1\\ansi S.G}", "", "rich text (RTF)"),
        ("a.pdf", "%PDF-1.7", "", "a PDF document"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "", "a spreadsheet"),
        ("a.docx", b"PK\x03\x04", "", "an office document"),
        ("a.png", b"\x89PNG\r\n", "", "an image"),
        ("a.replay", b"PK\x03\x04", "", "open it with gridexplore replay"),
        ("a.txt", "", "", "is empty"),
        ("a.txt", "S . .\n. . G", "", "spaces between all the tiles"),
        ("a.txt", '["S..",\n"..."  # a note\n".G."]', "", "need commas"),
        ("a.txt", MAP, ":start=9/0", "off the map"),
        ("a.txt", MAP, ":start=0/3", "is a wall"),
        ("a.txt", MAP, ":goal=x", "the map has no 'x'"),
        ("a.txt", "S.xG", ":goal=x", "also has 'G'"),
        ("a.csv", "S,.\n.,goal\n", "", "line 2, column 2: map: a cell holds one character, not 'goal'"),
        ("a.csv", "S,G\n \n.,.\n", "", "line 2, column 1: map: a blank line splits the grid"),
        ("a.map", "height 1\nwidth 3\nmap\n.G.\n", "", "marks no start or goal"),
        ("a.map", "height 2\nwidth 3\nmap\n...\n", ":start=0/0,goal=0/1", "height 2, but 1 rows"),
        (
            "a.map",
            "height 1\nwidth 3\nmap\n.H.\n",
            ":start=0/0,goal=0/2",
            "line 4, column 2: map: unknown tile 'H'",
        ),
        pytest.param("a.txt", "." * 9_000_000, "", "the limit for a file", id="huge file"),
        pytest.param("a.txt", "S" + "." * 9999 + "\n." * 9999, "", "cells in the map", id="huge ragged map"),
    ],
)
def test_a_fault_is_named_with_its_place(write, name, text, options, message):
    with pytest.raises(InputError) as raised:
        gridexplore.load(write(name, text) + options)
    assert message in str(raised.value)
    assert str(raised.value).startswith(name)
