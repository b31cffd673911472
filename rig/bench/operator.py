"""The person at the bench. With nobody there, a question is an error and never a wait."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from drivers import units
from drivers.errors import BenchError, InputError, suggest
from drivers.reading import Reading
from rig.bench.answers import ANSWERS_FILE, Answers, key_of, write_answers
from rig.bench.bench import Bench

T = TypeVar("T")

Terminal = Callable[[], AbstractContextManager[object]]
"""Within it, the standard streams are the process's own."""
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


@dataclass(frozen=True)
class Question:
    """What a person is shown."""

    text: str
    options: tuple[str, ...] = ()
    picture: str = ""
    """A file, beside the plan or in the working folder."""
    needs_answer: bool = True
    """False for an instruction, which is only done."""
    is_number: bool = False
    """True for a measurement, which a screen must not take from a scanned label."""
    error: str = ""
    """Why the last answer was refused."""

    @property
    def line(self) -> str:
        """The question as a terminal shows it."""
        picture = f" (See {self.picture}.)" if self.picture else ""
        options = f" [{'/'.join(self.options)}]" if self.options else ""
        return self.text + picture + options + ("" if self.needs_answer else " Then press Enter.")


Screen = Callable[[Question], str]
"""Shows a question somewhere other than the terminal, and waits for its answer."""


