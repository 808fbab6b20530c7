import m from "mithril";

let page = null;
const card = ({ name, note }) => m(".card", m("h3", name), m("p", note));

m.route(document.body, "/view/1", {
  "/view/:id": {
    oninit: ({ attrs }) => m.request(`/api/view/${attrs.id}`).then((data) => (page = data)),
    view: () => page && m("main", m("h1", page.title), page.items.map(card)),
  },
});
