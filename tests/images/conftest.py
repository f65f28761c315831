import pytest

import pincers
from pincers.images.catalogue.endpoints import installed
from tests.images.services import Fal, Google, OpenAI


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path, forbidden):
    """The image folder. Every provider's address is a test server, so no slip can reach a real one."""
    for provider in installed()[0].values():
        for name in provider.url_variables:
            monkeypatch.setenv(name, f"{forbidden.origin}/unexpected")
    monkeypatch.setenv("PINCERS_IMAGE_DIR", str(tmp_path / "images"))
    monkeypatch.setenv("PINCERS_IMAGE_TIMEOUT_SECONDS", "60")
    monkeypatch.setattr("pincers.net.retry._FIRST_WAIT_SECONDS", 0.002)
    monkeypatch.setattr("pincers.images.jobs.attempt._BUSY_WAIT_SECONDS", 0.002)
    return tmp_path / "images"


@pytest.fixture
def start(monkeypatch, forbidden, isolated):
    """Starts a provider on a private address that allow_hosts does not name, and sets its variables."""

    def start(kind):
        service = kind(forbidden)
        for name, value in service.variables(isolated).items():
            monkeypatch.setenv(name, value)
        return service

    return start


@pytest.fixture
def openai(start):
    return start(OpenAI)


@pytest.fixture
def google(start):
    return start(Google)


@pytest.fixture
def fal(start):
    return start(Fal)


@pytest.fixture
def generate():
    def generate(prompt="a cat", settings=None, **arguments):
        with pincers.Client(pincers.Settings(**settings or {})) as client:
            return client.generate_image(prompt, **arguments)

    return generate


@pytest.fixture
def failure(generate):
    def failure(*positional, **arguments):
        with pytest.raises(pincers.PincersError) as raised:
            generate(*positional, **arguments)
        assert raised.value.error.startswith("Failed to generate image: ")
        assert raised.value.hint
        return raised.value

    return failure
