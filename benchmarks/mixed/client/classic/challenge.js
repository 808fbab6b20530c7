// A mock of a managed challenge. Like the real ones, it wants a browser that can paint.
const { cookie } = document.currentScript.dataset;

setTimeout(() => {
  const context = document.createElement("canvas").getContext("2d");
  context.fillStyle = "rgb(12, 34, 56)";
  context.fillRect(0, 0, 2, 2);
  const proof = context.getImageData(0, 0, 1, 1).data.join("-");
  if (proof !== "12-34-56-255") return;
  document.cookie = `${cookie}=${proof}; path=/`;
  location.reload();
}, 300);
