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
from rig.devices.dice_o_matic.vision.palette import Palette
from rig.devices.dice_o_matic.vision.sighting import Reader, Sighting
from rig.devices.dice_o_matic.vision.tally import Tally

MOST_PIXELS = 250_000_000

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
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(MOST_PIXELS))  # read as it loads
    Host().module("cv2")  # if it is missing, this says how to install it
    if (palette or calibrate) and mode is Mode.PIPS:
        raise InputError("a palette is for reading by colour; leave out --mode pips")
    if palette and calibrate:
        raise InputError("--calibrate writes a palette and --palette reads one; give only one")
    if calibrate:
        _calibrate(_pictures(images), calibrate)
    reader, tally, results = _reader(mode, palette or calibrate), Tally(), []
    for name, sighting in _sightings(_pictures(images), reader, annotate):
        tally.add(sighting)
        results.append(_result(name, sighting))
        if not as_json:
            typer.echo(f"{name}: {_in_words(sighting)}")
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


def _sightings(
    pictures: Pictures, reader: Reader, folder: Path | None
) -> Iterator[tuple[str, Sighting]]:
    from rig.devices.dice_o_matic.vision.annotation import annotate

    for number, (name, image) in enumerate(pictures, start=1):
        sighting = reader(image)
        if folder:  # the number keeps apart pictures of one name, and a copy from its original
            annotate(image, sighting, folder / f"{number:04}_{Path(name).stem}.png")
        yield name, sighting


def _result(name: str, sighting: Sighting) -> dict[str, Any]:
    return {
        "file": name,
        "faces": sighting.faces,
        "unreadable": sighting.unreadable,
        "reasons": _reasons(sighting),
    }


def _reasons(sighting: Sighting) -> list[str]:
    doubts = [sighting.refusal, *(die.doubt for die in sighting.dice)]
    return [doubt.value for doubt in dict.fromkeys(doubts) if doubt]


def _in_words(sighting: Sighting) -> str:
    reasons = "; ".join(_reasons(sighting))
    if sighting.refusal:
        return f"unreadable ({reasons})"
    faces = " ".join("?" if die.doubt else str(die.value) for die in sighting.dice)
    return (
        f"{faces} ({sighting.unreadable} unreadable: {reasons})"
        if reasons
        else faces or "no dice found"
    )


def _sum_up(tally: Tally, unreadable: int, quietly: bool) -> None:
    if tally.pictures > 1 and not quietly:
        typer.echo(f"{tally.pictures} pictures: {tally.rolls} dice read, {unreadable} unreadable")
    if favouritism := tally.favouritism():
        typer.echo(f"Warning: {favouritism}", err=True)
    raise typer.Exit(1 if unreadable else 0)
