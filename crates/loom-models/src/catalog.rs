//! The models that loom knows by name, pinned so that every machine measures alike.

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";

pub(super) struct Pinned {
    pub(super) name: &'static str,
    /// The commit on the hub.
    pub(super) revision: &'static str,
    pub(super) files: [Part; 3],
}

pub(super) struct Part {
    pub(super) name: &'static str,
    pub(super) size: u64,
    pub(super) sha256: &'static str,
}

pub(super) fn find(name: &str) -> Option<&'static Pinned> {
    CATALOG.iter().find(|model| model.name == name)
}

/// The cause and the remedy, for a name that `find` does not know.
#[cfg(feature = "semantic")]
pub(super) fn unknown(name: &str) -> (String, String) {
    let names: Vec<_> = CATALOG.iter().map(|model| model.name).collect();
    (
        format!("loom knows no model named `{name}`"),
        format!("name one of {}, or give the path of a model's folder", names.join(", ")),
    )
}

pub(super) const CATALOG: &[Pinned] = &[
    Pinned {
        name: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        files: [
            Part {
                name: CONFIG,
                size: 612,
                sha256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            },
            Part {
                name: TOKENIZER,
                size: 466_247,
                sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            },
            Part {
                name: WEIGHTS,
                size: 90_868_376,
                sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
            },
        ],
    },
    Pinned {
        name: "cross-encoder/nli-deberta-v3-xsmall",
        revision: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        files: [
            Part {
                name: CONFIG,
                size: 1_053,
                sha256: "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342",
            },
            Part {
                name: TOKENIZER,
                size: 8_656_624,
                sha256: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
            },
            Part {
                name: WEIGHTS,
                size: 283_353_172,
                sha256: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
            },
        ],
    },
    Pinned {
        name: "cross-encoder/nli-MiniLM2-L6-H768",
        revision: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
        files: [
            Part {
                name: CONFIG,
                size: 875,
                sha256: "8b0e41caff7567c0f53e6983f35591c3dec59507c9173ab125c5823394fb57f3",
            },
            Part {
                name: TOKENIZER,
                size: 1_356_048,
                sha256: "82139106e603ee4e1d5bc99d056ccbed5a92bc24848b1b5a7137c26e00d0dbf6",
            },
            Part {
                name: WEIGHTS,
                size: 328_499_560,
                sha256: "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35",
            },
        ],
    },
];
