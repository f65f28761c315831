"""Whatever is in a job's record, it is refused as damaged or it is concluded, and nothing is paid for."""

import asyncio
import contextlib
import json
import shutil
from pathlib import Path

from fuzz.provider_replies import FOLDER, HOST, LOOP, PIPELINE, SCRIPT, TALKS, changed, spoilt_bytes
from fuzz.runner import fuzz
from pincers import PincersError
from pincers.images.jobs.record import decode, encode
from pincers.net import retry

SAMPLE = (Path(__file__).parents[1] / "tests" / "images" / "job-record-1.json").read_text()
RECORD = json.loads(SAMPLE.replace("HOST", HOST).replace("comfyui", "via-comfyui").replace("job-1", "a"))
STORE = FOLDER / ".pincers-service-jobs"


def check(data):
    choices, record = iter(data), RECORD
    for _ in range(next(choices, 0) % 4):
        record = changed(choices, record)
    stored = spoilt_bytes(choices, json.dumps(record).encode())
    with contextlib.suppress(ValueError):
        once = encode(decode(stored), [])
        assert encode(decode(once), []) == once
    STORE.mkdir(parents=True, exist_ok=True)
    (STORE / f"{RECORD['id']}.json").write_bytes(stored)
    _, history, picture = TALKS["comfyui"]
    SCRIPT.play([(200, json.dumps(history).encode()), (200, picture)])
    try:
        json.dumps(PIPELINE.recent(everywhere=True).to_dict(), allow_nan=False)
        result = LOOP.run_until_complete(asyncio.wait_for(PIPELINE.status(RECORD["id"]), 60)).to_dict()
        assert result["images"]
    except PincersError as error:
        result = error.to_dict()
    finally:
        outside = [path for path in FOLDER.parent.iterdir() if path.name not in (FOLDER.name, "m.json")]
        shutil.rmtree(FOLDER)
    json.dumps(result, allow_nan=False)
    assert (SCRIPT.posts, outside) == (0, [])


if __name__ == "__main__":
    retry._FIRST_WAIT_SECONDS = 0
    fuzz(check)
