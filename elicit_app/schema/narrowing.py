"""A field's schema once a condition has added its own demands to it."""

from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import work
from elicit_app.schema.fields import Path
from elicit_app.schema.inline import UNIONS, merge
from elicit_app.schema.judge import accepts
from elicit_app.schema.options import ABOUT_THE_FIELD, alternatives, is_null

_TIGHTER = {
    **dict.fromkeys(("minimum", "minLength", "minItems"), max),
    **dict.fromkeys(("maximum", "maxLength", "maxItems"), min),
}


def narrowed(base: Any, part: Any, kept: frozenset[Path]) -> Any:
    """`False` if no value is left. The fields at the paths in `kept` stay as `base` has them."""
    work.spend(4 + len(kept) * 0.2)
    if base is False or part is False or (isinstance(part, dict) and part.get("not") == {}):
        return False
    if not isinstance(base, dict) or not isinstance(part, dict):
        return base if isinstance(base, dict) else part
    if "properties" not in base and (branches := alternatives(base)) is not None:
        return _fewer_options(base, branches, part, kept)
    if base.get("type") == "boolean":
        # A box that must be ticked is still the person's to tick.
        part = {key: value for key, value in part.items() if key not in ("const", "enum")}
    merged = merge(base, part)
    for bound, tighter in _TIGHTER.items():
        if bound in base and bound in part:
            merged[bound] = tighter(base[bound], part[bound])
    if "items" in base and "items" in part:
        merged["items"] = narrowed(base["items"], part["items"], frozenset())
    if "properties" in merged:
        merged["properties"] = _properties(base, part, kept)
    return merged


def _properties(base: JSONObject, part: JSONObject, kept: frozenset[Path]) -> JSONObject:
    properties = dict(base.get("properties", {}))
    demands = dict(part.get("properties", {}))
    if _is_closed(part):
        demands |= {key: False for key in properties if key not in demands}
    demands |= dict.fromkeys(_forbidden(part.get("not")), False)
    work.spend(len(demands))
    for key, demand in demands.items():
        known = properties.get(key)
        if known is None:
            properties[key] = False if _is_closed(base) else narrowed({}, demand, kept)
        elif (key,) not in kept or (
            demand is not False and isinstance(known, dict) and "properties" in known
        ):
            properties[key] = narrowed(
                known, demand, frozenset(path[1:] for path in kept if path[:1] == (key,))
            )
    return properties


def _is_closed(schema: JSONObject) -> bool:
    return schema.get("additionalProperties") is False and "patternProperties" not in schema


def _forbidden(refused: Any) -> list[str]:
    """The properties that a `not` rules out, each on its own."""
    if not isinstance(refused, dict) or len(refused) != 1:
        return []
    if len(refused.get("required", ())) == 1:
        return list(refused["required"])
    return [key for branch in refused.get("anyOf", ()) for key in _forbidden(branch)]


def _fewer_options(
    base: JSONObject, branches: list[JSONObject], part: JSONObject, kept: frozenset[Path]
) -> JSONObject:
    """The options that are left keep their own labels."""
    demands = {key: value for key, value in part.items() if key not in ABOUT_THE_FIELD}
    # The branches of two unions would multiply.
    is_union = sum("const" not in branch and not is_null(branch) for branch in branches) > 1
    limits = {key: demands[key] for key in demands if key != "type" and not (is_union and key in UNIONS)}
    work.spend(len(branches) * (1 + len(repr(limits)) * 0.1 * is_union))
    left = []
    for branch in branches:
        if "const" in branch or is_null(branch):
            left += [branch] if accepts(demands, branch.get("const")) else []
        elif _share_a_type(branch, demands):
            left.append(narrowed(branch, limits, kept))
    about = {key: value for key, value in {**base, **part}.items() if key in ABOUT_THE_FIELD}
    flags = {key: True for key in ("readOnly", "writeOnly") if base.get(key) or part.get(key)}
    return {**about, **flags, "anyOf": left} if left else {**about, "enum": []}


def _share_a_type(branch: JSONObject, demands: JSONObject) -> bool:
    if "type" not in branch or "type" not in demands:
        return True
    wanted = demands["type"] if isinstance(demands["type"], list) else [demands["type"]]
    return branch["type"] in wanted or {"integer", "number"} <= {branch["type"], *wanted}
