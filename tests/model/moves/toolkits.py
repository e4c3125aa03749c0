"""Toolkits, their tools and their versions."""

from dataclasses import replace

from model.moves import names
from model.moves.syncing import mend_agents, sync
from model.reference import changes, permissions
from model.reference.state import CALLER, Actor, Tool, Toolkit, ToolkitDefinition
from model.reference.tools import named
from model.run import compare


def _varied(run, tool, *, can_fix):
    """With other arguments and rules. The portal's form cannot change `fixed`."""
    fixed = (
        dict.fromkeys(run.some(names.OPTIONAL_ARGUMENTS, 0.2), run.pick(["of-tool", "of-tool", CALLER]))
        if can_fix
        else tool.fixed
    )
    optional = [name for name in names.OPTIONAL_ARGUMENTS if name in fixed or run.chance(0.7)]
    writes, arguments = tool.method == "GET" and run.chance(0.2), ("note", *optional)
    if tool.described and arguments == tool.arguments:
        return tool  # whether such an edit forgets a change that has no effect today is left open
    edit = {
        "added": tuple(name for name in arguments if name not in tool.described),
        "removed": tuple(name for name in tool.described if name not in arguments),
    }
    return replace(
        tool, arguments=arguments, fixed=fixed, marked_as_writing=writes, **(edit if tool.described else {})
    )


def _free_slug(run, toolkit, tools):
    return run.pick(slug for slug in names.slugs(*toolkit.id) if not named(tools, slug))


def _new_tool(run, toolkit, tools, *, can_fix):
    path = run.pick(path for path in names.paths(toolkit.name) if all(tool.path != path for tool in tools))
    return _varied(
        run, Tool(_free_slug(run, toolkit, tools), run.pick(["GET", "GET", "POST"]), path), can_fix=can_fix
    )


def _credential_keys(run):
    secret = run.pick(["token", "token", *names.SECRETS])
    choices = [*[(None, False)] * 2, *[(secret, False)] * 3, (None, True), (secret, True)]
    return dict(zip(("secret", "per_user"), run.pick(choices), strict=True))


def published(run, actor, toolkit, definition):
    """The product chooses a version's name. It must never have stood for other requests, or another toolkit."""
    version, state = run.deployment.version(*toolkit.id), run.state
    is_reused = version in state.removed_versions(toolkit) and version not in toolkit.versions
    compare(f"Was {version} a removed toolkit's?", is_reused, False)

    def requests(tools):
        return {tool.slug: (tool.method, tool.base_path, tool.path, tool.arguments) for tool in tools}

    compare(
        f"Version {version}",
        requests(toolkit.versions.get(version, definition.tools)),
        requests(definition.tools),
    )
    changes.publish_toolkit(state, actor, toolkit, definition, version)
    run.touched = toolkit


def _editor(run, toolkit):
    """None where it is the files, or a person who is disabled."""
    if toolkit.owner:
        person = run.state.people[toolkit.owner]
        return Actor("portal", person=person) if person.enabled else None
    if toolkit.in_files and run.chance(0.9):
        return None
    doors = ["portal"] if toolkit.is_imported else ["portal", "rest"]
    return run.actor(*doors, prefer=lambda actor: actor.is_admin or (actor.person and run.chance(0.5)))


def _editable(run):
    """A toolkit and who asks to change it."""
    toolkit = run.pick(each for each in run.state.toolkits.values() if not run.state.is_disabled(each.owner))
    return toolkit, toolkit and _editor(run, toolkit)


def save(run, actor, toolkit, definition, action=None, *form):
    """The files and REST take the whole definition. The portal takes a `form`: a method and its arguments."""
    if definition == toolkit.definition and toolkit.version:
        return
    if actor is None:
        run.files.save_toolkit(toolkit.name, definition)
        mend_agents(run, toolkit, definition, changes.renames(toolkit.tools, definition.tools))
        published(run, sync(run, f"{toolkit.name} = {definition}"), toolkit, definition)
        return
    allowed = permissions.may_save_toolkit(run.state, actor, toolkit, definition)
    if actor.key:
        action, form = "toolkit.save", ("save_toolkit", toolkit.name, definition)
    if run.attempt(actor, *form, allowed=allowed and (actor.is_admin or actor.person), action=action):
        published(run, actor, toolkit, definition)


