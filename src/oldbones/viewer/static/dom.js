// Reaching and making elements. Text from a file only ever becomes a text node or a property, never markup.

/** The page's elements, by id. */
export const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((found) => [found.id, found]));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function fillSelect(select, labels, selectedIndex = 0) {
  select.replaceChildren();
  for (const label of labels) select.add(new Option(label, label));
  select.selectedIndex = selectedIndex;
}

export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
