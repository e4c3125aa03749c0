"""Finds the `curl` command in pasted text, and reads its options as curl's manual defines them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolcrib.core.documents import whole_characters
from toolcrib.core.errors import DefinitionError
from toolcrib.openapi.loose import brief
from toolcrib.sources.http.shell_words import split_command

MAX_COMMAND = 1_000_000  # characters
ONE_AT_A_TIME = "A tool makes one request, so paste one at a time."


def _table(options: str) -> dict[str, bool]:
    """Whether each option takes a value, which `=` marks."""
    return {option.rstrip("="): option.endswith("=") for option in options.split()}


_READ = _table("""
    request= header= data= data-ascii= data-binary= data-raw= data-urlencode= json= form= form-string= user=
    cookie= url= url-query= upload-file= user-agent= referer= range= oauth2-bearer= proto-default= get head
    globoff path-as-is next
""")
# These concern curl's own output, or ask for what a tool does anyway.
_WITHOUT_EFFECT = _table("""
    output= output-dir= write-out= dump-header= cookie-jar= stderr= trace= trace-ascii= trace-time silent
    show-error verbose include show-headers fail fail-with-body fail-early progress-bar progress-meter buffer
    remote-name remote-name-all remote-header-name remote-time create-dirs clobber styled-output compressed
    location basic disable http1.1 keepalive
""")
# A tool cannot do these. They are listed so that a value is not taken for the URL.
_LEFT_OUT = _table("""
    abstract-unix-socket= alt-svc= aws-sigv4= cacert= capath= cert= cert-type= ciphers= config= connect-timeout=
    connect-to= continue-at= create-file-mode= crlfile= curves= delegation= dns-interface= dns-servers= doh-url=
    engine= etag-compare= etag-save= expect100-timeout= hsts= interface= keepalive-time= key= key-type= libcurl=
    limit-rate= local-port= max-filesize= max-redirs= max-time= netrc-file= noproxy= parallel-max= pass=
    pinnedpubkey= preproxy= proto= proto-redir= proxy= proxy-cacert= proxy-cert= proxy-header= proxy-key=
    proxy-user= quote= rate= request-target= resolve= retry= retry-delay= retry-max-time= service-name= socks4=
    socks4a= socks5= socks5-hostname= speed-limit= speed-time= time-cond= tls-max= tls13-ciphers= unix-socket=
    variable= anyauth digest http1.0 http2 http3 insecure ipv4 ipv6 negotiate netrc ntlm parallel proxytunnel
""")
_TAKES_VALUE = _READ | _WITHOUT_EFFECT | _LEFT_OUT
_SHORT = {
    option[0]: option[1:]
    for option in _table("""
        Xrequest Hheader ddata Fform uuser bcookie Gget Ihead Tupload-file Auser-agent ereferer rrange ggloboff
        :next ooutput wwrite-out Ddump-header ccookie-jar ssilent Sshow-error vverbose iinclude ffail
        #progress-bar Nbuffer Oremote-name Jremote-header-name Rremote-time Llocation qdisable Ecert Kconfig
        Ccontinue-at mmax-time xproxy Uproxy-user Qquote Yspeed-limit yspeed-time ztime-cond kinsecure 0http1.0
        4ipv4 6ipv6 nnetrc Zparallel pproxytunnel
    """)
}

_PROGRAM = r"(?:(?:sudo|time) +)?(?:/[\w/]{1,40}/|\.\\)?curl(?:\.exe)?(?=\s|$)"
# At the start of a line, after a prompt or a variable, or where another command leads into it.
_OPENING = re.compile(
    rf"(?im)^[ \t\ufeff]*+`?(?:[^\n]{{0,120}}?[$>%❯➜] *+|\w++=\S*+ ++)?{_PROGRAM}|(?:[|;&]|\$\() *+{_PROGRAM}"
)
_NOT_CONTENT = re.compile(r"(?m)^[ \t\ufeff]*+(?:```|~~~|#).*")
_CMDLET = re.compile(r"(?i)Invoke-(?:WebRequest|RestMethod)\b|\s-(?:Uri|Method|Headers|Body)\s")


class Options(NamedTuple):
    pairs: list[tuple[str, str]]  # long names with their values, in order
    stdin: str | None

    def all(self, *names: str) -> list[str]:
        return [value for name, value in self.pairs if name in names]

    def last(self, name: str) -> str:
        return ["", *self.all(name)][-1]


def listed(names: list[str]) -> str:
    """Pasted names for a message, however many and however long they are."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - 20} more" if len(distinct) > 20 else ""
    return ", ".join(brief(name, 60) for name in distinct[:20]) + more


