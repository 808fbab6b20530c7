onmessage = ({ data }) => postMessage(data.sort((a, b) => a.name.localeCompare(b.name)));
