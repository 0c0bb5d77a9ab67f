"""Which of an object's rules hold for the answers so far, and the schema to draw it from then.

The judge decides each condition, on the asker's own document.
"""

from collections.abc import Iterator
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import work
from elicit_app.schema.fields import Path, distinct
from elicit_app.schema.inline import POINTER, UNIONS
from elicit_app.schema.judge import Judge, accepts
from elicit_app.schema.narrowing import narrowed
from elicit_app.schema.options import has_shape, is_possible


def applied(schema: JSONObject, content: JSONObject, judge: Judge) -> JSONObject:
    """An inlined object's schema, with the rules that hold for `content` merged in."""
    rules = _Rules(schema, content, judge)
    for rule in schema["allOf"]:
        rules.follow(rule, frozenset())
    properties = dict(rules.schema.get("properties", {}))
    required = list(rules.schema.get("required", ()))
    work.spend(5 + len(_first_shapes(schema)) * 2)
    for key, declared in _first_shapes(schema).items():
        own = properties.get(key, {})
        if own is False or has_shape(own) or key in rules.declared:
            continue
        # No rule that holds has said what it is.
        is_needed = key in required and rules.are_decided
        properties[key] = narrowed(declared, own, frozenset()) if is_needed else False
    return {**rules.schema, "properties": properties}


@work.once_each
def unconditional(schema: JSONObject) -> JSONObject:
    """Without the properties that have no shape until a rule gives them one."""
    properties = schema.get("properties", {})
    waiting = {key: False for key in _first_shapes(schema) if not has_shape(properties.get(key))}
    return {**schema, "properties": {**properties, **waiting}}


def outcomes(schema: JSONObject) -> Iterator[JSONObject]:
    """Every part that its rules can bring into force."""
    for rule in schema.get("allOf", ()):
        for part in (rule.get("then"), rule.get("else")) if "if" in rule else (rule,):
            yield from _with_branches(part)


@work.once_each
def named(schema: JSONObject) -> frozenset[str]:
    """Every property that its rules test, declare or require."""
    tests = [rule["if"] for part in (schema, *outcomes(schema)) for rule in _conditions(part)]
    return frozenset(str(path[0]) for part in (*tests, *outcomes(schema)) for path in _tested(part))


@work.once_each
def deciding(schema: JSONObject) -> frozenset[Path]:
    """The values that its conditions test, or that tell the branches of its rules apart."""
    parts = list(outcomes(schema))
    tests = [rule["if"] for part in (schema, *parts) for rule in _conditions(part)]
    tags = [{"properties": part["properties"]} for part in parts if POINTER in part and "properties" in part]
    return frozenset(path for test in tests + tags for path in _tested(test))


@work.once_each
def set_off_by_presence(schema: JSONObject) -> set[str]:
    """The properties that a dependency hangs on without looking at their value."""
    dependencies = [rule for part in (schema, *outcomes(schema)) for rule in _conditions(part)]
    return {
        key
        for rule in dependencies
        if POINTER not in rule
        for key in rule["if"]["required"]
        if (key,) not in _tested(rule["then"])
    }


@work.once_each
def longest_chain(schema: JSONObject) -> int:
    """How many rules can follow one another, each testing a field that the one before brought in."""
    waiting = [rule for part in (schema, *outcomes(schema)) for rule in _conditions(part)]
    known = {(key,) for key in schema.get("properties", ())}
    length = 0
    while ready := [rule for rule in waiting if not known.isdisjoint(_tested(rule["if"]))]:
        work.spend(len(waiting) * 3)
        waiting = [rule for rule in waiting if known.isdisjoint(_tested(rule["if"]))]
        known |= {(key,) for part in outcomes({"allOf": ready}) for key in part.get("properties", ())}
        length += 1
    return length


def _conditions(schema: JSONObject) -> list[JSONObject]:
    return [rule for rule in schema.get("allOf", ()) if "if" in rule]


def _with_branches(part: Any) -> Iterator[JSONObject]:
    if isinstance(part, dict):
        work.spend(2)
        yield part
        yield from outcomes(part)
        for word in UNIONS:
            for branch in part.get(word, ()):
                yield from _with_branches(branch)


@work.once_each
def _first_shapes(schema: JSONObject) -> JSONObject:
    found: JSONObject = {}
    for part in outcomes(schema):
        for key, declared in part.get("properties", {}).items():
            if has_shape(declared):
                found.setdefault(key, declared)
    return found


@work.once_each
def _tested(test: Any) -> set[Path]:
    """The properties that a schema looks at, at any depth."""
    if not isinstance(test, dict):
        return set()
    paths: set[Path] = {(key,) for key in test.get("required", ())}
    for key, inner in test.get("properties", {}).items():
        paths |= {(key,), *((key, *path) for path in _tested(inner))}
    inner_tests = [one for word in (*UNIONS, "allOf") for one in test.get(word, ())]
    inner_tests += [test[word] for word in ("not", "if", "then", "else") if word in test]
    paths = paths.union(*map(_tested, inner_tests))
    work.spend(6 + len(paths) * 0.5)
    return paths


