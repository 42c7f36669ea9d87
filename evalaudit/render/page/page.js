"use strict";
// Users' text reaches the page only through textContent, so none of it is read as markup.
const PAGE_SIZE = 50;
const [ID, IS_BETTER, BEFORE, AFTER, GROUPS, SHARED, OLD_OUTPUT, NEW_OUTPUT] = Array(8).keys();
const byId = (id) => document.getElementById(id);
const { lists, groupings, texts } = JSON.parse(byId("data").textContent);
const counted = (count) => count.toLocaleString("en-US");
let folded = null;
let matches = [];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function fill(select, choices) {
  select.replaceChildren(...choices.map(([label, value]) => new Option(label, value)));
}

// A side is a flat list of places: a column's name, its text, the next name, and so on.
function namedTexts(side) {
  return side.map((place, at) => element("div", at % 2 ? "text" : "name", texts[place]));
}

function card(list, row) {
  const groups = row[GROUPS].map((place, at) =>
    element("span", "group", `${groupings[at].column}: ${texts[place]}`),
  );
  const way = element("span", "way", list.words[row[IS_BETTER]]);
  const side = (model, score, output) =>
    element("div", "side", element("b", "", `${model}: ${texts[score]}`), ...namedTexts(output));
  return element(
    "article",
    list.words[1] === "up" ? "undirected" : row[IS_BETTER] ? "better" : "",
    element("header", "", way, element("b", "", texts[row[ID]]), ...groups),
    ...namedTexts(row[SHARED]),
    element(
      "div",
      "sides",
      side(list.models[0], row[BEFORE], row[OLD_OUTPUT]),
      side(list.models[1], row[AFTER], row[NEW_OUTPUT]),
    ),
  );
}

function hasWords(words) {
  if (!words.length) return () => true;
  folded ??= texts.map((text) => text.toLowerCase());
  const hits = words.map((word) => folded.map((text) => text.includes(word)));
  return (row) => {
    const sides = [row[SHARED], row[OLD_OUTPUT], row[NEW_OUTPUT]];
    const own = sides.flatMap((side) => side.filter((_, at) => at % 2));
    const places = [row[ID], ...row[GROUPS], ...own];
    return hits.every((hit) => places.some((place) => hit[place]));
  };
}

function showMore() {
  const list = lists[byId("list").value];
  const shown = byId("examples").childElementCount;
  const rows = matches.slice(shown, shown + PAGE_SIZE);
  byId("examples").append(...rows.map((row) => card(list, row)));
  byId("more").hidden = shown + rows.length === matches.length;
  byId("count").textContent = matches.length
    ? `Showing ${counted(shown + rows.length)} of ${counted(matches.length)}.`
    : list.rows.length
      ? "No example matches."
      : "No example changed.";
}

function filter() {
  const way = byId("way").value;
  const groups = groupSelects.map((select) => select.value);
  const isFound = hasWords(byId("search").value.toLowerCase().split(/\s+/).filter(Boolean));
  matches = lists[byId("list").value].rows.filter(
    (row) =>
      (way === "" || row[IS_BETTER] === Number(way)) &&
      groups.every((group, at) => group === "" || row[GROUPS][at] === Number(group)) &&
      isFound(row),
  );
  byId("examples").replaceChildren();
  showMore();
}

function chooseList() {
  const list = lists[byId("list").value];
  const changed = list.counts[0] + list.counts[1];
  fill(byId("way"), [
    [`any (${counted(changed)} of ${counted(list.n)})`, ""],
    ...list.words.map((word, way) => [`${word} (${counted(list.counts[way])})`, way]),
  ]);
  byId("left-out").textContent =
    list.rows.length < changed
      ? `This page holds ${counted(list.rows.length)} of the ${counted(changed)} examples that ` +
        "changed, with the largest changes first. The search and the filters cover only those. " +
        "The option --flips lists them all."
      : "";
  filter();
}

const groupSelects = groupings.map(({ column, groups }) => {
  const select = element("select", "grouping");
  fill(select, [["any", ""], ...groups.map((place) => [texts[place], place])]);
  select.addEventListener("change", filter);
  byId("search-label").before(element("label", "", column, select));
  return select;
});
fill(byId("list"), lists.map((list, at) => [list.title, at]));
byId("list").parentElement.hidden = lists.length === 1;
byId("list").value = Math.max(lists.findIndex((list) => list.rows.length), 0);
byId("list").addEventListener("change", chooseList);
byId("way").addEventListener("change", filter);
byId("search").addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
chooseList();
