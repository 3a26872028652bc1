// A page's search is its query, which is held here alone. The address, undo and every control follow from it.

import { addressOf, queryHere } from "./address.js";

const READ = ["sketch", "relations", "text", "avoid", "fulltext"];
const CLUES = ["examples", ...READ, "right", "wrong"];
const path = location.pathname === "/pattern" ? "/pattern" : "/";
const listeners = [];
const edited = [];
let steps = []; // Every query so far, for undo and redo.
let step = -1;
let gesture; // What the last step was a part of, such as a key that is held down.
let reading = {};

export let query = {};

const isSet = (value) => value != null && value !== false && value !== "" && !(typeof value === "object" && !Object.keys(value).length);
const tidied = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value)));
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const listed = (value) => [value ?? []].flat();
const wording = (some) => READ.map((field) => some[field]);

export const isRanked = (some = query) => CLUES.some((field) => field in some);
export const phraseOf = (some = query) => listed(some.relations).filter((one) => typeof one === "string").join(", ");
export const canTravel = (by) => step + by in steps;

// A listener gets why the query changed: "new" for another search, "edit" for a change to this one's objects, "refine"
// where the user's place in the results should stay, "return" for back, forward and reload, and "read" when the server
// has said what it understood.
export const subscribe = (listener) => listeners.push(listener);
const announce = (cause) => listeners.forEach((listener) => listener(cause));

export function start() {
  history.scrollRestoration = "manual";
  const arrive = () => {
    record(fromAddress());
    history.replaceState(history.state, "", addressOf(path, query));
    announce("return");
  };
  addEventListener("popstate", () => same(fromAddress(), query) || arrive());
  arrive();
}

// One example may be written in short.
function fromAddress() {
  const { photo, image, box, regions, where, ...rest } = queryHere();
  const first = photo || image ? [tidied({ photo, image, box, regions, where })] : [];
  return tidied({ ...rest, examples: [...first, ...listed(rest.examples)] });
}

function record(next) {
  query = next;
  if (!same(next, steps[step])) steps = [...steps.slice(0, ++step), next];
}

// Set some fields. Changes in a row with the same `during` make one step.
export function change(fields, cause = "new", during = undefined) {
  const next = tidied({ ...query, ...(cause === "refine" ? {} : { offset: undefined }), ...fields });
  const goesOn = during !== undefined && during === gesture;
  if (!same(next, query)) {
    if (goesOn) step -= 1;
    record(next);
    gesture = during;
    write(goesOn);
  }
  announce(cause);
}

// Only the filters stay.
export const restart = (fields) => change({ ...Object.fromEntries(Object.keys(query).map((field) => [field, undefined])), filters: query.filters, ...fields });

export function travel(by) {
  if (!canTravel(by)) return;
  [query, gesture] = [steps[(step += by)], undefined];
  write(false);
  announce("new");
}

// An open lightbox has the last entry of the browser's history, and stays on top.
function write(inPlace) {
  const { lightbox, place } = history.state ?? {};
  history[inPlace || lightbox ? "replaceState" : "pushState"](lightbox ? { place } : null, "", addressOf(path, query));
  if (lightbox) history.pushState({ lightbox, place }, "");
}

// The first thing that `find` makes of the parts that the search had before an edit, the latest first.
export const recall = (find) => edited.map(find).findLast(Boolean);

export function setReading(asked, { understood, ignored = [] }) {
  if (!same(wording(asked), wording(query))) return;
  const next = { of: wording(asked), understood, ignored };
  if (same(next, reading)) return;
  reading = next;
  announce("read");
}

const current = () => (same(reading.of, wording(query)) ? reading : {});
const isPlain = () => listed(query.relations).every(({ subject, object }) => Number.isInteger(subject) && Number.isInteger(object));

export const ignored = () => current().ignored ?? [];

// The objects, relations and text of the search, with whatever was typed as the server read it.
export function parts() {
  const { sketch, relations, text, avoid, fulltext } = isPlain() ? query : (current().understood ?? { ...query, relations: [] });
  return { sketch: listed(sketch), relations: listed(relations), text, avoid: listed(avoid), fulltext: listed(fulltext) };
}

// The fields that set some of those. They take the phrase's place, once it has been read.
export const withParts = (some) => (isPlain() || current().understood ? { ...parts(), ...some } : { sketch: some.sketch ?? query.sketch });

export function edit(some, during) {
  edited.push(parts());
  change(withParts(some), "edit", during);
}

// The text would go on asking for an object that has been removed or relabelled, so it goes too.
const textWithout = ({ roughly, box, outline }) => (roughly || !(box || outline) ? undefined : parts().text);
const fulltextWithout = ({ label }) => parts().fulltext.filter((word) => !label || !word.startsWith(label));
const relationsWithout = (number) => parts().relations.filter(({ subject, object }) => subject !== number && object !== number);

export function editObject(number, fields, during) {
  const { sketch } = parts();
  const isOther = "label" in fields || "need" in fields;
  const relations = fields.need === "forbidden" ? relationsWithout(number) : parts().relations;
  edit({ sketch: sketch.with(number, tidied({ ...sketch[number], ...fields })), relations, ...(isOther && { text: textWithout(sketch[number]), fulltext: fulltextWithout(sketch[number]) }) }, during);
}

export function removeObject(number) {
  const { sketch } = parts();
  const moved = (other) => other - (other > number);
  edit({
    fulltext: fulltextWithout(sketch[number]),
    sketch: sketch.toSpliced(number, 1),
    relations: relationsWithout(number).map((one) => ({ ...one, subject: moved(one.subject), object: moved(one.object) })),
    text: textWithout(sketch[number]),
  });
}
