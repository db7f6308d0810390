// Only the comparison of two releases needs this. Elsewhere it adds search, and a cue on what scrolls.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// A form's fields stand in the address, so that Back, a reload and a copied link all keep them.
const follow = (form, apply) => {
  const fields = all("[name]", form);
  const read = () => {
    const given = new URLSearchParams(location.search);
    for (const field of fields) {
      const value = given.get(field.name);
      const offered = !field.options || [...field.options].some((option) => option.value === value);
      if (value !== null && offered) field.value = value;
    }
    apply();
  };
  form.hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const query = new URLSearchParams(fields.filter((one) => one.value).map((one) => [one.name, one.value]));
    history.replaceState(null, "", `${query.size ? `?${query}` : location.pathname}${location.hash}`);
    apply();
  });
  addEventListener("pageshow", read);
  read();
};

const hideEmptyGroups = (items) => {
  for (const group of all("[data-group]")) group.hidden = !group.querySelector(`${items}:not([hidden])`);
};

// One spelling for each key: "Escape" is "esc", and "ctrl-c", "C-c" and "^C" are "ctrl+c".
const spelt = (text) =>
  text
    .toLowerCase()
    .replace(/\bescape\b/g, "esc")
    .replace(/(?:\b(?:ctrl|control)[-+ ]|\bc-|\^)(?=[a-z]\b)/g, "ctrl+");

const filter = document.querySelector(".filter");
if (filter) {
  const items = all("[data-item]").map((node) => ({
    node,
    text: spelt(`${node.dataset.item} ${"readsText" in node.dataset ? node.textContent : ""}`),
    tags: node.dataset.tags?.split(",") ?? [],
  }));
  follow(filter, () => {
    // A word counts from its start, or "esc" would find "describe".
    const words = spelt(filter.q.value)
      .split(/[\s`*"“”,;:()[\]]+/)
      .map((word) => word.replace(/\.+$/, "").replace(/[\\^$.+?{}|]/g, "\\$&"))
      .map((word) => new RegExp(/^[a-z0-9]/.test(word) ? `(?<![a-z0-9])${word}` : word));
    const tag = filter.only?.value;
    for (const { node, text, tags } of items) {
      node.hidden = !((!tag || tags.includes(tag)) && words.every((word) => word.test(text)));
    }
    hideEmptyGroups("[data-item]");
    const shown = items.filter(({ node }) => !node.hidden).length;
    const count = shown ? `${shown} of ${items.length}` : "Nothing matches";
    filter.querySelector("output").value = shown === items.length ? "" : count;
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== filter.q && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      filter.q.focus();
    }
  });
}

const chooser = document.querySelector(".chooser");
if (chooser) {
  const has = (releases, release) => releases.split(" ").includes(release);
  follow(chooser, () => {
    const ends = [chooser.from, chooser.to].sort((one, other) => one.selectedIndex - other.selectedIndex);
    const [older, newer] = ends.map((end) => end.value);
    for (const one of all("[data-from]")) one.hidden = !(has(one.dataset.from, older) && has(one.dataset.to, newer));
    hideEmptyGroups("[data-from]");
    const facts = chooser.dataset.measured.split(",").filter((one) => has(one, older) && has(one, newer)).length;
    const changes = all("li[data-group]:not([hidden])").length;
    chooser.querySelector("output").value =
      `Changes from ${older} to ${newer}: ${changes || "none"}. Facts measured on both: ${facts || "none"}.`;
  });
}

// A phone shows no scroll bar, so what goes on beyond the edge says so.
const cue = ({ target }) => target.classList.toggle("more", target.scrollWidth - target.clientWidth > 14);
const sizes = new ResizeObserver((changed) => changed.forEach(cue));
for (const box of all(".scroll, .screen")) sizes.observe(box);

// Not every browser opens a folded case for a link that points into it.
const reveal = () => {
  const target = document.getElementById(location.hash.slice(1));
  const folded = target?.closest("details:not([open])");
  if (folded) {
    folded.open = true;
    target.scrollIntoView();
  }
};
addEventListener("hashchange", reveal);
reveal();
