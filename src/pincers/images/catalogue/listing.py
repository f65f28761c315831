"""Describes an endpoint for `action: "list"`."""

from pincers.images.arguments import MAX_COUNT, MAX_REFERENCES
from pincers.images.catalogue.choice import Candidate
from pincers.images.catalogue.endpoints import Endpoint
from pincers.images.result import ProviderInfo


def describe(endpoint: Endpoint) -> ProviderInfo:
    drawing, editing = (Candidate(endpoint, endpoint.default_model(editing=flag)) for flag in (False, True))
    model, editor = drawing.abilities, editing.abilities
    capabilities = {
        "generate": {"enabled": not model.min_references, "maxCount": MAX_COUNT},
        "edit": {
            "enabled": bool(editor.max_references),
            "maxInputImages": min(editor.max_references, MAX_REFERENCES),
            "mask": editor.mask,
            "model": editing.model,
        },
        "geometry": {
            "sizes": list(model.sizes),
            "customSizes": bool(model.size_range),
            "aspectRatios": list(model.aspect_ratios),
            "resolutions": list(model.resolutions),
        },
        "output": {
            "qualities": list(model.qualities),
            "formats": list(model.output_formats),
            "transparency": model.transparency,
            "seed": model.seed,
        },
    }
    return ProviderInfo(
        id=endpoint.id,
        default_model=drawing.model,
        configured=endpoint.configured,
        auth_env_vars=list(endpoint.key_variables),
        capabilities=capabilities,
        models=list(endpoint.models),
        problem=endpoint.problem.error if endpoint.problem else None,
    )
