// Finds what would make a page load more, and does it. A page that nothing watches the scrolling
// of costs nothing here.
function scroller(page, { hasLayout, maxScrolls }) {
  const { hook, sleep, everywhere, renewPatience, deferIntervals, growthCount } = page;
  const LOAD_MORE = /^(load|show|view|see) (\d+ )?more\b|^more (results|items|posts|products)\b/i;
  const LINK = "a[href]:not([href^='#'], [href^='javascript:'])";
  const FRAME = 16;
  const MAX_STOPS = 12;

  const nextFrame = requestAnimationFrame.bind(window);
  const frame = () => Promise.race([new Promise((drawn) => nextFrame(drawn)), sleep(250)]);
  const listeners = new Set();
  const wheeled = new Set();
  const sentinels = new Map();
  const seen = new WeakSet();
  const state = { scrolled: false, sentinel: false };

  // Lightpanda's window has a copy of its own.
  for (const owner of [EventTarget.prototype, window]) {
    if (!Object.hasOwn(owner, "addEventListener")) continue;
    hook(owner, "addEventListener", ([type], call, target) => {
      if (type === "scroll") listeners.add(target ?? window);
      if (type === "wheel" || type === "mousewheel") wheeled.add(target);
      return call();
    });
  }

  // Links are mostly observed to prefetch them, and pictures to load them late. But a feed may end
  // in one, so the last that an observer was given is tried, without counting as a sign of a feed.
  const UNLIKELY = "a, img, picture, video, iframe";
  const lastUnlikely = new WeakMap();
  const observers = window.IntersectionObserver?.prototype;
  hook(observers, "observe", ([target], call, observer) => {
    call();
    if (target.matches(UNLIKELY)) {
      sentinels.delete(lastUnlikely.get(observer));
      lastUnlikely.set(observer, target);
    } else {
      state.sentinel = true;
    }
    sentinels.set(target, observer);
  });
  hook(observers, "unobserve", ([target], call) => (sentinels.delete(target), call()));
  hook(observers, "disconnect", (_, call, observer) => {
    for (const [target, owner] of sentinels) if (owner === observer) sentinels.delete(target);
    return call();
  });

  if (!hasLayout) {
    // Without layout everything is in view, so a feed that observes its last item never stops.
    const rounds = new Set();
    hook(window, "IntersectionObserver", (args, call) => {
      const callback = args[0];
      args[0] = function (...values) {
        if (rounds.add(growthCount()).size <= maxScrolls + 1) Reflect.apply(callback, this, values);
      };
      return call();
    });
  }

  // React listens to every event at its root, whether or not a component cares.
  const isReactRoot = (node) => Object.keys(node).some((key) => key.startsWith("_reactListening"));

  function watchers() {
    const found = [...listeners].filter(
      (target) => target === window || (target.isConnected && !isReactRoot(target)),
    );
    if (window.onscroll || document.onscroll || document.body?.onscroll) found.push(window);
    return [...new Set([...found, ...everywhere("[onscroll]")])];
  }

  // An observer reports only changes, and a sentinel may leave the view and return within a frame.
  function observeAnew(target) {
    const observer = sentinels.get(target);
    observer?.unobserve(target);
    observer?.observe(target);
  }

  async function scroll() {
    const targets = [...sentinels.keys()].filter((target) => target.isConnected);
    const watching = watchers();
    if (targets.length + watching.length === 0) return false;
    state.scrolled = true;

    if (!hasLayout) {
      for (const target of watching) target.dispatchEvent(new Event("scroll"));
      targets.forEach(observeAnew);
      await sleep(FRAME);
      return true;
    }

    // Sections that fill when seen may lie anywhere above the bottom.
    let stops = 0;
    for (const target of targets.filter((target) => !seen.has(target))) {
      if (stops === MAX_STOPS) break;
      seen.add(target);
      const { top, bottom } = target.getBoundingClientRect();
      if (top >= 0 && bottom <= innerHeight) continue;
      target.scrollIntoView({ block: "start", behavior: "instant" });
      stops++;
      await frame();
      await frame();
    }
    const panes = new Set([document.scrollingElement, ...watching]);
    for (let node = targets.at(-1); node; node = node.parentElement) panes.add(node);
    let moved = stops > 0;
    for (const pane of panes) {
      if (!(pane instanceof Element)) continue;
      const before = pane.scrollTop;
      pane.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
      moved ||= pane.scrollTop !== before;
    }
    targets.forEach(observeAnew);
    if (!moved) {
      // A feed whose first items fit the window cannot be scrolled, but it still listens.
      for (const target of watching) target.dispatchEvent(new Event("scroll"));
    }
    await frame();
    await frame();
    return true;
  }

  const wording = (node) => node.textContent.trim().replace(/\s+/g, " ");
  const listingOf = (url) => url.replace(/(\/page[/-]?\d+)?\/?([?#].*)?$/, "");

  // The rule of web/pagination/load_more.py. Links with different targets belong to the items.
  function worded() {
    const found = everywhere("button, [role=button], a").filter((node) => LOAD_MORE.test(wording(node)));
    const continues = (node) =>
      /^load/i.test(wording(node)) || listingOf(node.closest(LINK).href) === listingOf(location.href);
    const links = found.filter((node) => node.closest(LINK) && continues(node) && node.checkVisibility());
    const isOne = new Set(links.map((node) => node.closest(LINK).href)).size === 1;
    return found.filter((node) => !node.closest(LINK) || (isOne && links.includes(node)));
  }

  function button(selector, acts) {
    const candidates = selector === "auto" ? worded() : everywhere(selector);
    return candidates.findLast((node) => !node.disabled && node.checkVisibility() && !acts(node));
  }

  // The URL that a click would ask for, as far as the markup tells.
  function targetOf(node) {
    const named = ["formaction", "hx-get", "data-url", "data-href"].map((n) => node.getAttribute(n));
    const form = node.type === "submit" ? node.form?.getAttribute("action") : null;
    const written = [...named, node.closest("a[href]")?.getAttribute("href"), form].find(Boolean);
    return written && URL.canParse(written, document.baseURI) && new URL(written, document.baseURI).href;
  }

  function texts(node, found = new Set()) {
    if (node.nodeType === Node.TEXT_NODE && node.data.trim()) found.add(node.data.trim());
    for (const child of node.childNodes ?? []) texts(child, found);
    return found;
  }

  let clicked = null;

  // The page's handlers run, and the link is then kept from being followed.
  function clickLink(node) {
    const click = { url: node.closest(LINK).href, before: texts(document.body), navigates: false };
    for (const own of texts(node.closest(LINK))) click.before.delete(own);
    const event = new MouseEvent("click", { bubbles: true, cancelable: true, composed: true, view: window });
    const cancel = () => event.preventDefault();
    hook(event, "stopPropagation", (_, call) => (call(), cancel()));
    hook(event, "stopImmediatePropagation", (_, call) => (call(), cancel()));
    const last = () => ((click.navigates = !event.defaultPrevented), cancel());
    window.addEventListener("click", last);
    node.dispatchEvent(event);
    window.removeEventListener("click", last);
    clicked = click;
  }

  // What came of the last link: whether it `navigates`, or a script has `replaced` the listing.
  function linkOutcome() {
    const { url, before, navigates } = clicked;
    const after = texts(document.body);
    const lost = [...before].filter((text) => !after.has(text)).length;
    const gained = after.size - (before.size - lost);
    return { url, navigates, replaced: lost * 2 > gained };
  }

  // Resolves to what was done: "click", "link", "scroll", or null if there is nothing to do. It is
  // { link } for one that may not be clicked, "refused" if the only buttons act, and { url } if the
  // crawler must first say whether that one does.
  async function advance({ loadMore, neverClick, acting, clicksLinks }) {
    deferIntervals();
    const scrolled = await scroll();
    const acts = (node) => neverClick && (node.closest(neverClick) || acting[targetOf(node)]);
    const more = loadMore && button(loadMore, acts);
    const url = more && neverClick && targetOf(more);
    if (url && !(url in acting)) return { url };
    if (loadMore && !more && !scrolled && button(loadMore, () => false)) return "refused";
    const link = more && more.closest(LINK);
    if (link && !clicksLinks) return { link: link.href };
    if (link) clickLink(more);
    else if (more) more.click();
    if (!more && !scrolled) return null;
    renewPatience();
    return link ? "link" : more ? "click" : "scroll";
  }

  // Whether the page can tell that `target`, an element or the window, has been scrolled.
  function listens(target) {
    if (target !== window) return (listeners.has(target) && !isReactRoot(target)) || Boolean(target.onscroll);
    return sentinels.size > 0 || watchers().some((one) => one === window || one === document);
  }

  // The same, but an observer inside an element counts too.
  const follows = (target) => listens(target) || sentinels.size > 0;

  // An element whose scrolling or wheel the page follows.
  const innerPane = () =>
    [...listeners, ...wheeled, ...everywhere("[onscroll], [onwheel]")].find(
      (one) => one instanceof Element && one.isConnected && !one.matches("html, body") && !isReactRoot(one),
    );

  const isWheeled = (element) => (wheeled.has(element) && !isReactRoot(element)) || Boolean(element.onwheel);
  return { advance, linkOutcome, state, frame, listens, follows, isWheeled, innerPane, isReactRoot };
}
