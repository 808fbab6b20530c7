// Finds lists and grids that hold only the rows in view, has their rows gathered, and says when a
// page shows more than its DOM holds. A pane is virtual if moving it changes what it holds.
function listReader(page, dom, scrolling) {
  const layout = paneFinder(page, dom, scrolling);
  const rows = rowGatherer(page, dom, layout, scrolling.frame);
  const sections = sectionReader(page, dom, layout, rows, scrolling);
  const { box, parentOf, kindOf, elementsIn, childrenOf, descendants, textOf, contains } = layout;
  const now = performance.now.bind(performance);

  // The text under each element. Equal neighbours differ only in their place, so that is added.
  function textsIn({ scope, element: pane, view, byWheel }) {
    const origin = byWheel ? 0 : view().top - pane.scrollTop;
    const texts = new Map();
    (function visit(node) {
      if (!(node instanceof Element) || /^(script|style)$/.test(node.localName)) return textOf(node);
      const children = dom.displayed(node).map((child) => [child, visit(child)]).filter(([, text]) => text);
      const placed = children.map(([child, text], at) => {
        const isTwin = child instanceof Element && text === children[at - 1]?.[1];
        if (isTwin) texts.set(child, (text += Math.round(box(child).top - origin)));
        return text;
      });
      return texts.set(node, placed.join("")).get(node);
    })(scope);
    return texts;
  }

  // The outermost elements whose children are rows or cells that are not what they were `before`.
  function changedContainers(node, before, after, view) {
    if (before.get(node) === after.get(node)) return [];
    const children = childrenOf(node).filter((child) => after.get(child) && box(child).height > 0);
    const changed = children.filter((child) => before.get(child) !== after.get(child));
    const inner = () => changed.flatMap((child) => changedContainers(child, before, after, view));
    const heights = children.map((child) => box(child).height).sort((a, b) => b - a);
    const kinds = Map.groupBy(children, kindOf);
    const alike = [...kinds.values()].reduce((a, b) => (b.length > a.length ? b : a), []);
    const boxes = children.map(box);
    const isStack = boxes.some((one) => one.top >= Math.min(...boxes.map(({ bottom }) => bottom)) - 2);
    // Sections side by side, or a body between a header and a footer, hold the rows further in.
    const isWrapper = heights[0] > view.height / 2 && (!isStack || heights[0] > 3 * heights[1]);
    const areRows = alike.length > 1 || children.filter((child) => child.localName === children[0].localName).length > 3;
    if (children.length < 2) return inner();
    if (isWrapper || !areRows) {
      const found = inner();
      if (found.length || !areRows) return found;
    }
    return [node];
  }

  // Some lists replace their container at every move, so it is found again by its place.
  function track(element, scope) {
    const path = [];
    for (let node = element; node !== scope; node = parentOf(node)) {
      const siblings = elementsIn(parentOf(node) ?? scope).filter((one) => one.localName === node.localName);
      path.unshift([node.localName, siblings.indexOf(node)]);
      if (!parentOf(node)) break;
    }
    const step = (node, [name, at]) => node && elementsIn(node).filter((one) => one.localName === name)[at];
    return { element: () => (element = element.isConnected ? element : (path.reduce(step, scope) ?? element)) };
  }

  async function probe(pane, move, expectsRows) {
    const before = textsIn(pane);
    const since = now();
    const text = textOf(pane.scope);
    move();
    const look = () => {
      const signature = textOf(pane.scope);
      return { signature, ready: !expectsRows || signature !== text };
    };
    await rows.rest(look, since, true);
    return changedContainers(pane.scope, before, textsIn(pane), pane.view());
  }

  function fillsView(container, view) {
    const boxes = childrenOf(container).filter(textOf).map(box);
    const shown = boxes.filter(({ top, bottom }) => bottom > view.top && top < view.bottom);
    const span = Math.max(...boxes.map((one) => one.bottom)) - Math.min(...boxes.map((one) => one.top));
    return shown.length > 0 && span > view.height * 0.4;
  }

  // An editor's line numbers.
  const isGutter = (container) =>
    childrenOf(container).every((child) => /^\d*\W?$/.test(textOf(child)) && !child.matches("tr, [role=row]"));

  // Puts the gathered rows in the place of those that the container holds now.
  function substitute(container, html) {
    const element = container.element();
    const held = childrenOf(element);
    const kinds = new Set(held.filter((child) => box(child).height > 0).map(kindOf));
    const others = held.filter((child) => !kinds.has(kindOf(child))).map(dom.flatHtml);
    // What slots brought in from a host is in the rows already.
    for (const slot of [element, ...descendants(element)].filter((one) => one.localName === "slot")) {
      for (const node of slot.assignedNodes()) dom.substitutes.set(node, "");
    }
    dom.substitutes.set(element, dom.tags(element).join([...html, ...others].join("\n")));
  }

  const gatheredIn = new Map(); // The text of the rows, by the box around their list.

  // A list measures rows by laying out copies of them where they cannot be seen.
  function dropCopies(node, gathered) {
    for (const child of elementsIn(node).filter((one) => !dom.substitutes.has(one) && textOf(one))) {
      const isUnseen = getComputedStyle(child).visibility === "hidden" || box(child).right < -999;
      if (isUnseen && (textOf(child).length < 3 || gathered.includes(textOf(child)))) dom.substitutes.set(child, "");
      else dropCopies(child, gathered);
    }
  }

  // Resolves to whether the list that `move` brings into view is whole, or to null if there is none.
  async function readList(pane, move, expectsRows, limits) {
    const isNew = (element) => ![...dom.substitutes.keys()].some((done) => contains(done, element) || contains(element, done));
    const changed = move ? (await probe(pane, move, expectsRows)).filter(isNew) : [];
    const found = changed.filter((container) => fillsView(container, pane.view()));
    if (move && !found.length) return null;
    const all = found.map((element) => track(element, pane.scope));
    const gutters = found.every(isGutter) ? [] : all.filter((container) => isGutter(container.element()));
    const moving = all.filter((container) => !gutters.includes(container));

    const holdsRows = (element) => found.some((container) => contains(element, container));
    const wide = [pane.element, ...descendants(pane.scope)].filter(layout.scrollsAcross);
    let across = wide.find(holdsRows) ?? (pane.isWindow ? null : wide[0]);
    const farSide = () => across.scrollTo({ left: across.scrollLeft ? 0 : across.scrollWidth, behavior: "instant" });
    const sideways = across ? (await probe(pane, farSide, false)).filter(isNew) : [];
    if (!sideways.length) across?.scrollTo({ left: 0, behavior: "instant" }), (across = null);
    const isApart = (element) => !all.some((one) => contains(one.element(), element) || contains(element, one.element()));
    const fixed = sideways.filter(isApart).map((element) => track(element, pane.scope));
    if (!moving.length && !fixed.length) return null;

    const texts = [];
    const { html, whole } = await rows.gather({ pane, across, moving, fixed, texts }, limits);
    // Sections that were only late to fill are all in the DOM by now.
    const keepsAll = (container) => {
      const held = childrenOf(container.element()).filter(textOf);
      const inOrder = held.every((child, at) => !at || box(child).top >= box(held[at - 1]).top);
      return inOrder && held.length >= html.get(container).length;
    };
    if (!across && moving.length === 1 && keepsAll(moving[0])) return whole;
    if (![...html.values()].some((gathered) => gathered.length)) return false;
    // What follows the scrolling, such as a group's heading, should show the start again.
    pane.rewind();
    await rows.rest(() => ({ signature: textOf(pane.scope), ready: true }), now(), true);
    for (const container of [...moving, ...fixed, ...gutters]) substitute(container, html.get(container) ?? []);
    if (!pane.isWindow) gatheredIn.set(pane.scope, texts.join(""));
    return whole;
  }

  // A box whose height a script has set to far more than that of the rows in it or beside it.
  function hasSpacer() {
    return page.everywhere("[style*=height], [style*=padding]").some((element) => {
      const { height } = box(element);
      if (height < 4 * innerHeight || !/\d{4}(\.\d+)?px/.test(element.getAttribute("style"))) return false;
      const parent = textOf(element) ? element : parentOf(element);
      const stack = layout.stackIn(parent);
      if (!stack || [...dom.substitutes.keys()].some((done) => contains(parent, done))) return false;
      const held = childrenOf(stack).filter(textOf);
      const isOwn = parent === element || stack === parent;
      const isList = held.every((one) => kindOf(one) === kindOf(held[0]) && Math.abs(box(one).height - box(held[0]).height) < 2);
      const span = box(held.at(-1)).bottom - box(held[0]).top;
      return isOwn && isList && held.length >= 8 && !held[0].matches("p") && height > 4 * Math.abs(span);
    });
  }

  // Resolves to whether the pane is surely read whole.
  async function readPane(pane, limits) {
    const { element, isWindow } = pane;
    const isRead = () => [...dom.substitutes.keys()].some((done) => contains(textOf(element) ? element : pane.scope, done));
    if (!element.isConnected || (pane.byWheel && isRead())) return true;
    if (pane.byWheel) {
      if (!limits.maxRows) return true;
      // It may start at its end.
      const turn = (by) => readList(pane, () => pane.moveBy(by), false, limits);
      return (await turn(2000)) ?? (await turn(-2000)) ?? true;
    }
    const bySection = await sections.readPane(pane, limits);
    if (bySection === false || (bySection && !isWindow)) return bySection;
    const { height } = pane.view();
    const listens = scrolling.listens(isWindow ? window : element);
    const isSized = () => page.everywhere("[style*=height]").some((one) => parseFloat(one.style.height) > height);
    const least = isWindow && listens && isSized() ? 60 : height / 2;
    const isWorthTrying = (blank) => blank.size >= least || (listens && !isWindow && blank.atEdge);
    if (isWindow && !listens) return !hasSpacer();
    // A pane around a list that has been read may have a list of its own, but not with that spacer.
    if (!isWindow && isRead() && !layout.blanksOf(pane).some((blank) => blank.size >= least)) return true;
    const blanks = layout.blanksOf(pane).filter(isWorthTrying).slice(0, isWindow ? 4 : 2);
    let whole = null;
    for (const { top, size } of limits.maxRows ? blanks : []) {
      if (whole !== null && !isWindow) break;
      const move = () => pane.moveBy(top + size / 2 - height / 2 - element.scrollTop);
      const result = await readList(pane, move, size > 3 * height && !isWindow, limits);
      if (result !== null) whole = result && whole !== false;
    }
    if (isWindow) return whole !== false && !hasSpacer();
    if (whole === null && limits.maxRows && listens && !isRead() && layout.scrollsAcross(element)) {
      whole = await readList(pane, null, false, limits);
    }
    if (whole !== null || isRead()) return whole ?? true;
    // Most of the pane is blank, and moving there brought nothing.
    const [blank] = layout.blanksOf(pane);
    const isHollow = blank?.size > Math.max(3 * height, 0.75 * element.scrollHeight);
    return !(isHollow && (layout.stackIn(element) || pane.scope.querySelector("canvas")));
  }

  async function readPanes(part, limits) {
    let whole = true;
    for (const pane of layout.panes(part)) whole = (await readPane(pane, limits)) && whole;
    for (const [scope, gathered] of gatheredIn) dropCopies(scope, gathered);
    gatheredIn.clear();
    return whole;
  }

  // Canvases

  const drawn = new Set();
  for (const type of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    page.hook(type.prototype, "fillText", ([text], call) => {
      if (drawn.size < 1000 && String(text).length > 1) drawn.add(String(text));
      return call();
    });
  }

  // Whether a large canvas says more than the page's text does. A backdrop has text on top of it.
  function isDrawn() {
    const area = (canvas) => (box(canvas).width * box(canvas).height) / (innerWidth * innerHeight);
    const large = page.everywhere("canvas").filter((canvas) => area(canvas) > 0.15 && layout.isVisible(canvas));
    if (!large.length || !document.body) return false;
    const written = document.body.innerText.replace(/\s/g, "").length;
    const words = [...drawn].filter((text) => /\p{L}/u.test(text));
    if (words.length >= 40 || (drawn.size >= 10 && [...drawn].join("").length > written)) return true;
    const leaves = descendants(document.body).filter((one) => !one.firstElementChild && textOf(one)).map(box);
    return written < 100 && large.some((canvas) => {
      const { top, bottom, left, right } = box(canvas);
      const isBackdrop = leaves.some((one) => one.top < bottom && one.bottom > top && one.left < right && one.right > left);
      return area(canvas) > 0.3 && !isBackdrop && !canvas.closest("[aria-hidden=true], [role=presentation]");
    });
  }

  // Resolves to the reason why the page shows more than can be read, or to null.
  async function gather(limits) {
    dom.substitutes.clear();
    dom.findRoots();
    try {
      const whole = await readPanes(document.documentElement, limits);
      return isDrawn() ? "canvas" : whole ? null : "virtual_list";
    } catch {
      // A page that has replaced parts of the DOM's interface is still worth what it holds.
      return page.everywhere("[style*=height]").some((one) => parseFloat(one.style.height) > 4 * innerHeight) ? "virtual_list" : null;
    }
  }

  // Resolves to whether the lists in a part of the page that a click has built are whole.
  async function gatherIn(part, limits) {
    for (const done of dom.substitutes.keys()) if (contains(part, done)) dom.substitutes.delete(done);
    dom.findRoots();
    return (await readPanes(part, limits)) && !hasSpacer();
  }

  return { gather, gatherIn, layout, rows };
}