class Operator:
    """Asks the person at the bench.

    Each question has a short `name`, the `text` to show, and details that it is `about`, such as
    `bar=2`. `picture="led.jpg"` is no detail: the station shows that file, which lies beside the
    plan. The answer comes from the file of answers, or else from the simulated world, or else from
    the station or the terminal. With none of these, a question raises `BenchError`, and never
    waits.
    """

    def __init__(
        self,
        bench: Bench,
        answers: Answers | None = None,
        folder: Path | None = None,
        terminal: Terminal | None = nullcontext,
        on_nobody: Callable[[str], None] = lambda name: None,
        screen: Screen | None = None,
    ) -> None:
        """A script gives only the bench, and a plan takes the fixture `operator`.

        The plugin also gives the `answers`, the `folder` that keeps them, the station's `screen`,
        and `on_nobody`, which is told the name of a question that goes unasked.
        """
        self._on_nobody, self._screen = on_nobody, screen
        self._bench, self._answers, self._folder, self._terminal = bench, answers, folder, terminal
        self._said: defaultdict[str, list[str]] = defaultdict(list)

    def can_answer(self, name: str) -> bool:
        """Whether anyone or anything is there to answer the questions of this name."""
        filed = self._answers is not None and self._answers.covers(name)
        if not (can := filed or self._bench.simulates_operator or self._is_there()):
            self._on_nobody(name)
        return can

    def tell(self, name: str, text: str, /, **about: object) -> None:
        """Gives an instruction, and returns once it is done.

        With a file of answers and no person, it is taken as done.
        """
        question = Question(text, picture=_picture_in(about), needs_answer=False)
        if self._bench.simulated_answer(name, about) is not None:
            return
        if self._is_there():
            self._put(question)
        elif self._answers is None:
            raise self._nobody(name, text, about)

    def confirm(self, name: str, text: str, /, **about: object) -> bool:
        """Asks for yes or no."""
        return self._answer(name, Question(text, ("yes", "no")), _yes_or_no, about)

    def choose(self, name: str, text: str, /, options: Iterable[str], **about: object) -> str:
        """Asks for one of `options`, in any letter case."""
        options = list(options)
        return self._answer(name, Question(text, tuple(options)), partial(_one_of, options), about)

    def measure(
        self, name: str, text: str, /, unit: str, uncertainty: float = 0.0, **about: object
    ) -> Reading:
        """Asks for a measured value. A bare number is in `unit`, such as mm.

        The result and `uncertainty` are in SI units: 0.05 mm is `uncertainty=0.05e-3`.
        """
        question = Question(f"{text} [{unit}]", is_number=True)
        value = self._answer(name, question, partial(_quantity, unit), about)
        return Reading(value, uncertainty, units.parse(f"1 {unit}")[1] or "")

    def enter(self, name: str, text: str, /, parse: Callable[[str], T], **about: object) -> T:
        """Asks for text, and returns what `parse` makes of it.

        `parse` refuses an answer with an `InputError`. A person is then asked again.
        """
        return self._answer(name, Question(text), parse, about)

    def _answer(
        self, name: str, question: Question, parse: Callable[[str], T], about: dict[str, object]
    ) -> T:
        question = replace(question, picture=_picture_in(about))
        if (ready := self._ready_answer(name, about)) is not None:
            answer, origin = ready
            try:
                value = parse(answer.strip())
            except InputError as error:
                if self._answers and origin == self._answers.origin:
                    self._answers.put_back()
                raise InputError(f"{origin}: {key_of(name, about)}: {error}") from None
        elif self._is_there():
            answer, value = self._ask_until_understood(question, parse)
        else:
            raise self._nobody(name, question.line, about)
        self._keep(key_of(name, about), answer)
        return value

    def _ready_answer(self, name: str, about: dict[str, object]) -> tuple[str, str] | None:
        if self._answers and (answer := self._answers.take(name, about)) is not None:
            return answer, self._answers.origin
        answer = self._bench.simulated_answer(name, about)
        return None if answer is None else (answer, "the simulated operator")

    def _ask_until_understood(self, question: Question, parse: Callable[[str], T]) -> tuple[str, T]:
        while True:
            answer = self._put(question)
            try:
                return answer, parse(answer)
            except InputError as error:
                question = replace(question, error=str(error))

    def _is_there(self) -> bool:
        return bool(self._screen) or self._at_terminal()

    def _put(self, question: Question) -> str:
        if self._screen:
            return self._screen(question)
        return self._prompt("\n".join(filter(None, [question.error, question.line])))

    def _at_terminal(self) -> bool:
        if not self._terminal:
            return False
        with self._terminal():
            return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))

    def _prompt(self, text: str) -> str:
        with (self._terminal or nullcontext)():
            print(f"\n{text} ", end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.readline()):
                raise BenchError(f"the operator's input ended at {text!r}")
        return line.strip()

    def _keep(self, key: str, answer: str) -> None:
        self._said[key].append(answer)
        if self._folder:
            write_answers(self._folder / ANSWERS_FILE, self._said)

    def _nobody(self, name: str, text: str, about: dict[str, object]) -> BenchError:
        self._on_nobody(name)
        file = self._answers.origin if self._answers else "the file of --answers"
        return BenchError(
            f"no operator is there for {text!r}: run in a terminal, or put (more) answers to "
            f'"{key_of(name, about)}" in {file}'
        )


def _picture_in(about: dict[str, object]) -> str:
    """Takes it out of the details. A detail of that name which is no picture's file stays one."""
    return str(about.pop("picture")) if str(about.get("picture")).lower().endswith(PICTURES) else ""


def _yes_or_no(answer: str) -> bool:
    return _one_of(["yes", "no"], {"y": "yes", "n": "no"}.get(answer.lower(), answer)) == "yes"


def _one_of(options: list[str], answer: str) -> str:
    if answer in options:
        return answer
    if len(alike := [option for option in options if option.lower() == answer.lower()]) != 1:
        raise InputError(f"{answer!r} is not a choice; {suggest(answer, options)}")
    return alike[0]


def _quantity(unit: str, answer: str) -> float:
    pointed = units.with_decimal_point(answer)
    value, written = units.parse(pointed)
    if written is None:
        value, written = units.parse(f"{pointed} {unit}")
    if written != units.parse(f"1 {unit}")[1]:
        raise InputError(f"{answer!r} is in another unit; give it in {unit}")
    return value
