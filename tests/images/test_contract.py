"""What every provider must do."""

import json
import threading
from pathlib import Path

import pytest

from tests.images.pictures import PNG, REFERENCE, b64, data_uri
from tests.images.services import KEY, SERVICES, Ark, ComfyUI, Google, error
from tests.support.server import Reply, in_turn


@pytest.fixture(params=SERVICES, ids=lambda kind: kind.id)
def service(request, start):
    return start(request.param)


@pytest.fixture
def spare(service, start):
    """A second provider, named as the fallback."""
    spare = start(Ark if service.id == "google" else Google)
    spare.settings = {"image_model": service.id, "image_fallbacks": [spare.id]}
    return spare


def test_generates_with_only_its_variables(service, generate, folder):
    made = generate("一只猫").to_dict()
    (path,) = folder.iterdir()
    assert path.read_bytes() == PNG
    image = {"path": str(path), "url": path.as_uri(), "width": 64, "height": 48}
    if service.id == "comfyui":
        image["seed"] = service.paid[0].json()["prompt"]["3"]["inputs"]["seed"]
    assert made["images"] == [image | {"prompt": "一只猫", "mimeType": "image/png"}]
    assert (made["status"], made["provider"]) == ("ok", service.id)
    assert made["adjustments"] == made["attempts"] == made["warnings"] == []
    (request,) = service.paid
    assert request.headers[service.key_header[0]] == service.key_header[1]
    assert "一只猫".encode() in request.body
    assert all(KEY not in str(each.headers) for each in service.server.requests if "/files/" in each.path)


def test_edits(service, generate):
    assert generate(image=data_uri(REFERENCE)).status == "ok"
    sent = b"".join(request.body for request in service.server.requests)
    assert REFERENCE in sent or b64(REFERENCE).encode() in sent
    assert len(service.paid) == 1


def test_makes_ten(service, generate, folder):
    made = generate(count=10)
    assert made.status == "ok"
    assert len({image.path for image in made.images}) == len(list(folder.iterdir())) == 10
    assert sum(map(service.count, service.paid)) == 10


def test_a_refusal_is_final(service, spare, failure):
    if isinstance(service, ComfyUI):
        service.answer = error(400, "Not allowed here.", type="content_policy_violation")  # From a gateway.
    else:
        service.answer = service.refuse
    raised = failure(settings=spare.settings)
    assert (raised.code, raised.retryable) == ("refused", False)
    assert "Not allowed here" in raised.error
    assert (len(service.paid), spare.paid) == (1, [])


def test_a_bad_key_is_named_but_not_shown(service, failure):
    service.answer = error(401, f"The key {KEY} is unknown.")
    raised = failure()
    assert (raised.code, raised.retryable, len(service.paid)) == ("auth", False, 1)
    assert "The key [redacted] is unknown." in raised.error
    assert KEY not in json.dumps(raised.to_dict()) + repr(raised)


def test_a_rate_limit_is_waited_out(service, generate):
    service.answer = in_turn(error(429, "Slow down."), service.succeed)
    assert generate().status == "ok"
    assert len(service.paid) == 2


def test_a_lasting_rate_limit_is_reported(service, failure):
    service.answer = Reply({"error": "Slow down."}, status=429, headers={"Retry-After": "3000"})
    raised = failure()
    assert (raised.code, raised.retryable, raised.details["retryAfter"]) == (
        "rate_limited",
        True,
        3000,
    )
    assert len(service.paid) == 1


@pytest.mark.parametrize(
    ("reply", "code"),
    [(error(503, "Busy."), "provider_error"), (error(429, "Busy.", code="insufficient_quota"), "quota")],
)
def test_a_plain_failure_is_not_repeated_and_falls_back(service, spare, generate, reply, code):
    service.answer = reply
    made = generate(settings=spare.settings)
    assert (made.provider, len(service.paid), len(spare.paid)) == (spare.id, 1, 1)
    assert [(each["provider"], each["code"]) for each in made.attempts] == [(service.id, code)]
    assert "Busy." in made.warnings[0]


@pytest.mark.parametrize(
    "answer",
    [
        Reply("<h1>Bad gateway</h1>", status=502),
        lambda request: None,
        Reply("<html>Welcome</html>"),
        Reply('{"data": [{"b64', "application/json"),
        Reply({}),
        Reply({"data": 5, "candidates": [7], "images": [[]], "output": [], "choices": "x"}),
    ],
    ids=["gateway", "dropped", "html", "cut", "empty", "misshapen"],
)
def test_an_unknown_outcome_is_never_paid_again(service, spare, failure, folder, answer):
    service.answer = answer
    raised = failure(settings=spare.settings)
    assert (raised.code, raised.retryable) == ("outcome_unknown", False)
    assert (len(service.paid), spare.paid, list(folder.iterdir())) == (1, [], [])


def test_a_timeout_after_sending_is_an_unknown_outcome(service, spare, failure, clock):
    service.answer = clock.expiring(lambda request: service.server.stopping.wait() and None)
    raised = failure(settings=spare.settings)
    assert raised.code == "outcome_unknown"
    assert "timed out after 600 s" in raised.error
    assert (len(service.paid), len(spare.paid)) == (1, 0)


def test_seven_of_ten_are_kept(service, generate):
    left, lock = [7], threading.Lock()

    def answer(request):
        with lock:
            granted = min(left[0], service.count(request))
            left[0] -= granted
        return Reply(service.success(granted)) if granted else error(500, "Out of ink.")

    service.answer = answer
    made = generate(count=10)
    assert made.status == "partial"
    assert [Path(image.path).read_bytes() for image in made.images] == [PNG] * 7
    assert sum(each["count"] for each in made.attempts) == 3
    assert sum(map(service.count, service.paid)) == 10
    assert made.warnings
    assert all("Out of ink." in warning or "held only" in warning for warning in made.warnings)
