// Reads the page once it has settled: its HTML, its frames' documents, and what it may lack.
function reader(page, dom, lists, gaps) {
  const SLICE = 1000; // A long list is gathered over many calls, so that a hung page still shows.

  const isShown = (frame) =>
    frame.localName === "frame" ||
    !lists ||
    (frame.checkVisibility({ visibilityProperty: true }) && Math.min(frame.offsetWidth, frame.offsetHeight) > 2);

  async function read(limits) {
    const reason = await lists?.gather(limits);
    const frames = [];
    dom.marks.clear();
    if (reason) dom.marks.set(document.documentElement, ` data-tiercrawl-incomplete="${reason}"`);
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
    return {
      url: location.href,
      charset: document.characterSet,
      html: dom.serialize().toWellFormed(),
      stillActive: page.isActive() || frames.length > 0,
      gaps: Object.assign({}, ...frames.map((frame) => frame.gaps), gaps()),
      frames,
    };
  }

  let reading = null;

  // Resolves to null while rows are still being gathered.
  async function snapshot({ maxRows, seconds }) {
    reading ??= read({ maxRows, until: Date.now() + seconds * 1000 });
    let result = reading;
    try {
      return (result = await Promise.race([reading, page.sleep(SLICE).then(() => null)]));
    } finally {
      if (result) reading = null;
    }
  }

  return { read, snapshot };
}