def _add_tool(run, actor, toolkit):
    if _free_slug(run, toolkit, toolkit.tools) and not toolkit.is_imported:
        tool = _new_tool(run, toolkit, toolkit.tools, can_fix=not (actor and actor.person))
        definition = replace(toolkit.definition, tools=(*toolkit.tools, tool))
        save(run, actor, toolkit, definition, "tool.create", "save_tool", toolkit, None, tool)


def _authenticate(run, actor, toolkit):
    keys = _credential_keys(run)
    if actor and actor.person:  # its form offers the secrets that exist, and no name for a user's own
        secrets = [secret.name for secret in run.state.secrets if secret.user == toolkit.owner]
        keys["secret"] = run.pick(secrets) if keys["secret"] and not keys["per_user"] else None
    form = ("authenticate", toolkit, keys["secret"], keys["per_user"])
    save(run, actor, toolkit, replace(toolkit.definition, **keys), "toolkit.authenticate", *form)


def _create_in_portal(run, name, host):
    actor = run.actor("portal", prefer=lambda actor: actor.is_admin)
    owner = actor.user if actor.user in names.MEMBERS and run.chance(0.7) else None
    allowed = permissions.may_create_toolkit(run.state, actor, owner, name)
    if run.attempt(actor, "create_toolkit", owner, name, host, allowed=allowed, action="toolkit.create"):
        toolkit = Toolkit(name, owner, False, ToolkitDefinition(host))
        published(run, actor, toolkit, toolkit.definition)
        for move in (_add_tool, _add_tool, _authenticate):
            move(run, actor, toolkit)


def create_toolkit(run):
    name = run.pick(name for name in names.TOOLKITS if (None, name) not in run.state.toolkits)
    door, host = run.pick(["files", "files", "rest", "portal", "portal"]), run.pick(range(len(run.hosts)))
    if name is None and run.chance(0.85):
        return
    if door == "portal" or name is None:
        _create_in_portal(run, name or run.pick(names.TOOLKITS), host)
        return
    toolkit, tools = Toolkit(name, None, door == "files", ToolkitDefinition(host)), []
    for _ in range(run.pick([2, 3])):
        tools.append(_new_tool(run, toolkit, tools, can_fix=True))
    if door == "files" and run.chance(0.7):
        tools.append(Tool(f"{name}_relay", arguments=("note", "target")))
    actor = None if door == "files" else run.actor("rest", prefer=lambda actor: actor.is_admin)
    save(
        run,
        actor,
        toolkit,
        ToolkitDefinition(host, tuple(tools), has_site=run.chance(0.6), **_credential_keys(run)),
    )


def delete_toolkit(run):
    toolkit, actor = _editable(run)
    if toolkit and actor is None:
        run.files.delete_toolkit(toolkit.name, toolkit.version)
        mend_agents(run, toolkit, None)
        changes.remove_toolkit(run.state, sync(run, f"{toolkit.name} is deleted"), toolkit)
    elif toolkit:
        allowed = permissions.may_change_toolkit(run.state, actor, toolkit) and (
            actor.is_admin or actor.person
        )
        if run.attempt(actor, "delete_toolkit", toolkit, allowed=allowed, action="toolkit.delete"):
            changes.remove_toolkit(run.state, actor, toolkit)


def revert_deletion(run):
    """As git would bring a toolkit's files back, with its entry in the lock file."""
    old = run.pick(run.state.removed_toolkits[-1:])
    if old and old.in_files and old.id not in run.state.toolkits:
        toolkit = Toolkit(
            old.name, None, True, ToolkitDefinition(0), versions={old.version: old.versions[old.version]}
        )
        run.files.restore_lock(old.name, old.version)
        save(run, None, toolkit, old.definition)
        compare("The version in the lock file", toolkit.version, old.version)


def _change_settings(run, changes):
    toolkit, actor = _editable(run)
    if toolkit:
        definition = replace(toolkit.definition, **changes(toolkit))
        save(run, actor, toolkit, definition, "toolkit.change", "save_settings", toolkit, definition)


def move_toolkit(run):
    _change_settings(run, lambda toolkit: {"host": (toolkit.definition.host + 1) % len(run.hosts)})


