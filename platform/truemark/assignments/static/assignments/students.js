// Picks the students of an extension, by search and by section.

import { filterList } from "./search.js";

const picker = document.querySelector("[data-picker]");
const [list, section, tally] = ["students", "section", "tally"].map((id) => document.getElementById(id));
const inSection = (row) => !section?.value || row.dataset.section === section.value;
const filter = filterList(list, picker.querySelector("[type=search]"), inSection);
const count = () => (tally.textContent = `${list.querySelectorAll(":checked").length} ticked`);

function tick(selector, checked) {
  for (const box of list.querySelectorAll(selector)) box.checked = checked;
  count();
}

section?.addEventListener("change", filter);
list.addEventListener("change", count);
document.getElementById("tick-shown").addEventListener("click", () => tick("li:not([hidden]) input", true));
document.getElementById("tick-none").addEventListener("click", () => tick("input", false));
count();
picker.dataset.ready = "";
