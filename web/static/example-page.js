import { byId } from "./dom.js";
import { search } from "./results.js";

function show(source) {
  Object.assign(byId("example"), { src: source, hidden: false });
}

byId("file").addEventListener("change", ({ target }) => {
  const form = new FormData();
  form.append("image", target.files[0]);
  form.append("query", JSON.stringify({ top: 60 }));
  show(URL.createObjectURL(target.files[0]));
  search(form);
});

const photo = Number(new URLSearchParams(location.search).get("photo"));
if (photo) {
  show(`/photos/${photo}/thumbnail`);
  search(JSON.stringify({ photo, top: 60 }));
}
