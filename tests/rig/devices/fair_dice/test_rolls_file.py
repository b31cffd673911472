from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.errors import InputError
from rig.devices.fair_dice import rolls_file
from rig.devices.fair_dice.rolls_file import read_rolls

ROLLS = [3, 1, 4, 1, 5, 6, 2, 6, 5, 3, 5, 2]
COUNTS = (1246, 449, 2897, 841, 3635, 932)


def read(text, sides=6, column=None):
    path = Path("rolls.csv")
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return read_rolls(path, sides, column)


def lines(form, values):
    return "".join(form.format(n=n, v=value) + "\n" for n, value in enumerate(values, start=1))


SEQUENCES = {
    "bare": lines("{v}", ROLLS),
    "comments and gaps": "# my d6\n\n" + lines("{v}\r\n", ROLLS),
    "titles": "\ufeffRed die, 12 May 2024\n6 sides\n\nRoll\n" + lines("{v}", ROLLS),
    "cells marked as text": lines("'{v}", [*ROLLS, ""]),
    "decimal points": lines("{v}.0", ROLLS),
    "decimal commas": "Wurf\n" + lines("{v},00", ROLLS),
    "numpy's savetxt": lines("{v:.18e}", ROLLS),
    "a damaged first number": "trial,day,roll\nn/a,Mon,3\n" + lines("{n},Mon,{v}", ROLLS[1:]),
    "one line": ", ".join(map(str, ROLLS)),
    "spaces": "3 1 4 1 5\n6 2 6 5 3\n5 2\n",
    "a grid": "My rolls;;;\n3;1;4;1\n5;6;2;6\n5;3;5;2\n",
    "digits": "314156265352",
    "groups of digits": "31415 62653 52",
    "numbered": lines("{n},{v}", ROLLS),
    "numbered by hand": lines("{n}. {v}", ROLLS),
    "roll is the number": "Roll,Result\n" + lines("{n},{v}", ROLLS),
    "n is the number": "n,roll\n" + lines("{n},{v}", ROLLS),
    "a hash heading": "#\tAugen\n" + lines("{n}\t{v}", ROLLS),
    "a log": "time,die,ROLL,notes\n" + lines('2024-03-01 10:{n:02},2,{v},"a, b"', ROLLS),
    "a total": "trial,roll\n" + lines("{n},{v}", ROLLS) + "Total,43\n",
    "two files joined": "roll\n" + lines("{v}", ROLLS[:5]) + "roll\n" + lines("{v}", ROLLS[5:]),
}
TALLIES = {
    "plain": "face,count\n" + lines("{n},{v}", COUNTS),
    "no headings": lines("{n};{v}", COUNTS),
    "count first": "Frequency,Face\n" + lines("{v},{n}", COUNTS),
    "any order": "face,rolls\n" + "".join(reversed(lines("{n},{v}", COUNTS).splitlines(True))),
    "grouped": "face,count\n" + lines('{n},"{v:,}"', COUNTS),
    "german": "Augen;Anzahl\n" + lines("{n};{v:,}", COUNTS).replace(",", ".") + "Summe;10.000\n",
    "typed": lines("Face {n}: {v:,}", COUNTS),
    "spaces": "face   count\n" + lines("{n}   {v}", COUNTS),
    "more columns": "face,expected,observed,%\n" + lines("{n},1667,{v},16.7", COUNTS),
    "all quoted": '"face","count"\n' + lines('"{n}","{v}"', COUNTS),
    "units": "face,count,share\n-,-,%\n" + lines("{n},{v},16.7", COUNTS),
    "bare total": "face,count\n" + lines("{n},{v}", COUNTS) + ",10000\n",
    "counts alone": lines("{v}", COUNTS),
    "across": "face,1,2,3,4,5,6,total\ncount,1246,449,2897,841,3635,932,10000\n",
    "across, in words": "ones,twos,threes,fours,fives,sixes\n1246,449,2897,841,3635,932\n",
}
REFUSED = {
    "": "no whole numbers",
    "roll\n3\n7\n": "line 3: '7' is no face",
    "roll\n3\n33\n2\n": "line 3: '33' is no face",
    "roll\n3\n2.5\n": "line 3: '2.5' is no face",
    "3e\n3\n2\n": "line 1: '3e' is no face",
    "1 2 x 4\n1 2 3 4\n": "line 1: 'x' is no face",
    "0\n1\n5\n": "line 1: '0' is no face",
    "face,count\n1,5\n1,6\n": "line 3 counts face 1 again",
    "face,count\n1,5\n2,-6\n": "line 3: '-6' is no count",
    "face,count\n1,5\n2,\n3,4\n": "line 3: '' is no count",
    "roll\nn/a\n3\n": "line 2: 'n/a' is no face",
    "face,count\n#REF!,5\n2,6\n3,4\n": "line 2: '#REF!' is no face",
    "one,5\n" + lines("{n},9", ROLLS[:6])[4:]: "rolls or counts",
    "face,count\n" + lines("{n},", COUNTS): "'count' holds no whole numbers",
    "count\n1\n2\n3\n": "3 counts for 6 faces",
    "1,3\n2,5\n4,2\n": "rolls or counts",
    "red,white\n" + lines("{v},{v}", ROLLS): "column 'red', column 'white'",
    lines("6,{v}", ROLLS * 2): "never changes",
    "face,frequency\n" + lines("{n},16.667", ROLLS[:6]): "thousands or a decimal",
}


