# The chapters of the course, each with the ids of its lessons in teaching order. The lesson ID is the file ID.md.
# Each id under `merged` opens the race of its own file, with the words of the lesson that covers it.
- title: Gradient descent
  lessons: [grab, step-size, valley, nesterov, stability, line-search, curvature, descent-assignment]
- title: Convexity, rates and saddles
  lessons: [local-minima, saddle, spectrum, rates, convexity-assignment]
- title: Noise and schedules
  lessons: [noise-floor, schedules, line-fit, svrg, noise-assignment]
- title: Adaptive rules and networks
  lessons: [adagrad, rmsprop, adam, logistic, network, adaptive-assignment]
- title: Constraints and sparsity
  lessons: [constraints, simplex, lasso, margin, constraints-assignment]
- title: Registration
  lessons:
    [satellite, race, wave, sample-size, satellite-study, units, multimodal, bend, registration-assignment]
  merged: { noise: sample-size }
- title: Inference
  lessons:
    [
      explaining-away,
      elimination,
      messages,
      junction-tree,
      sampling,
      mixing,
      inference,
      decoding,
      inference-assignment,
    ]
- title: Training a CRF
  lessons: [learning, noisy-x, batch-size, hybrid, objectives, strokes, training-assignment]
  merged: { data-size: noisy-x }
