// Clicks tabs, disclosure toggles and pagers, and adds what each shows to a copy of the page as it
// was before. The crawler blocks the requests that could change the site meanwhile, in clicks.py.
function clicker(page, dom, controls, lists) {
  const { layout, rows } = lists;
  const { parentOf, elementsIn, kindOf, contains } = layout;
  const { contentOf } = controls;
  const MAX_PANELS = 200;
  const SENTENCE = 40;
  const now = performance.now.bind(performance);

  // Ways out of the page that the crawler cannot intercept. They stay shut after the first click.
  const guard = { isOn: false, withheld: 0, destination: null };
  page.hook(WebSocket.prototype, "send", (_, call) => (guard.isOn ? void guard.withheld++ : call()));
  page.hook(window.RTCDataChannel?.prototype, "send", (_, call) => (guard.isOn ? void guard.withheld++ : call()));
  page.hook(Navigator.prototype, "sendBeacon", (_, call) => guard.isOn || call());
  page.hook(window, "open", (_, call) => (guard.isOn ? null : call()));

  function shutExits() {
    guard.isOn = true;
    addEventListener("submit", (event) => event.preventDefault(), true);
    window.navigation?.addEventListener("navigate", (event) => {
      guard.destination = event.destination.url;
      if (!event.destination.sameDocument) event.preventDefault();
    });
  }

  function contentsByElement() {
    const contents = new Map();
    (function visit(node) {
      if (!(node instanceof Element) || !node.firstElementChild) {
        const content = contentOf(node);
        if (node instanceof Element && content) dom.displayed(node).forEach(visit);
        return contents.set(node, content).get(node);
      }
      return contents.set(node, node.localName === "svg" ? "" : dom.displayed(node).map(visit).join("")).get(node);
    })(document.body);
    return contents;
  }

  // The outermost elements under `node` that have content, and had none `before`.
  const added = (node, before, after) =>
    elementsIn(node).flatMap((child) => {
      if (!after.get(child) || before.get(child) === after.get(child)) return [];
      return before.get(child) ? added(child, before, after) : [child];
    });

  // The elements nearest to the controls, but apart from them, whose content has changed.
  function changedBeside(group, before, after) {
    const isChanged = (one) => after.get(one) && before.get(one) !== after.get(one);
    for (let scope = parentOf(group[0]); scope; scope = parentOf(scope)) {
      const found = elementsIn(scope).filter((one) => isChanged(one) && !group.some((control) => contains(one, control)));
      if (found.length) return found;
    }
    return [];
  }

  // Resolves to the reason why the page still shows more than `copy` holds, or to null.
  async function run(copy, limits) {
    const { neverClick, maxRequests, maxRows, until, turnsPages } = limits;
    const known = [contentOf(document.body)];
    const isKnown = (content) => known.some((one) => one.includes(content));
    let [requests, panels] = [0, 0];

    // Libraries differ in the event that they act on. Returns whether the control may be clicked.
    function press(control) {
      let target = control;
      const inner = (one) => one.childElementCount === 1 && contentOf(one.firstElementChild) === contentOf(one) && one.firstElementChild;
      while (inner(target) instanceof HTMLElement) target = inner(target);
      const acts = controls.closest(target, ["form, [form], label", neverClick].filter(Boolean).join()) || controls.isInLink(target);
      if (acts || !control.isConnected || requests >= maxRequests || Date.now() > until) return false;
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        const how = { bubbles: true, cancelable: true, composed: true, view: window, pointerType: "mouse", detail: 1 };
        target.dispatchEvent(new (type.startsWith("mouse") ? MouseEvent : PointerEvent)(type, how));
      }
      return true;
    }

    // Clicks, and waits until `find` gives elements that are not loading. Resolves to null if the
    // click was refused or its content never came.
    async function click(targets, find, patient = true) {
      const [before, since, asked] = [contentsByElement(), now(), layout.requestCount()];
      if (!targets.every(press)) return null;
      const look = () => {
        const after = contentsByElement();
        const found = find(before, after);
        const isBusy = (one) => rows.isPlaceholder(after.get(one)) || one.matches("[aria-busy=true]") || one.querySelector("[aria-busy=true]");
        const isLoading = found.some(isBusy);
        const isEmptied = !found.length && after.get(document.body).length < before.get(document.body).length;
        const signature = found.map((one) => after.get(one)).join();
        return { found, before, after, signature, isLoading, ready: found.length > 0 && !isLoading, expected: isLoading || isEmptied };
      };
      const seen = await rows.rest(look, since, patient);
      if (layout.requestCount() > asked) requests++;
      return seen.isLoading ? null : seen;
    }

    // Resolves to whether the elements hold all that they show.
    async function keep(elements) {
      let whole = true;
      for (const element of elements.filter((one) => !isKnown(contentOf(one)))) {
        whole = (await lists.gatherIn(element, limits)) && whole;
        copy.insert(element, dom.write(element));
      }
      known.push(...elements.map(contentOf));
      return whole;
    }

    // A framework may build a control anew at every click.
    const current = (control) =>
      control.isConnected ? control : (page.everywhere(control.localName).findLast((one) => contentOf(one) === contentOf(control) && one.role === control.role) ?? control);

    async function openTabs({ tabs, closed, stated }) {
      let whole = true;
      for (const tab of closed) {
        const find = (before, after) => changedBeside(tabs.map(current), before, after);
        const seen = panels++ < MAX_PANELS && (await click([current(tab)], find));
        if (!seen) {
          // Tabs that are such only by name may be a form's own switch.
          whole &&= !stated && Boolean(controls.closest(tab, "form"));
          continue;
        }
        const { found, before, after } = seen;
        if (!found.length && !stated) return whole;
        if (!found.length) whole &&= controls.isCurrent(current(tab));
        const panel = found.flatMap((one) => [one, ...one.querySelectorAll("[role=tabpanel]")]).find((one) => one === controls.panelOf(current(tab)));
        const near = panel ? [panel] : found;
        const isApart = (one) => ![...near, ...tabs.map(current)].some((other) => contains(other, one) || contains(one, other));
        const far = added(document.body, before, after).filter((one) => after.get(one).length > SENTENCE && isApart(one));
        const isInside = (control) => near.some((one) => contains(one, control));
        const hasMore =
          controls.tabSets().some((set) => set.stated && isInside(set.tabs[0])) ||
          (turnsPages && controls.pagers().filter(isInside).some(controls.nextIn));
        whole = (await keep([...near, ...far])) && whole && !hasMore;
      }
      return whole;
    }

    async function openToggles(toggles) {
      const isOverlay = (one) => one.matches("dialog, [role=dialog], [role=menu], [role=listbox]") || getComputedStyle(one).position === "fixed";
      const find = (before, after) => added(document.body, before, after).filter((one) => !toggles.some((toggle) => contains(toggle, one)));
      const isOpen = (toggle) => current(toggle).ariaExpanded === "true";
      const asked = requests;
      let [waiting, whole, together] = [toggles.slice(0, MAX_PANELS), toggles.length <= MAX_PANELS, false];
      for (let round = 0; waiting.length; round++) {
        const batch = together ? waiting : waiting.slice(0, 1);
        const seen = await click(batch.map(current), find);
        if (!seen) return false;
        const found = seen.found.filter((one) => !isOverlay(one));
        if (!round && !found.length) return true;
        // Panels that say the same are each their toggle's own.
        for (const panel of found) {
          whole = (await lists.gatherIn(panel, limits)) && whole;
          if (!known[0].includes(contentOf(panel)) || contentOf(panel).length < SENTENCE) copy.insert(panel, dom.write(panel));
        }
        waiting = together ? waiting.filter((one) => !isOpen(one)) : waiting.slice(1);
        // If two stay open side by side and ask for nothing, the rest can share one wait.
        together = round === 1 && requests === asked && toggles.slice(0, 2).every(isOpen);
      }
      return whole;
    }

    // The element whose children are the rows of a page.
    function listIn(elements, before, after) {
      const isChanged = (one) => after.get(one) && before.get(one) !== after.get(one);
      const largest = (some) => some.reduce((a, b) => (after.get(b).length > after.get(a).length ? b : a));
      for (let node = largest(elements); ; ) {
        const changed = elementsIn(node).filter(isChanged);
        if (node.matches("tbody, ul, ol, [role=rowgroup], [role=list]") && changed.length) return node;
        if (!changed.length || node.matches("tr, li, article, [role=row]")) return parentOf(node);
        const main = largest(changed);
        const areRows = changed.filter((one) => kindOf(one) === kindOf(main)).length > 1;
        if (areRows && !main.querySelector("tbody, [role=rowgroup]")) return node;
        node = main;
      }
    }

    async function turnPages(at) {
      const pager = () => controls.pagers()[at];
      const address = () => (guard.destination ?? location.href).split("#")[0];
      const pages = new Set();
      let [count, patient] = [0, true];
      guard.destination = null;
      const start = address();
      for (let next; (next = pager() && controls.nextIn(pager())); ) {
        // A pager's own count of rows changes before the rows do.
        const isCount = (content) => content.length < 2 * SENTENCE && /\d\s*(?:to|of|[-–/])\s*\d/.test(content);
        const find = (before, after) => {
          const others = new Map([...after].map(([one, content]) => [one, isCount(content) && !one.closest?.("tr, li") && !one.querySelector?.("tr, li") ? "" : content]));
          return changedBeside([pager() ?? next], before, others);
        };
        const asked = requests;
        const seen = count < maxRows && (await click([next], find, patient));
        if (address() !== start) {
          // Its pages have addresses, so each is a page of its own.
          copy.insert(document.body.lastChild, dom.tags(Object.assign(document.createElement("a"), { rel: "next", href: address() })).join(""));
          return false;
        }
        if (!seen) return false;
        // Some pagers never disable their button.
        if (!seen.found.length) return pages.size > 0 && requests === asked;
        const list = listIn(seen.found, seen.before, seen.after);
        // Each page of a virtual list would have to be scrolled too.
        if ([...dom.substitutes.keys()].some((done) => seen.found.some((one) => contains(one, done)))) return false;
        const fresh = elementsIn(list).filter((row) => seen.after.get(row) && seen.before.get(row) !== seen.after.get(row) && !contains(row, pager()));
        const isRow = (row) => fresh.some((one) => kindOf(one) === kindOf(row)) && row.matches("tr, li, [role=row]") && row.checkVisibility();
        const shown = elementsIn(list).filter((row) => fresh.includes(row) || isRow(row));
        const content = shown.map(contentOf).join("");
        if (pages.has(content) || known[0].includes(content)) return true;
        pages.add(content);
        copy.insert(shown.at(-1), shown.map(dom.write).join("\n"));
        count += shown.length;
        patient = seen.late || requests > asked;
      }
      return Boolean(pager());
    }

    // A service worker's requests are not intercepted.
    if (navigator.serviceWorker?.controller) return controls.signs(limits).reason ?? "closed_panel";
    shutExits();
    let reason = null;
    const sets = controls.tabSets();
    // Toggles and pagers come first, since another tab takes them away.
    for (const toggles of controls.toggles()) if (!(await openToggles(toggles))) reason = "closed_panel";
    const turning = turnsPages ? controls.pagers().flatMap((pager, at) => (copy.has(pager) && controls.nextIn(pager) ? [at] : [])) : [];
    for (const at of turning) if (!(await turnPages(at))) reason = "next_page";
    for (const set of sets.toReversed()) if (!(await openTabs(set))) reason = "closed_panel";
    // A message that was withheld may have asked for content.
    return reason ?? (guard.withheld ? (turning.length ? "next_page" : "closed_panel") : null);
  }

  return { run };
}
