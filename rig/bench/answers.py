"""An operator's answers as a file. `--answers` reads what each run writes, or what was typed."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import tomli_w

from drivers.errors import InputError
from reports.errors import read_typed_file, writing

ANSWERS_FILE = "answers.toml"
VERSION = 1

Answer = str | list[str]
"""One for every time that the question is asked, or several to give in turn."""


def key_of(name: str, about: Mapping[str, object]) -> str:
    """A question's key in the file of answers, such as `lit_leds channel=A`."""
    return " ".join([name, *(f"{detail}={value}" for detail, value in sorted(about.items()))])


class Answers:
    def __init__(self, answers: Mapping[str, Answer], origin: str) -> None:
        self.origin = origin
        self._answers = {_plain(key): answer for key, answer in answers.items()}
        self._used: Counter[str] = Counter()
        self._last_key = ""

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            document = tomllib.loads(read_typed_file(path))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f'{path}: {error}; write each line as "question" = "answer"') from None
        if document.pop("version", None) != VERSION:
            raise InputError(f"{path} must begin with version = {VERSION}")
        return cls(
            {key: _as_answer(value, key, path) for key, value in document.items()}, str(path)
        )

    def covers(self, name: str) -> bool:
        return any(key.partition(" ")[0] == _plain(name) for key in self._answers)

    def take(self, name: str, about: Mapping[str, object]) -> str | None:
        """An answer that names the details comes before one that does not."""
        for key in map(_plain, (key_of(name, about), name)):
            answer, self._last_key = self._answers.get(key, []), key
            if isinstance(answer, str):
                return answer
            if self._used[key] < len(answer):
                self._used[key] += 1
                return answer[self._used[key] - 1]
        return None

    def put_back(self) -> None:
        """The last answer was refused. Those after it would now meet the wrong questions."""
        if self._used[self._last_key]:
            self._used[self._last_key] -= 1


def write_answers(path: Path, answers: Mapping[str, list[str]]) -> None:
    """The file is swapped in whole, so a run that is killed keeps what it had."""
    draft = path.with_suffix(".new")
    # A question may be named like the file's own key. Questions are found in any letter case.
    keyed = {"Version" if key == "version" else key: said for key, said in answers.items()}
    with writing(path):
        draft.write_text(tomli_w.dumps({"version": VERSION, **keyed}), "utf-8", "replace")
        draft.replace(path)


def _plain(key: str) -> str:
    name, *details = key.lower().split() or [""]
    return " ".join([name, *sorted(details)])


def _as_answer(value: object, key: str, path: Path) -> Answer:
    def text(item: object) -> str:
        if isinstance(item, bool):
            return "yes" if item else "no"
        if not isinstance(item, str | int | float):
            raise InputError(f"{path}: {key} should be text in quotes, or a list of such texts")
        return str(item)

    return list(map(text, value)) if isinstance(value, list) else text(value)
