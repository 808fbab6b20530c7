import { createResource } from "solid-js";
import html from "solid-js/html";
import { render } from "solid-js/web";
import { load } from "../shared/data.js";

function App() {
  const [page] = createResource(() => load());
  const card = ({ name, note }) => html`<div class="card"><h3>${name}</h3><p>${note}</p></div>`;
  return html`<main><h1>${() => page()?.title}</h1>${() => page()?.items.map(card)}</main>`;
}

render(App, document.getElementById("root"));
