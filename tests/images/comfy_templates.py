"""ComfyUI's official templates, in the form that its Export (API) gives them.

The package holds the editor's format: subgraphs are folded, and a node's values are a list without names.
"""

import functools
import json
from importlib.resources import files

FOLDER = files("comfyui_workflow_templates_json") / "templates"
_BYPASSED, _MUTED, _SUBGRAPH_INPUT, _SUBGRAPH_OUTPUT = 4, 2, -10, -20
_EDITOR_ONLY = {"Note", "MarkdownNote", "Reroute", "PrimitiveNode"}
_WIDGET_TYPES = {"INT", "FLOAT", "STRING", "BOOLEAN", "COMBO"}
_LATENT = "width height batch_size"
# The names of the values, for the nodes that no template has saved with names.
_NAMES = {
    "CLIPTextEncodeFlux": "clip_l t5xxl guidance",
    "EmptyChromaRadianceLatentImage": _LATENT,
    "EmptyHiDreamO1LatentImage": _LATENT,
    "EmptyHunyuanVideo15Latent": "width height length batch_size",
    "EmptySD3LatentImage": _LATENT,
    "KSamplerAdvanced": "add_noise noise_seed",
    "SamplerCustom": "add_noise noise_seed",
    "StringConcatenate": "string_a string_b delimiter",
    "StringReplace": "string find replace",
    "TextEncodeQwenImageEdit": "prompt",
    "TextEncodeQwenImageEditPlus": "prompt",
}


def tagged(tag):
    """The names of the templates that have this tag."""
    index = json.loads((FOLDER / "index.json").read_bytes())
    return [each["name"] for group in index for each in group["templates"] if tag in each.get("tags", ())]


def exported(name):
    saved = _saved(name)
    subgraphs = {each["id"]: each for each in saved.get("definitions", {}).get("subgraphs", ())}
    return dict(_Scope(saved, subgraphs).flattened())


@functools.cache
def _saved(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


@functools.cache
def _value_names():
    """By kind of node, learnt from the templates that newer editors saved."""
    names = {kind: text.split() for kind, text in _NAMES.items()}
    for saved in map(_saved, tagged("Text to Image") + tagged("Image Edit")):
        for graph in (saved, *saved.get("definitions", {}).get("subgraphs", ())):
            for node in graph["nodes"]:
                if named := node.get("widgets_values_named"):
                    names.setdefault(node["type"], list(named))
    return names


class _Scope:
    """The top graph, or one use of a subgraph."""

    def __init__(self, graph, subgraphs, parent=None, holder=None):
        self.graph, self.subgraphs, self.parent, self.holder = graph, subgraphs, parent, holder
        self.prefix = f"{parent.prefix}{holder['id']}:" if parent else ""
        self.nodes = {node["id"]: node for node in graph["nodes"]}
        keys = ("id", "origin_id", "origin_slot", "target_id", "target_slot")
        links = [
            each if isinstance(each, dict) else dict(zip(keys, each, strict=False)) for each in graph["links"]
        ]
        self.links = {link["id"]: link for link in links}

    def flattened(self):
        for node in self.nodes.values():
            if node.get("mode") in (_BYPASSED, _MUTED) or node["type"] in _EDITOR_ONLY:
                continue
            if node["type"] in self.subgraphs:
                yield from self._inside(node).flattened()
                continue
            inputs = self._values(node)
            for socket in node.get("inputs", ()):
                if (source := self._source(socket.get("link"))) is not None:
                    inputs[socket["name"]] = source
            title = {"title": node.get("title", node["type"])}
            yield f"{self.prefix}{node['id']}", {"class_type": node["type"], "inputs": inputs, "_meta": title}

    def _inside(self, node):
        return _Scope(self.subgraphs[node["type"]], self.subgraphs, self, node)

    def _values(self, node):
        if named := node.get("widgets_values_named"):
            return dict(named)
        values = node.get("widgets_values") or []
        if isinstance(values, dict):
            return dict(values)
        if proxies := node.get("properties", {}).get("proxyWidgets"):
            names = [name if owner == "-1" else None for owner, name in proxies]
        elif node["type"] in self.subgraphs:
            sockets = self.subgraphs[node["type"]]["inputs"]
            names = [each["name"] for each in sockets if each["type"] in _WIDGET_TYPES]
        else:
            linked = [each["name"] for each in node.get("inputs", ()) if "widget" in each]
            names = _value_names().get(node["type"], linked)
        return dict(zip(names, values, strict=False))

    def _source(self, link_id):
        """What a link carries: another node's output, a value, or None."""
        if not (link := self.links.get(link_id)):
            return None
        slot = link["origin_slot"]
        if link["origin_id"] == _SUBGRAPH_INPUT:
            name = self.graph["inputs"][slot]["name"]
            outer = next((each.get("link") for each in self.holder["inputs"] if each["name"] == name), None)
            source = self.parent._source(outer)
            return self.parent._values(self.holder).get(name) if source is None else source
        node = self.nodes[link["origin_id"]]
        if node.get("mode") == _MUTED:
            return None
        if node.get("mode") == _BYPASSED or node["type"] == "Reroute":
            kinds = (node["outputs"][slot]["type"], "*")
            passing = (each.get("link") for each in node.get("inputs", ()) if each["type"] in kinds)
            return self._source(next(filter(None, passing), None))
        if node["type"] == "PrimitiveNode":
            return node["widgets_values"][0]
        if node["type"] in self.subgraphs:
            inner = self._inside(node)
            ends = (each for each in inner.links.values() if each["target_id"] == _SUBGRAPH_OUTPUT)
            return inner._source(next((each["id"] for each in ends if each["target_slot"] == slot), None))
        return [f"{self.prefix}{node['id']}", slot]
