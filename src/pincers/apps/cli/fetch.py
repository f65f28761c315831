"""`pincers fetch`."""

import sys
from pathlib import Path
from typing import Any, BinaryIO

import click

from pincers.apps.cli import common
from pincers.client import AsyncClient
from pincers.errors import PincersError
from pincers.web.arguments import FetchArguments


@click.command()
@click.argument("urls", nargs=-1, metavar="URL...")
@common.flags(FetchArguments, skip=("url",))
@click.option(
    "-H", "--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Sent to the URL's origin only."
)
@click.option(
    "-b", "--cookie", "cookies", multiple=True, metavar="NAME=VALUE", help="Sent to the URL's origin only."
)
@click.option(
    "--input", "url_list", type=click.File("rb"), help="Fetch every URL in this file, as JSON Lines."
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Write one file a page here; resumes."
)
@click.option(
    "--concurrency", type=click.IntRange(1), default=32, show_default=True, help="Fetches at once in a batch."
)
@click.option(
    "--per-host", type=click.IntRange(1), default=6, show_default=True, help="Of those, to one host."
)
@common.json_flag
def fetch(
    urls: tuple[str, ...],
    headers: tuple[str, ...],
    cookies: tuple[str, ...],
    url_list: BinaryIO | None,
    out: Path | None,
    concurrency: int,
    per_host: int,
    as_json: bool,
    **arguments: Any,
) -> None:
    """Print each URL as Markdown: web pages, PDF, Office files, JSON, feeds and pictures."""
    if not urls and not url_list:
        raise click.UsageError("Give a URL, or --input FILE.")
    if (headers or cookies) and (url_list or out or len(urls) > 1):
        raise click.UsageError("--header and --cookie take one URL. For more, name the site in the settings.")
    with common.failing(as_json):
        FetchArguments.parse({**arguments, "url": "any"})  # A bad flag is one error, not one a URL.
    if url_list or out:
        from pincers.apps.cli.batch import run_batch

        sys.exit(
            run_batch(urls, url_list, out, {"concurrency": concurrency, "per_host": per_host, **arguments})
        )
    arguments |= {
        "headers": _pairs(headers, ":", "--header"),
        "cookies": _pairs(
            [pair for line in cookies for pair in line.split(";") if pair.strip()], "=", "--cookie"
        ),
    }

    async def fetch_one(client: AsyncClient) -> int:
        with common.showing_progress():
            page = await client.fetch(urls[0], **arguments)
        common.print_page(page, as_json)
        return 0

    async def fetch_each(client: AsyncClient) -> int:
        from pincers.web.crawl.batch import Outcome

        status = 0
        for index, url in enumerate(urls):
            try:
                with common.showing_progress():
                    page = await client.fetch(url, **arguments)
            except PincersError as error:
                status = 1
                if as_json:
                    common.print_json(Outcome(url, None, error).to_dict())
                else:
                    common.print_error(error.at(f"URL {index + 1}"))
            else:
                common.write("\n" if index and not as_json else "")
                common.print_page(page, as_json)
        return status

    sys.exit(common.run(fetch_one if len(urls) == 1 else fetch_each, as_json))


def _pairs(entries: Any, separator: str, flag: str) -> dict[str, str]:
    parts = [entry.partition(separator) for entry in entries]
    if not all(found for _, found, _ in parts):
        raise click.UsageError(f"{flag} takes a name and a value, with {separator!r} between them.")
    return {name.strip(): value.strip() for name, _, value in parts}
