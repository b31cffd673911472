"""`rig dice read`."""

import json
import os
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from drivers.cameras.role import Image
from drivers.errors import InputError
from rig.bench.host import Host
from rig.cli.options import JsonOption
from rig.devices.dice_o_matic.vision.frame_result import Doubt, FrameResult, Reader, SeenDie
from rig.devices.dice_o_matic.vision.palette import Palette
from rig.devices.dice_o_matic.vision.tally import Tally

MAX_PIXELS = 250_000_000

Pictures = Iterator[tuple[str, Image]]


class Mode(StrEnum):
    PIPS = "pips"
    COLOUR = "colour"


def dice_read(
    images: Annotated[
        list[Path], typer.Argument(metavar="IMAGE...", help="Pictures, folders of them, or videos.")
    ],
    mode: Annotated[
        Mode | None,
        typer.Option(
            case_sensitive=False,
            help="pips, the default: ordinary dice, face-on. colour: the Dice-O-Matic's buckets.",
        ),
    ] = None,
    palette: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read by colour, with this palette.")
    ] = None,
    calibrate: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a palette from these pictures, and read by it."),
    ] = None,
    annotate: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Draw what was seen on a copy of each.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Read the dice in pictures, from left to right. The status is 1 if any is unreadable."""
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(MAX_PIXELS))  # read as it loads
    Host().module("cv2")  # if it is missing, this says how to install it
    if (palette or calibrate) and mode is Mode.PIPS:
        raise InputError("a palette is for reading by colour; leave out --mode pips")
    if palette and calibrate:
        raise InputError("--calibrate writes a palette and --palette reads one; give only one")
    if calibrate:
        _calibrate(_pictures(images), calibrate)
    reader, tally, results = _reader(mode, palette or calibrate), Tally(), []
    for name, frame_result in _read_each(_pictures(images), reader, annotate):
        tally.add(frame_result)
        results.append(_result(name, frame_result))
        if not as_json:
            typer.echo(f"{name}: {_in_words(frame_result)}")
    if as_json:
        typer.echo(json.dumps(results, indent=2))
    _sum_up(tally, sum(result["unreadable"] for result in results), quietly=as_json)


def _pictures(paths: list[Path]) -> Pictures:
    from drivers.cameras.files import files_in, pictures_in

    files = [file for path in paths for file in files_in(path)]  # so that a typo costs no wait
    return chain.from_iterable(map(pictures_in, files))


def _calibrate(pictures: Pictures, path: Path) -> None:
    from rig.devices.dice_o_matic.vision.calibration import calibrate

    if path.exists():  # with its FILE left out, the option would take the first picture
        raise InputError(f"--calibrate would overwrite {path}; name a new file, such as dice.toml")
    calibrate(image for _, image in pictures).save(path)
    typer.echo(f"Wrote the palette {path}", err=True)


def _reader(mode: Mode | None, palette: Path | None) -> Reader:
    from rig.devices.dice_o_matic.vision.colour import ColourReader
    from rig.devices.dice_o_matic.vision.pips import read_pips

    if palette:
        return ColourReader(Palette.load(palette))
    return ColourReader() if mode is Mode.COLOUR else read_pips


def _read_each(
    pictures: Pictures, reader: Reader, folder: Path | None
) -> Iterator[tuple[str, FrameResult]]:
    from rig.devices.dice_o_matic.vision.annotation import annotate

    for number, (name, image) in enumerate(pictures, start=1):
        frame_result = reader(image)
        if folder:  # the number keeps apart pictures of one name, and a copy from its original
            annotate(image, frame_result, folder / f"{number:04}_{Path(name).stem}.png")
        yield name, frame_result


def _result(name: str, frame_result: FrameResult) -> dict[str, Any]:
    return {
        "file": name,
        "faces": frame_result.faces,
        "unreadable": frame_result.unreadable,
        "reasons": _reasons(frame_result),
        "dice": [_placed(die, die.doubt or frame_result.refusal) for die in frame_result.dice],
    }


def _placed(die: SeenDie, doubt: Doubt | None) -> dict[str, Any]:
    place = {"x": round(die.x), "y": round(die.y), "size": round(die.size)}
    return {**place, "face": None if doubt else die.value, "reason": doubt}


def _reasons(frame_result: FrameResult) -> list[str]:
    doubts = [frame_result.refusal, *(die.doubt for die in frame_result.dice)]
    return [doubt.value for doubt in dict.fromkeys(doubts) if doubt]


def _in_words(frame_result: FrameResult) -> str:
    reasons = "; ".join(_reasons(frame_result))
    if frame_result.refusal:
        return f"unreadable ({reasons})"
    faces = " ".join("?" if die.doubt else str(die.value) for die in frame_result.dice)
    return (
        f"{faces} ({frame_result.unreadable} unreadable: {reasons})"
        if reasons
        else faces or "no dice found"
    )


def _sum_up(tally: Tally, unreadable: int, quietly: bool) -> None:
    if tally.pictures > 1 and not quietly:
        typer.echo(f"{tally.pictures} pictures: {tally.rolls} dice read, {unreadable} unreadable")
    if favouritism := tally.favouritism():
        typer.echo(f"Warning: {favouritism}", err=True)
    raise typer.Exit(1 if unreadable else 0)
