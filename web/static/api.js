// Calls to the JSON API. A failure is an Error whose message can be shown as it is.

export async function call(path, options = {}) {
  let response;
  try {
    response = await fetch(`/api${path}`, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("cbir isn't answering. Is `cbir serve` still running?", { cause: error });
  }
  const answer = await response.json().catch(() => ({ error: `The server answered ${response.statusText}.` }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}
