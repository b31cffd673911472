"""What a long command tells a log."""

from rig.cli import faults_output


def test_a_log_gets_lines_only_once_the_work_has_taken_long(capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    assert list(faults_output.with_progress("ab", "Faults", 2)) == ["a", "b"]
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(faults_output, "LOG_SECONDS", 0)
    assert list(faults_output.with_progress("ab", "Faults", 2)) == ["a", "b"]
    assert capsys.readouterr() == ("", "Faults: 1 of 2\nFaults: 2 of 2\n")
