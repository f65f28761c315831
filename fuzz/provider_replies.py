"""No reply crashes image_generate, makes it pay twice, leaks the key, or passes as an image falsely.

The whole pipeline runs, on a transport that answers from the input and opens no connection.
"""

import asyncio
import contextlib
import json
import pkgutil
import re
import shutil
import tempfile
from pathlib import Path

from fuzz.runner import fuzz
from pincers import PincersError, Settings
from pincers.images.arguments import ImageArguments
from pincers.images.catalogue.endpoints import installed
from pincers.images.delivery.measure import measure
from pincers.images.generate import Generator
from pincers.images.inputs.files import LocalFiles
from pincers.images.jobs.record import decode
from pincers.net import retry
from pincers.net.wire.response import Response
from tests.images.pictures import PNG, b64, data_uri, picture
from tests.images.services import KEY, WORKFLOW

HOST = "endpoint.invalid"
LINK = "https://files.invalid/a.png"
LISTED = [{"data": [{"b64_json": b64(PNG), "revised_prompt": "a"}, {"url": LINK}], "usage": {"a": 1}}, PNG]
PARTS = [{"text": "a"}, {"inlineData": {"data": b64(PNG)}}]
RUN = {
    "status": {"messages": [["a", {}]]},
    "outputs": {"9": {"images": [{"filename": "a", "type": "output"}]}},
}
# A good conversation for each wire format, which the input then spoils.
TALKS = {
    **dict.fromkeys(("openai", "azure", "openrouter", "xai", "deepinfra", "ark"), LISTED),
    "google": [{"candidates": [{"content": {"parts": PARTS}, "finishReason": "STOP"}]}],
    "chat": [{"choices": [{"message": {"content": f"![a]({LINK})"}}]}, picture(kind="JPEG")],
    "minimax": [{"data": {"image_base64": [b64(PNG)]}, "base_resp": {"status_code": 0}, "metadata": {}}],
    "dashscope": [
        {"output": {"choices": [{"message": {"content": [{"image": LINK}]}}]}},
        picture(kind="WEBP"),
    ],
    "fal": [
        {"request_id": "a", "status_url": LINK},
        {"status": "COMPLETED"},
        {"images": [{"url": LINK}]},
        PNG,
    ],
    "comfyui": [{"prompt_id": "a"}, {"a": RUN}, b'<svg width="1" viewBox="0 0 2 2"></svg>'],
}
STATUSES = (200, 202, 204, 302, 303, 307, 400, 401, 422, 429, 500, 502)
NAMES = re.findall(
    r"\w+",
    """error detail message code type details loc metadata node_errors errors retryDelay url b64_json images
    image thought respect_moderation has_nsfw_concepts failed_count response_url promptFeedback blockReason
    content""",
)
VALUES = (
    None,
    True,
    False,
    0,
    502,
    1026,
    1e308,
    10**30,
    "",
    KEY,
    LINK,
    "/",
    "http://[",
    data_uri(PNG),
    [],
    {},
)

HOME = tempfile.TemporaryDirectory()
FOLDER = Path(HOME.name, "images")
Path(HOME.name, "m.json").write_text(json.dumps(WORKFLOW))
TABLE = {"base_url": f"https://{HOST}", "api_key": KEY, "model": "m", "workflow": f"{HOME.name}/m.json"}
ENDPOINTS = {f"via-{name}": TABLE | {"protocol": name} for name in TALKS}
ENDPOINTS["via-minimax"]["model"] = "image-01"


class Script:
    """Stands where the transport would."""

    def play(self, replies):
        self.replies, self.posts = replies, 0

    @contextlib.asynccontextmanager
    async def request(self, method, url, headers, content=None, *, trusted=False, on_send=None):
        if url.host != HOST and (trusted or KEY in str(headers)):
            raise SystemExit(f"{url.host} was trusted")  # The pipeline would catch an AssertionError.
        if on_send:
            self.posts += 1
            on_send()
        status, body = self.replies.pop(0) if self.replies else (404, b"")

        async def chunks():
            yield body

        location = [(b"location", body[:40])] if 300 <= status < 400 else []
        yield Response(status, location, chunks(), framed=True)


SCRIPT = Script()
PIPELINE = Generator(Settings(providers=ENDPOINTS, retries=1, image_dir=FOLDER), lambda: SCRIPT, "shared")
LOOP = asyncio.new_event_loop()
for provider in installed()[0].values():
    pkgutil.resolve_name(provider.adapter)  # Loaded now, to be instrumented.


def check(data):
    choices = iter(data)
    protocol = _pick(choices, list(TALKS))
    SCRIPT.play([_spoilt(choices, reply) for reply in TALKS[protocol]])
    arguments = ImageArguments(prompt="a cat", model=f"via-{protocol}", aspect_ratio="4:3")
    try:
        result = LOOP.run_until_complete(PIPELINE.generate(arguments, LocalFiles([]))).to_dict()
        assert result["images"]
    except PincersError as error:
        result = error.to_dict()
        assert result["attempts"] and result["hint"]
        assert not (result["retryable"] and (result["code"] == "outcome_unknown" or "imageUrl" in result))
    shown = json.dumps(result, allow_nan=False, ensure_ascii=False).encode()
    assert SCRIPT.posts == 1
    assert KEY.encode() not in shown and b"the adapter failed" not in shown
    assert b"\\u001b" not in shown.replace(b"\\\\", b"")
    (record,) = FOLDER.glob("*/*.json")
    assert KEY not in record.read_text() and decode(record.read_bytes()).finished
    for image in result.get("images", []):
        assert measure(Path(image["path"]).read_bytes()).mime_type == image["mimeType"]
    shutil.rmtree(FOLDER / ".pincers-service-jobs")
    for path in FOLDER.iterdir():
        assert path.suffix != ".part"
        path.unlink()


def _pick(choices, options):
    return options[next(choices, 0) % len(options)]


def _bytes(choices):
    return bytes(next(choices, 32) for _ in range(next(choices, 0)))


def _spoilt(choices, reply):
    status = _pick(choices, STATUSES + (200,) * 12)
    if not isinstance(reply, bytes):
        for _ in range(next(choices, 0) % 4):
            reply = changed(choices, reply)
        reply = json.dumps(reply).encode()
    return status, spoilt_bytes(choices, reply)


def spoilt_bytes(choices, data):
    if next(choices, 0) % 4 != 3:
        return data
    at = next(choices, 0) * len(data) // 256
    return data[:at] + _bytes(choices) + data[at + next(choices, 0) :]


def changed(choices, value):
    way = next(choices, 0) % 8
    if way < 5 and value and isinstance(value, dict | list):
        copy, key = (
            value.copy(),
            _pick(choices, list(value if isinstance(value, dict) else range(len(value)))),
        )
        copy[key] = changed(choices, value[key])
        return copy
    return (value if isinstance(value, dict) else {}) | _table(choices) if way == 5 else _value(choices)


def _table(choices, depth=0):
    return {_pick(choices, NAMES): _value(choices, depth + 1)}


def _value(choices, depth=0):
    way = next(choices, 0) % 4 if depth < 6 else 0
    if way == 0:
        return _pick(choices, VALUES)
    if way == 1:
        return _bytes(choices).decode(errors="surrogateescape")
    return [_value(choices, depth + 1)] if way == 2 else _table(choices, depth)


if __name__ == "__main__":
    retry._FIRST_WAIT_SECONDS = 0
    fuzz(check)
