"""The same files have the same versions as in 1.0.0, which computed these hashes."""

from toolcrib.workspace.compiler import compile_folder, open_folder

FILES = {
    "tools/_h.py": "def w(r,a,ctx):\n    ctx.api.post('/x')\ndef r(r,a,ctx):\n    return r\n",
    "tools/k.yaml": """
        toolkits: {k: {base_url: 'https://x.example/v1'}}
        tools:
          a: {toolkit: k, api: 'GET /a/{id}', postprocess: '_h.py:w', paginate: {by: page, max_pages: 10},
              options: {}, mapping: {}}
          b: {extends: a, idempotent: false, timeout: 5, tags: [x], fixed: {id: x}}
          c:
            api: POST https://y.example/c
            postprocess: _h.py:r
            request_body:
              content:
                application/xml:
                  schema: {type: object, properties: {a: {type: array, xml: {wrapped: true}, items: {type: string}}}}
          d:
            toolkit: k
            api: {one: GET /1, two: GET /2}
            parameters: [{name: q, in: query, style: form, explode: true, schema: {type: string}}]
            template: '{{ 1 }}'
    """,
}


def test_every_part_of_a_tool_is_hashed_as_it_was(workspace):
    lock = compile_folder(*open_folder(workspace.write(FILES).root)).lock
    assert {slug: entry.hash for slug, entry in lock.items()} == {
        "k": "6ba7e9356f530c59acc6c5d549819918616fa4fbd8d0733c936ce34c3e591803",
        "workspace": "04915e6266992927b96c72a5a7ae49b4d11706b56d255d248774b493ce0f0b0d",
    }
