// The update rules in Markdown, for the explanations of every lab's lessons.

/**
 * Markdown, with its backslashes as they stand. Only those with which the build writes a character outside ASCII
 * are read as escapes.
 * @param {TemplateStringsArray} parts
 * @param {unknown[]} values
 */
export const md = (parts, ...values) =>
  String.raw(parts, ...values)
    .replace(/\\u([\da-f]{4})/g, (_, code) => String.fromCharCode(parseInt(code, 16)))
    .trim();

export const SGD = md`
**Stochastic gradient descent (SGD)** moves the parameters $\theta$ downhill. At iteration $t$ it takes the _gradient_ $g_t$, which is the direction of steepest ascent, and goes the other way. The _step size_ $\eta$, or learning rate, says how far:

$$\theta_{t+1} = \theta_t - \eta \, g_t$$
`;

export const MOMENTUM = md`
**Momentum** (Polyak, 1964) keeps a share $\beta$ of its last move $m$, like a ball that rolls downhill:

$$m_{t+1} = \beta \, m_t + \eta \, g_t \qquad \theta_{t+1} = \theta_t - m_{t+1}$$
`;

export const NESTEROV = md`
**Nesterov's rule** (1983) is the same, but takes the gradient at $\theta_t - \beta \, m_t$, where the momentum is about to carry it.
`;

export const ADAGRAD = md`
**Adagrad** (Duchi, Hazan and Singer, 2011) divides each parameter's step by the size of its gradients so far. The tiny number $\epsilon$ only prevents a division by 0:

$$v_{t+1} = v_t + g_t^2 \qquad \theta_{t+1} = \theta_t - \eta \, \frac{g_t}{\sqrt{v_{t+1}} + \epsilon}$$
`;

export const ADAM = md`
**RMSprop** (Tieleman and Hinton, 2012) lets $v$ forget old gradients, so that its steps do not shrink. **Adam** (Kingma and Ba, 2015) adds momentum to that. These two and Adagrad are called _adaptive_.
`;

export const SIX_RULES_TEXT = [SGD, MOMENTUM, NESTEROV, ADAGRAD, ADAM].join("\n\n");

export const STUDY = md`
One run is luck, so a _study_ repeats the race on many seeds. Each line is the median run, and its band holds the middle half of the runs.
`;
