"""Whatever is imported, edited or brought back, each version sends what it sent when it was current."""

import json
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.workspace import description

EDITIONS = st.tuples(
    st.just("edition"),
    st.sampled_from(["/v1", "/v2", "/api/v2", ""]),
    st.booleans(),  # whether its server is a whole URL
    st.sampled_from(["find", "search"]),
    st.sampled_from(["query", "header"]),
)
STEPS = st.one_of(
    EDITIONS,
    st.tuples(
        st.sampled_from(["describe", "add a parameter", "set a header", "write a tool"]), st.integers(0, 3)
    ),
    st.tuples(st.just("go back"), st.integers(0, 20)),
)


class History:
    def __init__(self, admin, rest, upstream):
        self.admin, self.rest, self.upstream = admin, rest, upstream
        self.kit = admin.toolkit(upstream.url)
        self.slug = self.kit.rpartition("/")[2]
        self.versions = {}

    def requests(self, version=None):
        """What each tool of a version sends, with every argument given."""
        pin = {f"toolkit_versions[{self.slug}]": version} if version else {}
        sent = {}
        for tool in self.rest.get("/tools", params={"toolkit_slug": self.slug, **pin}).json()["items"]:
            arguments = dict.fromkeys(tool["input_parameters"].get("properties", ()), "x")
            result = self.rest.post(
                f"/tools/execute/{tool['slug']}", json={"arguments": arguments, "version": version}
            )
            assert result.json()["successful"], result.text
            seen = self.upstream.seen[-1]
            headers = {name: text for name, text in seen.headers.items() if name in ("accept", "q", "x-mine")}
            sent[tool["slug"]] = (seen.path, seen.query, headers)
        return sent

    def note(self):
        version = self.rest.get(f"/toolkits/{self.slug}").json()["meta"]["version"]
        sent = self.requests()
        assert self.versions.setdefault(version, sent) == sent
        return sent

    @property
    def imported(self):
        return next(slug for slug in self.requests() if slug.isupper())

    def edition(self, path, is_whole, name, place):
        answers = {"200": {"description": "", "content": {"application/hal+json": {}}}}
        keys = {
            "parameters": [{"name": "q", "in": place, "schema": {"type": "string"}}],
            "responses": answers,
        }
        text = json.dumps(description(self.upstream.url * is_whole + path, **{name: ("GET /things", keys)}))
        before = self.requests()
        page = (
            self.admin.open(f"{self.kit}/import").submit(files={"files": ("api.json", text)}).submit(do="add")
        )
        page.confirm() if before else page.ok()
        after = self.note()
        path_sent, query, headers = after[slug := self.imported]
        assert (path_sent, headers["accept"]) == (f"{path}/things", "application/hal+json")
        assert "q" in (query if place == "query" else headers)
        assert {s: r for s, r in after.items() if s != slug} == {s: r for s, r in before.items() if s != slug}

    def edit(self, kind, number):
        before, form = self.requests(), self.admin.open(f"{self.kit}/tools/{self.imported}/definition")
        rows = {name: values for name, values in form.fields().items() if name.startswith("row.")}
        if kind == "describe":
            form.submit({"row.description": [f"Said {number}."] * len(rows["row.name"])}).ok()
            assert self.note() == before
        elif kind == "set a header":
            form.submit(headers=f"{form.value('headers')}\nX-Mine: {number}").ok()
            assert self.note()[self.imported][2]["x-mine"] == str(number)
        elif kind == "write a tool":
            slug = self.admin.tool(self.kit, f"/own{number}").rpartition("/")[2]
            assert self.note()[slug][0].endswith(f"/own{number}")
        elif f"p{number}" not in rows["row.name"]:
            added = dict(zip(rows, (f"p{number}", "query", "string", "", "", ""), strict=True))
            form.submit({name: [*values, added[name]] for name, values in rows.items()}).ok()
            assert f"p{number}" in self.note()[self.imported][1]

    def go_back(self, number):
        version = list(self.versions)[number % len(self.versions)]
        page = self.admin.open(f"{self.kit}/versions/{version}")
        if re.search("Roll back to this version", page.text):
            page.submit(action="restore").confirm()
        assert self.note() == self.versions[version]


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(first=EDITIONS, steps=st.lists(STEPS, min_size=4, max_size=8))
def test_each_version_sends_what_it_sent(server, admin, upstream, first, steps):
    history = History(admin, server.rest(admin=True), upstream)
    for kind, *details in (first, *steps):
        if kind == "edition":
            history.edition(*details)
        elif kind == "go back":
            history.go_back(*details)
        else:
            history.edit(kind, *details)
    for version, sent in history.versions.items():
        assert history.requests(version) == sent
