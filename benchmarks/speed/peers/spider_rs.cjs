// spider-rs, a crawler in Rust that uses every core: node spider_rs.cjs SEED OUTPUT
const { writeFileSync } = require("node:fs");
const { Website, pageTitle } = require("@spider-rs/spider-rs");

const [seed, path] = process.argv.slice(2);
const lines = [];

function keep(error, page) {
  if (error) throw error;
  if (page.statusCode === 200) lines.push(JSON.stringify({ url: page.url, title: pageTitle(page) }));
}

// Its callback keeps Node alive, and may lag behind the crawl: leave once no more pages come.
function leaveWhenIdle(count) {
  if (lines.length > count) return setTimeout(leaveWhenIdle, 20, lines.length);
  writeFileSync(path, `${lines.join("\n")}\n`);
  process.exit();
}

new Website(seed).build().crawl(keep).then(() => leaveWhenIdle(-1));
