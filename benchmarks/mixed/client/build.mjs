// Bundles the sites' scripts into dist/, as a production build would.
import { readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";
import { compile } from "svelte/compiler";

const svelte = (generate) => ({
  name: "svelte",
  setup(bundler) {
    bundler.onLoad({ filter: /\.svelte$/ }, ({ path }) => ({
      contents: compile(readFileSync(path, "utf8"), { filename: path, generate }).js.code,
    }));
  },
});
const entries = (folder) => readdirSync(folder).map((name) => `${folder}/${name}`);
const common = {
  bundle: true,
  minify: true,
  jsx: "automatic",
  logLevel: "warning",
  define: {
    "process.env.NODE_ENV": '"production"',
    __VUE_OPTIONS_API__: "true",
    __VUE_PROD_DEVTOOLS__: "false",
    __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
  },
};
const browser = { ...common, outdir: "dist/assets", plugins: [svelte("client")] };

await build({ ...browser, entryPoints: [...entries("client/classic"), "client/site.css"], entryNames: "[name]" });
await build({ ...browser, entryPoints: entries("client/modules"), format: "esm", splitting: true });
await build({
  ...common,
  entryPoints: ["client/prerender.jsx"],
  outfile: "dist/prerender.cjs",
  platform: "node",
  plugins: [svelte("server")],
});
