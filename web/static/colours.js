// The colour of each object of a sketch. Outlines on the results use the same.

const USUAL = {
  sky: "#57b1f2", water: "#2566d9", grass: "#7cc242", tree: "#1e8a4c", sand: "#e8bd5a", snow: "#9fdbe0",
  mountain: "#9a72c9", building: "#e5734a", road: "#858c96", ground: "#a5713f", person: "#ee5d9b",
};
const OTHERS = ["#f5a623", "#d94fd0", "#14b8a6", "#ef4444", "#8b5cf6", "#a3b818"];

export const SWATCHES = new Map(JSON.parse(document.querySelector("meta[name=swatches]").content));

export const colourName = (colour) => [...SWATCHES].find((swatch) => swatch.includes(colour))?.[0] ?? (colour.startsWith("#") ? "colour" : colour);

export function colourOf({ label, colour, need }) {
  if (need === "forbidden") return "#e5484d";
  const hash = [...(label ?? "")].reduce((sum, letter) => sum + letter.codePointAt(0), 0);
  if (CSS.supports("color", colour ?? "")) return SWATCHES.get(colour) ?? colour;
  return Object.hasOwn(USUAL, label) ? USUAL[label] : OTHERS[hash % OTHERS.length];
}
