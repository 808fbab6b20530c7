setTimeout(() => {
  document.getElementById("chat-root").innerHTML = "<button>Chat with us</button>";
}, 300);
