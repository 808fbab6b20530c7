import { cards } from "../shared/data.js";

let next = `${location.pathname}/2`;
let busy = false;

$(window).on("scroll", () => {
  if (busy || !next || scrollY + innerHeight < $(document).height() - 400) return;
  busy = true;
  $.getJSON(`/api${next}`, (page) => {
    $(".notices").append(cards(page.items));
    next = page.next;
    busy = false;
  });
});
