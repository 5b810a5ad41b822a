"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const severities = ["info", "warning", "error"];
const pageSize = 200;
let matching = [];

function addText(parent, tag, text) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function showMore() {
  const body = byId("rows");
  for (const row of matching.slice(body.rows.length, body.rows.length + pageSize)) {
    const tr = body.insertRow();
    tr.className = severities[row.v];
    addText(tr, "td", row.t);
    addText(tr, "td", severities[row.v] + " " + row.s);
    addText(tr, "td", row.o);
    addText(addText(tr, "td", row.m), "code", data.files[row.f] + ":" + row.l);
  }
  byId("more").hidden = body.rows.length >= matching.length;
}

function filter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter((word) => word && word !== "-");
  const least = Number(byId("severity").value);
  const found = data.rows.filter((row) => {
    row.text ??= [row.t, row.s, row.o, row.m].join(" ").toLowerCase();
    return row.v >= least && words.every((word) => word[0] === "-" ? !row.text.includes(word.slice(1)) : row.text.includes(word));
  });
  // A word that is looked for finds routine entries too.
  const withRoutine = byId("routine").checked || words.some((word) => word[0] !== "-");
  matching = found.filter((row) => withRoutine || !row.r);
  const hidden = found.length - matching.length;
  byId("count").textContent = matching.length + " of " + data.rows.length + (hidden ? ", " + hidden + " routine hidden" : "");
  byId("rows").replaceChildren();
  showMore();
}

byId("controls").addEventListener("input", filter);
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", showMore);
for (const link of document.querySelectorAll("a[data-filter]")) {
  link.addEventListener("click", () => {
    byId("filter").value = link.dataset.filter;
    filter();
  });
}

// unfold opens the part that a link leads to, and the folds around it.
function unfold(id) {
  const target = byId(id);
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target?.scrollIntoView();
}

for (const link of document.querySelectorAll("a[href^='#']")) {
  link.addEventListener("click", () => unfold(link.hash.slice(1)));
}
byId("filter").value = new URLSearchParams(location.search).get("q") ?? "";
byId("timeline").open = byId("filter").value !== "";
filter();
unfold(location.hash.slice(1));
