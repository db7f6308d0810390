// Every page reads without this. It adds the filter, and "/" to reach it.
const filter = document.querySelector(".filter");

if (filter) {
  const [input, select, output] = ["input", "select", "output"].map((name) => filter.querySelector(name));
  const items = [...document.querySelectorAll("[data-item]")];

  const apply = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    const tag = select?.value;
    for (const item of items) {
      const text = item.dataset.item.toLowerCase();
      const tagged = !tag || item.dataset.tags.split(" ").includes(tag);
      item.hidden = !(tagged && words.every((word) => text.includes(word)));
    }
    for (const group of document.querySelectorAll("[data-group]")) {
      group.hidden = !group.querySelector("[data-item]:not([hidden])");
    }
    const shown = items.filter((item) => !item.hidden).length;
    output.value = shown === items.length ? "" : shown ? `${shown} of ${items.length}` : "Nothing matches";
  };

  filter.hidden = false;
  filter.addEventListener("input", apply);
  // A browser fills the fields in again on the way back.
  addEventListener("pageshow", apply);
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      input.focus();
    }
  });
}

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
