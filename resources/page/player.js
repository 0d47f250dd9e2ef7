const [play, moment, caption, panels] = ["play", "moment", "caption", "panels"].map((id) => document.getElementById(id));
const { rate, frames, pictures } = JSON.parse(document.getElementById("run").textContent);
let timer = null;

function show(number) {
  const [words, shown] = frames[number];
  moment.value = number;
  caption.textContent = words;
  shown.forEach((picture, place) => (panels.children[place].src = pictures[picture]));
}

function pause() {
  clearInterval(timer);
  timer = null;
  play.textContent = "Play";
}

function advance() {
  moment.valueAsNumber + 1 < frames.length ? show(moment.valueAsNumber + 1) : pause();
}

play.addEventListener("click", () => {
  if (timer) return pause();
  if (moment.valueAsNumber + 1 === frames.length) show(0);
  timer = setInterval(advance, 1000 / rate);
  play.textContent = "Pause";
});
moment.addEventListener("input", () => {
  pause();
  show(moment.valueAsNumber);
});
moment.max = frames.length - 1;
show(0);
