"""`pincers convert`."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from pincers.apps.cli import common
from pincers.installation import shell_line
from pincers.printable import printable
from pincers.settings import Settings
from pincers.web.arguments import ReadArguments


class _LocalFile(click.File):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).lower().startswith(("http://", "https://")):
            command = shell_line(["pincers", "fetch", value])
            raise click.UsageError(f"convert reads local files. For a URL, run `{command}`.", ctx)
        return super().convert(value, param, ctx)


@click.command()
@click.argument("file", type=_LocalFile("rb"))
@click.option("--url", default="", help="The base of the file's relative links.")
@common.flags(ReadArguments)
@click.option("--explain", is_flag=True, help="Show each block of an HTML page with its score, instead.")
@common.json_flag
def convert(file: BinaryIO, url: str, explain: bool, as_json: bool, **arguments: Any) -> None:
    """Print a local file as Markdown. Give - for standard input."""

    with common.failing(as_json):
        settings = Settings()
        # One byte past the limit is enough to refuse it.
        data = file.read(max(settings.max_document_bytes, settings.max_response_bytes) + 1)
        if explain:
            _explain(data, url, as_json)
            return
    name = Path(str(file.name)).name
    page = common.run(lambda client: client.convert(data, url=url, filename=name, **arguments), as_json)
    common.print_page(page, as_json)


def _explain(data: bytes, url: str, as_json: bool) -> None:
    from pincers.html.extract import explain

    blocks = explain(data, url=url)
    if as_json:
        fields = ("kept", "score", "rule", "path", "text")
        common.print_json([{name: getattr(block, name) for name in fields} for block in blocks])
        return
    lines = []
    for block in blocks:
        verdict = "keep" if block.kept else "drop"
        lines.append(
            f"{verdict} {block.score:.2f}  {block.rule:10}  {block.path[-44:]:44}  {block.text[:80]}\n"
        )
    common.write(printable("".join(lines)))
