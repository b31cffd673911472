"""A bench made of recordings alone: `--recording ROLE[:CHANNEL,…]=FILE`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from drivers.connections import Connections
from drivers.data_file import identify
from drivers.edges import Traces
from drivers.errors import InputError, suggest
from drivers.settings import Settings
from rig.bench.file import BenchFile, BenchOptions, table_kind
from rig.bench.host import Host
from rig.bench.standard import standard_tables
from rig.bench.tables import RoleSettings

CHANNEL_FORMS = {name: t.channels for name, t in standard_tables().items() if t.channels}


@dataclass(frozen=True)
class Recording:
    """A capture that was made earlier. Whatever is asked for, it hands over all that it has."""

    identity: str
    traces: Traces

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        return self.traces


@dataclass(frozen=True)
class RecordedFile:
    """Anything but a capture. It is handed over unread, as the driver named `file` would."""

    identity: str
    path: Path


class RecordedHost(Host):
    source = "recorded"
    outlives_run = False
    takes_stimulus = False

    def __init__(self, options: Iterable[str], reading: Mapping[str, Any] | None = None) -> None:
        """`reading` holds keywords for `read_recording`, which apply to every capture."""
        super().__init__()
        self._recordings: dict[str, Recording | RecordedFile] = {}
        for option in options:
            remarks: list[str] = []
            role, recording = _read(option, {**(reading or {}), "remark": remarks.append})
            self.remarks = [*self.remarks, *((role, text) for text in remarks)]
            if self._recordings.setdefault(role, recording) is not recording:
                raise InputError(f"--recording names {role} twice; give it one file")

    def bench_file(self) -> BenchFile:
        keys, tables = RoleSettings(driver="recording"), {}
        for name in self._recordings:
            role = standard_tables()[name].role
            tables[name] = table_kind(role)(name, role, self._hand_over, keys, Settings())
        document = {name: {"recording": each.identity} for name, each in self._recordings.items()}
        return BenchFile("--recording", document, BenchOptions(version=1), tables)

    def _hand_over(self, _: Settings, connections: Connections) -> Recording | RecordedFile:
        return self._recordings[connections.name]


def _read(option: str, reading: Mapping[str, Any]) -> tuple[str, Recording | RecordedFile]:
    target, _, file = option.partition("=")
    role, _, named = target.partition(":")
    if not file:
        raise InputError(f"--recording {option}: write ROLE=FILE or ROLE:CHANNEL,…=FILE")
    path = Path(file).expanduser()
    if role in CHANNEL_FORMS:
        return role, _capture(role, named, path, reading)
    files = [name for name, t in standard_tables().items() if "file" in table_kind(t.role).drivers]
    if role not in files:
        hint = suggest(role, [*CHANNEL_FORMS, *files])
        raise InputError(f"--recording: {role!r} is no capture or file; {hint}")
    if named:
        raise InputError(f"--recording {target}: {role} has no channels; write {role}=FILE")
    return role, RecordedFile(identify(path), path)


def _capture(role: str, named: str, path: Path, reading: Mapping[str, Any]) -> Recording:
    from drivers.recordings import read_recording

    channels = [name.strip() for name in named.split(",")] if named else _obvious(role, path)
    form = next((form for form in CHANNEL_FORMS[role] if len(form) == len(channels)), None)
    if not form or len(set(channels)) < len(channels):
        raise InputError(f"--recording {role}:{named}: name a different channel for {_forms(role)}")
    traces = read_recording(path, channels, three_level=form[0] == "p0", **reading)
    identity = f"{path}, channels {', '.join(channels)}"
    return Recording(identity, dict(zip(form, traces.values(), strict=True)))


def _obvious(role: str, path: Path) -> list[str]:
    """The channels that bear the role's own names, or the file's only one."""
    from drivers.recordings import channel_names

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
