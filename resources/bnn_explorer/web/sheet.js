// Keeps what is typed on a sheet, and saves it as the answer file. It knows no answers.
const form = document.querySelector("form");
const fields = [...form.querySelectorAll("[data-key]")];
const shown = document.getElementById("answers");

function answerFile() {
  const byKey = new Map([["sheet", [form.dataset.sheet]], ["homework", [form.dataset.homework]]]);
  for (const field of fields) {
    const { key, item } = field.dataset;
    const text = field.value.trim().replace(/\r?\n/g, key.startsWith("question") ? "\n  " : " ");
    if (!byKey.has(key)) byKey.set(key, []);
    if (text) byKey.get(key).push(item ? `${item} = ${text}` : text);
  }
  return [...byKey].map(([key, texts]) => `${key}: ${texts.join("; ")}\n`).join("");
}

// A browser may refuse to store anything, as in a private window.
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    document.getElementById("kept").textContent = "This browser doesn't keep what you type, so save before you leave.";
  }
}

withStorage((storage) => {
  const kept = JSON.parse(storage.getItem(form.dataset.id) ?? "[]");
  kept.forEach((text, k) => (fields[k].value = text));
});
shown.value = answerFile();

form.addEventListener("input", () => {
  shown.value = answerFile();
  withStorage((storage) => storage.setItem(form.dataset.id, JSON.stringify(fields.map((field) => field.value))));
});
form.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("save").addEventListener("click", () => {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([answerFile()], { type: "text/plain;charset=utf-8" }));
  link.download = `answers-${form.dataset.sheet.padStart(2, "0")}.txt`;
  link.click();
});
