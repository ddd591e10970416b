// The list of a folder's or a game's models, with its search box and the outfit picker.

import { counted, element, fillSelect, ui } from "oldbones/dom.js";

/** List figures, each `{label, thumbnail, outfits}`, and call `open(figure, outfit)` for the chosen one. */
export function showLibrary(figures, open) {
  let current;

  function choose(figure) {
    current = figure;
    fillSelect(ui.outfit, figure.outfits.map((outfit) => outfit.label));
    ui.outfits.hidden = figure.outfits.length < 2;
    open(figure, figure.outfits[0]);
  }

  ui.outfit.addEventListener("change", () => open(current, current.outfits[ui.outfit.selectedIndex]));
  ui.library.hidden = !figures[0].thumbnail;
  if (!ui.library.hidden) listAndSearch(figures, choose);
  choose(figures[0]);
}

function listAndSearch(figures, choose) {
  // Radio buttons, so that one Tab enters or leaves the list and the arrow keys move within it.
  const cards = figures.map((figure, index) =>
    element(
      "label",
      { title: figure.outfits[0].name },
      element("input", { type: "radio", name: "model", checked: !index, onchange: () => choose(figure) }),
      element("img", { alt: "", loading: "lazy", src: figure.thumbnail }),
      element("span", {}, figure.label.split("/").at(-1)),
    ),
  );
  const texts = figures.map(({ label, outfits }) =>
    plain([label, ...outfits.flatMap((outfit) => [outfit.name, outfit.label])].join(" ")),
  );

  function filter() {
    const words = plain(ui.search.value).split(/\s+/);
    cards.forEach((card, index) => (card.hidden = !words.every((word) => texts[index].includes(word))));
    const found = cards.filter((card) => !card.hidden).length;
    ui.found.textContent = (found < cards.length ? `${found} of ` : "") + counted(cards.length, "model");
  }

  for (const card of cards) ui.models.append(card);
  ui.search.addEventListener("input", filter);
  ui.search.addEventListener("keydown", ({ key }) => {
    const first = key === "Enter" && ui.models.querySelector("label:not([hidden]) input");
    if (!first) return;
    first.click();
    first.focus();
  });
  filter();
}

/** Drop case and accents, so that "ase" finds "Åse". */
function plain(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
