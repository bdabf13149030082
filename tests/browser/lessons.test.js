// The course as a student meets it: every lesson on one screen, and things to drag.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "../support/browser.js";
import { drag, eventually, playground } from "../support/lab.js";
import { LESSONS } from "../support/lessons.js";

const browser = await launch();
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

const WORDS = ".plot text, figcaption, figure small, .node-name";

/** Runs in the page, and gives the words of those parts that do not show whole. */
function cutOff(parts) {
  const isCut = (part) =>
    part.ownerSVGElement
      ? part.getBoundingClientRect().right > part.ownerSVGElement.getBoundingClientRect().right + 1
      : part.scrollWidth > part.clientWidth + 1;
  return parts.filter(isCut).map((part) => part.textContent);
}

test("Next goes through every lesson, and each shows its picture, curves and controls without scrolling", async (t) => {
  const { page, lab } = await playground(t, browser);
  for (const [index, { id, config, panel, assignment }] of LESSONS.entries()) {
    if (index > 0) await lab.edit(() => lab.press("Next lesson"));
    await lab.text(`${index + 1} of ${LESSONS.length}`);
    // A goal has every default written out, so its address holds the whole race.
    const isNamed = index > 0 && !assignment?.parts.some(({ kind }) => kind === "goal");
    await eventually(() => assert.ok(!isNamed || page.url().endsWith(`#lesson=${id}`), page.url()));
    assert.equal((await lab.config()).problem.kind, config.problem.kind);
    const isText = ["tables", "steps"].includes(panel);
    await lab.element
      .locator(isText ? ".panel .tab > *" : ".panel .plot canvas[role=img]")
      .first()
      .waitFor();
    const clipped = () =>
      lab.element
        .locator(".stage, .stage > *, .tab, .controls, .transport")
        .evaluateAll((parts) =>
          parts
            .filter(
              (part) =>
                part.getBoundingClientRect().bottom > 720 || part.scrollHeight > part.clientHeight + 2,
            )
            .map((part) => part.className),
        );
    assert.deepEqual(await clipped(), [], id);
    assert.deepEqual(
      await lab.element.locator(".maths.warning, :is(.explanation, .part) .warning").allTextContents(),
      [],
      id,
    );
    assert.ok((await lab.element.locator(".explanation math").count()) > 0, id);
  }
  await page.evaluate(() => (location.hash = "lesson=nope"));
  await lab.refusal(/no lesson "nope"/);
});

test("the first view has at most 16 controls, and a photograph that is dragged and turned is pulled home", async (t) => {
  const { page, lab } = await playground(t, browser);
  await lab.hurry();
  const controls = lab.element.locator('button, select, input, textarea, summary, a, [tabindex="0"]');
  assert.ok((await controls.count()) <= 16, `${await controls.count()} controls`);

  const [pane, { start }] = [lab.element.locator(".grabbable").first(), (await lab.config()).problem];
  const curves = await lab.picture(".panel .plot canvas[role=img]");
  const { runs } = await lab.until("finish", () =>
    drag(page, pane, [0.45, 0.55], [0.6, 0.4], () =>
      eventually(async () =>
        assert.ok(
          (await lab.picture(".panel .plot canvas[role=img]")) !== curves,
          "the curves follow the drag",
        ),
      ),
    ),
  );
  const moved = (await lab.config()).problem.start;
  assert.ok(moved[0] > start[0] + 40 && moved[1] < start[1] - 40 && moved[2] === start[2], String(moved));
  for (const { scores } of runs) assert.ok(scores.mismatch < 2);

  // The photograph is now home, with its knob straight above the middle of the pane.
  const { width, height } = await pane.boundingBox();
  const knob = 0.5 - (0.6 / 1.7) * (width / height);
  await lab.until("finish", () =>
    drag(page, pane, [0.5, knob], [0.5 + ((0.5 - knob) * height) / width / 2, knob]),
  );
  const [x, y, degrees] = (await lab.config()).problem.start;
  assert.ok(Math.hypot(x, y) < 2 && Math.abs(degrees - 26.6) < 3, "a slope of one half is 26.6°");

  await lab.edit(() => lab.press("Undo"));
  assert.deepEqual((await lab.edit(() => lab.press("Undo"))).config.problem.start, start);
});

test("on a phone, the first screen offers to learn, teach, align and label", async (t) => {
  const { lab } = await playground(t, browser, "", PHONE);
  const tasks = ["Learn", "Teach", "Align my images", "Label my images"];
  for (const name of tasks) {
    const { x, y, width } = await lab.button(name).boundingBox();
    assert.ok(x >= 0 && x + width <= PHONE.viewport.width && y < 100, name);
  }
  for (const name of ["Align my images", "Teach", "Write and embed…"]) await lab.press(name);
  await lab.field("Title").waitFor();
  for (const name of ["Teach", "Check homework…", "Learn"]) await lab.press(name);
  await lab.press("1. Pull it home");
  await lab.button("Play").waitFor();
});

test("no name or caption is cut off, on a phone or at a notebook's width", async (t) => {
  for (const width of [390, 800]) {
    const { lab } = await playground(t, browser, "", { viewport: { width, height: 800 } });
    for (const title of ["The lasso", "Two kinds of MRI", "Explaining away", "The best labelling"]) {
      await lab.openLesson(title);
      await eventually(async () =>
        assert.deepEqual(await lab.element.locator(WORDS).evaluateAll(cutOff), [], title),
      );
    }
  }
});

