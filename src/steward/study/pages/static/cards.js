// Turning and grading a card by keyboard.

// The button that had the focus is gone once the card is turned.
addEventListener("toggle", ({ target }) => target.id === "back" && target.querySelector(".back").focus({ preventScroll: true }), true);

addEventListener("keydown", (event) => {
  const back = document.querySelector("#back");
  if (!back || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea")) return;
  if (back.open) {
    [...back.querySelectorAll(".grades button")].find((grade) => grade.ariaKeyShortcuts === event.key)?.click();
  } else if (event.key === " " && event.target.tabIndex < 0) {
    event.preventDefault();
    back.open = true;
  }
});
