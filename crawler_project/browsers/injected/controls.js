// Finds the tabs, disclosure toggles and pagers whose content is not in the DOM until a click.
// It goes by markup alone, so that a browser without layout can tell that a page has them.
function controlFinder({ everywhere }, { displayed }) {
  const NOT_CONTENT = "dialog:not([open]), [role=dialog], [role=menu], [role=menubar], [role=search], [role=tree]";
  const SITE_FRAME = ":is(header, footer):not(main *, article *, section *), [role=banner], [role=contentinfo]";
  const CAROUSELS = ["carousel", "swiper", "slick", "slider", "splide", "glide", "flickity"];
  const CAROUSEL = `[aria-roledescription=carousel], ${CAROUSELS.map((name) => `[class*=${name}]:not(html, body)`)}`;
  const PAGERS = ["pagina", "pager", "paging"].map((name) => `[class*=${name} i], [aria-label*=${name} i]`).join();
  const BUTTONS = "button, a, [role=button], li";
  const POINTERS = ["aria-controls", "data-bs-target", "data-target", "data-tab", "href"];
  const TAB_NAME = /(?:^|\s)(?:\w+[-_]+)*tabs?(?:[-_]+(?:item|link|button|btn|title|label))?(?:\s|$)/i;
  const CURRENT_NAME = /(?<![a-z])(?:active|selected|current)/i;
  const MENU_NAME = /menu|drop-?down|modal|pop(?:up|over)|tooltip|select|filter|search|share/i;
  const COMMAND = /^\W*(?:add|buy|order|submit|send|save|delete|remove|edit|reply|report|cancel|sign|log|vote|like|follow|subscribe|share|menu)\b(?:\s+\S+){0,2}$/i;
  const NEXT = /(?<![a-z])next(?![a-z])|^[›>→❯]$/i;

  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
  const namesOf = (element) => element.getAttribute("class") ?? "";
  const isSet = (element, name) => (element.getAttribute(name) ?? "false") !== "false";

  function closest(element, selector) {
    while (element && !element.matches(selector)) element = parentOf(element);
    return element;
  }

  // The words and pictures under a node, whether or not they are shown.
  function contentOf(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data.trim();
    if (node.nodeType !== Node.ELEMENT_NODE || /^(script|style|noscript|template|svg)$/.test(node.localName)) return "";
    return node.localName === "img" ? (node.getAttribute("src") ?? "") : displayed(node).map(contentOf).join("");
  }

  const isAddress = (link) => /^(?!#(?![/!].)|javascript:|$)/i.test(link.getAttribute("href").trim());
  const isLink = (element) => [closest(element, "a[href]"), ...element.querySelectorAll("a[href]")].some((link) => link && isAddress(link));
  const isDisabled = (element) =>
    [element, element.parentElement, element.firstElementChild].some(
      (one) => one && (one.hasAttribute("disabled") || isSet(one, "aria-disabled") || /disabled(?![:\w])/i.test(namesOf(one))),
    );
  const isCurrent = (element) =>
    element.hasAttribute("aria-selected")
      ? isSet(element, "aria-selected")
      : isSet(element, "aria-current") || namesOf(element).split(/\s+/).some((name) => !name.includes(":") && CURRENT_NAME.test(name));
  const isInContent = (element) => !closest(element, `${NOT_CONTENT}, ${SITE_FRAME}, ${CAROUSEL}`) && element.checkVisibility();
  const isInLink = (element) => Boolean(closest(element, "a[href]")) && isAddress(closest(element, "a[href]"));
  const isUsable = (element) => !isDisabled(element) && !(element.matches("button") ? isInLink : isLink)(element) && !isSet(element, "aria-haspopup");

  // The element that a control names as its panel.
  function panelOf(control) {
    const ids = [control, ...control.querySelectorAll("a, button")].flatMap((one) => POINTERS.map((name) => one.getAttribute(name)));
    const root = control.getRootNode();
    return ids.map((id) => id && root.getElementById(id.replace(/^#/, "").split(" ")[0])).find(Boolean);
  }

  const isFilled = (panel) => Boolean(panel && (contentOf(panel) || panel.querySelector("iframe, video, canvas, svg, input")));

  // Whether the nearest panels around the tabs are as many as they are.
  function hasPanels(tabs, selector) {
    for (let [scope, steps] = [parentOf(tabs[0]), 0]; scope && steps < 8; scope = parentOf(scope), steps++) {
      const panels = [...scope.querySelectorAll(selector)].filter((one) => isFilled(one) && !one.contains(tabs[0]) && !tabs.includes(one));
      const sets = groups(panels, (one) => (selector.includes("class") ? one.parentElement : null));
      if (panels.length) return sets.some((set) => set.length >= tabs.length);
    }
    return false;
  }

  function groups(elements, keyOf) {
    const found = new Map();
    for (const element of elements) {
      const key = keyOf(element);
      found.get(key)?.push(element) ?? found.set(key, [element]);
    }
    return [...found.values()];
  }

  // Sets of tabs that lack panels. A set is `stated` if it has ARIA's roles, and not only a name.
  function tabSets() {
    const stated = groups(everywhere("[role=tab]"), (tab) => closest(tab, "[role=tablist]") ?? parentOf(tab));
    const isNamed = (one) => TAB_NAME.test(namesOf(one)) && !one.closest("[role=tab]") && !one.querySelector("[role=tab]");
    const named = everywhere("[class*=tab i]").filter(isNamed);
    const isLabel = (one) => contentOf(one) && contentOf(one).length < 60 && !one.querySelector("p, input, select");
    const candidates = new Set(named.flatMap((one) => [one, ...one.querySelectorAll(":scope > :is(li, button), :scope > ul > li")]));
    const isRow = (tabs) => tabs.every(isLabel) && tabs.filter((tab) => isCurrent(tab) || [...tab.children].some(isCurrent)).length === 1;
    const sets = [
      ...stated.map((tabs) => ({ tabs, stated: true })),
      ...groups(candidates, (one) => one.parentElement).filter(isRow).map((tabs) => ({ tabs, stated: false })),
    ];
    return sets.flatMap(({ tabs, stated }) => {
      const lacksPanel = (tab) => !isCurrent(tab) && isUsable(tab) && !isFilled(panelOf(tab)) && (stated || !COMMAND.test(tab.textContent.trim()));
      const closed = tabs.length > 1 ? tabs.filter(lacksPanel).filter(isInContent) : [];
      const panels = stated ? "[role=tabpanel]" : "[role=tabpanel], [class*=pane i], [class*=content i]";
      return closed.length && !hasPanels(tabs.filter(isUsable), panels) ? [{ tabs, closed, stated }] : [];
    });
  }

  // The closed toggles of accordions that have nothing beside them to show.
  function toggles() {
    const isTitle = (one) =>
      /\p{L}{2}/u.test(contentOf(one)) &&
      !COMMAND.test(one.textContent.trim()) &&
      !MENU_NAME.test(namesOf(one).replace(/\S*select-none/, "") + ["id", "aria-label", "data-toggle", "data-bs-toggle"].map((name) => one.getAttribute(name)));
    const all = everywhere(":is(button, [role=button])[aria-expanded]:not([role=combobox], [role=tab], summary)");
    const titles = all.filter((one) => isUsable(one) && isTitle(one) && !closest(one, "nav, aside, form, [role=navigation]"));
    return groups(titles, (one) => one.localName + one.classList[0]).flatMap((alike) => {
      const counts = new Map();
      for (let node of alike) for (; node; node = parentOf(node)) counts.set(node, (counts.get(node) ?? 0) + 1);
      const lacksPanel = (toggle) => {
        if (toggle.hasAttribute("aria-controls")) return !isFilled(panelOf(toggle));
        if (alike.length < 2 || isFilled(panelOf(toggle))) return false;
        let item = toggle;
        while (counts.get(parentOf(item)) === 1) item = parentOf(item);
        const next = item.nextElementSibling;
        const beside = next && !counts.has(next) && item !== alike.at(-1) ? contentOf(next) : "";
        return contentOf(item).length + beside.length - contentOf(toggle).length < 20;
      };
      const closed = alike.filter((one) => !isSet(one, "aria-expanded") && lacksPanel(one) && isInContent(one));
      return closed.length ? [closed] : [];
    });
  }

  // The button that leads on from a pager's current page. A disabled "Next" marks the last one.
  function nextIn(pager) {
    const buttons = [...pager.querySelectorAll(BUTTONS)].filter((one) => !one.querySelector(BUTTONS));
    const labelsOf = (one) => [contentOf(one), one.getAttribute("aria-label"), one.title, namesOf(one), namesOf(one.parentElement)];
    const isJump = (one) => /jump|\d/i.test(one.title + namesOf(one.parentElement).replace(/\S*\d\S*/g, ""));
    const next = buttons.find((one) => !isJump(one) && labelsOf(one).some((label) => NEXT.test(label ?? "")));
    const numbered = [...pager.querySelectorAll("*")].filter((one) => /^\d+$/.test(contentOf(one)));
    const current = numbered.find(isCurrent);
    const button = next ?? (current && buttons.find((one) => contentOf(one) === String(Number(contentOf(current)) + 1)));
    return button && !isDisabled(button) && button.checkVisibility() ? button : null;
  }

  // Every pager that works by script, on whichever of its pages it is.
  function pagers() {
    if (document.querySelector(":is(a, link)[rel~=next][href]:not([href^='#'], [href^='javascript:'])")) return [];
    const small = everywhere(PAGERS).filter((one) => one.querySelector(BUTTONS) && one.textContent.replace(/\s/g, "").length < 200);
    const outermost = small.filter((one) => !small.some((other) => other !== one && other.contains(one)));
    return outermost.filter((one) => !isLink(one) && isInContent(one));
  }

  // What the page has: the `reason` to flag it with if it is left unclicked, and whether a click
  // `mayAdd` to it.
  function signs({ turnsPages }) {
    try {
      const sets = tabSets();
      const reason = sets.some((set) => set.stated) ? "closed_panel" : turnsPages && pagers().some(nextIn) ? "next_page" : null;
      return { reason, mayAdd: Boolean(reason || sets.length || toggles().length) };
    } catch {
      return { reason: null, mayAdd: false }; // The page has replaced parts of the DOM's interface.
    }
  }

  return { signs, tabSets, toggles, pagers, nextIn, panelOf, closest, contentOf, isCurrent, isInLink };
}
