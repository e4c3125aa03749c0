"""Schemas, values and replies made from a seed: ordinary ones, and those that cost the most for their size."""

import gzip
import json

NAMES = ("a", "b", "op", "of", "id", "x-1", "")
SCALARS = (
    None,
    True,
    False,
    0,
    1,
    2,
    1.0,
    2.5,
    -7,
    2**70,
    "",
    "a",
    "and",
    "1",
    "true",
    "[1]",
    '{"a": "2"}',
    "é😀",
)
PATTERNS = (
    *("^a", "^[a-z]{1,255}$", "^(a+)+$", r"^(?:[A-Za-z0-9+/]{4})*$", "(a|b)*a(a|b){200}c"),
    *(r"(?=.*\d)(?=.*[A-Z]).{8,}", r"^(?!\s*$).+", r"(a*)*\1b", "^((?!foo).)*$"),
)
TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")
DEFINITIONS = ("one", "two", "three")


def schema(rng, depth=3, *, in_place=False):
    """A reference stands only below a member, so that no schema includes itself for one and the same value."""

    def member():
        return schema(rng, depth - 1)

    def other():
        return schema(rng, depth - 1, in_place=in_place)

    def several(make):
        return [make() for _ in range(rng.randint(1, 3))]

    if rng.random() < 0.06:
        return rng.random() < 0.7
    simple = {
        "type": lambda: rng.choice([rng.choice(TYPES), rng.sample(TYPES, 3)]),
        "enum": lambda: rng.choice(
            [rng.sample(SCALARS[5:], 4), [f"code-{n}" for n in range(250)], [{"a": 1}, [1]]]
        ),
        "const": lambda: rng.choice(SCALARS),
        "pattern": lambda: rng.choice(PATTERNS),
        "required": lambda: rng.sample(NAMES, 2),
        "dependentRequired": lambda: {"a": ["b"]},
        "uniqueItems": lambda: True,
        "multipleOf": lambda: rng.choice([2, 0.01]),
        **dict.fromkeys(
            ("minimum", "maxLength", "minItems", "maxItems", "maxProperties"), lambda: rng.randint(0, 3)
        ),
        **dict.fromkeys(("minContains", "maxContains"), lambda: rng.randint(0, 2)),
    }
    nested = {
        **dict.fromkeys(("items", "contains", "additionalProperties", "propertyNames"), member),
        **dict.fromkeys(("unevaluatedProperties", "unevaluatedItems"), member),
        **dict.fromkeys(("not", "if", "then", "else"), other),
        **dict.fromkeys(("anyOf", "oneOf", "allOf"), lambda: several(other)),
        "prefixItems": lambda: several(member),
        "properties": lambda: {name: member() for name in rng.sample(NAMES, 3)},
        "patternProperties": lambda: {rng.choice(PATTERNS): member()},
        "dependentSchemas": lambda: {"a": other()},
    }
    made = {key: simple[key]() for key in rng.sample(sorted(simple), rng.choice((0, 1, 1, 2)))}
    if depth > 0:
        keys = [*sorted(nested), "items", "items", "properties", "properties", "anyOf", "anyOf"]
        made |= {key: nested[key]() for key in rng.sample(keys, rng.randint(1, 3))}
    if not in_place and rng.random() < 0.35:
        made["$ref"] = f"#/$defs/{rng.choice(DEFINITIONS)}"
    return made


def filter_tree(union="anyOf", *, is_tagged=True):
    """Definitions in which `one` is a tree of alternatives that all hold further trees."""
    inner = {"type": "array", "items": {"$ref": "#/$defs/one"}}
    groups = [
        {
            "type": "object",
            "properties": {"op": {"const": op} if is_tagged else {}, "of": inner},
            "required": ["of"],
        }
        for op in ("and", "or", "not")
    ]
    leaf = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
    return {"one": {union: [*groups, leaf]}}


