# ruff: noqa: E501
# A template reads best on one line.
import jinja2
import pytest

from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.shaping import allowance
from toolcrib.shaping.template import Template, response_variables

ROWS = [{"id": n, "name": f"row {n}", "odd": n % 2} for n in range(10_000)]


def test_a_template_as_people_copy_it():
    template = Template(
        "{% if response.status_code == 200 %}{{ response.json.items }} {{ response.json.items()|length }}"
        "{% else %}Error: {{ response.raw_data }}{% endif %} {{ response.headers['Content-TYPE'] }}"
    )
    assert template.render(response_variables(200, {"content-type": "a/b"}, "", {"items": 7})) == "7 1 a/b"
    assert template.render(response_variables(500, {"Content-Type": "a/b"}, "no", None)) == "Error: no a/b"


@pytest.mark.parametrize(
    "source",
    [
        "{{ text|truncate(9, true, '..', 0) }} {{ text|wordwrap(5) }} {{ text|wordcount }} {{ text|center(30) }}",
        "{{ '%s: %05.1f' % ('a', 2) }} {{ '%d'|format(3) }} {{ '{:>4} {x}'.format(1, x=2) }} {{ 2 ** 8 ~ 'a' }}",
        "{{ rows|map(attribute='id')|select('odd')|join(', ') }} {{ rows|sum(attribute='id') }} {{ rows[1:] }}",
        "{% for odd, group in rows|groupby('odd') %}{{ loop.index }}/{{ loop.length }} {{ group|length }}{% endfor %}",
        "{% for k, v in rows[0].items() if v %}{{ k }}={{ v }}{{ loop.cycle('a', 'b') }}{% else %}-{% endfor %}",
        "{% macro m(a, b=2) %}{{ a + b }}{% endmacro %}{{ m(1) }}{% set x %}a{% endset %}{% filter upper %}{{ x }}{% endfilter %}",
        "{% for x in [[1, [2]]] recursive %}{{ loop(x) if x is iterable else x }}{% endfor %}",
        "{{ gone|default('-') }}{{ gone }}{{ 'x'|int }} {{ 2.55|round(1, 'floor') }} {{ text.split()[0].title() }}",
        "{{ '<'|e }} {{ text|replace('o', '0')|indent(2, true) }} {{ rows|batch(2)|list }} {{ ', '.join(['a', 'b']) }}",
    ],
)
def test_it_renders_as_plain_jinja_does(source):
    variables = {"text": "hello big wide world", "rows": ROWS[:3]}
    assert Template(source).render(variables) == jinja2.Template(source).render(variables)


def test_ten_thousand_rows_render():
    source = (
        "{% set ns = namespace(ids=[]) %}{% for r in rows %}{{ r.id }}: {{ r.name|upper }}\n"
        "{% set ns.ids = ns.ids + [r.id] %}{% endfor %}{{ ns.ids|length }}"
    )
    assert Template(source).render({"rows": ROWS}).endswith("9999: ROW 9999\n10000")


def grown(start, step, times=60):
    return f"{{% set n = namespace(s={start}) %}}{{% for _ in range({times}) %}}{{% set n.s = {step} %}}{{% endfor %}}{{{{ n.s }}}}"


@pytest.mark.parametrize(
    "source",
    [
        "{% for a in rows %}{% for b in rows %}{% for c in rows %}{% endfor %}{% endfor %}{% endfor %}",
        "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(40) }}",
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
        "{% for a in rows %}{{ rows }}{% endfor %}",
        grown("'a'", "n.s ~ n.s"),
        grown("[1]", "n.s + n.s"),
        grown("[1]", "[n.s, n.s]"),
        grown("[1]", "dict(a=n.s, b=n.s)"),
        grown("[1]", "(n.s,)", 50_000),
        grown("9", "n.s * n.s"),
        "{{ 'a' * 10**10 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ '%9999999999d' % 1 }}",
        "{{ '{:{}}'.format(1, 10**10) }}",
        "{{ 'a'.ljust(10**10) }}",
        "{{ rows|tojson(10**9) }}",
        "{{ [1]|slice(10**10) }}",
        "{{ rows|join('a' * 10**6) }}",
        "{{ ('a' * 10**6)|replace('a', 'b' * 10**6) }}",
        "{{ ([1] * 7000000)|sort }}",
        "{{ ([1] * 100000)|select('in', [2] * 1000000) }}",
        "{{ [10**1000] * 7000000 }}",
        "{{ range(9999)|map('center', 10**7) }}",
    ],
)
def test_a_runaway_is_stopped(source, monkeypatch):
    monkeypatch.setattr(allowance, "MAX_SECONDS", 0.2)
    with pytest.raises(CallError, match="was stopped"):
        Template(source).render({"rows": ROWS})


@pytest.mark.parametrize(
    "source",
    [
        "{{ rows.__class__.__mro__ }}",
        "{{ cycler.__init__.__globals__.os }}",
        "{{ (rows|attr('__class__')).__base__ }}",
        "{{ '{0.__class__.__base__}'.format(rows) }}",
        "{{ self._TemplateReference__context.environment }}",
        "{{ rows.clear() }}",
        "{{ rows['clear']() }}",
    ],
)
def test_a_template_reaches_only_its_data_and_cannot_change_it(source):
    rows = [1]
    with pytest.raises(CallError, match="failed on its line 1"):
        Template(source).render({"rows": rows})
    assert rows == [1]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n{% if x %}", "line 2 of the template"),
        ("{% if x %}{{ x|uper }}{% endif %}", "Did you mean upper?"),
        ("{% include 'x' %}", "cannot use include"),
        ("{{ 1" + "+1" * 20_000 + " }}", "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_template_is_refused_when_it_is_defined(source, message):
    with pytest.raises(DefinitionError, match=message):
        Template(source)
