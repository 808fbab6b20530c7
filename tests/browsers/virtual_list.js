// One virtual list, built in any of the ways that libraries build them.
function virtualList({ rows = 60, columns = 0, ...how }) {
  const make = (parent, style, name = "") =>
    parent.appendChild(Object.assign(document.createElement("div"), { style, className: name }));
  const heightOf = (n) => (how.uneven ? 20 + ((n * 7) % 5) * 12 : 30);
  const tops = [0];
  for (let n = 0; n < rows; n++) tops.push(tops[n] + heightOf(n));

  const host = document.querySelector("#list");
  const root = how.shadow ? host.attachShadow({ mode: "open" }) : host;
  const overflow = how.wheel ? "hidden" : "auto";
  const pane = make(root, how.window ? "" : `height: 300px; width: 600px; overflow: ${overflow}`);
  const size = `position: relative; height: ${how.wheel ? 300 : tops[rows]}px`;
  const pinned = how.pinned && make(pane, `${size}; float: left; width: 100px`);
  const body = make(pane, `${size}; width: ${columns * 200 || 400}px; margin-left: ${pinned ? 100 : 0}px`);
  let [wheeled, timer, loaded] = [0, 0, how.request ? 20 : rows];

  function fill(row, n) {
    if (!columns) return (row.innerHTML = n >= loaded ? "Loading…" : how.same ? "same" : `<a href="/r/${n}">row ${n}</a>`);
    row.replaceChildren();
    const first = Math.floor(pane.scrollLeft / 200);
    for (let at = Math.min(columns - 1, first + 3); at >= first; at--) {
      make(row, `position: absolute; left: ${at * 200}px; width: 200px`).append(`cell ${n}.${at}`);
    }
  }

  function draw() {
    const top = how.window ? -body.getBoundingClientRect().top : how.wheel ? wheeled : pane.scrollTop;
    const height = how.window ? innerHeight : 300;
    const shown = [...Array(rows).keys()].filter((n) => tops[n + 1] > top && tops[n] < top + height);
    for (const parent of pinned ? [pinned, body] : [body]) {
      if (!how.recycle) parent.replaceChildren();
      for (const node of parent.children) node.style.transform = "translateY(-9999px)";
      for (const n of shown) {
        while (how.recycle && parent.children.length < 16) make(parent, "", "row");
        const row = how.recycle ? parent.children[n % 16] : make(parent, "", "row");
        const place = how.recycle ? `transform: translateY(${tops[n]}px)` : `top: ${tops[n] - wheeled}px`;
        row.style = `position: absolute; width: 100%; height: ${heightOf(n)}px; ${place}`;
        parent === pinned ? (row.innerHTML = `<b>key ${n}</b>`) : fill(row, n);
      }
    }
    if (shown.at(-1) >= loaded) fetch("/more").then(() => ((loaded = shown.at(-1) + 15), draw()));
  }

  const later = () => (clearTimeout(timer), (timer = setTimeout(draw, 120)));
  if (!how.wheel) (how.window ? window : pane).addEventListener("scroll", how.debounce ? later : draw);
  else {
    pane.addEventListener("wheel", ({ deltaY }) => {
      wheeled = Math.max(0, Math.min(tops[rows] - 300, wheeled + deltaY * 0.4));
      draw();
    });
  }
  draw();
}
