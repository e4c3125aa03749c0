"""`member disable` and `member enable`."""


def test_disabling_a_member_revokes_their_keys_for_good(workspace):
    workspace.run("init")
    workspace.run("key", "create", "hers", "--user", "ann")
    workspace.run("member", "link", "ann", "--role", "member")
    workspace.run("member", "disable", "ann")
    assert [each["state"] for each in workspace.json("member", "list")] == ["disabled"]
    workspace.run("member", "enable", "ann")
    assert [each["state"] for each in workspace.json("member", "list")] == ["invited"]
    assert "revoked" in workspace.run("key", "list").stdout
    assert "bob" in workspace.run("member", "disable", "bob", status=2).output
