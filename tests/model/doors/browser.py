"""A person's cookies, and forms that are sent whether or not a page offers them."""

import re

from model.doors.answers import Refused


def hidden(name, text):
    found = re.search(rf'name="{name}" value="(\w*)"', text)
    return found[1] if found else ""


def words(page):
    return " ".join(re.sub(r"<[^>]*>", " ", page.partition("<main")[2]).split())


class Browser:
    def __init__(self, http):
        self.http, self._cookies, self._csrf = http, {}, ""

    def ask(self, method, path, **how):
        cookies = "; ".join(f"{name}={value}" for name, value in self._cookies.items())
        reply = self.http.ask(method, path, {"cookie": cookies}, **how)
        for line in reply.headers.get_all("set-cookie", ()):
            name, _, value = line.partition(";")[0].partition("=")
            if "notice" not in name:
                self._cookies[name] = value
        self._csrf = hidden("csrf", reply.text) or self._csrf
        if reply.status >= 400 or reply.headers.get("location", "").startswith("/sign-in"):
            raise Refused(f"{reply.status} {words(reply.text)}")
        return reply

    def open(self, path, **query):
        return self.ask("GET", path, query=query).text

    def post(self, path, fields=None, **query):
        return self.ask("POST", path, query=query, form={"csrf": self._csrf} | (fields or {}))

    def confirm(self, path, fields=None):
        """For a change that shows its review first."""
        stamp = hidden("confirmed", self.post(path, fields).text)
        assert stamp and self.post(path, (fields or {}) | {"confirmed": stamp}).status == 303

    def edit(self, path, fields):
        """For a form that guards against overwriting someone else's change."""
        return self.post(path, {"seen": hidden("seen", self.open(path))} | fields)

    def sign_in(self, path, **fields):
        self.open(path)
        self.post(path, fields)
        self.open("/password")  # the new cookie has a new CSRF token
