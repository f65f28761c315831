"""The log, which holds nothing that a caller sent."""

import logging
import traceback

# What other libraries log may quote a request, so only the place is kept.
_TRUSTED = ("pincers", "uvicorn.error")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        said = record.getMessage() if record.name in _TRUSTED else f"in {record.name}, line {record.lineno}"
        line = f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S%z')} {record.levelname} {said.strip()}"
        if record.exc_info and (error := record.exc_info[1]):
            # The text of an error that nobody foresaw may hold anything.
            line += f"\n{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}"
        return line


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("pincers").setLevel(logging.INFO)
