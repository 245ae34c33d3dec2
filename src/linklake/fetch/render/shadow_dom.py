"""A page's HTML with its shadow trees and its base URL, which the browser's own serialization leaves out."""

from contextlib import suppress

from playwright.async_api import Error, Page

# A closed root can be had only when it is made.
NOTE_ROOTS = """(() => {
    const roots = new WeakMap(), attach = Element.prototype.attachShadow;
    Object.defineProperty(window, Symbol.for("linklake.roots"), {value: roots});
    Element.prototype.attachShadow = function (options) {
        roots.set(this, attach.call(this, options));
        return roots.get(this);
    };
})()"""
# The flat tree (CSS Scoping, 2.4): a host shows its shadow tree, and a slot the nodes that are assigned to it.
FLATTEN = """() => {
    const rootOf = node => window[Symbol.for("linklake.roots")]?.get(node) ?? node.shadowRoot;
    if (![...document.querySelectorAll("*")].some(rootOf)) return null;
    const escape = text => text.replace(/[&<>"]/g, mark => `&#${mark.charCodeAt(0)};`);
    const write = node => {
        if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeType === Node.TEXT_NODE ? escape(node.data) : "";
        const root = rootOf(node), assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
        if (!root && !assigned.length && !node.firstElementChild) return node.outerHTML;
        const attributes = [...node.attributes].map(each => ` ${each.name}="${escape(each.value)}"`).join("");
        const children = assigned.length ? assigned : [...(root ?? node).childNodes];
        return `<${node.localName}${attributes}>${children.map(write).join("")}</${node.localName}>`;
    };
    return (document.doctype ? "<!DOCTYPE html>" : "") + write(document.documentElement);
}"""
# A router may have given the page another path, from which its links then lead.
SET_BASE = """url => {
    if (location.pathname !== new URL(url).pathname && !document.querySelector("base[href]"))
        document.head.prepend(Object.assign(document.createElement("base"), {href: location.href.split("#")[0]}));
}"""


async def html_of(page: Page, url: str) -> str:
    with suppress(Error):  # a page may have replaced what the scripts use
        await page.evaluate(SET_BASE, url)
        if isinstance(flat := await page.evaluate(FLATTEN), str):
            return flat
    return await page.content()