class _Rules:
    """`tested` are the properties that led to a rule. If it narrowed them, nobody could change them back."""

    def __init__(self, schema: JSONObject, content: JSONObject, judge: Judge) -> None:
        self.schema = {key: value for key, value in schema.items() if key != "allOf"}
        self.content = content
        self.judge = judge
        self.are_decided = True
        self.declared: set[str] = set()

    def follow(self, rule: JSONObject, tested: frozenset[Path]) -> None:
        work.spend(5 + (len(tested) + len(_tested(rule.get("if")))) * 0.3)
        if "if" not in rule:
            return self.apply(rule, tested)
        if POINTER not in rule:
            is_met = accepts(rule["if"], self.content)
        elif self.awaits({str(path[0]) for path in _tested(rule["if"])}):
            return None
        else:
            is_met = self.judge.is_valid(self.content, rule[POINTER])
        return self.apply(rule.get("then" if is_met else "else"), tested | _tested(rule["if"]))

    def awaits(self, keys: set[str]) -> bool:
        """A test passes on a blank field. Where the field must be filled, that says nothing yet."""
        is_open = keys.isdisjoint(self.content) and not keys.isdisjoint(self.schema.get("required", ()))
        self.are_decided &= not is_open
        return is_open

    def apply(self, part: Any, tested: frozenset[Path]) -> None:
        if not is_possible(part):
            return
        own = {key: part[key] for key in part if key not in ("allOf", *UNIONS)}
        self.schema = narrowed(self.schema, own, tested)
        self.declared.update(part.get("properties", ()))
        for rule in part.get("allOf", ()):
            self.follow(rule, tested)
        for word in UNIONS:
            if branches := list(filter(is_possible, part.get(word, ()))):
                self.choose(branches, tested)

    def choose(self, branches: list[JSONObject], tested: frozenset[Path]) -> None:
        """Rule branches out, tag by tag, until one is left. If several are, the person may fill in any."""
        for key in self.tags(branches, tested):
            if len(branches) <= 1:
                break
            if not has_shape(self.schema.get("properties", {}).get(key)):
                self.apply(_any_of(branches, [key]), tested)
            tested |= {(key,)}
            if self.awaits({key}):
                return
            branches = [branch for branch in branches if self.allows(branch, key)]
        if len(branches) == 1:
            self.apply(branches[0], tested)
        elif branches:
            self.apply(_any_of(branches, _keys(branches)), tested)

    def tags(self, branches: list[JSONObject], tested: frozenset[Path]) -> list[str]:
        """The properties that tell branches apart: those that led here, then those that each one fixes."""
        keys = _keys(branches)
        work.spend(len(keys) * len(branches))
        fixed = [
            key for key in keys if all(_is_fixed(one.get("properties", {}).get(key)) for one in branches)
        ]
        return list(dict.fromkeys([*(key for key in keys if (key,) in tested), *fixed]))

    def allows(self, branch: JSONObject, key: str) -> bool:
        if key not in self.content:
            return key not in branch.get("required", ())
        if POINTER not in branch:
            return True
        if (errors := self.judge.errors({key: self.content[key]}, branch[POINTER])) is None:
            raise work.TooCostly
        return not any(error.instance_path for error in errors)


def _keys(branches: list[JSONObject]) -> list[str]:
    return list(dict.fromkeys(key for branch in branches for key in branch.get("properties", {})))


def _is_fixed(schema: Any) -> bool:
    return isinstance(schema, dict) and ("const" in schema or "enum" in schema)


def _any_of(branches: list[JSONObject], keys: list[str]) -> JSONObject:
    """These properties as any one of the branches would have them."""
    properties: JSONObject = {}
    for key in keys:
        declared = [branch.get("properties", {}).get(key) for branch in branches]
        shapes = distinct([one for one in declared if isinstance(one, dict)])
        if shapes and not all(map(has_shape, shapes)):
            # One branch takes it as it is declared elsewhere, or else takes anything.
            properties[key] = {}
        elif len(shapes) > 1 and all(map(_is_fixed, shapes)):
            values = [value for one in shapes for value in one.get("enum", [one.get("const")])]
            about = {word: shapes[0][word] for word in ("title", "description") if word in shapes[0]}
            properties[key] = {**about, "enum": distinct(values)}
        elif shapes:
            # An optional `const` would send itself, and so choose a branch for the person.
            offered = [{"anyOf": [one]} if "const" in one else one for one in shapes]
            properties[key] = offered[0] if len(offered) == 1 else {"anyOf": offered}
    required = [key for key in keys if all(key in branch.get("required", ()) for branch in branches)]
    return {"properties": properties, "required": required}
