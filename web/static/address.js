// A search is its query, and that lives in the page's address.

export const addressOf = (page, query) =>
  Object.keys(query).length ? `${page}?q=${encodeURIComponent(JSON.stringify(query))}` : page;

export function queryHere() {
  try {
    const query = JSON.parse(new URLSearchParams(location.search).get("q"));
    return query?.constructor === Object ? query : {};
  } catch {
    return {};
  }
}

export const similarTo = (example) => addressOf("/", { examples: [example] });

export const patternAddress = (name) => addressOf("/pattern", { sketch: [{ label: name }] });
