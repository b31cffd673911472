"""Which LEDs make which face, after Ward Cunningham's "Dice Roller" (2008).

LEDs are numbered down the columns. Opposite ones always light together, as one channel. A pattern
is a digit for each channel in the order of the scan, such as `10101` for a five.
"""

CHANNELS = "ABCDE"
CHANNEL_LEDS = {"A": (1, 9), "B": (2, 8), "C": (3, 7), "D": (4, 6), "E": (5,)}
PIN_CHANNELS = ("AB", "CD", "E")
PIN_OF = {channel: pin for pin, channels in enumerate(PIN_CHANNELS) for channel in channels}
LEVEL_OF = {"A": "high", "B": "low", "C": "high", "D": "low", "E": "high"}
FACES = (1, 2, 3, 4, 5, 6)

_UPRIGHT = {1: "00001", 2: "10000", 3: "00101", 4: "10100", 5: "10101", 6: "11100"}
_TURNED = _UPRIGHT | {2: "00100", 3: "10001", 6: "10110"}
_BY_PATTERN = {_TURNED[face]: (face, True) for face in FACES} | {
    _UPRIGHT[face]: (face, False) for face in FACES
}


def pattern_of(face: int, turned: bool = False) -> str:
    """The channels that a face lights."""
    return (_TURNED if turned else _UPRIGHT)[face]


def face_of(pattern: str) -> tuple[int, bool]:
    """The face, or 0 if it is none, and whether it is visibly turned: 1, 4 and 5 never are."""
    return _BY_PATTERN.get(pattern, (0, False))


def complement_of(pattern: str) -> str:
    """What pads a face at high speeds. No complement is itself a face."""
    return pattern.translate(str.maketrans("01", "10"))


def wrong_channels(pattern: str, face: int, turned: bool = False) -> int:
    """How many are lit that should be dark, or dark that should be lit."""
    return sum(seen != due for seen, due in zip(pattern, pattern_of(face, turned), strict=True))
