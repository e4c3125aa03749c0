"""JSON data as XML, following a schema's `xml` hints."""

import re
from typing import Any

from toolcrib.core.complaints import refusal
from toolcrib.core.endpoint import XmlNode
from toolcrib.openapi.styles import as_text

_PLAIN = XmlNode()
_NAME = re.compile(r"[^\W\d][\w.-]*(:[^\W\d][\w.-]*)?")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_ATTRIBUTE = {**_IN_TEXT, **str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})}


def write_xml(value: Any, nodes: tuple[XmlNode, ...], field: str) -> str:
    def node_at(index: int | None) -> XmlNode:
        return _PLAIN if index is None else nodes[index]

    def tag(name: str, node: XmlNode) -> str:
        name = f"{node.prefix}:{node.name or name}" if node.prefix else node.name or name
        if not _NAME.fullmatch(name):
            raise refusal([((field, name), "cannot be the name of an XML element")])
        return name

    def attribute(name: str, item: Any) -> str:
        return f' {name}="{as_text(item).translate(_IN_ATTRIBUTE)}"'

    def namespace(node: XmlNode) -> dict[str, Any]:
        return {f"xmlns:{node.prefix}" if node.prefix else "xmlns": node.namespace} if node.namespace else {}

    def element(name: str, item: Any, node: XmlNode, is_root: bool = False) -> str:
        if item is None:
            return ""
        attributes = namespace(node)
        if isinstance(item, list):
            is_wrapped = is_root or node.role == "wrapped"
            item_name = (is_wrapped and node.name) or name
            content = "".join(element(item_name, member, node_at(node.items)) for member in item)
            if not is_wrapped:
                return content
        elif isinstance(item, dict):
            content = ""
            # XML schemas fix the order of elements, so declared properties go in their declared order.
            for key in dict.fromkeys([*(key for key in node.properties if key in item), *item]):
                child = node_at(node.properties.get(key))
                if child.role == "attribute":
                    attributes |= (namespace(child) if child.prefix else {}) | {tag(key, child): item[key]}
                elif child.role == "text":
                    content += as_text(item[key]).translate(_IN_TEXT)
                else:
                    content += element(key, item[key], child)
        else:
            content = as_text(item).translate(_IN_TEXT)
        written = "".join(attribute(key, text) for key, text in attributes.items() if text is not None)
        return f"<{tag(name, node)}{written}>{content}</{tag(name, node)}>"

    document = element("root", value, nodes[0] if nodes else _PLAIN, is_root=True)
    if _FORBIDDEN.search(document):
        raise refusal([((field,), "contains a control character, which XML does not allow")])
    return document
