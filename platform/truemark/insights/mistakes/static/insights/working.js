// While a job runs, asks for the page again until it has ended.
const LONGEST_PAUSE_MS = 10_000;
const working = document.querySelector("[data-working]");
let isInUse = false;

for (const type of ["click", "input"]) document.addEventListener(type, () => (isInUse = true));

async function hasEnded() {
  try {
    const answer = await fetch(location.href);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    return answer.ok && !page.querySelector("[data-working]");
  } catch {
    return false;
  }
}

if (working) {
  let pause = 500;
  do {
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = Math.min(1.5 * pause, LONGEST_PAUSE_MS);
  } while (document.hidden || !(await hasEnded()));
  if (isInUse) {
    // Reloading would lose what the reader has opened or typed.
    const link = working.querySelector("[data-ready]");
    link.hidden = false;
    link.parentElement.replaceChildren(link);
  } else {
    location.reload();
  }
}
