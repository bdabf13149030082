//! The losses of a data set, and the scores by which a race judges weights.

use super::tuned::tree_reweighted;
use super::{
    GridBeliefs, GridCrf, GridScores, LabelledImage, check_draws, count_wrong, labelled_count, pixel_count,
};
use crate::crf::inference::enumeration::labelling_count;
use crate::crf::potentials::{best_label, clamp};
use crate::crf::{Budget, Inference, Loss, Method, UNLABELLED};
use crate::optim::vector::{add_scaled, dot};
use crate::{Error, Result};

/// The most labellings that exact methods may walk in one pass over the training set.
const MOST_LABELLINGS_A_PASS: f64 = (1 << 26) as f64;
/// Single precision can leave a true NLL of zero this far below it, for each pixel.
const ROUNDING: f64 = 1e-5;

/// A loss, over one image or many.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// Its value, if it has one.
    pub value: Option<f64>,
    /// Its gradient in the weights.
    pub gradient: Vec<f64>,
    /// On how many images inference did not converge.
    pub unconverged: usize,
}

impl Evaluation {
    pub(in crate::crf) fn zero(weight_count: usize) -> Self {
        Self { value: Some(0.0), gradient: vec![0.0; weight_count], unconverged: 0 }
    }

    pub(in crate::crf) fn add(&mut self, other: &Self) {
        self.value = self.value.zip(other.value).map(|(a, b)| a + b);
        add_scaled(&mut self.gradient, 1.0, &other.gradient);
        self.unconverged += other.unconverged;
    }

    /// Adds `l2 · ‖w‖²`.
    pub(in crate::crf) fn penalize(&mut self, l2: f64, weights: &[f64]) {
        self.value = self.value.map(|value| value + l2 * dot(weights, weights));
        add_scaled(&mut self.gradient, 2.0 * l2, weights);
    }
}

impl GridCrf {
    /// The loss summed over the training set, plus `l2 · ‖w‖²`.
    /// Fails on weights that do not fit, or if the method cannot run or would take too long.
    pub fn evaluate(&self, weights: &[f64], method: &Method, l2: f64) -> Result<Evaluation> {
        self.check_method(method)?;
        let mut sum = Evaluation::zero(self.model.weight_count());
        for (number, image) in (0..).zip(self.training()) {
            sum.add(&self.loss(weights, image, method, &mut Vec::new(), number)?);
        }
        sum.penalize(l2, weights);
        Ok(sum)
    }

    /// The loss of one standardized image. A loss that samples uses the draw `number`.
    pub(in crate::crf) fn loss(
        &self,
        weights: &[f64],
        image: &LabelledImage,
        method: &Method,
        chain: &mut Vec<u8>,
        number: u64,
    ) -> Result<Evaluation> {
        self.check_weights(weights)?;
        let evaluation = |value, gradient, converged: bool| {
            Ok(Evaluation { value, gradient, unconverged: usize::from(!converged) })
        };
        if (method.loss, method.inference) == (Loss::Likelihood, Inference::Lbp)
            && is_complete(image)
            && let Some(found) = self.loopy_kernel(weights, image, method.budget, false)
        {
            return evaluation(Some(found.nll), found.gradient, found.converged);
        }
        if (method.loss, method.inference) == (Loss::Likelihood, Inference::Trbp) && image.has_loops() {
            let features = self.extractor.of(image);
            let scores = features.scores(weights);
            let free = tree_reweighted::run(&scores, method.budget);
            let slopes = scores.likelihood(free, image.labels(), method.budget);
            return evaluation(Some(slopes.log_z), features.gradient(&slopes), slopes.converged);
        }
        if method.loss == Loss::Likelihood && self.has_ising_kernel(method.inference) && is_complete(image) {
            let features = self.extractor.of(image);
            let scores = features.scores(weights);
            if let Some(free) = self.ising_kernel(&scores, method.inference, method.budget, number) {
                let slopes = scores.less_labelling(free, image.labels());
                return evaluation(Some(slopes.log_z), features.gradient(&slopes), slopes.converged);
            }
        }
        let example = self.example_of(image);
        let potentials = self.model.potentials(weights, &example)?;
        let slope = method.slope(&potentials, image.labels(), chain, &mut self.generator(number))?;
        evaluation(slope.value, self.model.gradient(&example, &slope.table)?, slope.converged)
    }

    /// The NLL of standardized images, and the share of their labelled pixels that the marginals get wrong.
    /// `inference` is `Lbp` or `Trbp`.
    ///
    /// No probability is above 1, so a negative NLL shows that Bethe's log Z is too low on that image.
    /// The tree-reweighted bound then stands in for it.
    pub(in crate::crf) fn nll_and_error(
        &self,
        weights: &[f64],
        images: &[LabelledImage],
        inference: Inference,
    ) -> Result<[f64; 2]> {
        self.check_weights(weights)?;
        let (mut total, mut all_wrong) = (0.0, 0);
        for image in images {
            let (mut nll, wrong) = self.nll_and_wrong_count(weights, image, inference)?;
            if nll < -ROUNDING * image.pixel_count() as f64 {
                nll = self.nll_and_wrong_count(weights, image, Inference::Trbp)?.0;
            }
            (total, all_wrong) = (total + nll.max(0.0), all_wrong + wrong);
        }
        Ok([total, all_wrong as f64 / labelled_count(images) as f64])
    }

