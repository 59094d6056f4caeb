"""Mark the results that are out of date, wherever someone may come upon them. None is ever deleted."""

import re
from html import escape

from skysieve.core.files import read_json, write_json, write_text
from skysieve.core.layout import RESULTS, Folder

Status = dict[str, dict[str, str]]  # by study and file, what is the matter with it

OUT_OF_DATE, REMOVED = "out of date", "no longer in the config"
STATUS = RESULTS / ".status.json"
BANNER = r'(?<=<body>\n)(<p class="warning" id="status">.*</p>\n)?'


def marked() -> Status:
    return read_json(STATUS) if STATUS.exists() else {}


def sentences(faults: dict[str, str]) -> list[str]:
    files = {why: [name for name in faults if faults[name] == why] for why in (OUT_OF_DATE, REMOVED)}
    return [f"Kept from an earlier run, and {why}: {', '.join(names)}." for why, names in files.items() if names]


def _mark_report(folder: Folder, why: str | None) -> None:
    banner = (
        f'<p class="warning" id="status">This report is from an earlier run, and is {escape(why)}.</p>\n' if why else ""
    )
    page = folder.report.read_text(encoding="utf-8")
    if (changed := re.sub(BANNER, banner, page, count=1)) != page:
        write_text(folder.report, changed)


def mark(status: Status) -> None:
    for study, faults in status.items():
        folder = Folder(study)
        if faults:
            write_text(folder.out_of_date, "".join(f"{line}\n" for line in sentences(faults)))
        else:
            folder.out_of_date.unlink(missing_ok=True)
        if folder.report.exists():
            _mark_report(folder, faults.get(folder.report.name))
    write_json(STATUS, status)
