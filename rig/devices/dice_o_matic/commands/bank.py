"""`rig dice bank`."""

import uuid
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from drivers.errors import InputError
from reports.terminal import as_json, counted
from rig.cli.options import JsonOption
from rig.devices.dice_o_matic.bank.file import BankFile
from rig.devices.dice_o_matic.bank.opening import default_bank, open_bank, token
from rig.devices.dice_o_matic.bank.terms import MAX_TAKEN, OtherKindError, Take, kind

dice_bank = typer.Typer(help="Keep, serve and deal the banked rolls.", no_args_is_help=True)

BankOption = Annotated[
    str, typer.Option(metavar="FILE|URL", help="The bank's file, or its server's address.")
]
REAL_BANK = default_bank(simulated=False)


@dice_bank.command()
def level(bank: BankOption = REAL_BANK, json: JsonOption = False) -> None:
    """Show how many rolls are left."""
    with open_bank(bank) as opened:
        now = opened.level()
    rolls = counted(now.level, "SIMULATED roll" if now.simulated else "roll")
    typer.echo(as_json(now) if json else f"{rolls} left, and {now.dealt:,} dealt.")


@dice_bank.command()
def take(
    count: Annotated[int, typer.Argument(min=1, max=MAX_TAKEN, help="How many rolls.")],
    bank: BankOption = REAL_BANK,
    id_: Annotated[
        str | None, typer.Option("--id", help="Names the take. A repeat gives the same rolls.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Deal the oldest rolls, one a line. No other take will ever get them."""
    try:
        wanted = Take(id=uuid.uuid4().hex if id_ is None else id_, count=count)
    except ValidationError:
        raise InputError("--id must be 1 to 80 letters, digits or any of _ . : -") from None
    with open_bank(bank) as opened:
        if id_ is None:
            typer.echo(f"If the rolls do not arrive, ask again with --id {wanted.id}", err=True)
        hand = opened.take(wanted)
    heading = ["# SIMULATED rolls"] if hand.simulated else []
    typer.echo(as_json(hand) if json else "\n".join([*heading, *map(str, hand.rolls)]))


@dice_bank.command()
def serve(
    bank: Annotated[
        Path | None, typer.Option(metavar="FILE", help=f"By default {REAL_BANK}. Made if missing.")
    ] = None,
    host: Annotated[str, typer.Option(help="Any but loopback needs RIG_BANK_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8066,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Serve simulated rolls, and not real ones.")
    ] = False,
) -> None:
    """Offer a bank over HTTP, until Ctrl-C."""
    from rig.devices.dice_o_matic.bank import server

    path = bank or Path(default_bank(simulated))
    with server.listen(host, port, token()) as listener, closing(_open(path, simulated)) as file:
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        typer.echo(f"Serving the {kind(simulated)} rolls of {path} at {address}")
        with suppress(KeyboardInterrupt):
            server.serve(file, listener, token())


def _open(path: Path, simulated: bool) -> BankFile:
    try:
        return BankFile(path, simulated)
    except OtherKindError as error:
        raise InputError(
            f"{error}, or {'leave out' if simulated else 'give'} --simulated"
        ) from None
