import { cards } from "../shared/data.js";

$(() => {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "light";
  $("pre").before('<button class="copy">Copy</button>');
  $("h2[id]").each((_, heading) => $(heading).append(`<a href="#${heading.id}">¶</a>`));
  const query = new URLSearchParams(location.search).get("q");
  if (!query) return;
  $.getJSON("/searchindex.json", (index) => $("#search-results").html(cards(index[query])));
});
