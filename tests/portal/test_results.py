"""Failure rules and pasted commands in the portal."""


def test_try_suggests_a_failure_rule_and_the_forms_set_it(admin, upstream):
    upstream.on("GET /things", {"ok": False, "error": "not_in_channel"})
    kit = admin.toolkit(upstream.url)
    tool = admin.tool(kit)
    assert 'fails_when: "ok == `false`" and error_from: "error"' in admin.open(tool).submit().text

    assert admin.open(f"{kit}/settings").submit(fails_when="ok == false").invalid == ["fails_when"]
    admin.open(f"{kit}/settings").submit(fails_when="ok == `false`", error_from="error").ok()
    tried = admin.open(tool).submit().text
    assert "The API reported a failure: not_in_channel" in tried and "looks like" not in tried

    assert admin.open(f"{tool}/definition").submit(error_from="a..b").invalid == ["error_from"]
    admin.open(f"{tool}/definition").submit(fails_when="`false`").ok()
    assert admin.open(f"{tool}/definition").value("fails_when") == "`false`"
    assert "reported a failure" not in admin.open(tool).submit().text


def test_the_notes_on_a_pasted_command_are_shown_and_its_form_can_be_saved(admin, upstream):
    kit = admin.toolkit(upstream.url)
    command = f"curl -k {upstream.url}/orders -H 'Idempotency-Key: 6f1c' -F 'note=hi;type=text/markdown'"
    form = admin.open(f"{kit}/new-tool").submit(curl=command, do="curl")
    assert "left out: --insecure" in form.text and "not constants: Idempotency-Key" in form.text
    assert "6f1c" not in form.html
    saved = form.submit(description="Order something.").ok()
    assert saved.path.endswith("/post_orders")
    two = admin.open(f"{kit}/new-tool").submit(curl=f"{command}\r\n{command}", do="curl")
    assert two.invalid == ["curl"] and "more than one command" in two.text
