"""The far side of each provider's API, on a loopback server."""

import contextlib
import email.policy
import itertools
import json
import threading
from email.parser import BytesParser

from tests.images.pictures import PNG, b64, data_uri
from tests.support.server import Reply

KEY = "sk-test-0123456789abcdef"

WORKFLOW = {
    "3": {
        "class_type": "KSampler",
        "inputs": {"seed": 1, "positive": ["6", 0], "negative": ["7", 0], "latent_image": ["5", 0]},
    },
    "5": {"class_type": "EmptyLatentImage", "inputs": {"width": 512, "height": 512, "batch_size": 4}},
    "7": {"class_type": "CLIPTextEncode", "inputs": {"text": "blurry"}},
    "6": {"class_type": "CLIPTextEncode", "inputs": {"text": "an old prompt"}},
    "9": {"class_type": "SaveImage", "inputs": {"images": ["3", 0]}},
}
EDIT_WORKFLOW = WORKFLOW | {"5": {"class_type": "LoadImage", "inputs": {"image": "old.png"}}}


def form(request):
    """A multipart body as (name, content type of a file, bytes)."""
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    parts = BytesParser(policy=email.policy.HTTP).parsebytes(head + request.body).iter_parts()
    return [
        (
            part.get_param("name", header="content-disposition"),
            part.get_filename() and part.get_content_type(),
            part.get_payload(decode=True),
        )
        for part in parts
    ]


def fields(request):
    if request.headers.get_content_type() == "application/json":
        return request.json()
    return {name: value if kind else value.decode() for name, kind, value in form(request)}


def error(status, message, **more):
    return Reply({"error": {"message": message, **more}}, status=status)


@contextlib.contextmanager
def held(service, answer=None, after=0):
    """The service bills each request at once, but answers only when the event is set or the block ends."""
    release, turns = threading.Event(), itertools.count()

    def hold(request):
        if next(turns) >= after:
            release.wait()
        return answer or service.succeed(request)

    service.answer = hold
    try:
        yield release
    finally:
        service.answer = service.succeed
        release.set()


class OpenAI:
    """`answer` handles each paid request; a test replaces it to script a failure."""

    id = "openai"
    key_variable, url_variable = "OPENAI_API_KEY", "OPENAI_BASE_URL"
    root = "/v1"
    routes = ("/images/generations", "/images/edits")
    key_header = ("authorization", f"Bearer {KEY}")

    def __init__(self, server):
        self.server = server
        self.base_url = server.origin + self.root
        self.image = PNG
        self.paid = []
        self.answer = self.succeed
        self._numbers = itertools.count(1)
        for route in self.routes:
            server.add(self.root + route, self._take)

    def variables(self, folder):
        return {self.key_variable: KEY, self.url_variable: self.base_url}

    def _take(self, request):
        self.paid.append(request)
        return self.answer(request) if callable(self.answer) else self.answer

    def count(self, request):
        return int(fields(request).get("n", 1))

    def succeed(self, request):
        return Reply(self.success(self.count(request)))

    def success(self, count):
        details = {"image_tokens": 0, "text_tokens": 5}
        usage = {"input_tokens": 5, "output_tokens": 7, "total_tokens": 12, "input_tokens_details": details}
        return {"created": 1, "data": [{"b64_json": b64(self.image)}] * count, "usage": usage}

    def refuse(self, request):
        return error(400, "Not allowed here.", code="moderation_blocked", type="image_generation_user_error")

    def hosted(self):
        return self.server.add(f"/files/{next(self._numbers)}.png", Reply(self.image, "image/png"))


class Azure(OpenAI):
    id = "azure"
    key_variable, url_variable = "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"
    root = ""
    routes = tuple(f"/openai/deployments/gpt-image-2.5-flare{route}" for route in OpenAI.routes)
    key_header = ("api-key", KEY)

    def refuse(self, request):
        return error(
            400, "Not allowed here.", code="BadRequest", inner_error={"code": "ResponsibleAIPolicyViolation"}
        )


class Google(OpenAI):
    id = "google"
    key_variable, url_variable = "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"
    root = ""
    routes = tuple(f"/v1/models/gemini-nano-banana-{version}:generateContent" for version in ("2.1", "3"))
    key_header = ("x-goog-api-key", KEY)

    def success(self, count):
        parts = [{"text": "Here it is."}, {"inlineData": {"mimeType": "image/png", "data": b64(self.image)}}]
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        return {"candidates": [candidate], "usageMetadata": {"totalTokenCount": 12}}

    def refuse(self, request):
        return Reply({"candidates": [{"finishReason": "IMAGE_SAFETY", "finishMessage": "Not allowed here."}]})


class Fal(OpenAI):
    id = "fal"
    key_variable, url_variable = "FAL_KEY", "FAL_BASE_URL"
    root = ""
    routes = ("/fal-ai/flux-2", "/fal-ai/flux-2/edit")
    key_header = ("authorization", f"Key {KEY}")

    def count(self, request):
        return request.json()["num_images"]

    def success(self, count):
        return self.job({"images": [{"url": self.hosted()} for _ in range(count)]})

    def refuse(self, request):
        detail = {"loc": ["body", "prompt"], "msg": "Not allowed here.", "type": "content_policy_violation"}
        return Reply(self.job(Reply({"detail": [detail]}, status=422)))

    def job(self, result, state=None):
        job_id = f"job-{next(self._numbers)}"
        home = f"/fal-ai/flux-2/requests/{job_id}"
        return {
            "request_id": job_id,
            "status_url": self.server.add(f"{home}/status", state or {"status": "COMPLETED", "logs": []}),
            "response_url": self.server.add(home, result),
            "cancel_url": f"{self.server.origin}{home}/cancel",
        }