    fn nll_and_wrong_count(
        &self,
        weights: &[f64],
        image: &LabelledImage,
        inference: Inference,
    ) -> Result<(f64, usize)> {
        let budget = Budget::for_scores(inference);
        if inference == Inference::Lbp
            && is_complete(image)
            && let Some(found) = self.loopy_kernel(weights, image, budget, false)
        {
            return Ok((found.nll, found.wrong));
        }
        if inference == Inference::Trbp && image.has_loops() {
            let scores = self.extractor.of(image).scores(weights);
            let free = tree_reweighted::run(&scores, budget);
            let wrong = wrong_by(&free.node, image);
            let GridBeliefs { log_z: nll, .. } = scores.likelihood(free, image.labels(), budget);
            return Ok((nll, wrong));
        }
        let example = self.example_of(image);
        let (potentials, generator) = (self.model.potentials(weights, &example)?, &mut self.generator(0));
        let free = inference.run(&potentials, budget, generator)?;
        let given = match is_complete(image) {
            true => potentials.sum_at(image.labels()),
            false => inference.run(&potentials.clamped(image.labels()), budget, generator)?.log_z,
        };
        Ok((free.log_z - given, wrong_by(&free.marginals.node, image)))
    }

    /// The share of the labelled pixels of standardized images that any method's marginals get wrong.
    pub(in crate::crf) fn pixel_error(
        &self,
        weights: &[f64],
        images: &[LabelledImage],
        inference: Inference,
    ) -> Result<f64> {
        let wrong = |image: &LabelledImage| {
            let marginals = self.marginals(weights, image, inference, Budget::for_scores(inference))?;
            Ok(wrong_by(&marginals.values, image))
        };
        Ok(images.iter().map(wrong).sum::<Result<usize>>()? as f64 / labelled_count(images) as f64)
    }

    /// Fails if one pass of a method over the training set would take too long.
    pub(in crate::crf) fn check_method(&self, method: &Method) -> Result<()> {
        if method.is_exact() {
            let loopy = self.training().iter().filter(|image| image.has_loops());
            let count: f64 = loopy
                .map(|image| labelling_count(image.pixel_count(), self.label_count()))
                .sum::<Result<_>>()?;
            if count > MOST_LABELLINGS_A_PASS {
                return Err(Error::refused(format!(
                    "\"exact\" would take too long: these images have {count} labellings in all, and the \
                     limit is {MOST_LABELLINGS_A_PASS}. Use fewer or smaller images"
                )));
            }
        }
        match method.loss {
            _ if !method.samples() => Ok(()),
            Loss::Likelihood => {
                check_draws("maxSweeps", method.budget.max_sweeps, pixel_count(self.training()))
            }
            _ => check_draws("gibbsSweeps", method.chain_sweeps, pixel_count(self.training())),
        }
    }
}

impl GridScores {
    /// Turns the beliefs of the whole field into the negative log-likelihood of some labels, and its
    /// derivatives. Unlabelled pixels are summed over, by the same bound.
    fn likelihood(&self, mut free: GridBeliefs, labels: &[u8], budget: Budget) -> GridBeliefs {
        if labels.contains(&UNLABELLED) {
            let mut clamped = self.clone();
            clamp(&mut clamped.node, labels);
            let given = tree_reweighted::run(&clamped, budget);
            let slopes = free.node.iter_mut().chain(free.agreement.as_flattened_mut());
            slopes.zip(given.node.iter().chain(given.agreement.as_flattened())).for_each(|(a, b)| *a -= b);
            free.log_z -= given.log_z;
            free.converged &= given.converged;
        } else {
            free = self.less_labelling(free, labels);
        }
        // Where the labels are all but certain, rounding can leave the difference just under zero.
        GridBeliefs { log_z: free.log_z.max(0.0), ..free }
    }

    /// Takes the score of a whole labelling off log Z, and its derivatives off those of log Z.
    fn less_labelling(&self, mut free: GridBeliefs, labels: &[u8]) -> GridBeliefs {
        for (pixel, &label) in labels.iter().enumerate() {
            let at = pixel * self.label_count + usize::from(label);
            free.node[at] -= 1.0;
            let mut score = self.node[at];
            for (edge, next) in [pixel + 1, pixel + self.width].into_iter().enumerate() {
                let agree = f64::from(labels.get(next) == Some(&label));
                free.agreement[pixel][edge] -= agree;
                score += agree * self.couplings[pixel][edge];
            }
            free.log_z -= score;
        }
        free
    }
}

/// How many labelled pixels have their largest marginal at a wrong label.
fn wrong_by(marginals: &[f64], image: &LabelledImage) -> usize {
    count_wrong(marginals.chunks(marginals.len() / image.pixel_count()).map(best_label), image.labels())
}

fn is_complete(image: &LabelledImage) -> bool {
    image.labelled_count() == image.pixel_count()
}
