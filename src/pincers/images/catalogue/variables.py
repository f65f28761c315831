"""The settings that built-in providers take from the environment, beyond a key and an address."""

from collections.abc import Mapping
from typing import Any


def openai(environ: Mapping[str, str]) -> dict[str, Any]:
    names = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
    return {"headers": {header: environ[name] for header, name in names.items() if name in environ}}


def azure(environ: Mapping[str, str]) -> dict[str, Any]:
    token = "AZURE_OPENAI_API_KEY" not in environ and environ.get("AZURE_OPENAI_AD_TOKEN")
    return {
        "api_version": environ.get("AZURE_OPENAI_API_VERSION") or environ.get("OPENAI_API_VERSION", ""),
        "headers": {"authorization": f"Bearer {token}"} if token else {},
    }


def fal(environ: Mapping[str, str]) -> dict[str, Any]:
    halves = environ.get("FAL_KEY_ID", ""), environ.get("FAL_KEY_SECRET", "")
    return {"api_key": ":".join(halves)} if all(halves) else {}


def dashscope(environ: Mapping[str, str]) -> dict[str, Any]:
    region = environ.get("DASHSCOPE_REGION", "cn-beijing")
    if workspace := environ.get("DASHSCOPE_WORKSPACE"):
        return {"base_url": f"https://{workspace}.{region}.maas.aliyuncs.com"}
    return {"base_url": "https://dashscope-intl.aliyuncs.com"} if region == "ap-southeast-1" else {}