class OpenRouter(OpenAI):
    id = "openrouter"
    key_variable, url_variable = "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"
    root = "/api/v1"
    routes = ("/images",)

    def success(self, count):
        usage = {"prompt_tokens": 5, "completion_tokens": 7, "total_tokens": 12, "cost": 0.04}
        return super().success(count) | {"usage": usage}

    def refuse(self, request):
        return error(200, "Not allowed here.", code=403, metadata={"error_type": "content_policy_violation"})


class XAI(OpenAI):
    id = "xai"
    key_variable, url_variable = "XAI_API_KEY", "XAI_BASE_URL"

    def refuse(self, request):
        return Reply({"code": "invalid", "error": "Not allowed here: content moderation."}, status=400)


class MiniMax(OpenAI):
    id = "minimax"
    key_variable, url_variable = "MINIMAX_API_KEY", "MINIMAX_API_HOST"
    root = ""
    routes = ("/v1/image_generation", "/v1/images/edits")

    def succeed(self, request):
        if request.path.endswith("/edits"):
            return Reply(OpenAI.success(self, self.count(request)))
        return super().succeed(request)

    def success(self, count):
        return {
            "data": {"image_base64": [b64(self.image)] * count},
            "metadata": {"failed_count": "0"},
            "base_resp": {"status_code": 0, "status_msg": "success"},
        }

    def refuse(self, request):
        return Reply({"data": None, "base_resp": {"status_code": 1026, "status_msg": "Not allowed here."}})


class DeepInfra(OpenAI):
    id = "deepinfra"
    key_variable, url_variable = "DEEPINFRA_API_KEY", "DEEPINFRA_BASE_URL"
    root = "/v1/openai"

    def refuse(self, request):
        return Reply({"detail": {"error": "Not allowed here: NSFW content."}}, status=400)


class DashScope(OpenAI):
    id = "dashscope"
    key_variable, url_variable = "DASHSCOPE_API_KEY", "DASHSCOPE_BASE_URL"
    root = "/api/v1"
    routes = ("/services/aigc/multimodal-generation/generation",)

    def count(self, request):
        return request.json()["parameters"]["n"]

    def success(self, count):
        content = [{"image": self.hosted()} for _ in range(count)]
        return {"output": {"choices": [{"message": {"content": content}}]}, "usage": {"image_count": count}}

    def refuse(self, request):
        return Reply(
            {"code": "DataInspectionFailed", "message": "Not allowed here.", "request_id": "r"}, status=400
        )


class Ark(OpenAI):
    id = "ark"
    key_variable, url_variable = "ARK_API_KEY", "ARK_BASE_URL"
    root = "/api/v3"
    routes = ("/images/generations",)

    def refuse(self, request):
        refusal = {"code": "OutputImageSensitiveContentDetected", "message": "Not allowed here."}
        return Reply({"data": [{"error": refusal}]})


class Chat(OpenAI):
    id = "relay"
    routes = ("/chat/completions",)

    def variables(self, folder):
        table = {"protocol": "chat", "base_url": self.base_url, "api_key": KEY, "model": "any/model"}
        return {"PINCERS_PROVIDERS": json.dumps({"relay": table})}

    def success(self, count):
        return self.saying(f"Done: ![image]({data_uri(self.image)})")

    def refuse(self, request):
        return Reply(self.saying("Not allowed here."))

    def saying(self, content):
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
        return {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


class ComfyUI(OpenAI):
    id = "comfyui"
    root = ""
    routes = ("/prompt",)

    def __init__(self, server):
        super().__init__(server)
        server.add("/upload/image", {"name": "stored (1).png", "subfolder": "", "type": "input"})
        server.add("/view", lambda _: Reply(self.image, "image/png"))

    def variables(self, folder):
        table = {"api_key": KEY}
        for setting, name, graph in (
            ("workflow", "draw", WORKFLOW),
            ("edit_workflow", "redo", EDIT_WORKFLOW),
        ):
            (folder / f"{name}.json").write_text(json.dumps(graph), encoding="utf-8-sig")
            table[setting] = str(folder / f"{name}.json")
        return {"COMFY_BASE_URL": self.base_url, "PINCERS_PROVIDERS": json.dumps({"comfyui": table})}

    def success(self, count):
        images = [
            {"filename": f"{kind} & 1.png", "subfolder": "", "type": kind} for kind in ("temp", "output")
        ]
        return self.job({"status": {"status_str": "success"}, "outputs": {"9": {"images": images}}})

    def job(self, run):
        job_id = f"job-{next(self._numbers)}"
        self.server.add(f"/history/{job_id}", {job_id: run})
        return {"prompt_id": job_id, "number": 1, "node_errors": {}}


SERVICES = [OpenAI, Azure, Google, Fal, OpenRouter, XAI, MiniMax, DeepInfra, DashScope, Ark, Chat, ComfyUI]
