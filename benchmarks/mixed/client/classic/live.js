import { cards, load } from "../shared/data.js";

const poll = async () => {
  document.querySelector(".updates").innerHTML = cards((await load()).items);
  // Long enough for the network to fall idle, or the peer would be timed on its timeout.
  setTimeout(poll, 3000);
};
poll();