def parameters(rng):
    """For a tool with the one argument `a`."""
    definitions = {name: schema(rng, 2, in_place=True) for name in DEFINITIONS}
    argument = schema(rng)
    match rng.randrange(8):
        case 0:
            definitions |= filter_tree(rng.choice(("anyOf", "oneOf")), is_tagged=rng.random() < 0.5)
            argument = {"$ref": "#/$defs/one"}
        case 1:
            argument = {}
        case 2:
            argument = {
                "items": {"anyOf": [{"type": rng.choice(TYPES)} for _ in range(rng.choice((1, 2, 60)))]}
            }
        case 3:
            argument = {"pattern": rng.choice(PATTERNS), "items": {"pattern": rng.choice(PATTERNS)}}
    return {"type": "object", "properties": {"a": argument}, "$defs": definitions}


def value(rng, depth=3):
    kind = rng.randrange(4) if depth else 0
    if kind == 2:
        return [value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    if kind == 3:
        return {name: value(rng, depth - 1) for name in rng.sample(NAMES, rng.randint(0, 4))}
    return rng.choice(SCALARS)


def encoded(data):
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False).encode()


def repeated(item, size):
    """A JSON array of at most `size` bytes, or of one item."""
    return b"[" + (item + b",") * max((size - 2) // (len(item) + 1) - 1, 0) + item + b"]"


def numbered(pattern, size, brackets=b"[]"):
    count = max(size // (len(pattern.replace(b"#", b"1234567")) + 1), 1)
    return brackets[:1] + b",".join(pattern.replace(b"#", b"%d" % n) for n in range(count)) + brackets[1:]


ROW = b'{"id":#,"name":"item #","state":"open","tags":["a","b"],"owner":{"id":#,"login":"someone"}}'


def nested(inner, levels):
    return b'{"op":"and","of":[' * levels + inner + b"]}" * levels


def document(rng, size, secret=b"secret"):
    """JSON of about `size` bytes, and the name of its shape."""
    shapes = {
        "rows": lambda: numbered(ROW, size),
        "repeated": lambda: repeated(encoded(value(rng)), size),
        "tiny": lambda: repeated(
            rng.choice((b"{}", b"[]", b"0", b'"1"', b"null", b"[[[[]]]]", b'{"a":null}')), size
        ),
        "numbers": lambda: numbered(
            rng.choice((b"#", b"#.5", b"1180591620717411303424#", b"[#.25,#.75]")), size
        ),
        "keys": lambda: numbered(rng.choice((b'"k#":1', b'"#":{"a":"#"}')), size, b"{}"),
        "text": lambda: (
            b'"%b"'
            % ((unit := rng.choice((b"a", b"ab", b"\\n", "😀".encode(), b"{[,"))) * (size // len(unit)))
        ),
        "spelled": lambda: encoded(repeated(b"1", size).decode()),
        "tree": lambda: nested(repeated(b'{"id":1}', size)[1:-1], rng.randint(1, 48)),
        "deep": lambda: b"[" * (depth := rng.choice((90, 190, 5000))) + numbered(ROW, size) + b"]" * depth,
        "secrets": lambda: repeated(rng.choice((b'"%b"', b'{"%b":1,"a":"some more text"}')) % secret, size),
        "lenient": lambda: repeated(rng.choice((b"NaN", b'"\\ud800 half"', b'"a\tb"')), size),
    }
    name = rng.choice(sorted(shapes))
    return shapes[name](), name


def reply(rng, size, secret):
    """The body as it is sent, its headers, its size once it is unpacked, and the name of its shape."""
    body, name = document(rng, size, secret)
    kind = rng.choice(("application/json",) * 8 + ("text/plain", "text/html; charset=latin1", "image/png"))
    if rng.random() < 0.15:
        name, kind, record = rng.choice(
            (
                ("lines", "application/x-ndjson", encoded(value(rng)) + b"\n"),
                ("events", "text/event-stream", b"data: %b\n\n" % encoded(value(rng))),
            )
        )
        body = record * (size // len(record) + 1)
    elif rng.random() < 0.05:
        body, name = body[: rng.randrange(len(body))], f"broken {name}"
    if rng.random() < 0.2:
        return gzip.compress(body, 1), {"Content-Type": kind, "Content-Encoding": "gzip"}, len(body), name
    return body, {"Content-Type": kind}, len(body), f"{name} as {kind}"
