// Pointing at a part lights it, and all that moves with it, in both the picture and the tree.
for (const rig of document.querySelectorAll(".rig")) {
  const rows = [...rig.querySelectorAll("li[data-part]")];
  const light = (part) => {
    const first = rows.findIndex((row) => row.dataset.part === part);
    const lit = new Set();
    for (let at = first; at >= 0 && at < rows.length; at++) {
      if (at > first && +rows[at].dataset.depth <= +rows[first].dataset.depth) break;
      lit.add(rows[at].dataset.part);
    }
    for (const item of rig.querySelectorAll("[data-part]")) {
      item.classList.toggle("lit", lit.has(item.dataset.part));
    }
  };
  rig.addEventListener("mouseover", (event) => light(event.target.closest("[data-part]")?.dataset.part));
  rig.addEventListener("mouseleave", () => light());
}
