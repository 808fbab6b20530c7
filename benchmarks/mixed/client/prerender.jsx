// Reads [framework, [props, ...]] on standard input and prints each page's server-rendered HTML.
import { readFileSync } from "node:fs";
import { renderToString } from "react-dom/server";
import { render } from "svelte/server";
import { createSSRApp } from "vue";
import { renderToString as renderVue } from "vue/server-renderer";
import Guide from "./shared/Guide.svelte";
import { Recipe } from "./shared/recipe.js";
import { Shop } from "./shared/shop.jsx";

const renderers = {
  react: (props) => renderToString(<Shop {...props} />),
  vue: (props) => renderVue(createSSRApp(Recipe, props)),
  svelte: (props) => render(Guide, { props }).body,
};
const [framework, pages] = JSON.parse(readFileSync(0, "utf8"));
Promise.all(pages.map(renderers[framework])).then((html) => console.log(JSON.stringify(html)));
