import { cards, load } from "../shared/data.js";

const end = document.querySelector(".feed-end");
let next = `${location.pathname}/2`;
let busy = false;

new IntersectionObserver(async ([entry]) => {
  if (!entry.isIntersecting || busy || !next) return;
  busy = true;
  const page = await load(next);
  end.insertAdjacentHTML("beforebegin", cards(page.items));
  next = page.next;
  busy = false;
}).observe(end);
