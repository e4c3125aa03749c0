"""People at the portal: a plain HTTP client that fills in forms as a browser would, and Chromium itself."""

import html
import itertools
import re
from contextlib import contextmanager
from html.parser import HTMLParser

import httpx2
from playwright.sync_api import expect, sync_playwright

from support.outside import program

PASSWORD = "correct horse battery"
QUIET_CHROMIUM = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

_numbers = itertools.count(1)


def unique(word):
    return f"{word}{next(_numbers)}"


class _Forms(HTMLParser):
    """Each POST form's action and the values that it would send untouched."""

    def __init__(self, text):
        super().__init__()
        self.forms, self.invalid, self._fields, self._open, self._is_inert = [], [], None, None, False
        self.feed(text)

    def handle_starttag(self, tag, pairs):
        given = dict(pairs)
        if "aria-invalid" in given:
            self.invalid.append(given["name"])
        self._is_inert |= tag == "template"
        if tag == "form" and given.get("method") == "post" and given.get("action") != "/sign-out":
            self._fields = {}
            self.forms.append((given.get("action"), self._fields))
        elif self._fields is None or self._is_inert:
            return
        elif tag == "input" and "name" in given and given.get("type") != "file":
            if given.get("type") not in ("checkbox", "radio"):
                self._fields.setdefault(given["name"], []).append(given.get("value") or "")
            elif "checked" in given:
                self._fields.setdefault(given["name"], []).append(given.get("value", "on"))
        elif tag in ("select", "textarea") and "name" in given:
            self._open = self._fields.setdefault(given["name"], [])
            self._open.append(None)
        elif tag == "option" and self._open and (self._open[-1] is None or "selected" in given):
            self._open[-1] = given["value"]

    def handle_data(self, data):
        if self._open and self.lasttag == "textarea":
            self._open[-1] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        self._is_inert &= tag != "template"
        self._open = None if tag in ("select", "textarea") else self._open
        self._fields = None if tag == "form" else self._fields


class Page:
    def __init__(self, person, response):
        self._person, self.response = person, response
        self.status, self.html, self.path = response.status_code, response.text, response.url.path
        parsed = _Forms(self.html)
        self.forms, self.invalid = parsed.forms, parsed.invalid
        self.text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())

    @property
    def blocks(self):
        return [html.unescape(text) for text in re.findall(r"<pre[^>]*>(.*?)</pre>", self.html, re.DOTALL)]

    @property
    def key(self):
        """The one that an agent's page has just made."""
        return re.search(r"Bearer ([\w-]+)", self.text)[1]

    def fields(self, action=None):
        return next(fields for url, fields in self.forms if action is None or (url or "").endswith(action))

    def value(self, name):
        return self.fields()[name][0]

    def submit(self, changes=None, *, action=None, files=None, follow=True, **more):
        """Sends the first form, or the one whose action ends so, with these fields changed."""
        url, fields = next(form for form in self.forms if action is None or (form[0] or "").endswith(action))
        data = {name: value for name, value in (fields | (changes or {}) | more).items() if value is not None}
        sent = self._person.http.post(
            url or self.response.url, data=data, files=files, follow_redirects=follow
        )
        return Page(self._person, sent)

    def confirm(self):
        """Goes on from a review."""
        assert "Nothing has changed yet" in self.text, self.text
        return self.submit(do=re.search(r'name="do" value="(\w*)"', self.html)[1]).ok()

    def leave(self, **fields):
        """Where the first form leads, on another site."""
        return self.submit(follow=False, **fields).response.headers["location"]

    def ok(self):
        assert self.status == 200, (self.status, self.text)
        return self


class Person:
    def __init__(self, server, name=""):
        self.server, self.name = server, name
        self.http = httpx2.Client(base_url=server.url, follow_redirects=True, timeout=60, trust_env=False)
        server.closing(self.http)

    def open(self, path, **query):
        return Page(self, self.http.get(path, params=query or None))

    def post(self, path, **fields):
        """With a good CSRF token, whether or not any page offers this form."""
        token = re.search(r'name="csrf" value="(\w+)"', self.http.get("/clients").text)[1]
        return Page(self, self.http.post(path, data={"csrf": token} | fields))

    def invite(self, name, role="member"):
        link = welcome_link(self.open("/members").submit(name=name, role=role).ok().text)
        invited = Person(self.server, name)
        invited.open(link).submit(password=PASSWORD).ok()
        return invited

    def toolkit(self, base_url=None, *, place="organization", name=None):
        """The path of a new toolkit."""
        path = self.open("/new/toolkit").submit(name=name or unique("kit"), place=place).ok().path
        if base_url:
            self.open(f"{path}/settings").submit(base_url=base_url).ok()
        return path

    def tool(self, toolkit, url="/things", **fields):
        """The path of a new tool."""
        fields = {"slug": unique("tool"), "description": "Does a thing.", "url": url} | fields
        return self.open(f"{toolkit}/new-tool").submit(fields).ok().path

    def attach(self, toolkit, value="hush-hush-hush", **fields):
        fields = {"mode": "new", "kind": "bearer", "bearer.value": value, "secret_name": unique("s")} | fields
        return self.open(f"{toolkit}/authentication").submit(fields)

    def agent(self, *tools, place="", **fields):
        """The page after creating an agent with the tools at these paths."""
        slugs = [path.rpartition("/")[2] for path in tools]
        return self.open("/new/agent", place=place).submit({"name": unique("agent"), "tools": slugs} | fields)


def welcome_link(text):
    return re.search(r"http\S+/welcome/[\w-]+", text)[0]


def first_admin(server, name="ada"):
    admin = Person(server, name)
    admin.open(welcome_link(server.output)).submit(name=name, password=PASSWORD).ok()
    return admin


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


@contextmanager
def chromium():
    expect.set_options(timeout=30_000)
    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def signed_in_page(browser, person):
    url = person.server.url
    with browser.new_context(base_url=url) as context:
        context.add_cookies([{"name": "toolcrib", "value": person.http.cookies["toolcrib"], "url": url}])
        yield context.new_page()
