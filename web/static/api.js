// Calls to the JSON API. A failure is an Error whose message can be shown as it is.

const MOST_UPLOAD = 128 * 2 ** 20;

export async function send(path, body, signal) {
  if (body?.size > MOST_UPLOAD) throw new Error(`${body.name} is larger than the limit of 128 MiB.`);
  const options = body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  let response;
  try {
    response = await fetch(`/api${path}`, { ...options, signal });
  } catch (error) {
    throw new Error("cbir isn't answering. Is it still running?", { cause: error });
  }
  if (!response.ok) throw new Error((await response.json().catch(() => null))?.error ?? `cbir answered with the error ${response.status}.`);
  return response;
}

// With a body, this is a POST.
export const call = async (path, body, signal) => (await send(path, body, signal)).json();

const REMEMBERED = 200;
const described = new Map();

export const pictureOf = ({ photo, image }, size = "preview") =>
  photo ? `/photos/${photo}/${size}` : `/uploads/${image.replace("upload:", "")}`;

// Labels and analyses may have changed.
addEventListener("collection-changed", () => described.clear());

// The regions of a photo or an upload.
export function regionsOf(example) {
  const key = example.photo ?? example.image;
  if (!described.has(key)) {
    const asked = example.photo ? call(`/photos/${key}`) : describeUpload(example);
    asked.catch(() => described.delete(key));
    described.set(key, asked);
    if (described.size > REMEMBERED) described.delete(described.keys().next().value);
  }
  return described.get(key);
}

async function describeUpload(example) {
  const response = await fetch(pictureOf(example));
  if (!response.ok) throw new Error("This picture is no longer kept. Choose it again.");
  return call("/describe", await response.blob());
}
