// Scrolls one virtual list from its start to its end, and gathers the rows as they pass.
//
// Nodes are recycled and may lie in any order, so rows are known by where they are drawn. All that
// is drawn at one height is a line. Each stop overlaps the last, and adds the lines below the overlap.
function rowGatherer(page, dom, layout, frame) {
  const { box, isVisible, kindOf, childrenOf, descendants, textOf } = layout;
  const QUIET = 400; // Milliseconds after which rows that look unfinished are taken as they are.
  const DEBOUNCE = 1000; // The longest timer that is waited for after a move.
  const STOP = 10000; // The longest wait at one stop.
  const ROW_GAP = 100; // Pixels between two rows that are not neighbours.
  const PLACEHOLDER = /^\W*(?:loading|fetching)\b.{0,20}$/i;
  const CELLS = "td, th, [role=gridcell], [role=cell], [role=rowheader], [role=columnheader]";
  const INDEXES = ["aria-rowindex", "aria-posinset", "data-index"];
  const now = performance.now.bind(performance);

  // Waits until `look()` gives the same twice and is `ready`, or nothing more is on its way.
  // A `patient` wait also sits out the page's timers. Resolves to the last look.
  async function rest(look, since, patient) {
    const movedAt = now();
    let [last, changedAt, wasReady, late] = [null, movedAt, false, false];
    for (;;) {
      await frame();
      const seen = look();
      const time = now();
      const same = seen.signature === last?.signature;
      if (!same) late ||= wasReady;
      const asking = layout.requestsSince(Math.max(since, movedAt - STOP));
      if (!same || asking) changedAt = time;
      const timing = page.timersBetween(since, movedAt + DEBOUNCE);
      // Live figures never hold still.
      const ready = seen.ready && !asking && (same || time - movedAt > QUIET);
      wasReady ||= ready;
      const idle = !timing && time - changedAt > (seen.expected ? STOP / 4 : QUIET);
      if ((ready && !(patient && timing)) || idle || time - movedAt > STOP) return { ...seen, late };
      last = seen;
    }
  }

  // The rows of one container. Spacers and the hidden nodes of a pool are left out.
  function itemsOf(container, view, atStart) {
    const items = [];
    for (const element of childrenOf(container.element())) {
      const { top, bottom, left, height } = box(element);
      if (height < 1 || !isVisible(element)) continue;
      const style = getComputedStyle(element);
      const stuck = style.position === "sticky" && style.top !== "auto" && top <= view.top + parseFloat(style.top) + 2;
      if (!stuck || atStart) items.push({ container, element, top, bottom, left, height, text: textOf(element) });
    }
    const filled = items.filter((item) => item.text || item.element.querySelector("img"));
    const kinds = new Set(filled.map((item) => kindOf(item.element)));
    const tallest = Math.max(...filled.map((item) => item.height));
    return items.filter((item) => filled.includes(item) || (kinds.has(kindOf(item.element)) && item.height <= tallest));
  }

  function linesOf(containers, view, atStart) {
    const lines = [];
    const items = containers.flatMap((container) => itemsOf(container, view, atStart));
    for (const item of items.sort((a, b) => a.top - b.top)) {
      if (!(item.top - lines.at(-1)?.top < 3)) lines.push({ top: item.top, bottom: item.bottom, items: [] });
      lines.at(-1).items.push(item);
      lines.at(-1).bottom = Math.max(lines.at(-1).bottom, item.bottom);
    }
    for (const line of lines) {
      line.items.sort((a, b) => a.left - b.left);
      line.text = line.items.map((item) => item.text).join("");
      line.index = INDEXES.map((name) => line.items[0].element.getAttribute(name)).join("");
    }
    return lines;
  }

  // The lines in view and their neighbours. A node that is kept far away is not one of them.
  function around(lines, view) {
    let first = lines.findIndex((line) => line.bottom > view.top - ROW_GAP && line.top < view.bottom);
    if (first < 0) return [];
    let last = lines.findLastIndex((line) => line.top < view.bottom);
    const touch = (above, below) => above && below && below.top - above.bottom < Math.min(ROW_GAP, below.bottom - below.top);
    while (touch(lines[first - 1], lines[first])) first--;
    while (touch(lines[last], lines[last + 1])) last++;
    return lines.slice(first, last + 1);
  }

  // Where the last of the `old` lines is among `lines`, which have moved up by about `shift`.
  function overlap(old, lines, shift) {
    const anchor = old.at(-1);
    const alike = (a, b) => !a || !b || !a.text || !b.text || (a.index && b.index ? a.index === b.index : a.text === b.text);
    const off = (at) => Math.abs(lines[at].top - (anchor.top - shift));
    const nearest = [...lines.keys()].sort((a, b) => off(a) - off(b));
    const fits = (at) => lines[at].text && [0, 1, 2].every((back) => alike(old.at(-1 - back), lines[at - back]));
    // A row whose text has changed is still the same row, if it is just where it should be.
    const isThere = nearest.length && off(nearest[0]) < 2;
    return nearest.find(fits) ?? (isThere ? nearest[0] : -1);
  }

  function cellsOf({ element }) {
    const marked = descendants(element).filter((one) => one.matches(CELLS));
    if (marked.length) return marked.filter((one) => !marked.includes(one.parentElement?.closest(CELLS)));
    let cells = [element];
    const hasText = (node) => dom.displayed(node).some((one) => one.nodeType === Node.TEXT_NODE && one.data.trim());
    while (cells.length === 1 && childrenOf(cells[0]).length && !hasText(cells[0])) cells = childrenOf(cells[0]);
    return cells;
  }

  // Some editors put a line's number inside the line, and hide it from screen readers.
  function withoutLineNumber(row) {
    const first = row.matches("tr, [role=row]") ? null : row.firstElementChild;
    const isNumber = first?.ariaHidden === "true" && /^\d+$/.test(textOf(first));
    return isNumber ? dom.flatHtml(row).replace(dom.flatHtml(first), "") : dom.flatHtml(row);
  }

  // Adds the cells that `line` shows to `row`, with the pane scrolled `offset` to the right.
  function addCells(row, line, offset, middle) {
    for (const element of line.items.flatMap((item) => (row.isRow ? cellsOf(item) : [item.element]))) {
      const { left, width } = box(element);
      const cell = { left, width, x: left + offset, text: textOf(element), column: element.ariaColIndex };
      if (width < 1) continue;
      const isPinned = (old) => old.text === cell.text && Math.abs(old.left - left) < 0.5;
      const isSame = (old) =>
        old.column && cell.column ? old.column === cell.column : Math.abs(old.x - cell.x) < 3 && old.text === cell.text;
      const old = row.cells.find(isSame) ?? (cell.column || !cell.text ? null : row.cells.find(isPinned));
      if (!old) row.cells.push({ ...cell, html: dom.flatHtml(element) });
      else if (isPinned(old) && left > middle) old.x = cell.x;
    }
  }

  // Resolves to the rows' HTML by container, and whether they are surely all. `moving` containers
  // change as the pane goes down, and `fixed` ones, such as a header, only as `across` goes right.
  // The text of each row is added to `texts`.
  async function gather({ pane, across, moving, fixed, texts }, { maxRows, until }) {
    const since = now();
    const html = new Map([...moving, ...fixed].map((container) => [container, []]));
    const ordinary = new Map(); // How often a text that looked like a placeholder has stayed.
    const width = (container) => box(container.element()).width;
    let [count, whole, late, stops] = [0, true, false, 0];

    function doubtful(line, at, lines) {
      const repeats = line.text === lines[at - 1]?.text || line.text === lines[at + 1]?.text;
      const waits = PLACEHOLDER.test(line.text) || line.items[0].element.matches("[aria-busy=true]");
      return (waits || repeats || !/[\p{L}\p{N}]/u.test(line.text)) && (ordinary.get(line.text) ?? 0) < 2;
    }

    function look(before) {
      const view = pane.view();
      const lines = around(linesOf(moving, view, stops === 0), view);
      const isInView = (line) => line.bottom > view.top && line.top < view.bottom;
      const doubts = lines.filter(doubtful);
      const hasGap = lines.some((line, at) => line.top - lines[at - 1]?.bottom > ROW_GAP);
      const isFull = lines.length > 0 && !hasGap && (pane.atEnd() || lines.at(-1).bottom > view.bottom - ROW_GAP / 2);
      const signature = lines.map((line) => Math.round(line.top) + line.text).join();
      // Rows below the view may be filled only once they are in it.
      const end = lines.findIndex((line) => line.top >= view.bottom && (late || doubts.includes(line)));
      const taken = end < 0 ? lines : lines.slice(0, end);
      const waiting = doubts.filter(isInView).map((line) => line.text);
      const expected = waiting.some((text) => PLACEHOLDER.test(text));
      const ready = isFull && !waiting.length && signature !== before;
      return { view, signature, waiting, expected, ready, lines: taken.slice(0, taken.findLastIndex((line) => line.text) + 1) };
    }

    async function stop(before, patient) {
      // Now and then wait for everything, to learn whether this list fills its rows late.
      const seen = await rest(() => look(before), since, patient || late || (stops & (stops - 1)) === 0);
      late ||= seen.late;
      for (const text of new Set(seen.waiting)) ordinary.set(text, (ordinary.get(text) ?? 0) + 1);
      if (seen.waiting.filter((text) => PLACEHOLDER.test(text)).length > 1) whole = false;
      return seen;
    }

    // Whether the cells of a row in view reach from one side of it to the other.
    function spansView() {
      const view = pane.view();
      const line = linesOf(moving.length ? moving : fixed, view, false).findLast((one) => one.top < view.bottom);
      const start = box(across).left;
      const within = (x) => Math.min(Math.max(x, start), start + across.clientWidth);
      const cells = line?.items.flatMap((item) => (line.items.length > moving.length + fixed.length ? [item.element] : cellsOf(item)));
      const covered = (cells ?? []).map(box).reduce((sum, cell) => sum + within(cell.right) - within(cell.left), 0);
      return covered > across.clientWidth * 0.9;
    }

    async function goAcross(left) {
      const before = across.scrollLeft;
      across.scrollTo({ left, behavior: "instant" });
      if (Math.abs(across.scrollLeft - before) < 1) return false;
      const text = () => [...html.keys()].map((container) => textOf(container.element())).join();
      await rest(() => ({ signature: text(), ready: spansView() }), since, late || stops === 0);
      return true;
    }

    // `groups` pairs containers with those of their lines that are new.
    async function take(groups) {
      const rows = groups.flatMap(([containers, lines]) =>
        lines.map((line) => {
          const main = line.items.reduce((a, b) => (width(b.container) > width(a.container) ? b : a));
          const isRow = line.items.filter((item) => item.container === main.container).length === 1;
          const row = { containers, line, container: main.container, cells: [] };
          // In a CSS grid, a row's element has no box of its own.
          const parent = main.element.parentElement;
          const isBoxless = !isRow && parent && parent !== main.container.element();
          const tags = isRow ? dom.tags(main.element) : isBoxless ? dom.tags(parent) : ["", ""];
          const isWhole = !across && isRow && line.items.length === 1;
          return isWhole ? { ...row, html: withoutLineNumber(main.element) } : { ...row, tags, isRow };
        }),
      );
      const pieced = rows.filter((row) => row.html === undefined);
      const middle = across ? box(across).left + across.clientWidth / 2 : Infinity;
      for (const row of pieced) addCells(row, row.line, across?.scrollLeft ?? 0, middle);
      // An odd step, so that a cell lands where another was only if it is pinned.
      while (across && rows.length && (await goAcross(across.scrollLeft + (Math.floor(across.clientWidth * 0.9) | 1)))) {
        const fresh = new Map(groups.map(([containers]) => [containers, linesOf(containers, pane.view(), true)]));
        for (const row of pieced) {
          const line = fresh.get(row.containers).find((one) => Math.abs(one.top - row.line.top) < 3);
          if (line) addCells(row, line, across.scrollLeft, middle);
          else whole = false;
        }
        if (Date.now() > until) return (whole = false);
      }
      if (across) await goAcross(0);
      for (const row of rows) {
        const cells = row.cells.sort((a, b) => a.x - b.x).map((cell) => cell.html).join(" ");
        const follows = (cell, at) => !at || cell.x - row.cells[at - 1].x - row.cells[at - 1].width < ROW_GAP / 2;
        if (across && !row.cells.every(follows)) whole = false;
        texts.push(row.line.text);
        html.get(row.container).push(row.html ?? row.tags.join(cells));
      }
    }

    if (across) await goAcross(0);
    let seen = {};
    // A list that loads earlier rows at its top moves down again as they come.
    for (let tries = 0, before = null; seen.signature !== before && tries < 20; tries++) {
      before = seen.signature;
      if (Math.abs(pane.rewind()) < 1 && tries) break;
      seen = await rest(() => ({ ...look(), ready: true }), since, true);
    }
    if (moving.length) {
      const below = box(moving[0].element()).top - pane.view().top;
      if (below > pane.view().height / 2) pane.moveBy(below - pane.view().height / 4);
      seen = await stop();
    }
    const fixedLines = () => fixed.map((container) => [[container], linesOf([container], pane.view(), true)]);
    let old = seen.lines.slice(0, maxRows);
    await take([...fixedLines(), [moving, old]]);
    count = old.length;
    if (moving.length && (!count || count < seen.lines.length)) return { html, whole: false };

    let scale = pane.byWheel ? null : 1; // Pixels that the rows move for each that is asked for.
    let [shift, caution, idle] = [0, 0, 0];
    while (moving.length && idle < 2) {
      if (Date.now() > until) return { html, whole: false };
      stops++;
      const { top, height } = pane.view();
      const reach = Math.max((old.at(-2) ?? old.at(-1)).top - shift - top, height / 2);
      const distance = caution ? -shift / 2 : reach;
      const asked = pane.moveBy(scale ? distance / scale : 100);
      const before = seen.signature;
      seen = await stop(Math.abs(asked) < 1 ? null : before, idle > 0 || Math.abs(asked) < 1);
      const isStill = seen.signature === before && (pane.byWheel || Math.abs(asked) < 1);
      if (!isStill) shift += asked * (scale ?? 1);
      const at = overlap(old, seen.lines, shift);
      const isPast = !seen.lines.length && old.at(-1).bottom - shift < top;
      if (isPast) {
        // Beyond the last row of a whole list comes something else, or the end of the pane.
        const { scrollTop } = pane.element;
        const goesOn = (blank) => blank.top < scrollTop + height && blank.top + blank.size > scrollTop + 2 * height;
        // An editor scrolls past its last line, and there the box that is sized for all lines ends.
        const sizer = box(moving.at(-1).element());
        const hasEnded = pane.byWheel ? sizer.top < top - 1 && Math.abs(sizer.bottom - top - height) < ROW_GAP : !layout.blanksOf(pane).some(goesOn);
        return { html, whole: whole && hasEnded };
      }
      if (at < 0 && caution++ < 4) continue;
      if (at < 0) whole = false;
      const moved = at < 0 ? shift : old.at(-1).top - seen.lines[at].top;
      if (pane.byWheel && !caution && shift && moved > 1) scale = Math.max(0.05, ((scale ?? 1) * moved) / shift);
      const added = seen.lines.slice(at + 1);
      await take([[moving, added.slice(0, maxRows - count)]]);
      if ((count += added.length) > maxRows) return { html, whole: false };
      idle = added.length || !(isStill || at < 0) ? 0 : idle + 1;
      [old, shift, caution] = [seen.lines.length ? seen.lines : old, 0, 0];
    }
    return { html, whole };
  }

  return { rest, gather, isPlaceholder: (text) => PLACEHOLDER.test(text) };
}
