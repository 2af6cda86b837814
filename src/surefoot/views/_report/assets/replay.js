// Plays the replays of a page with WebGL 2. The data's layout is described in replay.py.
(() => {
  "use strict";
  const SKY = [0.93, 0.95, 0.97];
  const SHADOW_SIZE = 2048;

  const VERTEX = `#version 300 es
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    uniform mat4 view, light;
    uniform vec4 turn;
    uniform vec3 shift, stretch;
    out vec3 world, rounded, lit;
    vec3 turned(vec3 v) { return v + 2.0 * cross(turn.yzw, cross(turn.yzw, v) + turn.x * v); }
    void main() {
      world = turned(position * stretch) + shift;
      rounded = turned(normal);
      lit = (light * vec4(world, 1.0)).xyz * 0.5 + 0.5;
      gl_Position = view * vec4(world, 1.0);
    }`;

  const DEPTH = `#version 300 es
    void main() {}`;

  const SURFACE = `#version 300 es
    precision highp float;
    uniform highp sampler2DShadow shadows;
    uniform vec4 color;
    uniform vec3 eye, sun, sky;
    uniform float tile, haze;
    in vec3 world, rounded, lit;
    out vec4 pixel;
    float sunshine() {
      if (any(greaterThan(abs(lit - 0.5), vec3(0.49)))) return 1.0;
      float sum = 0.0;
      for (int k = 0; k < 4; k++)
        sum += texture(shadows, lit + vec3((vec2(k % 2, k / 2) - 0.5) * 0.0012, -0.002));
      return sum / 4.0;
    }
    void main() {
      // Smooth normals give way to the face's own at a crease.
      vec3 face = normalize(cross(dFdx(world), dFdy(world))), n = normalize(rounded);
      if (tile > 0.0 || !(dot(n, face) > 0.85)) n = face;
      vec3 paint = color.rgb;
      if (tile > 0.0) {
        vec2 cell = world.xy / tile, wave = abs(fract(cell / 2.0 + 0.25) - 0.5) - 0.25;
        vec2 side = clamp(wave * 4.0 / max(fwidth(cell), 1e-4), -1.0, 1.0);
        // Slopes are shaded more than the sun would, so that gentle ones show.
        paint *= n.z > 0.5 ? 0.95 + 0.025 * side.x * side.y + 0.7 * dot(n.xy, sun.xy) : 0.85;
      }
      vec3 sight = normalize(eye - world);
      float direct = max(dot(n, sun), 0.0) * sunshine();
      float ambient = 0.52 + 0.1 * n.z + (tile > 0.0 ? 0.06 : 0.25 * max(dot(n, sight), 0.0));
      float gloss = tile > 0.0 ? 0.0 : 0.2 * pow(max(dot(n, normalize(sun + sight)), 0.0), 40.0);
      vec3 shade = (paint * 0.95 + 0.04) * (ambient + 0.48 * direct) + gloss;
      pixel = vec4(mix(shade, sky, smoothstep(haze, 3.5 * haze, distance(eye, world))), color.a);
    }`;

  const add = (a, b, scale = 1) => a.map((value, i) => value + scale * b[i]);
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
  const unit = (a) => a.map((value) => value / Math.hypot(...a));
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const direction = (azimuth, elevation) => [
    Math.cos(azimuth) * Math.cos(elevation), Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation),
  ];

  // The rows that take a world point to (right, up, ahead) of an eye.
  function axesOf(eye, ahead) {
    const right = unit(cross(ahead, [0, 0, 1]));
    return [right, cross(right, ahead), ahead].map((axis) => [...axis, -dot(axis, eye)]);
  }

  function perspective(eye, ahead, angle, aspect, near, far) {
    const [x, y, z] = axesOf(eye, ahead), zoom = 1 / Math.tan(angle / 2);
    const depth = add(z.map((v) => (v * (far + near)) / (far - near)), [0, 0, 0, (-2 * far * near) / (far - near)]);
    return [...x.map((v) => (v * zoom) / aspect), ...y.map((v) => v * zoom), ...depth, ...z];
  }

  const orthographic = (centre, ahead, half) => [...axesOf(centre, ahead).flat().map((v) => v / half), 0, 0, 0, 1];

  async function unpack(text) {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    const buffer = await new Response(stream).arrayBuffer();
    const length = new DataView(buffer).getUint32(0, true);
    const table = ({ start, rows, width, step }) => {
      const changes = new Int32Array(buffer, 4 + length + start, rows * width);
      const values = new Float32Array(rows * width);
      for (let column = 0; column < width; column++)
        for (let row = 0, sum = 0; row < rows; row++)
          values[row * width + column] = step * (sum += changes[column * rows + row]);
      return { values, rows, width };
    };
    const header = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
    return JSON.parse(header, (_, value) => (value?.step ? table(value) : value));
  }

  // The item'th group of `size` numbers of a table, at a frame that need not be whole.
  function sample({ values, rows, width }, frame, item = 0, size = 3) {
    const row = Math.floor(frame);
    const [a, b] = [row, Math.min(row + 1, rows - 1)].map((r) =>
      [...values.subarray(r * width + item * size, r * width + (item + 1) * size)]);
    const sign = size === 4 && dot(a, b) < 0 ? -1 : 1;
    return add(a.map((value) => value * (1 + row - frame)), b, sign * (frame - row));
  }

  function vertexNormals(vertices, faces) {
    const normals = new Float32Array(vertices.length);
    for (let f = 0; f < faces.length; f += 3) {
      const a = 3 * faces[f], b = 3 * faces[f + 1], c = 3 * faces[f + 2];
      for (let i = 0; i < 3; i++) {
        const j = (i + 1) % 3, k = (i + 2) % 3;
        const part = (vertices[b + j] - vertices[a + j]) * (vertices[c + k] - vertices[a + k])
          - (vertices[b + k] - vertices[a + k]) * (vertices[c + j] - vertices[a + j]);
        normals[a + i] += 1e6 * part; normals[b + i] += 1e6 * part; normals[c + i] += 1e6 * part;
      }
    }
    return normals;
  }

  // An arrow of length 1 along +z, with its tip at the origin.
  function arrow() {
    const outline = [[0, -1], [0.03, -1], [0.03, -0.25], [0.09, -0.25], [0, 0]], sides = 12;
    const vertices = [], faces = [];
    outline.forEach(([radius, z], ring) => {
      for (let k = 0; k < sides; k++) {
        vertices.push(...direction((2 * Math.PI * k) / sides, 0).slice(0, 2).map((v) => v * radius), z);
        const here = ring * sides + k, next = ring * sides + ((k + 1) % sides);
        if (ring) faces.push(here - sides, next - sides, next, here - sides, next, here);
      }
    });
    return { vertices: { values: new Float32Array(vertices) }, faces: { values: faces }, color: [0.85, 0.25, 0.15, 1] };
  }

  // One for the whole page, since browsers allow few graphics contexts. What it paints is copied to
  // each replay's plain canvas, which keeps its picture for the printer.
  class Painter {
    constructor() {
      const gl = (this.gl = document.createElement("canvas").getContext("webgl2", { alpha: false }));
      if (!gl) throw new Error("it has no WebGL 2");
      this.depth = this.program(DEPTH);
      this.surface = this.program(SURFACE);
      this.arrow = this.upload(arrow());
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      gl.bindFramebuffer(gl.FRAMEBUFFER, (this.shadows = gl.createFramebuffer()));
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
      gl.enable(gl.DEPTH_TEST);
      gl.enable(gl.BLEND);
      gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
      gl.clearColor(...SKY, 1);
    }

    program(fragment) {
      const { gl } = this, program = gl.createProgram(), places = {};
      for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, fragment]]) {
        const shader = gl.createShader(kind);
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
      }
      gl.linkProgram(program);
      if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
      return (uniforms) => {
        gl.useProgram(program);
        for (const [name, value] of Object.entries(uniforms)) {
          const place = (places[name] ??= gl.getUniformLocation(program, name));
          if (value.length === 16) gl.uniformMatrix4fv(place, true, value);
          else gl[`uniform${value.length}fv`](place, value);
        }
      };
    }

    upload(shape) {
      const { gl } = this, buffers = gl.createVertexArray();
      const vertices = shape.vertices.values, faces = Uint32Array.from(shape.faces.values);
      gl.bindVertexArray(buffers);
      [vertices, vertexNormals(vertices, faces)].forEach((values, location) => {
        gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
        gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
        gl.enableVertexAttribArray(location);
        gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
      });
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, faces, gl.STATIC_DRAW);
      return { ...shape, buffers, count: faces.length };
    }

    placed(run, frame) {
      run.uploaded ??= run.shapes.sort((a, b) => b.color[3] - a.color[3]).map((shape) => this.upload(shape));
      const items = run.uploaded.map((shape) => [shape, {
        shift: sample(run.positions, frame, shape.body),
        turn: unit(sample(run.quaternions, frame, shape.body, 4)),
        stretch: [1, 1, 1],
      }]);
      const push = sample(run.pushes, frame), strength = Math.hypot(...push);
      if (strength > 0.002) {
        const [x, y, z] = unit(push), length = run.distance * clamp(0.3 * strength, 0.08, 0.2);
        items.push([this.arrow, {
          shift: add(sample(run.com, frame), [x, y, z], -0.07 * run.distance),
          turn: z > -0.9999 ? unit([1 + z, -y, x, 0]) : [0, 1, 0, 0],
          stretch: [length, length, length],
        }]);
      }
      return items;
    }

    paint(canvas, run, frame, { azimuth, elevation, distance }) {
      const { gl } = this, { width, height } = canvas;
      if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
      const target = sample(run.targets, frame), ahead = direction(azimuth, elevation);
      const eye = add(target, ahead, -distance), sun = direction((run.azimuth * Math.PI) / 180 + 3.9, 0.95);
      const light = orthographic(target, sun.map((v) => -v), 0.75 * run.distance);
      const angle = (run.fieldOfView * Math.PI) / 180, haze = 1.3 * Math.max(distance, run.distance);
      const items = this.placed(run, frame);
      const pass = (program, keep) => {
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
        for (const [shape, pose] of items.filter(([each]) => keep(each))) {
          program({ ...pose, color: shape.color, tile: [shape.ground ? 0.5 : 0] });
          gl.bindVertexArray(shape.buffers);
          gl.drawElements(gl.TRIANGLES, shape.count, gl.UNSIGNED_INT, 0);
        }
      };
      gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadows);
      gl.viewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
      this.depth({ view: light });
      pass(this.depth, (shape) => !shape.ground && shape.color[3] > 0.6);
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.viewport(0, 0, width, height);
      const view = perspective(eye, ahead, angle, width / height, distance / 20, 5 * haze);
      this.surface({ view, light, eye, sun, sky: SKY, haze: [haze] });
      pass(this.surface, () => true);
      canvas.getContext("2d").drawImage(gl.canvas, 0, 0);
    }
  }

  // One pointer turns the camera, and two zoom it.
  function steer(canvas, camera, redraw) {
    const pointers = new Map(), usual = camera.distance;
    const zoom = (factor) => (camera.distance = clamp(camera.distance * factor, usual / 6, usual * 6));
    const apart = () => {
      const [a, b] = pointers.values();
      return Math.max(Math.hypot(...add(a, b, -1)), 1);
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.clientX, event.clientY]);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      if (!pointers.has(event.pointerId)) return;
      const [x, y] = pointers.get(event.pointerId), before = pointers.size > 1 && apart();
      pointers.set(event.pointerId, [event.clientX, event.clientY]);
      if (before) zoom(before / apart());
      else {
        camera.azimuth -= 0.006 * (event.clientX - x);
        camera.elevation = clamp(camera.elevation - 0.006 * (event.clientY - y), -1.55, 0.05);
      }
      redraw();
    };
    // One finger may scroll the page; two must not.
    canvas.addEventListener("touchmove", (event) => {
      if (event.touches.length > 1 && event.cancelable) event.preventDefault();
    }, { passive: false });
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(Math.exp(clamp(0.01 * event.deltaY, -0.2, 0.2)));
      redraw();
    }, { passive: false });
  }

  let painter;

  async function play(figure) {
    const [canvas, button, slider, clock, speed] =
      ["canvas", "button", "input", "output", "select"].map((tag) => figure.querySelector(tag));
    const run = await unpack(figure.dataset.replay), last = run.targets.rows - 1;
    painter ??= new Painter();
    const camera = { azimuth: (run.azimuth * Math.PI) / 180, elevation: -0.25, distance: run.distance };
    // Replays side by side keep one time.
    const holder = figure.closest(".replays") ?? figure;
    const shared = (holder.clock ??= {
      seconds: 0, longest: 0, speed: 1, before: null, members: [], inView: new Set(),
      playing: !matchMedia("(prefers-reduced-motion: reduce)").matches,
    });
    shared.longest = Math.max(shared.longest, last / run.rate);
    shared.members.push(show);
    let asked = false;

    function paint(seconds, width, height) {
      const frame = Math.min(seconds * run.rate, last);
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      painter.paint(canvas, run, frame, camera);
      clock.value = `${(frame / run.rate).toFixed(2)} s`;
    }
    function draw(now) {
      asked = false;
      if (!shared.inView.has(canvas) || !canvas.clientWidth) return;
      const { playing, before } = shared;
      if (playing && before !== null) shared.seconds += ((now - before) / 1000) * shared.speed;
      if (shared.seconds > shared.longest) shared.seconds = 0;
      shared.before = playing ? now : null;
      paint(shared.seconds, ...[canvas.clientWidth, canvas.clientHeight].map((v) => Math.round(v * devicePixelRatio)));
      slider.value = last ? shared.seconds / shared.longest : 0;
      figure.dataset.state = "drawn";
      if (playing) redraw();
    }
    function redraw() {
      if (shared.inView.has(canvas) && !asked) asked = Boolean(requestAnimationFrame(draw));
    }
    function show() {
      button.textContent = shared.playing ? "Pause" : "Play";
      speed.value = shared.speed;
      redraw();
    }
    function change(values) {
      Object.assign(shared, values);
      shared.members.forEach((each) => each());
    }

    button.onclick = () => change({ playing: !shared.playing, before: null });
    slider.oninput = () => change({ seconds: slider.value * shared.longest, playing: false });
    speed.onchange = () => change({ speed: Number(speed.value) });
    steer(canvas, camera, redraw);
    // Time stands still while nobody is looking.
    document.addEventListener("visibilitychange", () => (shared.before = null));
    new IntersectionObserver((seen) => {
      shared.inView[seen.at(-1).isIntersecting ? "add" : "delete"](canvas);
      if (!shared.inView.size) shared.before = null;
      redraw();
    }).observe(canvas);
    new ResizeObserver(redraw).observe(canvas);
    // Paper gets the moment on the screen or, of a replay that has not begun, one well into it.
    addEventListener("beforeprint", () =>
      paint(shared.seconds || 0.7 * shared.longest, ...(holder === figure ? [1400, 700] : [800, 600])));
    addEventListener("afterprint", () => change({ before: null }));
    figure.dataset.state = "ready";
    show();
  }

  for (const figure of document.querySelectorAll("figure.replay"))
    play(figure).catch((error) => {
      figure.dataset.state = "failed";
      figure.textContent = `This browser cannot show the 3D replay: ${error.message}`;
    });
})();
