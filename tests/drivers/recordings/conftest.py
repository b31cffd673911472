import zipfile
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def saved():
    """Writes text or bytes to a file in the test's folder."""

    def save(content, name="capture"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Path(name)

    return save


@pytest.fixture(scope="session")
def session():
    """Writes a sigrok session from its device's settings and its members."""

    def save(settings, members):
        with zipfile.ZipFile("capture.sr", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("version", "2")
            archive.writestr("metadata", f"[device 1]\ncapturefile=logic-1\n{settings}\n")
            for name, content in members.items():
                archive.writestr(name, content)
        return Path("capture.sr")

    return save


@pytest.fixture(scope="session")
def periods():
    """Seconds from each rising edge to the next."""
    return lambda edges: (np.diff(edges.rising) * float(edges.tick)).tolist()
