//! Natural language inference by a cross-encoder, which reads both sentences as one text.

use candle_core::Module;
use candle_nn::linear;
use candle_nn::ops::softmax_last_dim;
use loom_format::inference::{Failure, Inference};

use super::config::Family;
use super::model::Model;
use crate::pinned::{CONFIG, NLI};

pub(super) struct Nli {
    model: Model,
    /// Which output is entailment, which neutral and which contradiction.
    outputs: [usize; 3],
}

impl Nli {
    pub(super) fn new(model: Model) -> Result<Self, Failure> {
        let labels = &model.config.id2label;
        let output = |label: &str| {
            (0..3).find(|id| labels.get(id).is_some_and(|name| name.eq_ignore_ascii_case(label)))
        };
        let (3, [Some(entailment), Some(neutral), Some(contradiction)]) =
            (labels.len(), ["entailment", "neutral", "contradiction"].map(output))
        else {
            return Err(Failure::Unavailable(format!(
                "cannot use {}: its id2label is not entailment, neutral and contradiction; \
                name an NLI model, such as {NLI}",
                model.place.folder.join(CONFIG).display()
            )));
        };
        Ok(Self { model, outputs: [entailment, neutral, contradiction] })
    }

    pub(super) fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure> {
        let (texts, limit) = (self.model.tokenize(pairs)?, self.model.config.limit());
        // To cut a pair short would hide a change at its end.
        if let Some(length) = texts.iter().map(|text| text.len()).find(|&n| n > limit) {
            return Err(Failure::TooLong { length, limit });
        }
        let (family, width) = (self.model.config.model_type, self.model.config.hidden_size);
        let (pooler, classifier) = match family {
            Family::Roberta => ("classifier.dense", "classifier.out_proj"),
            Family::Bert | Family::Deberta => ("pooler.dense", "classifier"),
        };
        let answers = self.model.run(&texts, |states, weights| {
            let first = states.narrow(0, 0, 1)?;
            let pooled = linear(width, width, weights.pp(pooler))?.forward(&first)?;
            let pooled = if family == Family::Deberta { pooled.gelu_erf() } else { pooled.tanh() }?;
            let logits = linear(width, 3, weights.pp(classifier))?.forward(&pooled)?;
            softmax_last_dim(&logits)?.squeeze(0)
        })?;
        let inference = |answer: Vec<f32>| {
            let [entailment, neutral, contradiction] = self.outputs.map(|output| answer[output]);
            Inference { entailment, neutral, contradiction }
        };
        Ok(answers.into_iter().map(inference).collect())
    }
}
