//! A racer's rule and schedule, as code for PyTorch that follows the racer's path.

use super::Schedule;
use crate::settings::{Form, Value};

/// For each rule that PyTorch can follow: its class, and its arguments, in which `{key}` stands for a setting.
/// PyTorch's L-BFGS is not among them, since its line search makes other trials.
const CLASSES: &[(&str, &str, &str)] = &[
    ("sgd", "SGD", ""),
    ("momentum", "SGD", ", momentum={momentum}"),
    ("nesterov", "SGD", ", momentum={momentum}"),
    ("adagrad", "Adagrad", ", eps={epsilon}"),
    ("rmsprop", "RMSprop", ", alpha={decay}, eps={epsilon}"),
    ("adadelta", "Adadelta", ", rho={decay}, eps={epsilon}"),
    ("adam", "Adam", ", betas=({beta1}, {beta2}), eps={epsilon}"),
    ("adamw", "AdamW", ", betas=({beta1}, {beta2}), eps={epsilon}, weight_decay={weightDecay}"),
    ("amsgrad", "Adam", ", betas=({beta1}, {beta2}), eps={epsilon}, amsgrad=True"),
];

const SCHEDULER: &str = "scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda t: {factor})\n";

const SCALED_GRADIENTS: &str = "\
# The schedule scales each new gradient. A scheduler would also rescale the momentum that is already stored.
factors = ({factor} for t in itertools.count())
";

const LOOK_AHEAD: &str = r#"

# The gradient is taken where the momentum is about to carry the parameters, which are then put back.
# PyTorch's nesterov=True takes the same gradients, but keeps that look-ahead point as its parameters.
@torch.no_grad()
def look_ahead(sign):
    for parameter, state in optimizer.state.items():
        parameter -= sign * {stepSize} * {momentum} * state["momentum_buffer"]
"#;

/// Python that sets up the optimizer of a racer, and defines one step of it. `settings` are the racer's, with
/// every default filled in. It is `None` for a rule whose path PyTorch cannot follow.
pub fn as_pytorch(settings: &Value) -> Option<String> {
    let Value::Object(members) = settings else { return None };
    let &(kind, class, arguments) =
        CLASSES.iter().find(|(kind, ..)| settings.get("kind") == Some(&(*kind).into()))?;
    let factor = Schedule::read(&mut Form::new("", settings.get("schedule")?).ok()?).ok()?.as_python();
    let has_momentum =
        settings.get("momentum").and_then(Value::as_number).is_some_and(|momentum| momentum > 0.0);
    let (scales_gradients, has_scheduler) =
        (factor.is_some() && has_momentum, factor.is_some() && !has_momentum);
    let (looks_ahead, factor) = (kind == "nesterov" && has_momentum, factor.unwrap_or_default());

    let optimizer =
        format!("optimizer = torch.optim.{class}(model.parameters(), lr={{stepSize}}{arguments})\n");
    let parts = [
        (scales_gradients, "import itertools\n"),
        (factor.contains("math."), "import math\n"),
        (true, "import torch\n\n"),
        (true, &optimizer),
        (has_scheduler, SCHEDULER),
        (scales_gradients, SCALED_GRADIENTS),
        (looks_ahead, LOOK_AHEAD),
        (true, "\n\ndef step(compute_loss):\n    optimizer.zero_grad()\n"),
        (looks_ahead, "    look_ahead(1)\n"),
        (scales_gradients, "    (next(factors) * compute_loss()).backward()\n"),
        (!scales_gradients, "    compute_loss().backward()\n"),
        (looks_ahead, "    look_ahead(-1)\n"),
        (true, "    optimizer.step()\n"),
        (has_scheduler, "    scheduler.step()\n"),
    ];
    let template: String = parts.into_iter().filter_map(|(is_used, part)| is_used.then_some(part)).collect();
    let numbers = members.iter().filter_map(|(key, value)| Some((key, value.as_number()?)));
    // Every number is written as a float, which PyTorch demands of Adam's betas, even of 0.
    let fill_in = |code: String, (key, number)| code.replace(&format!("{{{key}}}"), &format!("{number:?}"));
    Some(numbers.fold(template.replace("{factor}", &factor), fill_in))
}
