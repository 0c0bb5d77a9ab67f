"""Seeded schemas, answers and posts that mix every keyword, and repeat their parts to multiply the work."""

import json
import random

KEYS = ["a", "b", "c", "x/y"]
PATTERNS = [
    *("^a+$", "(a+)+$", r"(?=.*\d)(?=.*[A-Z])", r"^(?=a)(a|aa)+\1$", "(.{0,30}){30}x", "[ab]*a[ab]{200}c"),
    *(r"^\p{L}{1,9}$", r"^(?:(?!.*x).)*$", r"\bab\b", r"^\d\d:\d\d$", "(?x) a {3} # [", "("),
]
FORMATS = ["email", "uri", "date-time", "time", "password", "regex", "idn-hostname"]
SCALARS = [None, True, False, 0, 1, 1.0, 2.5, 1e308, 10**60, "", "a", "b", "ab", "09:30", "a" * 40 + "!"]
TYPED = ["", "on", "0", "1", "a", "1,500", "1e999", "{}", '[{"id": "n1"}]', "é@é.é", "<", "2027-01-04T09:30"]


class Unruly(random.Random):
    """`scale` is the most times that one part is repeated."""

    def __init__(self, seed, scale):
        super().__init__(seed)
        self.scale = scale

    def count(self):
        return self.choice([1, 2, 2, 3, 3, self.randint(1, self.scale)])

    def several(self, make):
        """A few that differ, perhaps many times over."""
        few = [make() for _ in range(self.randint(1, 3))]
        count = min(self.count(), 1 + 40 * self.scale // len(json.dumps(few)))
        return [few[n % len(few)] for n in range(max(count, len(few)))]

    def form(self):
        definitions = {name: self.schema(2) for name in "pq"}
        return {**self.holder(3), "type": "object", "$defs": definitions}

    def holder(self, depth):
        keys = self.sample(KEYS, self.randint(1, 3))
        schema = {"properties": {key: self.schema(depth - 1) for key in keys}}
        return schema | {"required": self.sample(keys, self.randint(0, 1))} | self.rules(depth)

    def rules(self, depth):
        if depth < 1 or self.random() < 0.6:
            return {}

        def condition():
            return {"if": self.holder(0), self.choice(["then", "else"]): self.holder(depth - 1)}

        return self.choice(
            [
                condition,
                lambda: {"allOf": self.several(condition)},
                lambda: {"dependencies": {"a": {"oneOf": self.several(lambda: self.holder(depth - 1))}}},
                lambda: {"dependentRequired": {"a": ["b"]}},
                lambda: {"anyOf": self.several(lambda: {"type": "object", "required": [self.choice(KEYS)]})},
                lambda: {"unevaluatedProperties": self.choice([False, {"type": "string"}])},
                lambda: {"patternProperties": {self.choice(PATTERNS): self.schema(depth - 1)}},
            ]
        )()

    def schema(self, depth):
        def inner():
            return self.schema(depth - 1)

        leaves = [
            lambda: {"type": self.choice(["string", "integer", "boolean", ["number", "string", "null"]])},
            lambda: {"type": "string", "pattern": self.choice(PATTERNS)},
            lambda: {"type": "string", "format": self.choice(FORMATS)},
            lambda: {"type": "number", "multipleOf": self.choice([2, 0.1, 1e-300])},
            lambda: {"enum": ["a", 1, *(f"o{n}" for n in range(self.count()))]},
            lambda: {"const": self.choice(SCALARS)},
            lambda: {"$ref": self.choice(["#/$defs/p", "#/$defs/q", "#"])},
        ]
        holders = [
            lambda: {"type": "object", **self.holder(depth)},
            lambda: {"type": "array", "items": inner(), "uniqueItems": self.random() < 0.3},
            lambda: {"type": "array", "prefixItems": self.several(inner), "contains": inner()},
            lambda: {"type": "object", "additionalProperties": inner(), "propertyNames": inner()},
            lambda: {self.choice(["anyOf", "oneOf", "allOf"]): self.several(inner)},
            lambda: {**inner(), "not": inner()},
        ]
        schema = self.choice(holders if depth > 0 and self.random() < 0.7 else leaves)()
        extras = [
            lambda: {"default": self.value(schema, schema, 3)},
            lambda: {"default": self.value(schema, schema, 2), "readOnly": True},
            lambda: {"description": "Words. " * self.count()},
            lambda: {"x-elicit": self.choice([{"when": {"field": "a", "value": "a"}}, {"context": "*a*"}])},
        ]
        return schema | (self.choice(extras)() if self.random() < 0.25 else {})

    def value(self, root, schema, depth):
        """It follows the schema for the most part, so that it is judged far in."""
        if depth < 0 or not isinstance(schema, dict) or self.random() < 0.03:
            return self.choice(SCALARS)
        if "$ref" in schema:
            return self.value(root, root.get("$defs", {}).get(schema["$ref"][-1], root), depth - 1)
        if "properties" in schema:
            inner = schema["properties"].items()
            return {key: self.value(root, one, depth - 1) for key, one in inner if self.random() < 0.9}
        if branches := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            return self.value(root, self.choice(branches), depth)
        if "items" in schema or "prefixItems" in schema:
            return self.several(lambda: self.value(root, schema.get("items", {}), depth - 1))
        if "additionalProperties" in schema:
            entries = self.several(lambda: self.value(root, schema["additionalProperties"], depth - 1))
            return {f"k{n}": one for n, one in enumerate(entries)}
        if schema.get("type") == "string":
            return self.choice(["a", "ab", "é"]) * self.count() * self.count()
        return self.choice(schema.get("enum") or [schema.get("const", self.choice(SCALARS))])

    def post(self, form):
        posted = {}
        for field in form.walk():
            if field.new_row and not field.is_table:
                posted[field.name] = [f"n{n}" for n in range(self.count())]
            elif field.options:
                posted[field.name] = [str(self.choice(field.options).index)]
            else:
                posted[field.name] = self.several(lambda: self.choice(TYPED) * self.choice([1, self.count()]))
        return posted
