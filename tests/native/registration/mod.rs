//! The paper's problem: its images, its gradients, and how fast the rules solve it.

mod convergence;
mod gradients;
mod waves;
