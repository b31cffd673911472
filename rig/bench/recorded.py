"""A bench made of recordings alone: `--recording ROLE[:CHANNEL,…]=FILE`."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from drivers.connections import Connections
from drivers.edges import Traces
from drivers.errors import InputError, suggest
from drivers.recordings import channel_names, read_recording
from drivers.settings import Settings
from rig.bench.file import BenchFile, Heading
from rig.bench.host import Host
from rig.bench.standard import CHANNEL_FORMS
from rig.bench.tables import Rules, Table


@dataclass(frozen=True)
class Recording:
    """A capture that was made earlier. Whatever is asked for, it hands over all that it has."""

    identity: str
    traces: Traces

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        return self.traces


class RecordedHost(Host):
    source = "recorded"
    outlives_run = False
    takes_stimulus = False

    def __init__(self, options: Iterable[str]) -> None:
        super().__init__()
        self._recordings: dict[str, Recording] = {}
        for option in options:
            role, recording = _read(option)
            if self._recordings.setdefault(role, recording) is not recording:
                raise InputError(f"--recording names {role} twice; give it one file")

    def bench_file(self) -> BenchFile:
        rules = Rules(driver="recording")
        tables = {n: Table(n, "capture", Recording, rules, Settings()) for n in self._recordings}
        document = {name: {"recording": each.identity} for name, each in self._recordings.items()}
        return BenchFile("--recording", document, Heading(version=1), tables)

    def open_driver(self, table: Table, connections: Connections) -> Any:
        return self._recordings[table.name]


def _read(option: str) -> tuple[str, Recording]:
    target, _, file = option.partition("=")
    role, _, named = target.partition(":")
    if not file:
        raise InputError(f"--recording {option}: write ROLE=FILE or ROLE:CHANNEL,…=FILE")
    if role not in CHANNEL_FORMS:
        raise InputError(f"--recording: {role!r} is no capture; {suggest(role, CHANNEL_FORMS)}")
    path = Path(file).expanduser()
    channels = [name.strip() for name in named.split(",")] if named else _obvious(role, path)
    form = next((form for form in CHANNEL_FORMS[role] if len(form) == len(channels)), None)
    if not form or len(set(channels)) < len(channels):
        raise InputError(f"--recording {target}: name a different channel for {_forms(role)}")
    traces = read_recording(path, channels, three_level=form[0] == "p0")
    identity = f"{path}, channels {', '.join(channels)}"
    return role, Recording(identity, dict(zip(form, traces.values(), strict=True)))


def _obvious(role: str, path: Path) -> list[str]:
    """The channels that bear the role's own names, or the file's only one."""
    names = channel_names(path)
    by_lower_case = {name.lower(): name for name in names}
    for form in CHANNEL_FORMS[role]:
        if all(name in by_lower_case for name in form):
            return [by_lower_case[name] for name in form]
        if len(form) == len(names) == 1:
            return names
    raise InputError(
        f"{path} has the channels {', '.join(names[:20])}; say which are {_forms(role)}, "
        f"as in --recording {role}:NAME,…=FILE"
    )


def _forms(role: str) -> str:
    return " or ".join(f"({', '.join(form)})" for form in CHANNEL_FORMS[role])
