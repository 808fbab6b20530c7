import { h, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { load } from "../shared/data.js";

function App() {
  const [page, setPage] = useState(null);
  useEffect(() => void load().then(setPage), []);
  if (!page) return h("progress");
  const card = ({ name, note }) => h("div", { class: "card" }, h("h3", null, name), h("p", null, note));
  return h("main", null, h("h1", null, page.title), page.items.map(card));
}

render(h(App), document.getElementById("planner"));
