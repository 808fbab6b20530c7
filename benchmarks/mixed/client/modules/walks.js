import { hydrate } from "svelte";
import { state } from "../shared/data.js";
import Guide from "../shared/Guide.svelte";

hydrate(Guide, { target: document.getElementById("svelte"), props: state() });
