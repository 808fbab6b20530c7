// Reads sections that keep their place but hold their content only while they are in view, such as
// the pages of a document viewer.
function sectionReader(page, dom, layout, rows, scrolling) {
  const { box, kindOf, childrenOf, descendants, textOf } = layout;
  const QUIET = 100; // Milliseconds for which a section's text must stay the same.
  const LABEL = 16; // Characters that an empty section may have, such as its number.
  const now = performance.now.bind(performance);

  const isEmpty = (section) => textOf(section).length < LABEL && !section.querySelector("img, video, iframe, input");
  const sectionsOf = (container) => childrenOf(container).filter((child) => box(child).height >= 16);

  // The positions of the empty sections, if they are alike, in a run, and taller than the view.
  function emptyRun(container, view) {
    const sections = container.childElementCount >= 3 ? sectionsOf(container) : [];
    const heights = sections.map((one) => box(one).height).sort((a, b) => a - b);
    if (!(box(sections.at(-1) ?? container).bottom - box(sections[0] ?? container).top > 1.5 * view.height)) return [];
    const empty = sections.map(isEmpty);
    // A virtual list has its spacers among its rows.
    const isSpacer = (one, at) => empty[at] && box(one).height > 4 * heights[heights.length >> 1];
    if (empty.every(Boolean) || sections.some(isSpacer)) return [];
    const isAway = (one) => box(one).top >= view.bottom || box(one).bottom <= view.top;
    const areAlike = (a, b) => empty[a] && empty[b] && kindOf(sections[a]) === kindOf(sections[b]) && box(sections[a]).top !== box(sections[b]).top;
    // A single empty one counts if its neighbour is just like it, as in a document of few pages.
    const isTwin = (a, b) => b && kindOf(a) === kindOf(b) && box(a).height > view.height / 2 && Math.abs(box(a).height - box(b).height) < 1;
    const run = [...sections.keys()].filter(
      (at) => empty[at] && isAway(sections[at]) && (areAlike(at, at + 1) || areAlike(at, at - 1) || isTwin(sections[at], sections[at - 1])),
    );
    return run.reduce((sum, at) => sum + box(sections[at]).height, 0) > view.height / 2 ? run : [];
  }

  // Scrolls to a section, and resolves to the sections in view from there on, once they are still.
  async function visit(pane, container, at) {
    const since = now();
    const target = sectionsOf(container)[at];
    const before = target.outerHTML;
    pane.moveBy(box(target).top - pane.view().top);
    let [text, changedAt] = [null, since];
    const look = () => {
      const { top, bottom, height } = pane.view();
      const isInView = (one, n) => !n || box(one).bottom <= bottom || box(one).top < top + height / 2;
      const shown = sectionsOf(container).slice(at).filter(isInView);
      const signature = shown.map(textOf).join();
      if (signature !== text) [text, changedAt] = [signature, now()];
      const isFilling = shown.some(isEmpty);
      const ready = !isFilling && now() - changedAt > QUIET;
      return { shown, signature, ready, expected: isFilling && shown[0]?.outerHTML !== before };
    };
    return (await rows.rest(look, since, false)).shown;
  }

  // Resolves to whether all were read, or to null if they are not sections of this kind.
  async function read(pane, container, trial, { maxRows, until }) {
    const count = sectionsOf(container).length;
    const start = () => box(sectionsOf(container)[0]).top - pane.view().top + pane.element.scrollTop;
    const [origin, unvisited] = [start(), sectionsOf(container).map((one) => textOf(one))];
    const keepsPlaces = () => sectionsOf(container).length === count && Math.abs(start() - origin) < pane.view().height / 2;
    const isDrawn = (section) => Boolean(section.querySelector("canvas"));
    const hasFilled = (section, at) => textOf(section).length > unvisited[at].length || !isEmpty(section);
    const wasDrawn = isDrawn(sectionsOf(container)[trial]);
    const [tried] = await visit(pane, container, trial);
    if (!keepsPlaces() || !(hasFilled(tried, trial) || (isDrawn(tried) && !wasDrawn))) return null;

    const html = [];
    let whole = true;
    while (html.length < Math.min(count, maxRows) && Date.now() < until) {
      const shown = await visit(pane, container, html.length);
      if (!keepsPlaces()) return null;
      for (const section of shown) {
        // A blank page is drawn too, and a heading among the sections was never more than it is.
        const isShort = textOf(section) && !rows.isPlaceholder(textOf(section));
        whole &&= Boolean(hasFilled(section, html.length) || isDrawn(section) || isShort || kindOf(section) !== kindOf(tried));
        html.push(dom.flatHtml(section));
      }
    }
    sectionsOf(container).slice(0, html.length).forEach((section, at) => dom.substitutes.set(section, html[at]));
    return whole && html.length >= count;
  }

  // Resolves to whether the pane's sections were all read, or to null if it has none.
  async function readPane(pane, limits) {
    if (pane.byWheel || !scrolling.follows(pane.isWindow ? window : pane.element)) return null;
    const isRead = (element) => [...dom.substitutes.keys()].some((done) => layout.contains(element, done) || layout.contains(done, element));
    let [whole, trials] = [null, 0];
    for (const container of [pane.element, ...descendants(pane.element)]) {
      const run = container.childElementCount >= 3 && container.isConnected ? emptyRun(container, pane.view()) : [];
      if (!run.length || isRead(container) || layout.paneOf(container) !== pane.element) continue;
      if (!limits.maxRows) return false;
      const result = await read(pane, container, run[0], limits);
      if (result !== null) whole = result && whole !== false;
      else if (++trials === 2) break;
    }
    return whole;
  }

  return { readPane };
}
