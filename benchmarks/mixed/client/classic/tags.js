// What a tag manager adds to a page: none of it is the page's content.
const add = (html) => document.body.insertAdjacentHTML("beforeend", html);

fetch("/collect", { method: "POST", body: location.pathname, keepalive: true });
add(`<div class="consent" role="dialog"><p>We and our partners store cookies on your device to
  measure audiences and to personalise advertising. You can change your mind at any time.</p>
  <button>Accept all</button> <button>Manage choices</button></div>`);

const clock = document.querySelector(".today");
if (clock) {
  const tick = () => (clock.textContent = new Date().toUTCString());
  tick();
  setInterval(tick, 1000);
}
for (const slot of document.querySelectorAll(".ad-slot")) {
  fetch("/api/offers")
    .then((reply) => reply.json())
    .then((offers) => {
      const offer = offers[Math.floor(Math.random() * offers.length)];
      slot.innerHTML = `<small>Advertisement</small> <a href="/offer">${offer}</a>`;
    });
}