test("the photograph moves by keyboard and by touch", async (t) => {
  const { page, lab } = await playground(t, browser, "", PHONE);
  await lab.hurry();
  const [pane, { start }] = [lab.element.locator(".grabbable").first(), (await lab.config()).problem];
  for (const key of ["ArrowRight", "ArrowRight", "Shift+ArrowLeft"]) await lab.edit(() => pane.press(key));
  assert.deepEqual((await lab.config()).problem.start, [start[0] + 10, start[1], start[2] - 5]);
  await lab.until("finish", () => pane.press("Enter"));

  const [touch, { x, y, width, height }] = [
    await page.context().newCDPSession(page),
    await pane.boundingBox(),
  ];
  const finger = (type, right) =>
    touch.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: right === undefined ? [] : [{ x: x + width / 2 + right, y: y + height / 2 }],
    });
  await finger("touchStart", 0);
  for (const right of [10, 20]) await finger("touchMove", right);
  await lab.until("finish", () => finger("touchEnd"));
  assert.ok(Math.abs((await lab.config()).problem.start[0] - (20 * 1.7 * 256) / Math.min(width, height)) < 3);
});

test("a slider and the start redraw the whole race while they are dragged, and a drag is one Undo", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=valley");
  const before = await lab.config();
  assert.equal(await lab.iteration(), 200, "it opens finished");
  await lab.press("Reset");
  const isWhole = (check) => () =>
    eventually(async () => assert.ok(check(await lab.config()) && (await lab.iteration()) === 200));
  await drag(
    page,
    lab.field("Step size of SGD, slider"),
    [0.88, 0.5],
    [0.3, 0.5],
    isWhole(({ optimizers }) => optimizers[0].stepSize < 0.7),
  );
  // The map spans ±5.2 by ±3.9.
  const isNear = ({ problem: { start } }) => Math.hypot(start[0] - 2.6, start[1] - 1.95) < 0.06;
  await drag(page, lab.element.locator(".surface .grabbable"), [0.2, 0.2], [0.75, 0.25], isWhole(isNear));
  await lab.edit(() => page.keyboard.press("Control+z"));
  assert.deepEqual((await lab.edit(() => lab.press("Undo"))).config, before);
  const { config } = await lab.edit(() => lab.element.locator(".surface .grabbable").press("ArrowRight"));
  assert.ok(Math.abs(config.problem.start[0] - (-4 + 10.4 / 40)) < 0.01);
});

test("a click on the stability map sets the step and the momentum", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=stability");
  const map = lab.element.locator(".stability .grabbable");
  const { width, height } = await map.boundingBox();
  const { config } = await lab.edit(() =>
    map.click({ position: { x: (3 / 4.2) * width, y: (1 - 0.3 / 0.99) * height } }),
  );
  const [{ stepSize, momentum }] = config.optimizers;
  assert.ok(Math.abs(stepSize - 3) < 0.03 && Math.abs(momentum - 0.3) < 0.01);
  // That is past the edge, at 2(1 + β) = 2.6. The larger root of z² + 1.7z + 0.3 is 1.5.
  await lab.text(/each step of 1\.[45]\d\d for Momentum/);
});

test("Present enlarges the type and the lines, and keeps the controls beside the picture", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=valley");
  const name = lab.element.locator(".panel text", { hasText: "Nesterov" });
  const usual = (await name.boundingBox()).height;
  for (const name of ["Teach", "Present"]) await lab.press(name);
  await eventually(async () => assert.ok((await name.boundingBox()).height > 1.4 * usual));
  const [stage, controls] = await Promise.all(
    [".stage", ".controls"].map((part) => lab.element.locator(part).boundingBox()),
  );
  assert.ok(controls.x > stage.x + stage.width && controls.y + controls.height <= 720);
  await lab.text(/★ .* reached the goal first/);
});

test("on a phone, a swipe over a map scrolls the page, and the start is dragged by its ring", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=valley", PHONE);
  const touch = await page.context().newCDPSession(page);
  const swipe = async (locator, [across, down]) => {
    const { x, y, width, height } = await locator.boundingBox();
    const at = (up) => [{ x: x + across * width, y: y + down * height - up }];
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
    for (const up of [10, 20, 40, 60])
      await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(up) });
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  const startNow = async () => (await lab.config()).problem.start;
  const before = await startNow();
  await lab.edit(() => swipe(lab.element.locator(".grip"), [0.5, 0.5]));
  await eventually(async () => assert.ok((await startNow())[1] > 2.95, "it reaches the top of the map"));
  assert.ok(before[1] < 2.95);
  const [words, area] = await Promise.all(
    [lab.element.getByText("drag me"), lab.element.locator(".surface .plot")].map((part) =>
      part.boundingBox(),
    ),
  );
  assert.ok(words.y >= area.y && words.x >= area.x, "its name is not cut off");
  assert.equal(await page.evaluate(() => scrollY), 0);

  const moved = await startNow();
  await swipe(lab.element.locator(".grabbable"), [0.8, 0.8]);
  await page.waitForFunction(() => scrollY > 0);
  assert.deepEqual(await startNow(), moved);
});