def set_rules(run):
    def rules(toolkit):
        approvals = names.rules(run, toolkit.owner) if run.chance(0.6) else ()
        return {"rules": approvals, "redacts_note": run.chance(0.25), "log_payloads": run.chance(0.8)}

    _change_settings(run, rules)


def authenticate(run):
    toolkit, actor = _editable(run)
    if toolkit:
        _authenticate(run, actor, toolkit)


def add_tool(run):
    toolkit, actor = _editable(run)
    if toolkit:
        _add_tool(run, actor, toolkit)


def _change_tool(run, changed):
    """`changed` gives what takes a tool's place, which may be nothing."""
    toolkit, actor = _editable(run)
    if toolkit and (old := run.pick(tool for tool in toolkit.tools if not tool.is_code)):
        new = changed(toolkit, old, not (actor and actor.person))
        tools = tuple(filter(None, (new if tool is old else tool for tool in toolkit.tools)))
        form = (
            ("tool.change", "save_tool", toolkit, old.slug, new)
            if new
            else ("tool.delete", "delete_tool", toolkit, old.slug)
        )
        left_out = toolkit.definition.left_out | (
            {names.imported(old.path)} if old.described and not new else set()
        )
        if tools:
            save(run, actor, toolkit, replace(toolkit.definition, tools=tools, left_out=left_out), *form)


def edit_tool(run):
    _change_tool(run, lambda _, tool, can_fix: _varied(run, tool, can_fix=can_fix))


def rename_tool(run):
    def renamed(toolkit, tool, can_fix):
        tool = replace(tool, slug=_free_slug(run, toolkit, toolkit.tools) or tool.slug)
        while tool.added or tool.removed:  # for the same reason as in `_varied`
            if (varied := _varied(run, tool, can_fix=can_fix)) is not tool:
                return varied
        return _varied(run, tool, can_fix=can_fix) if run.chance(0.4) else tool

    _change_tool(run, renamed)


def delete_tool(run):
    _change_tool(run, lambda *_: None)


def _stored_with_versions(run, in_files):
    toolkits = [each for each in run.state.toolkits.values() if not run.state.is_disabled(each.owner)]
    toolkit = run.pick(each for each in toolkits if len(each.versions) > 1 and each.in_files in in_files)
    if toolkit is None:
        return None, None
    return toolkit, _editor(run, toolkit) if toolkit.owner else run.actor(
        "portal", prefer=lambda each: each.is_admin
    )


def go_back(run):
    toolkit, actor = _stored_with_versions(run, in_files=[False])
    if toolkit:
        earlier = [version for version in toolkit.versions if version != toolkit.version]
        version = run.pick(earlier[-4:] + run.state.removed_versions(toolkit)[-1:])
        allowed = version in toolkit.versions and permissions.may_change_toolkit(run.state, actor, toolkit)
        binds = allowed and any(CALLER in tool.fixed.values() for tool in toolkit.versions[version])
        allowed = allowed and (actor.is_admin or toolkit.owner or not binds)
        if run.attempt(actor, "go_back", toolkit, version, allowed=allowed, action="toolkit.restore"):
            then = {"tools": toolkit.versions[version], "left_out": toolkit.left_out_in[version]}
            published(run, actor, toolkit, replace(toolkit.definition, **then))
            changes.go_back(run.state, toolkit, version)


def withdraw_version(run):
    toolkit, actor = _stored_with_versions(run, in_files=[False, True])
    if toolkit:
        actor, version = run.pick([actor, Actor("command")]), run.pick(toolkit.versions)
        withdrawn = version not in toolkit.withdrawn
        allowed = permissions.may_withdraw(run.state, actor, toolkit, version)
        action = "version.withdraw" if withdrawn else "version.restore"
        if run.attempt(actor, "withdraw", toolkit, version, withdrawn, allowed=allowed, action=action):
            toolkit.withdrawn ^= {version}
            run.touched = toolkit


MOVES = {
    create_toolkit: 5,
    delete_toolkit: 1.5,
    revert_deletion: 2,
    move_toolkit: 0.5,
    set_rules: 2.5,
    authenticate: 2,
    add_tool: 2,
    edit_tool: 2,
    rename_tool: 4,
    delete_tool: 1.5,
    go_back: 1.5,
    withdraw_version: 0.7,
}
