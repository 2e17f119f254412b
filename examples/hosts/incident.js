// An incident page: picking a card among the causes shows what it affects.
const [cause, effect] = document.getElementsByTagName("watershed-lineage");

cause.addEventListener("watershed-select", ({ detail: { id } }) => id && effect.setAttribute("focus", id));
effect.addEventListener("watershed-change", () =>
  document.getElementById("full")?.setAttribute("href", effect.link() ?? "../"),
);

export {};
