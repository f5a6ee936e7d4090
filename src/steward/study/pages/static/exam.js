// What a plan and a timed test take from the browser: its time zone, and a ticking clock.

function tick(timer) {
  const seconds = Math.round((Date.parse(timer.dataset.end) - Date.now()) / 1000);
  const left = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  timer.textContent = seconds > 0 ? left : timer.dataset.over;
  timer.hidden = false;
  if (seconds > 0 && timer.isConnected) setTimeout(tick, 1000, timer);
}

addEventListener("pageshow", () => {
  for (const field of document.querySelectorAll("[name=time_zone]")) field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  document.querySelectorAll("[role=timer]").forEach(tick);
});
