//! A racer's rule and schedule, as code for PyTorch.

use super::Schedule;
use crate::settings::{Form, Value};

/// For each rule that PyTorch has: its class, and its arguments, in which `{key}` stands for a setting.
const CLASSES: &[(&str, &str, &str)] = &[
    ("sgd", "SGD", ""),
    ("momentum", "SGD", ", momentum={momentum}"),
    ("nesterov", "SGD", ", momentum={momentum}, nesterov=True"),
    ("adagrad", "Adagrad", ", eps={epsilon}"),
    ("rmsprop", "RMSprop", ", alpha={decay}, eps={epsilon}"),
    ("adadelta", "Adadelta", ", rho={decay}, eps={epsilon}"),
    ("adam", "Adam", ", betas=({beta1}, {beta2}), eps={epsilon}"),
    ("adamw", "AdamW", ", betas=({beta1}, {beta2}), eps={epsilon}, weight_decay={weightDecay}"),
    ("amsgrad", "Adam", ", betas=({beta1}, {beta2}), eps={epsilon}, amsgrad=True"),
    ("lbfgs", "LBFGS", ", history_size={memory}, line_search_fn=\"strong_wolfe\""),
];

/// Python that sets up the optimizer of a racer, and defines one step of it. `settings` are the racer's, with
/// every default filled in. It is `None` for a rule that PyTorch does not have.
pub fn as_pytorch(settings: &Value) -> Option<String> {
    let Value::Object(members) = settings else { return None };
    let is = |kind: &str| settings.get("kind") == Some(&kind.into());
    // PyTorch refuses Nesterov's method without momentum, where it is plain SGD.
    let is_plain = settings.get("momentum") == Some(&0.0.into());
    let &(_, class, arguments) =
        CLASSES.iter().find(|(kind, ..)| if is_plain { *kind == "sgd" } else { is(kind) })?;
    let arguments =
        members.iter().fold(format!("lr={{stepSize}}{arguments}"), |text, (key, value)| match value {
            // PyTorch wants both of Adam's betas as floats, even 0.
            Value::Number(number) if key != "memory" => {
                text.replace(&format!("{{{key}}}"), &format!("{number:?}"))
            }
            _ => text.replace(&format!("{{{key}}}"), &value.to_string()),
        });
    let factor = Schedule::read(&mut Form::new("", settings.get("schedule")?).ok()?).ok()?.as_python();

    let mut code = String::new();
    if factor.as_ref().is_some_and(|factor| factor.contains("math.")) {
        code += "import math\n";
    }
    code += "import torch\n\n";
    let notes = [
        (
            is("nesterov") && !is_plain,
            "PyTorch's parameters are the look-ahead point, at which Descent Lab takes the gradient.",
        ),
        (
            settings.get("momentum").is_some() && !is_plain && factor.is_some(),
            "PyTorch applies a new step size to the stored momentum too, so the path differs a little.",
        ),
        (
            is("lbfgs"),
            "One call makes up to 20 line searches, and PyTorch's trials differ from Descent Lab's.",
        ),
    ];
    for (_, note) in notes.iter().filter(|(applies, _)| *applies) {
        code += &format!("# {note}\n");
    }
    code += &format!("optimizer = torch.optim.{class}(model.parameters(), {arguments})\n");
    if let Some(factor) = &factor {
        code += &format!("scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda t: {factor})\n");
    }
    code += "\n\ndef step(compute_loss):\n    def closure():\n        optimizer.zero_grad()\n        loss = compute_loss()\n";
    code += "        loss.backward()\n        return loss\n\n    optimizer.step(closure)\n";
    Some(if factor.is_some() { code + "    scheduler.step()\n" } else { code })
}
