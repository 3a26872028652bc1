// The labels that suit some typed letters, and their sample pictures.

import { html } from "./dom.js";

export const MOST_SHOWN = 48;

export const sample = ({ name, photos }) =>
  photos
    ? html("img", { class: "sample", src: `/patterns/sample?name=${encodeURIComponent(name)}`, alt: "", loading: "lazy" })
    : html("span", { class: "sample" });

const spellings = ({ name, synonyms }) => [name, ...synonyms].map((word) => word.toLowerCase());

const isSpelt = (word, typed) => [word, `${word}s`, `${word}es`, word.replace(/y$/, "ies")].includes(typed);

// The label with this name or synonym, singular or plural.
export const exactly = (labels, typed) => labels.find((label) => spellings(label).some((word) => isSpelt(word, typed.toLowerCase())));

// The labels that suit what was typed, the best first. With nothing typed, those that the collection holds.
export function matching(labels, typed) {
  const byPhotos = labels.toSorted((one, other) => other.photos - one.photos);
  if (!typed) return labels.length > MOST_SHOWN && byPhotos[0].photos ? byPhotos.filter(({ photos }) => photos) : byPhotos;
  const fit = (word) => 4 * isSpelt(word, typed) + word.startsWith(typed) + word.includes(typed);
  const rank = (label) => Math.max(...spellings(label).map(fit));
  return byPhotos.filter(rank).sort((one, other) => rank(other) - rank(one));
}
