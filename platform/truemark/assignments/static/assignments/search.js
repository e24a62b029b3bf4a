// Narrows a picker's list as one types.

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Returns a function that filters again. `admits` may rule out more rows. */
export function filterList(list, input, admits = () => true) {
  const filter = () => {
    const words = folded(input.value).split(/\s+/);
    for (const row of list.children) {
      const text = folded(row.querySelector("label").textContent);
      row.hidden = !(admits(row) && words.every((word) => text.includes(word)));
    }
  };
  input.addEventListener("input", filter);
  // Enter would save the form.
  input.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  return filter;
}
