"""A bar on a terminal, and a few plain lines in a pipe."""

import sys
from typing import Any

LINES = 5  # in a pipe


class Progress:
    def __init__(self) -> None:
        self.bar: Any = None
        self.leader, self.lines, self.is_closed, self.is_complete = "", 0, False, False
        if sys.stderr.isatty():
            from tqdm import tqdm

            form = "{n}/{total_fmt} jobs |{bar:12}| {elapsed} {desc}"
            self.bar = tqdm(bar_format=form, leave=False, dynamic_ncols=True, position=0, disable=False)

    def lead(self, leader: str | None) -> None:
        self.leader = leader or self.leader

    def show(self, done: int, total: int) -> None:
        self.is_complete = done == total
        if self.is_closed:
            return
        if self.bar is not None:
            self.bar.n, self.bar.total = done, total
            self.bar.set_description_str(self.leader)
        elif done < total and (due := done * (LINES + 1) // total) > self.lines:
            self.lines = due
            print(f"{done} of {total} jobs done. {self.leader}".strip(), file=sys.stderr, flush=True)

    def close(self) -> None:
        self.is_closed = True
        if self.bar is not None:
            self.bar.close()
