# The chapters of the course, each with the ids of its lessons in teaching order. The lesson ID is the file ID.md.
- title: Start here
  lessons: [grab]
- title: Going downhill
  lessons: [step-size, valley, stability, curvature]
- title: Learning from data
  lessons: [line-fit, network]
- title: Aligning images
  lessons: [satellite, race, wave, sample-size, noise, satellite-study, units, multimodal, bend]
- title: Training a conditional random field
  lessons: [noisy-x, batch-size, data-size, hybrid, objectives]
- title: Graphical models
  lessons: [explaining-away, elimination, junction-tree, sampling, mixing, learning]
- title: Inside a CRF
  lessons: [messages, inference, decoding]
- title: A CRF on your photograph
  lessons: [strokes]
