// One bundle for the whole site: each page names the widget that it wants.
import { cards, load } from "../shared/data.js";

const widgets = {
  // Reads a painted pixel back, as a choropleth does to find the region under a point.
  async heatmap(show) {
    const { items } = await load();
    const context = document.querySelector("canvas").getContext("2d");
    context.fillStyle = "#c00";
    context.fillRect(0, 0, 40 * items.length, 40);
    show(items.filter((_, column) => context.getImageData(40 * column + 20, 20, 1, 1).data[0]));
  },
  // The chart only repeats the table that the server sent.
  chart() {
    const context = document.querySelector("canvas").getContext("2d");
    document.querySelectorAll(".card").forEach((card, row) => {
      context.fillRect(0, 12 * row, card.textContent.length, 10);
    });
  },
  async globe(show, panel) {
    const gl = document.querySelector("canvas").getContext("webgl");
    if (!gl) return void (panel.textContent = "The globe is not available on this device.");
    const pixel = new Uint8Array(4);
    gl.clearColor(0, 0, 1, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    if (pixel[2]) show((await load()).items);
  },
  async sorted(show) {
    const worker = new Worker("/assets/sorter.js");
    worker.onmessage = ({ data }) => show(data);
    worker.postMessage((await load()).items);
  },
  async cached(show) {
    const { items } = await load();
    const opening = indexedDB.open("observatory");
    opening.onupgradeneeded = () => opening.result.createObjectStore("pages");
    opening.onsuccess = () => {
      const store = opening.result.transaction("pages", "readwrite").objectStore("pages");
      store.put(items, location.pathname);
      store.get(location.pathname).onsuccess = ({ target }) => show(target.result);
    };
  },
};

const panel = document.querySelector("[data-widget]");
widgets[panel.dataset.widget]((items) => (panel.innerHTML = cards(items)), panel);
