//! Natural language inference by a cross-encoder, which reads both sentences as one text.

use candle_core::Module;
use candle_nn::Linear;
use candle_nn::ops::softmax_last_dim;

use super::catalog::{CONFIG, WEIGHTS};
use super::config::Family;
use super::load::Model;
use loom_format::inference::{Failure, Inference};

pub(super) struct Nli {
    model: Model,
    pooler: Linear,
    classifier: Linear,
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
                name an NLI model, such as {}",
                model.place.folder.join(CONFIG).display(),
                super::NLI
            )));
        };
        let (pooler, classifier) = match model.config.model_type {
            Family::Bert => ("bert.pooler.dense", "classifier"),
            Family::Roberta => ("classifier.dense", "classifier.out_proj"),
            Family::Deberta => ("pooler.dense", "classifier"),
        };
        let width = model.config.hidden_size;
        let linear = |name, outputs| {
            model.weights.linear(name, width, outputs).map_err(model.place.blame(WEIGHTS))
        };
        let (pooler, classifier) = (linear(pooler, width)?, linear(classifier, 3)?);
        Ok(Self { model, pooler, classifier, outputs: [entailment, neutral, contradiction] })
    }

    pub(super) fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure> {
        let (texts, limit) = (self.model.tokenize(pairs)?, self.model.config.limit());
        // To cut a pair short would hide a change at its end.
        if let Some(length) = texts.iter().map(|text| text.ids.len()).find(|&n| n > limit) {
            return Err(Failure::TooLong { length, limit });
        }
        let answers = self.model.run(&texts, |states| {
            let pooled = self.pooler.forward(&states.narrow(0, 0, 1)?)?;
            let pooled = match self.model.config.model_type {
                Family::Bert | Family::Roberta => pooled.tanh()?,
                Family::Deberta => pooled.gelu_erf()?,
            };
            softmax_last_dim(&self.classifier.forward(&pooled)?)?.squeeze(0)
        })?;
        let inference = |answer: Vec<f32>| {
            let [entailment, neutral, contradiction] = self.outputs.map(|output| answer[output]);
            Inference { entailment, neutral, contradiction }
        };
        Ok(answers.into_iter().map(inference).collect())
    }
}
