// Finds the parts of a page that scroll, and moves them. Only a browser with layout runs this.
function paneFinder({ hook }, { displayed }, scrolling) {
  const MEDIA = /^(img|svg|video|iframe|embed|object|input|textarea|select)$/;
  const UNSEEN = /^(script|style|noscript|template)$/;
  const MIN_HEIGHT = 60;

  const box = (element) => element.getBoundingClientRect();
  const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
  const kindOf = (element) => `${element.localName}.${element.classList[0] ?? ""}`;
  const elementsIn = (node) => displayed(node).filter((child) => child instanceof Element);

  // The children that have boxes of their own.
  const childrenOf = (node) =>
    elementsIn(node).flatMap((child) =>
      !child.offsetParent && getComputedStyle(child).display === "contents" ? childrenOf(child) : [child],
    );

  function descendants(node, found = []) {
    for (const child of elementsIn(node)) found.push(child), descendants(child, found);
    return found;
  }

  function textOf(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data.trim();
    if (!(node instanceof Element) || UNSEEN.test(node.localName)) return "";
    return displayed(node).map(textOf).join("");
  }

  function contains(ancestor, node) {
    while (node && node !== ancestor) node = parentOf(node);
    return Boolean(node);
  }

  const overflows = (element, axis, pattern) => pattern.test(getComputedStyle(element)[`overflow${axis}`]);
  const isTaller = (element) => element.clientHeight >= MIN_HEIGHT && element.scrollHeight > element.clientHeight + 8;
  const scrollsDown = (element) => isTaller(element) && overflows(element, "Y", /auto|scroll/);
  const isClipped = (element) => scrolling.listens(element) && isTaller(element) && overflows(element, "Y", /hidden/);
  const scrollsAcross = (element) =>
    element.clientWidth >= MIN_HEIGHT &&
    element.scrollWidth > element.clientWidth + 8 &&
    overflows(element, "X", /auto|scroll/);

  // The element that scrolls to bring `element`'s children into view.
  function paneOf(element) {
    while (element && element !== document.documentElement && !scrollsDown(element)) element = parentOf(element);
    return element && element !== document.documentElement ? element : document.scrollingElement;
  }

  // Pinned columns and headers lie beside the element that scrolls, in a box not much taller.
  function scopeOf(element) {
    let scope = element;
    for (let steps = 0, parent; steps < 5 && (parent = parentOf(scope)); steps++) {
      if (box(parent).height > box(element).height + 200) break;
      scope = parent;
    }
    return scope;
  }

  function nativePane(element) {
    const isWindow = element === document.scrollingElement;
    const moveBy = (top) => {
      const before = element.scrollTop;
      element.scrollTo({ top: before + top, behavior: "instant" });
      return element.scrollTop - before;
    };
    return {
      element,
      isWindow,
      scope: isWindow ? document.documentElement : scopeOf(element),
      view() {
        const top = isWindow ? 0 : box(element).top;
        const height = isWindow ? innerHeight : element.clientHeight;
        return { top, bottom: top + height, height };
      },
      moveBy,
      rewind: () => moveBy(-element.scrollHeight),
      atEnd: () => element.scrollTop + element.clientHeight >= element.scrollHeight - 2,
    };
  }

  // A scrollbar that the page draws itself. How far a turn of the wheel goes is found by trying.
  function wheelPane(element, target) {
    const moveBy = (deltaY) => {
      const { left, top, width, height } = box(element);
      const at = { clientX: left + width / 2, clientY: top + height / 2 };
      const turn = { deltaY, wheelDeltaY: -Math.round(deltaY * 1.2), bubbles: true, cancelable: true, composed: true };
      (target.isConnected ? target : element).dispatchEvent(new WheelEvent("wheel", { ...at, ...turn }));
      return deltaY;
    };
    const scope = scopeOf(element);
    return { element, byWheel: true, scope, view: () => box(element), moveBy, rewind: () => moveBy(-1e6), atEnd: () => true };
  }

  // An element under `element` with several children of one kind, each below the last.
  function stackIn(element) {
    return [element, ...descendants(element)].find((node) => {
      const children = node.childElementCount >= 4 ? childrenOf(node).filter(textOf) : [];
      const kind = children.length && kindOf(children[children.length >> 1]);
      return new Set(children.filter((one) => kindOf(one) === kind).map((one) => box(one).top)).size >= 4;
    });
  }

  // The stretches of a native pane that show nothing, as offsets from its top, the longest first.
  function blanksOf({ element, view }) {
    const origin = view().top - element.scrollTop;
    const spans = [];
    (function visit(parent) {
      for (const child of elementsIn(parent)) {
        if (UNSEEN.test(child.localName)) continue;
        const hasText = displayed(child).some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
        const isPane = child !== document.body && scrollsDown(child);
        if (!hasText && !isPane && !MEDIA.test(child.localName)) visit(child);
        else if (isVisible(child)) spans.push([box(child).top - origin, box(child).bottom - origin]);
      }
    })(element);
    const end = element.scrollHeight;
    const blanks = [];
    let reached = 0;
    for (const [top, bottom] of [...spans.sort((a, b) => a[0] - b[0]), [end, end]]) {
      const size = Math.min(top, end) - reached;
      if (size >= 20) blanks.push({ top: reached, size, atEdge: reached === 0 || top >= end });
      reached = Math.max(reached, bottom);
    }
    return blanks.sort((a, b) => b.size - a.size);
  }

  // Every pane that may hold only some of its rows, inner ones first.
  function* panes(part) {
    const all = [part, ...descendants(part)].filter((one) => one !== document.scrollingElement);
    const inner = all.filter((one) => scrollsDown(one) || (scrollsAcross(one) && scrolling.listens(one)));
    // A scrollbar with no content of its own comes after the pane that it mirrors.
    for (const hasText of [true, false]) {
      for (const element of inner.toReversed()) if (Boolean(textOf(element)) === hasText) yield nativePane(element);
    }
    for (const element of all.toReversed()) {
      if (!scrolling.isWheeled(element) || element === document.body || inner.includes(element)) continue;
      // At its end, an editor may show too few lines to make a stack.
      const target = element.clientHeight >= MIN_HEIGHT && (stackIn(element) ?? descendants(element).find(isClipped));
      if (target) yield wheelPane(element, target);
    }
    for (const element of all) if (isClipped(element)) yield nativePane(element);
    if (part !== document.documentElement) return;
    if (document.scrollingElement && isTaller(document.scrollingElement)) yield nativePane(document.scrollingElement);
  }

  // Requests are followed from outside too, but a list cannot ask there at each of its stops.
  const requests = new Map();
  let count = 0;
  const follow = (promise) => {
    count++;
    requests.set(promise, performance.now());
    const ended = () => requests.delete(promise);
    promise.then(ended, ended);
    return promise;
  };
  hook(window, "fetch", (_, call) => follow(call()));
  for (const name of ["json", "text", "arrayBuffer"]) hook(Response.prototype, name, (_, call) => follow(call()));
  hook(XMLHttpRequest.prototype, "send", (_, call, request) => {
    follow(new Promise((ended) => request.addEventListener("loadend", ended)));
    return call();
  });
  const requestsSince = (time) => [...requests.values()].some((started) => started >= time);

  return {
    ...{ box, isVisible, parentOf, kindOf, elementsIn, childrenOf, descendants, textOf, contains },
    ...{ scrollsAcross, stackIn, blanksOf, panes, paneOf, requestsSince, requestCount: () => count },
  };
}
