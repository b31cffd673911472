"""The files of a run that can be made again from the others."""

from pathlib import Path

from reports.stored_run import StoredRun


def rebuild(folder: Path, *, html: bool = True) -> None:
    from reports.tables import write_tables  # loads pandas

    run = StoredRun(folder)
    write_tables(run)
    if html:
        from reports.pages.run_page import write_page  # loads Matplotlib

        write_page(run)