def read_options(text: str, notes: list[str]) -> Options:
    if len(text) > MAX_COMMAND:
        raise DefinitionError(f"curl: the command is longer than {MAX_COMMAND:,} characters.")
    text = whole_characters(re.sub("\r\n?", "\n", text).replace("\xa0", " "))
    opening = next((found for found in _OPENING.finditer(text) if not _NOT_CONTENT.match(found[0])), None)
    if opening is None:
        if _CMDLET.search(text):
            raise _cmdlet()
        raise DefinitionError(
            "curl: expected a command that starts with curl. In a browser, use Copy as cURL."
        )
    given = text[opening.end() :].rstrip().removesuffix("```").rstrip()
    if "`" in opening[0] or opening[0].startswith("$("):
        given = given.removesuffix("`" if "`" in opening[0] else ")")
    command = split_command(given, opening[0])
    rest = _NOT_CONTENT.sub("", command.rest)
    if _OPENING.search(rest):
        raise DefinitionError(f"curl: this is more than one command. {ONE_AT_A_TIME}")
    if _NOT_CONTENT.sub("", text[: opening.start()]).strip():
        notes.append("The text before the curl command was not read.")
    if rest.strip("; \t\n"):
        notes.append("The text after the curl command was not read. A line break, | or ; ends a command.")
    if command.has_typographic_quotes:
        notes.append("Typographic quotes were read as plain ones.")

    pairs = list(_pairs(map(whole_characters, command.words)))
    if unknown := [name for name, _ in pairs if name not in _TAKES_VALUE]:
        notes.append(f"These options are not known, and were left out: {listed(unknown)}.")
    if left_out := [f"--{name}" for name, _ in pairs if name in _LEFT_OUT]:
        notes.append(
            f"A tool has no counterpart to these options, so they were left out: {listed(left_out)}."
        )
    options = Options([pair for pair in pairs if pair[0] in _READ], command.stdin)
    _require_one_url(options, unknown)
    return options


def _cmdlet() -> DefinitionError:
    return DefinitionError(
        "curl: this is PowerShell's own Invoke-WebRequest, and not curl. In a browser, use Copy as cURL."
    )


def _require_one_url(options: Options, unknown: list[str]) -> None:
    urls = options.all("url")
    if not urls:
        raise DefinitionError("curl: the command has no URL.")
    if options.all("next") or sum(url.lower().startswith(("http://", "https://")) for url in urls) > 1:
        raise DefinitionError(f"curl: the command makes more than one request. {ONE_AT_A_TIME}")
    if len(urls) > 1:
        advice = f"Remove {listed(unknown)}, which is not known." if unknown else "Check the quotes."
        raise DefinitionError(f"curl: more than one word would be read as a URL: {listed(urls)}. {advice}")


def _pairs(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    """An option that is not known keeps its dashes."""

    def value_of(option: str) -> str:
        if (value := next(words, None)) is None:
            raise DefinitionError(f"curl: {brief(option, 60)} has no value. Paste the whole command.")
        return value

    for word in words:
        if dashes := re.match("-?[–—−‑]+-?", word):  # a word processor's, for one hyphen or two
            word = word[dashes.end() :]
            word = f"--{word}" if word.partition("=")[0] in _TAKES_VALUE else f"-{word}"
        if _CMDLET.fullmatch(f" {word} "):
            raise _cmdlet()
        if word == "--":
            yield from (("url", rest) for rest in words)
        elif word.startswith("--"):
            typed, equals, value = word.partition("=")
            name = _long_name(typed)
            yield name, value if equals else value_of(typed) if _TAKES_VALUE.get(name) else ""
        elif word.startswith("-"):
            for at, letter in enumerate(word[1:], 2):
                name = _SHORT.get(letter, f"-{letter}")
                if _TAKES_VALUE.get(name):
                    yield name, word[at:] or value_of(f"-{letter}")
                    break
                yield name, ""
        else:
            yield "url", word


def _long_name(typed: str) -> str:
    name = typed[2:]
    if name.removeprefix("no-") in _WITHOUT_EFFECT:
        return name.removeprefix("no-")
    if name in _TAKES_VALUE:
        return name
    longer = [option for option in _TAKES_VALUE if option.startswith(name)]  # curl takes an abbreviation
    return longer[0] if len(longer) == 1 else typed
