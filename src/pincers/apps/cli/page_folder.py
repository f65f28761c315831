"""The folder of `--out`: one file a page, whose being there is the record that the page is done."""

import contextlib
import hashlib
import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import click
import msgspec

from pincers.web.arguments import FetchArguments
from pincers.web.crawl.batch import shown
from pincers.web.result import Page

# Leaves room for the folder within the 260 characters of a Windows path.
_LONGEST_STEM_BYTES = 100
_FRONT_MATTER = ("url", "finalUrl", "title", "timestamp", "truncated", "nextOffset", "screenshot", "warnings")


class PageFolder:
    def __init__(self, folder: Path, arguments: FetchArguments) -> None:
        self._folder = folder
        self._is_markdown = arguments.extract_mode == "markdown"
        # A file that was read in another way must not pass for done. Defaults are left out, so that
        # a release with a new argument still resumes.
        defaults = msgspec.structs.asdict(FetchArguments(url=""))
        chosen = msgspec.structs.asdict(msgspec.structs.replace(arguments, url="", fresh=False))
        self._view = sorted(chosen.items() - defaults.items())
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)

    def path(self, url: str) -> Path:
        """The readable part has no query, which may hold a key. The digest tells all pages apart."""
        address = shown(url)
        words = unquote(re.sub(r"^\w+://(?:www\.)?|[?#].*", "", address))
        stem = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", words).lower())
        encoding = sys.getfilesystemencoding()
        stem = stem.encode(encoding, "ignore")[:_LONGEST_STEM_BYTES].decode(encoding, "ignore").strip("-")
        digest = hashlib.blake2b(msgspec.json.encode([address, self._view]), digest_size=8).hexdigest()
        return self._folder / f"{stem or 'page'}-{digest}{'.md' if self._is_markdown else '.txt'}"

    def has(self, url: str) -> bool:
        try:
            return self.path(url).stat().st_size > 0  # A power cut can leave a file empty.
        except OSError:
            return False

    def save(self, url: str, page: Page) -> Path:
        path = self.path(url)
        text = f"{_front_matter(page)}{page.content.rstrip()}\n" if self._is_markdown else page.content
        # Its name is fixed, so that the run that resumes replaces what a killed one left.
        part = path.with_name(f".{path.stem}.part")
        with self._writing():
            try:
                part.write_bytes(text.encode(errors="replace"))
                part.replace(path)
            except BaseException:
                part.unlink(missing_ok=True)
                raise
        return path

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise click.ClickException(f"cannot write to {self._folder}: {error.strerror}") from None


def _front_matter(page: Page) -> str:
    """JSON values are YAML too, and no title can break out of one."""
    fields = page.to_dict()
    if page.final_url == page.url:
        del fields["finalUrl"]
    lines = (
        f"{name}: {json.dumps(value, ensure_ascii=False)}\n"
        for name in _FRONT_MATTER
        if (value := fields.get(name))
    )
    return f"---\n{''.join(lines)}---\n\n"