@pytest.mark.parametrize("form", SEQUENCES)
def test_rolls_in_order(form):
    assert read(SEQUENCES[form]).sequence.tolist() == ROLLS


@pytest.mark.parametrize("form", TALLIES)
def test_counts(form):
    rolls = read(TALLIES[form])
    assert (rolls.counts, rolls.sequence) == (COUNTS, None)


def test_small_counts_are_not_taken_for_rolls():
    assert read("1,2\n2,3\n3,1\n4,6\n5,2\n6,4\n").counts == (2, 3, 1, 6, 2, 4)
    assert read("face,count\n1,2\n4,3\n").counts == (2, 0, 0, 3, 0, 0)


@pytest.mark.parametrize(("text", "cause"), REFUSED.items(), ids=range(len(REFUSED)))
def test_what_is_wrong_or_ambiguous_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_column_by_name():
    assert read("red,white\n" + lines("1,{v}", ROLLS), column="White").sequence.tolist() == ROLLS
    assert read("face,red,white\n" + lines("{n},9,{v}", COUNTS), column="white").counts == COUNTS
    with pytest.raises(InputError, match="did you mean 'white'"):
        read("red,white\n1,2\n", column="whit")


def test_a_d10_may_show_0_or_10_but_not_both():
    assert read("0\n9\n0\n", sides=10).sequence.tolist() == [10, 9, 10]
    with pytest.raises(InputError, match="line 3"):
        read("0\n9\n10\n", sides=10)


def test_a_file_that_is_no_text_or_too_long(monkeypatch):
    with pytest.raises(InputError, match="CSV UTF-8"):
        read(b"PK\x03\x04\0\0")
    monkeypatch.setattr(rolls_file, "MAX_LINES", 10)
    with pytest.raises(InputError, match="past the limit"):
        read("1\n" * 11)


def test_weldons_table_is_no_count_of_faces(outside_data):
    with pytest.raises(InputError):
        read_rolls(outside_data / "rolls/weldon_1894.csv", 6)


@given(
    st.lists(st.integers(1, 20), min_size=30, max_size=90).filter(lambda r: len(set(r)) > 9),
    st.sampled_from(["\n", ",", ", ", ";", " ", "\t"]),
)
def test_any_list_comes_back(rolls, separator):
    assert read(separator.join(map(str, rolls)), sides=20).sequence.tolist() == rolls


@given(st.lists(st.sampled_from([*'123670,;\t\n\n "#.-:', "face", "count", "total", "²"])))
def test_any_text_gives_rolls_or_a_message(pieces):
    with suppress(InputError):
        assert len(read("".join(pieces)).counts) == 6
