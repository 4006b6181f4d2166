// The grading page's keys, zoom and red-free view.
const form = document.getElementById("grading");
const eyes = [...document.querySelectorAll(".eye")].map(viewerOf);
const MOST_ZOOM = 12, STEP = 1.4, PAN_PX = 80;
let current = eyes[0];

function viewerOf(section) {
  const frame = section.querySelector(".viewer");
  const figures = [...frame.querySelectorAll("figure")];
  const turns = [...section.querySelectorAll(".turn")];
  const seen = new Set();
  let shown = 0, scale = 1, x = 0, y = 0;

  function draw() {
    const within = (offset, side) => Math.max(-1, Math.min(1, offset / (side * scale / 2))) * side * scale / 2;
    [x, y] = scale === 1 ? [0, 0] : [within(x, frame.clientWidth), within(y, frame.clientHeight)];
    for (const image of frame.querySelectorAll("img")) {
      image.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    }
  }

  const eye = {
    section,
    unseen: () => figures.findIndex((_, number) => !seen.has(number)),
    show(number) {
      shown = number % figures.length;
      seen.add(shown);
      figures.forEach((figure, each) => { figure.hidden = each !== shown; });
      for (const each of seen) turns[each].setAttribute("aria-pressed", each === shown);
    },
    next: () => eye.show(shown + 1),
    zoom(by, aboutX = 0, aboutY = 0) {
      const ratio = Math.max(1, Math.min(MOST_ZOOM, scale * by)) / scale;
      [scale, x, y] = [scale * ratio, aboutX + (x - aboutX) * ratio, aboutY + (y - aboutY) * ratio];
      draw();
    },
    pan(across, down) { x += across; y += down; draw(); },
  };
  turns.forEach((turn, number) => turn.addEventListener("click", () => eye.show(number)));
  section.addEventListener("pointerdown", () => choose(eye));
  frame.addEventListener("pointermove", (event) => event.buttons && eye.pan(event.movementX, event.movementY));
  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    const box = frame.getBoundingClientRect();
    eye.zoom(event.deltaY < 0 ? STEP : 1 / STEP, event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2);
  }, { passive: false });
  eye.show(0);
  return eye;
}

function choose(eye) {
  current = eye;
  for (const each of eyes) each.section.classList.toggle("current", each === eye);
}

const redFree = () => form.classList.toggle("red-free");
const KEYS = {
  arrowleft: () => choose(eyes[0]),
  arrowright: () => choose(eyes.at(-1)),
  " ": () => current.next(),
  "+": () => current.zoom(STEP),
  "=": () => current.zoom(STEP),
  "-": () => current.zoom(1 / STEP),
  z: () => current.zoom(0),
  r: redFree,
  x: () => document.getElementById("urgent").click(),
  n: () => document.getElementById("note").focus(),
  enter: () => form.requestSubmit(),
};
const PANS = { arrowleft: [1, 0], arrowright: [-1, 0], arrowup: [0, 1], arrowdown: [0, -1] };

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target.id === "note") {
    if (key === "escape") event.target.blur();
    return;
  }
  const pressesButton = event.target.matches("button:focus-visible, a") && ["enter", " "].includes(key);
  if (event.ctrlKey || event.metaKey || event.altKey || pressesButton) return;
  const input = [...current.section.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (event.shiftKey && PANS[key]) current.pan(...PANS[key].map((unit) => unit * PAN_PX));
  else if (input) input.click();
  else if (KEYS[key]) KEYS[key]();
  else return;
  event.preventDefault();
});

// A photograph that nobody looked at must not be graded, so committing shows it first.
form.addEventListener("submit", (event) => {
  const eye = eyes.find((each) => each.unseen() >= 0);
  if (!eye) return;
  event.preventDefault();
  choose(eye);
  eye.show(eye.unseen());
});
document.getElementById("red-free-switch").addEventListener("click", redFree);
choose(current);
