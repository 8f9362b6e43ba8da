// The browser's half of screen.py. Text from the kernel is only ever set as text, never as HTML.

function element(tag, style, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.style.cssText = style;
  return made;
}

// Decodes one picture at a time, and skips those that were overtaken meanwhile.
function pictureView(model) {
  const canvas = element("canvas", "display: block; max-width: 100%", { width: 0, height: 0 });
  let busy = false;
  async function update() {
    if (busy) return;
    busy = true;
    try {
      for (let file; file !== model.get("picture"); ) {
        file = model.get("picture");
        if (!file?.byteLength) continue;
        const bitmap = await createImageBitmap(new Blob([file]));
        if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
          Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
        }
        canvas.getContext("2d").drawImage(bitmap, 0, 0);
        bitmap.close();
      }
    } finally {
      busy = false;
    }
  }
  model.on("change:picture", update);
  update();
  return canvas;
}

// One request is out at a time, so neither a dragged slider nor a slow link builds a backlog.
function controls(model) {
  const button = element("button", "width: 5em");
  const slider = element("input", "flex: 1", { type: "range", min: 0, ariaLabel: "Frame" });
  const row = element("div", "display: flex; gap: 0.5em; align-items: center; margin-top: 4px");
  row.append(button, slider);
  let wanted = null;
  let asking = false;
  let timer = null;

  function ask(request) {
    wanted = request;
    if (asking || !wanted) return;
    model.send(wanted);
    [wanted, asking] = [null, true];
  }

  function follow() {
    slider.max = model.get("count") - 1;
    if (!asking && timer === null) slider.value = model.get("index");
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  }

  function settle() {
    pause();
    ask({ index: slider.valueAsNumber, exact: true });
  }

  function play() {
    const last = model.get("count") - 1;
    const first = slider.valueAsNumber < last ? slider.valueAsNumber : 0;
    const start = performance.now();
    button.textContent = "Pause";
    timer = setInterval(() => {
      const index = first + Math.floor(((performance.now() - start) / 1000) * model.get("fps"));
      if (index === slider.valueAsNumber && index < last) return;
      slider.value = Math.min(index, last);
      if (index < last) ask({ index, exact: false });
      else settle();
    }, 8);
  }

  button.onclick = () => (timer === null ? play() : settle());
  slider.onchange = settle;
  slider.oninput = () => {
    pause();
    ask({ index: slider.valueAsNumber, exact: false });
  };
  model.on("msg:custom", () => {
    asking = false;
    ask(wanted);
  });
  model.on("change:index", follow);
  model.on("change:count", follow);
  pause();
  follow();
  return { row, pause };
}

function render({ model, el }) {
  const box = element("div", "display: inline-block; min-width: 20em; max-width: 100%", { className: "yuvkit" });
  // With no width of its own, a long caption wraps instead of widening the box.
  const caption = element("div", "font: 12px monospace; width: 0; min-width: 100%; overflow-wrap: anywhere");
  const showCaption = () => (caption.textContent = model.get("caption"));
  const playback = model.get("count") ? controls(model) : null;
  box.append(pictureView(model), ...(playback ? [playback.row] : []), caption);
  model.on("change:caption", showCaption);
  showCaption();
  el.append(box);
  return () => playback?.pause();
}

export default { render };
