// The lesson on labelling a photograph.

import { md } from "../rules.js";

/** @type {import("../../formats/lesson.js").Lesson} */
const STROKES = {
  id: "strokes",
  title: "Paint a few strokes",
  question: "Can a few strokes teach a model to label a whole photograph?",
  try: "Press Play to watch it learn. Paint to correct it, or to add a label. Drop in a photograph of your own.",
  answer: md`
At the start the weights are 0, so colour says nothing. The labels only spread from the strokes: on the photograph of the cup, the saucer's label takes the left of the table. Training teaches the model what wood looks like, and it finds the wood that nobody painted.

SGD learns from one pixel at a time: after half a pass it gets over 90% of the painted pixels right, while L-BFGS has not yet moved. L-BFGS ends with the lower loss, but by then both give nearly the same labels.

Colour alone is speckled, as the small pictures show. It is the neighbours and the pull of the strokes that make whole regions. Where a region is wrong, one more stroke puts it right.
  `,
  text: md`
Each colour of paint is a _label_. A _conditional random field_ (CRF) gives a score $S$ to every way $y$ of labelling the pixels, and the picture shows the labelling with the highest score that keeps your strokes:

$$S(y) = \sum_i \bigl( w_{y_i} \cdot \phi_i - a \, d_i(y_i) \bigr) + J \sum_{i \sim j} c_{ij} \, [y_i = y_j]$$

- The _features_ $\phi_i$ say how much pixel $i$ looks like each of 48 typical colours and textures of the photograph. Each label has a _weight_ $w$ for each of them.
- $d_i$ is how far the pixel is from a label's strokes, by paths that avoid edges. The _pull_ $a$ says how much that counts.
- Neighbours $i \sim j$ that share a label gain the _coupling_ $J$, times their likeness $c_{ij}$. It is near 0 across an edge, so borders follow edges.

The trainers learn the weights from the painted pixels alone. Their _loss_ is low when colour gives each of $n$ painted pixels its own label, and a small penalty $\lambda$ keeps the weights from growing for ever:

$$f(w) = -\frac{1}{n} \sum_i \log \frac{e^{w_{y_i} \cdot \phi_i}}{\sum_k e^{w_k \cdot \phi_i}} + \lambda \lVert w \rVert^2$$

**SGD** steps against the gradient $g_t$ of one random pixel, $w_{t+1} = w_t - \eta \, g_t$. **L-BFGS** takes a whole _pass_ over the pixels for each step, and also uses the curvature. Graph cuts then find the labels.

The cut-out holds all but the background. It and the mask are saved at the full size of your file, which never leaves your browser.

Sources: Boykov and Jolly, “Interactive graph cuts” (2001); Bai and Sapiro, “A geodesic framework for fast interactive image and video segmentation and matting” (2007). Photograph by Rachel Michetti, CC0.
  `,
  config: { seed: 1, problem: { kind: "strokes" }, optimizers: [{ kind: "sgd" }, { kind: "lbfgs" }] },
  opens: "end",
  panel: "learned",
  controls: ["coupling", "nearness"],
};

/** It follows the chapter on inference. @type {import("../../ui/course.js").Chapter[]} */
export const CHAPTERS = [{ order: 7, title: "A CRF on your photograph", lessons: [STROKES] }];
