// Part of table.js: the page around the table.

function hintAtOverflow() {
  for (const box of document.querySelectorAll(".scroll")) {
    const inner = box.querySelector(".tabulator-tableholder") ?? box;
    box.classList.toggle("overflows", inner.scrollWidth > inner.clientWidth + 1);
  }
}

// Page 1 shrinks until it fits one sheet, as in the PDF. To be measured it needs the styles for paper, for a moment.
function fitSummary() {
  const summary = element("summary");
  if (!summary) return;
  const SHEET = { width: "180mm", height: (245 / 25.4) * 96 }; // within the margins of both A4 and US letter
  const rules = [...document.styleSheets].flatMap((sheet) => (sheet.href ? [] : [...sheet.cssRules]));
  const media = rules.filter((rule) => rule instanceof CSSMediaRule).map((rule) => [rule.media, rule.media.mediaText]);
  for (const [list, text] of media) list.mediaText = text === "print" ? "all" : "not all";
  summary.style.width = SHEET.width;
  for (let percent = 100; percent >= 68; percent -= 4) {
    summary.style.setProperty("--fit", percent / 100);
    if (summary.offsetHeight <= SHEET.height) break;
  }
  summary.style.width = "";
  for (const [list, text] of media) list.mediaText = text;
}

addEventListener("beforeprint", fitSummary);
addEventListener("resize", hintAtOverflow);
hintAtOverflow();
