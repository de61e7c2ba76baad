//! The models that loom knows by name, pinned so that every machine measures alike.

use loom_format::error::{Error, Result};

pub const EMBEDDING: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const NLI: &str = "cross-encoder/nli-deberta-v3-xsmall";

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

pub(crate) struct Pinned {
    pub(crate) name: &'static str,
    /// The commit on the hub.
    pub(crate) revision: &'static str,
    /// These two are in the order of `FILES`.
    pub(crate) sizes: [u64; 3],
    pub(crate) sums: [&'static str; 3],
}

pub(crate) struct Part {
    pub(crate) name: &'static str,
    pub(crate) size: u64,
    pub(crate) sha256: &'static str,
}

impl Pinned {
    pub(crate) fn parts(&self) -> [Part; 3] {
        [0, 1, 2].map(|n| Part { name: FILES[n], size: self.sizes[n], sha256: self.sums[n] })
    }
}

pub(crate) fn find(name: &str) -> Result<&'static Pinned> {
    PINNED.iter().find(|model| model.name == name).ok_or_else(|| {
        let names = Vec::from_iter(PINNED.iter().map(|model| model.name)).join(", ");
        let remedy = format!("name one of {names}, or give the path of a model's folder");
        Error::failed(format!("loom knows no model named `{name}`"), remedy)
    })
}

pub(crate) const PINNED: &[Pinned] = &[
    Pinned {
        name: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        sizes: [612, 466_247, 90_868_376],
        sums: [
            "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ],
    },
    Pinned {
        name: "cross-encoder/nli-deberta-v3-xsmall",
        revision: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        sizes: [1_053, 8_656_624, 283_353_172],
        sums: [
            "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342",
            "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
            "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
        ],
    },
    Pinned {
        name: "cross-encoder/nli-MiniLM2-L6-H768",
        revision: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
        sizes: [875, 1_356_048, 328_499_560],
        sums: [
            "8b0e41caff7567c0f53e6983f35591c3dec59507c9173ab125c5823394fb57f3",
            "82139106e603ee4e1d5bc99d056ccbed5a92bc24848b1b5a7137c26e00d0dbf6",
            "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35",
        ],
    },
];
