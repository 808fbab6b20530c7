// Writes the page as HTML, with its shadow roots and gathered rows, without changing the live DOM.
function serializer({ roots, liveRoots }) {
  // Polyfills replace these with versions that describe a tree of their own.
  const { getHTML, querySelectorAll } = Element.prototype;
  const getter = (type, name) => Object.getOwnPropertyDescriptor(type.prototype, name).get;
  const nativeRoot = getter(Element, "shadowRoot");
  const rootElement = getter(Document, "documentElement");
  const VOID = /^(area|base|br|col|embed|frame|hr|img|input|link|meta|source|track|wbr)$/;

  // What to write in an element's place, and attributes to add to one.
  const substitutes = new Map();
  const marks = new Map();

  const escape = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

  function tags(element) {
    const name = element.localName;
    const attributes = [...element.attributes].map((one) => ` ${one.name}="${escape(one.value)}"`);
    return [`<${name}${attributes.join("")}${marks.get(element) ?? ""}>`, VOID.test(name) ? "" : `</${name}>`];
  }

  // Roots that the parser attached never passed through attachShadow.
  function findRoots() {
    const html = rootElement.call(document);
    const pending = [html ? querySelectorAll.call(html, "*") : []];
    for (const root of roots) pending.push(root.querySelectorAll("*"));
    while (pending.length) {
      for (const element of pending.pop()) {
        const root = nativeRoot.call(element);
        if (root && !roots.has(root)) roots.add(root), pending.push(root.querySelectorAll("*"));
      }
    }
  }

  const hosts = new WeakMap();
  let known = 0;

  function rootOf(element) {
    if (known !== roots.size) for (const root of roots) hosts.set(root.host, root);
    known = roots.size;
    return hosts.get(element);
  }

  // Children as they are displayed: a host's are its root's, and a slot's are those given to it.
  function displayed(node) {
    const assigned = node.localName === "slot" ? node.assignedNodes() : [];
    return assigned.length ? assigned : [...(rootOf(node) ?? node).childNodes];
  }

  // A node as it is displayed, in markup that needs nothing around it.
  function flatHtml(node) {
    if (node.nodeType === Node.TEXT_NODE) return escape(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || node.localName === "style") return "";
    if (roots.size === 0 || node.localName === "script") return node.outerHTML;
    const inner = displayed(node).map(flatHtml).join("");
    return node.localName === "slot" ? inner : tags(node).join(inner);
  }

  const doctype = () => (document.doctype ? `<!DOCTYPE ${document.doctype.name}>` : "");

  // A node's HTML as nested lists. Those of the elements that `isOpened` are noted in `parts`.
  function outline(top, isOpened, parts) {
    const shadowRoots = liveRoots();
    const note = (node, list) => (parts?.set(node, list), list);
    const children = (parent) => [...parent.childNodes].map(visit);

    function visit(node) {
      if (substitutes.has(node)) return substitutes.get(node);
      if (node.nodeType === Node.TEXT_NODE) return escape(node.data);
      if (node.nodeType === Node.COMMENT_NODE) return `<!--${node.data}-->`;
      if (node.nodeType !== Node.ELEMENT_NODE) return "";
      const [open, close] = tags(node);
      if (!isOpened(node)) return note(node, [open, getHTML.call(node, { shadowRoots }), close]);
      const root = rootOf(node);
      const shadow = root ? note(root, [`<template shadowrootmode="${root.mode}">`, children(root), "</template>"]) : "";
      return note(node, [open, shadow, children(node), close]);
    }

    return [visit(top)];
  }

  function write(top) {
    const byHand = new Set();
    for (let node of [...substitutes.keys(), ...marks.keys()]) {
      while ((node = node.parentNode ?? node.host)) byHand.add(node);
    }
    return outline(top, (node) => byHand.has(node)).flat(Infinity).join("");
  }

  function serialize() {
    findRoots();
    const html = rootElement.call(document);
    return html ? doctype() + write(html) : "";
  }

  // The page as it is now, to which HTML can be added after the live DOM has changed.
  function copy() {
    const parts = new Map();
    const html = rootElement.call(document);
    const whole = outline(html, (node) => node.firstElementChild || rootOf(node), parts);

    // Puts `markup` after what the copy has in the place where `node` is now.
    function insert(node, markup) {
      for (; node; node = node.parentNode ?? node.host) {
        let next = node.nextSibling;
        while (next && !parts.has(next)) next = next.nextSibling;
        if (next) return void (parts.get(next)[0] = [].concat(parts.get(next)[0]).toSpliced(-1, 0, markup));
        if (parts.has(node.parentNode)) return void parts.get(node.parentNode).splice(-1, 0, markup);
      }
    }

    function serialize() {
      parts.get(html)[0] = tags(html)[0];
      return doctype() + whole.flat(Infinity).join("");
    }

    return { insert, serialize, has: (node) => parts.has(node) };
  }

  return { substitutes, marks, tags, findRoots, displayed, flatHtml, write, serialize, copy };
}
