export const load = (path = location.pathname) => fetch(`/api${path}`).then((reply) => reply.json());

export const state = () => JSON.parse(document.getElementById("state").textContent);

export const cards = (items) =>
  items.map(({ name, note }) => `<div class="card"><h3>${name}</h3><p>${note}</p></div>`).join("");
