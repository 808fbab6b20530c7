// Reads the page once it has settled: its HTML, its frames' documents, and what it may lack.
function reader(page, dom, controls, { lists, clicks, gaps, doubts }) {
  const SLICE = 1000; // A long list is gathered over many calls, so that a hung page still shows.

  const isShown = (frame) =>
    frame.localName === "frame" ||
    !lists ||
    (frame.checkVisibility({ visibilityProperty: true }) && Math.min(frame.offsetWidth, frame.offsetHeight) > 2);

  let unread = null; // Why the page's lists or canvases show more than was read.

  // With `limits.mayClick` it is the second reading, which keeps the lists of the first.
  async function read(limits) {
    if (!limits.mayClick) unread = await lists?.gather(limits);
    const [url, frames] = [location.href, []];
    dom.marks.clear();
    for (const frame of page.everywhere("iframe, frame")) {
      if (!isShown(frame)) {
        dom.marks.set(frame, ' data-tiercrawl-frame="hidden"');
        continue;
      }
      const inner = frame.contentDocument;
      // A lazy frame holds an empty document until it loads.
      if (!inner?.documentElement || (inner.URL === "about:blank" && !inner.body?.firstChild)) continue;
      // A document that its parent wrote has no scripts of ours.
      const content = (await page.handleOf(frame)?.read(limits)) ?? {
        url: inner.URL,
        html: inner.documentElement.outerHTML.toWellFormed(),
        frames: [],
      };
      dom.marks.set(frame, ` data-tiercrawl-frame="${frames.length}"`);
      frames.push(content);
    }
    dom.findRoots();
    const signs = limits.readsControls ? controls.signs(limits) : { reason: null, mayAdd: false };
    const copy = limits.mayClick && signs.mayAdd ? dom.copy() : null;
    const unclicked = copy ? await clicks.run(copy, limits) : signs.reason;
    const reason = unread ?? unclicked;
    if (reason) dom.marks.set(document.documentElement, ` data-tiercrawl-incomplete="${reason}"`);
    const hints = signs.mayAdd && !clicks ? { closed_panel: "a tab or a toggle has no panel" } : {};
    return {
      url,
      charset: document.characterSet,
      html: (copy ?? dom).serialize().toWellFormed(),
      unclicked,
      wantsClicks: Boolean(clicks && signs.mayAdd) || frames.some((frame) => frame.wantsClicks),
      stillActive: page.isActive() || frames.length > 0,
      gaps: Object.assign({}, ...frames.map((frame) => frame.gaps), gaps?.(), hints),
      doubts: doubts?.() ?? null,
      frames,
    };
  }

  let reading = null;

  // Resolves to null while rows are still being gathered.
  async function snapshot({ seconds, ...limits }) {
    reading ??= read({ ...limits, until: Date.now() + seconds * 1000 });
    let result = reading;
    try {
      return (result = await Promise.race([reading, page.sleep(SLICE).then(() => null)]));
    } finally {
      if (result) reading = null;
    }
  }

  return { read, snapshot };
}
