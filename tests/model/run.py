"""One example: a deployment, the reference's state, and the means to compare them."""

import itertools
import random
import shutil
from collections import Counter

from model.doors.answers import Refused
from model.doors.command import Command
from model.doors.files import Files
from model.doors.http import Http
from model.doors.library import Library
from model.doors.mcp import Mcp
from model.doors.portal import Portal
from model.doors.rest import Rest
from model.reference.callers import works
from model.reference.state import Actor, State


def compare(what, actual, expected):
    assert actual == expected, f"{what}\n  Toolcrib:  {actual}\n  reference: {expected}"


class Run:
    def __init__(self, deployment, hosts, tally):
        self.deployment, self.hosts, self.tally = deployment, hosts, tally
        self.state, self.random, self.trace = State(), random.Random(), []
        self.files, self.http = Files(deployment.root, hosts), Http(deployment.port)
        self.answer = None  # to the last change that was made
        self.touched = None  # the toolkit, agent or key that it changed, which the next call prefers
        self.touched_user = None
        self._portals, self._numbers = {}, itertools.count(1)
        deployment.start()

    def close(self):
        self.http.close()
        self.deployment.stop()
        shutil.rmtree(self.deployment.root)
        for host in self.hosts:
            host.seen.clear()

    def unique(self, word):
        return f"{word}-{next(self._numbers)}"

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, options):
        """None where there are none."""
        options = list(options)
        return self.random.choice(options) if options else None

    def some(self, options, probability=0.5):
        return tuple(option for option in options if self.chance(probability))

    def actor(self, *doors, prefer=lambda actor: True):
        """At one of these doors. Mostly it is one that `prefer` holds for, so that most changes are made."""
        state, door = self.state, self.pick(doors)
        if door == "portal":
            actors = [Actor(door, person=person) for person in state.people.values() if person.enabled]
        elif door == "rest":
            actors = [Actor(door, key) for key in state.keys if works(key) and not key.is_sign_in]
        else:
            return Actor(door)
        return (self.chance(0.8) and self.pick(filter(prefer, actors))) or self.pick(actors)

    def door(self, actor):
        if actor.person:
            return self._portals.setdefault(actor.user, Portal(self.http, actor.user, self.hosts))
        if actor.key:
            return (
                Mcp(self.http, actor.key) if actor.door == "mcp" else Rest(self.http, actor.key, self.hosts)
            )
        return Library(self.deployment.library) if actor.door == "library" else Command(self.deployment.root)

    def attempt(self, actor, method, *arguments, allowed=True, action=None):
        """Asks a door for a change, which must be made if and only if it is allowed. `action` is its audit row."""
        self.trace.append(f"{actor}.{method}{arguments}")
        try:
            self.answer, refusal = getattr(self.door(actor), method)(*arguments), None
        except Refused as refused:
            refusal = refused
            self.trace[-1] += " is refused"
        compare(f"Is {method} allowed? {refusal or ''}", refusal is None, bool(allowed))
        self.tally[f"change: {method}{'' if allowed else ', refused'}"] += 1
        if allowed and action:
            self.state.record(actor, action)
        self.deployment.refresh()
        return allowed

    def compare_audit(self):
        due, self.state.audit = self.state.audit, []
        compare("New audit rows", Counter(self.deployment.new_audit_rows()), Counter(due))
