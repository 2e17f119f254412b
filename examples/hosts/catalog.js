// A catalog's page for one asset. Its lineage starts in a hidden tab, and each card links to its own page.
const id = new URLSearchParams(location.search).get("id") ?? "analytics.marts.orders";
const [lineage] = document.getElementsByTagName("watershed-lineage");
lineage.setAttribute("focus", id);

const tabs = [...document.querySelectorAll("[role=tab]")];
for (const chosen of tabs)
  chosen.addEventListener("click", () => {
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === chosen);
      document.getElementById(tab.getAttribute("aria-controls") ?? "")?.toggleAttribute("hidden", tab !== chosen);
    }
  });

// A real catalog has these facts itself.
const { asset } = await (await fetch(`../api/v1/asset?${new URLSearchParams({ id })}`)).json();
const facts = {
  Kind: asset.kind,
  Platform: asset.platform,
  Owners: asset.owners,
  Tags: asset.tags,
  Status: asset.status,
};
/** @type {(tag: string, text: unknown) => HTMLElement} */
const make = (tag, text) =>
  Object.assign(document.createElement(tag), { textContent: [text].flat().join(", ") || "None" });
document.querySelector("h1")?.replaceChildren(asset.name);
document.getElementById("place")?.replaceChildren(asset.id);
document
  .querySelector("dl")
  ?.append(...Object.entries(facts).flatMap(([name, text]) => [make("dt", name), make("dd", text)]));

export {};
